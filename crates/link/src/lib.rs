//! Resolves the facts of all files into edges.

use codeweft_facts::{FileFacts, FileLinks, Language, Package, Placement, Role};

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
pub struct Linked {
    /// One for each source file, in their order.
    pub files: Vec<FileLinks>,
    /// The packages that the manifests declare.
    pub packages: Vec<Package>,
}

/// Whether the file at `path` is an input of [`link`] as a [`Manifest`].
pub fn is_manifest(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    matches!(name, "Cargo.toml" | "go.mod" | "package.json" | "pyproject.toml" | "pom.xml")
}

/// Links a tree, on the current thread pool. `files` and `manifests` are ordered by path. `extract`
/// turns the built-in descriptions of standard libraries into facts.
pub fn link(
    files: &[SourceFile<'_>],
    _manifests: &[Manifest<'_>],
    _extract: fn(Language, &str) -> FileFacts,
) -> Linked {
    let files = files.iter().map(|file| FileLinks {
        module: file.path.rsplit_once('.').map_or(file.path, |it| it.0).to_owned(),
        placements: vec![
            Placement { container: None, role: Role::Production };
            file.facts.symbols.len()
        ],
        ..FileLinks::default()
    });
    Linked { files: files.collect(), packages: Vec::new() }
}
