//! The compact, read-only code graph.
//!
//! A [`Graph`] is a view of one buffer of fixed-size records, so opening it costs nothing and a
//! question touches only the pages that it needs. [`build`] makes that buffer from facts and links.
//! Files are ordered by path and symbols by file, which makes the bytes a function of the tree.

mod build;
mod check;
mod correct;
mod graph;
mod layout;
mod object;
mod views;

pub use build::{LinkedFile, build};
pub use correct::Correction;
pub use graph::{Bytes, DamagedGraph, Graph};
pub use layout::FORMAT_VERSION;
pub use object::Object;
pub use views::{Edge, File, FileId, Node, NodeId, Unresolved};
