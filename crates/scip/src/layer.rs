//! What is kept of an imported index.

use codeweft_facts::{Confidence, EdgeKind, SymbolKind};
use codeweft_graph::{Edge, File, Node, Object};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Changes with the encoding or the meaning of a [`Layer`].
pub const FORMAT_VERSION: u32 = 2;

/// What one index says of the files that matched it when it was imported.
#[derive(Serialize, Deserialize)]
pub struct Layer {
    /// The indexer's name.
    pub indexer: String,
    /// The indexer's version.
    pub version: String,
    /// The folder that it indexed, from the root. The root itself is empty.
    pub folder: String,
    pub(crate) files: Vec<CoveredFile>,
    /// For each symbol, its definitions. One that is outside the project has none.
    pub(crate) symbols: Vec<Vec<Definition>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CoveredFile {
    pub(crate) path: String,
    pub(crate) content_hash: u128,
    pub(crate) sites: Vec<Site>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Definition {
    /// A position among the layer's files.
    pub(crate) file: u32,
    pub(crate) place: Place,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Site {
    /// None at the top level of the file.
    pub(crate) owner: Option<Place>,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) name: String,
    pub(crate) kind: EdgeKind,
    pub(crate) object: Object,
    /// Positions among the layer's symbols.
    pub(crate) symbols: Vec<u32>,
    /// Whether each of those has the name that is written. Indexers err on aliases and re-exports,
    /// so any other site can only confirm the graph.
    pub(crate) is_plain: bool,
    /// The [`fingerprint`] of the graph's own answer, which the index may overrule. Once that answer
    /// moves, a third file has changed what the name means. None overrules no answer at all.
    pub(crate) overrules: Option<u64>,
}

/// Which of a file's symbols is meant.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Place {
    line: u32,
    name: String,
    is_block: bool,
    /// How many such symbols come before it on the line.
    namesakes: u32,
}

/// A file's symbols, without the one that stands for it.
pub(crate) fn places(file: File<'_>) -> impl Iterator<Item = (Place, Node<'_>)> {
    let mut counts = FxHashMap::<_, u32>::default();
    file.nodes().map(move |node| {
        let (line, name) = (node.name_line(), node.name());
        let is_block = node.kind() == SymbolKind::Impl;
        let count = counts.entry((line, name, is_block)).or_default();
        *count += 1;
        (Place { line, name: name.to_owned(), is_block, namesakes: *count - 1 }, node)
    })
}

/// The graph's own edges of a file without its guesses, by their site.
pub(crate) struct Answers<'g>(FxHashMap<(u32, u32, u32, &'g str), Vec<Edge<'g>>>);

impl<'g> Answers<'g> {
    pub(crate) fn of(file: File<'g>) -> Self {
        let mut sites = FxHashMap::<_, Vec<_>>::default();
        let edges = [file.node()].into_iter().chain(file.nodes()).flat_map(Node::outgoing);
        for edge in edges.filter(|it| it.is_use() && it.confidence() != Confidence::Guess) {
            sites
                .entry((edge.source().id().0, edge.line(), edge.column(), edge.name()))
                .or_default()
                .push(edge);
        }
        Self(sites)
    }

    pub(crate) fn at(&self, owner: Node<'_>, line: u32, column: u32, name: &'g str) -> &[Edge<'g>] {
        self.0.get(&(owner.id().0, line, column, name)).map_or(&[], Vec::as_slice)
    }
}

/// A hash of the edges' targets that is blind to their order and their lines.
pub(crate) fn fingerprint(edges: &[Edge<'_>]) -> u64 {
    let hash = |node: Node| {
        xxh3_64(format!("{}::{}", node.file().path(), node.qualified_name()).as_bytes())
    };
    edges.iter().map(|edge| hash(edge.target())).fold(0, u64::wrapping_add)
}
