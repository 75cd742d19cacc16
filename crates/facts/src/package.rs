//! What a manifest says about a package.

use serde::{Deserialize, Serialize};

/// A package, crate or module of the project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    /// The path of its manifest. The package lives in that file's folder.
    pub manifest: String,
    /// Its name; empty for a manifest that only gathers others.
    pub name: String,
    /// Its description, if it has one.
    pub description: String,
    /// The names of the packages that its production code depends on.
    pub dependencies: Vec<String>,
    /// Where its users start.
    pub entry_points: Vec<EntryPoint>,
}

/// A library root or a program that a manifest declares.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryPoint {
    /// The program's name; empty for a library.
    pub command: String,
    /// The source file.
    pub file: String,
}
