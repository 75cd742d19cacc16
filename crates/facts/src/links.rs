//! What linking adds to the facts of one file.

use serde::{Deserialize, Serialize};

use crate::{Confidence, ReferenceKind, StrId, SymbolId};

/// A symbol of any file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Def {
    /// The file's position among the linked files.
    pub file: u32,
    /// The symbol within it.
    pub symbol: SymbolId,
}

/// The part of the graph that one file gives.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileLinks {
    /// The name by which the language knows the file: `django.shortcuts`, `tokio::sync::mutex`.
    pub module: String,
    /// One for each symbol.
    pub placements: Vec<Placement>,
    /// Edges, one for each site and target.
    pub edges: Vec<Link>,
    /// Positions of the references whose target may be in the project but could not be found.
    pub unresolved: Vec<u32>,
    /// The outside packages that the file imports, each once.
    pub outside_imports: Vec<String>,
    /// How many calls are known to leave the project, or to go through a local function value.
    pub outside_calls: u32,
}

/// Where a symbol stands in the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    /// The type that it is a member of, if it is written outside that type's body.
    pub container: Option<Def>,
    /// Whether it is production code.
    pub role: Role,
}

/// What a symbol is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[repr(u8)]
pub enum Role {
    /// Part of the product.
    Production,
    /// Exists for tests: a test file, a fixture, a helper.
    TestSupport,
    /// A test that a runner can run.
    Test,
}

/// One edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// Who acts. It is in the linked file, but for a relation that no text states.
    pub source: Def,
    /// What is acted on.
    pub target: Def,
    /// How.
    pub kind: EdgeKind,
    /// How sure it is.
    pub confidence: Confidence,
    /// The name as written; empty for a relation that no text states.
    pub name: StrId,
    /// The line in the source's file.
    pub line: u32,
    /// Bytes from the start of that line.
    pub column: u32,
}

/// What an edge says. Containment is not an edge: it follows from a symbol's parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[repr(u8)]
pub enum EdgeKind {
    /// Calls or instantiates it. An instantiation goes to the constructor if the type has one.
    Call,
    /// Reads it as a value.
    Read,
    /// Assigns to it.
    Write,
    /// Names it as a type.
    Type,
    /// Imports it.
    Import,
    /// Extends or embeds it.
    Inherit,
    /// Implements it, by declaration or, in Go, by having its methods.
    Implement,
    /// Is decorated with it.
    Decorate,
    /// Throws it.
    Throw,
    /// Overrides or implements that method, so a call of the target may run the source.
    Override,
    /// Is stored in that field or variable, so a call through the target may run the source.
    Fill,
    /// Declares what the target defines: a prototype, an overload's signature, `mod x;`.
    Declare,
}

impl EdgeKind {
    /// Every kind, in the order of its number.
    pub const ALL: &[Self] = &[
        Self::Call,
        Self::Read,
        Self::Write,
        Self::Type,
        Self::Import,
        Self::Inherit,
        Self::Implement,
        Self::Decorate,
        Self::Throw,
        Self::Override,
        Self::Fill,
        Self::Declare,
    ];

    /// Whether a call of the edge's target may run its source.
    pub fn is_dispatch(self) -> bool {
        matches!(self, Self::Override | Self::Fill)
    }
}

impl From<ReferenceKind> for EdgeKind {
    fn from(kind: ReferenceKind) -> Self {
        match kind {
            ReferenceKind::Call => Self::Call,
            ReferenceKind::Read => Self::Read,
            ReferenceKind::Write => Self::Write,
            ReferenceKind::Type => Self::Type,
            ReferenceKind::Import => Self::Import,
            ReferenceKind::Inherit => Self::Inherit,
            ReferenceKind::Implement => Self::Implement,
            ReferenceKind::Decorate => Self::Decorate,
            ReferenceKind::Throw => Self::Throw,
        }
    }
}
