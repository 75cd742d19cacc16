//! Questions over a code graph, answered as plain data.

pub mod address;
mod blind;
mod entity;
pub mod overview;
pub mod trace;
mod uses;

pub use blind::{blind_callers, blind_calls, bridges};
pub use entity::{is_test_code, twins};
pub use uses::{Subject, Use, UseKind, Uses, uses};
