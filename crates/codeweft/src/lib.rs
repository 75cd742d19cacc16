//! A code graph of a repository, for coding agents and people.

mod answer;
mod call;
mod cli;
mod cursor;
mod error;
mod session;
mod table;
mod text;
mod tools;

#[doc(hidden)]
pub use cli::run as run_command_line;
pub use error::{Error, ErrorKind};
