//! Keeps the code graph of a tree in step with its files.

mod decode;
mod error;
mod index;
mod options;
mod progress;
mod root;

pub use decode::decode;
pub use error::Error;
pub use index::{Index, Skipped, Snapshot};
pub use options::Options;
pub use progress::{Phase, Progress};
pub use root::resolve_root;
