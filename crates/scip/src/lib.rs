//! SCIP, the format in which compilers' indexers record what each name in a tree refers to.
//!
//! [`import`] checks such an index against the tree, and keeps what it says of each *site* (a use of
//! a name) as a [`Layer`]. A layer names definitions by their place in a text of known hash, and not
//! by their number in a graph, so [`lay`] can put it over any later graph of the tree. [`Exporter`]
//! goes the other way. Nothing here touches the disk.

mod document;
mod export;
mod import;
mod lay;
mod layer;
mod paths;
mod symbols;

pub use export::Exporter;
pub use import::{BadIndex, Imported, LeftOut, Sources, import};
pub use lay::{Effect, lay};
pub use layer::{FORMAT_VERSION, Layer};

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a range of a line starts and ends between words.
fn cuts_no_word(line: &str, range: std::ops::Range<usize>) -> bool {
    [range.start, range.end].into_iter().all(|at| {
        line.split_at_checked(at).is_some_and(|(before, after)| {
            !(before.ends_with(is_in_word) && after.starts_with(is_in_word))
        })
    })
}
