//! Resolves the facts of all files into edges.
//!
//! 1. Each language reads its manifests and says which files share which name spaces.
//! 2. Members that are written outside their types are attached to them.
//! 3. Each file's references are evaluated, in parallel, by the one evaluator in `eval`.
//!
//! The result depends on the input alone, not on the number of threads or their timing.

mod edges;
mod eval;
mod extensions;
mod incremental;
mod languages;
mod manifests;
mod names;
mod namespaces;
mod paths;
mod program;
mod roles;
mod stubs;
mod tree;

use codeweft_facts::{FileFacts, FileLinks, Language, Package};
use serde::{Deserialize, Serialize};

pub use incremental::{Earlier, Memory, Needs};
pub use languages::is_manifest;
pub use manifests::manifest_fault;

use crate::program::Program;
use crate::tree::Tree;

/// Changes whenever the same facts could give other links.
pub const VERSION: u32 = 1;

/// A parsed file.
#[derive(Clone, Copy)]
pub struct SourceFile<'a> {
    /// Its path from the root, with `/`.
    pub path: &'a str,
    /// Its facts.
    pub facts: &'a FileFacts,
}

/// A file that says how modules are found.
#[derive(Clone, Copy)]
pub struct Manifest<'a> {
    /// Its path from the root, with `/`.
    pub path: &'a str,
    /// Its text.
    pub text: &'a str,
}

/// What linking gives.
#[derive(Clone, Serialize, Deserialize)]
pub struct Linked {
    /// One for each source file, in their order.
    pub files: Vec<FileLinks>,
    /// The packages that the manifests declare.
    pub packages: Vec<Package>,
    /// For each source file, what its links were worked out from.
    pub needs: Vec<Needs>,
    /// What else [`relink`] must know of this result.
    pub memory: Memory,
    /// How many files were linked anew, not carried over.
    pub redone: usize,
}

/// Turns the text of a file into its facts.
pub type Extract = fn(Language, &str) -> FileFacts;

/// Links a tree, on the current thread pool. `files` and `manifests` are ordered by path. `extract`
/// turns the built-in descriptions of standard libraries into facts.
pub fn link(files: &[SourceFile<'_>], manifests: &[Manifest<'_>], extract: Extract) -> Linked {
    relink(files, manifests, extract, None)
}

/// Gives what [`link`] would, but links only the files that the changes since `earlier` can affect.
pub fn relink(
    files: &[SourceFile<'_>],
    manifests: &[Manifest<'_>],
    extract: Extract,
    earlier: Option<Earlier<'_>>,
) -> Linked {
    let tree = Tree::new(files, manifests, extract);
    incremental::link(&Program::new(&tree), earlier)
}
