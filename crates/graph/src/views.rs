//! Files, symbols, edges and unresolved sites, as cheap views of their records.

use std::fmt;

use codeweft_facts::{Confidence, EdgeKind, Metrics, Role, SymbolFlags, SymbolKind, Visibility};
use zerocopy::little_endian::{U32, U128};

use crate::layout::{
    EdgeRecord, FileRecord, IMPORTED, NONE, NodeRecord, Section, UnresolvedRecord,
};
use crate::{Graph, Object};

/// A file's position in one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A symbol's position in one graph: its file's first, plus its position in the file's facts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

/// A parsed file.
#[derive(Clone, Copy)]
pub struct File<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) id: FileId,
    pub(crate) record: &'g FileRecord,
}

impl<'g> File<'g> {
    /// Its id.
    pub fn id(self) -> FileId {
        self.id
    }

    /// Its path from the root, with `/`.
    pub fn path(self) -> &'g str {
        self.string(self.record.path)
    }

    /// Whether its folders say that it is in the tree without being the product: an example, a
    /// benchmark, documentation or copied code.
    pub fn is_aside(self) -> bool {
        let folders = self.path().rsplit_once('/').map_or("", |(folders, _)| folders);
        folders.split('/').enumerate().any(|(depth, folder)| match folder {
            "examples" | "benches" | "benchmarks" | "node_modules" => true,
            "vendor" | "_vendor" | "vendored" | "third_party" | "third-party" => true,
            // Deeper down these name parts of a product, as in `src/main/java/org/example`.
            "extern" | "external" | "externals" | "example" => depth <= 1,
            "bench" | "benchmark" | "demo" | "demos" | "samples" | "tutorials" => depth == 0,
            "deps" | "doc" | "docs" | "documentation" => depth == 0,
            _ => false,
        })
    }

    /// The name by which its language knows it.
    pub fn module(self) -> &'g str {
        self.string(self.record.module)
    }

    /// The name of its language.
    pub fn language(self) -> &'g str {
        self.string(self.record.language)
    }

    /// The hash of the text that was indexed.
    pub fn content_hash(self) -> u128 {
        self.graph.records::<U128>(Section::ContentHashes)[self.id.0 as usize].get()
    }

    /// The line and cause of the first syntax error, if it was only partly parsed.
    pub fn error(self) -> Option<(u32, &'g str)> {
        let line = self.record.error_line.get();
        (line > 0).then(|| (line, self.string(self.record.error_message)))
    }

    /// The outside packages that it imports.
    pub fn outside_imports(self) -> impl Iterator<Item = &'g str> {
        self.string(self.record.outside_imports).lines()
    }

    /// How many of its calls are known to have no target in the project.
    pub fn outside_calls(self) -> u32 {
        self.record.outside_calls.get()
    }

    /// The symbol that stands for the file. It owns the top-level code, and imports point at it.
    pub fn node(self) -> Node<'g> {
        self.graph.node(NodeId(self.record.first_node.get()))
    }

    /// Its definitions, parents before children.
    pub fn nodes(self) -> impl DoubleEndedIterator<Item = Node<'g>> + ExactSizeIterator + Clone {
        let first = self.record.first_node.get();
        (first + 1..first + self.record.node_count.get()).map(|id| self.graph.node(NodeId(id)))
    }

    fn string(self, offset: U32) -> &'g str {
        self.graph.string(self.record, offset)
    }
}

/// A symbol.
#[derive(Clone, Copy)]
pub struct Node<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) id: NodeId,
    pub(crate) record: &'g NodeRecord,
}

impl<'g> Node<'g> {
    /// Its id.
    pub fn id(self) -> NodeId {
        self.id
    }

    /// Its file.
    pub fn file(self) -> File<'g> {
        self.graph.file(FileId(self.record.file.get()))
    }

    /// Whether it stands for a whole file.
    pub fn is_file(self) -> bool {
        self.record.parent == NONE
    }

    /// Whether it is the component that a whole file defines, and is named after that file.
    pub fn is_component(self) -> bool {
        let position = self.id.0 - self.file().record.first_node.get();
        is_component(position as usize, self.flags(), || self.file().language())
    }

    /// Its bare name. A file's is the last part of its module's name.
    pub fn name(self) -> &'g str {
        self.file().string(self.record.name)
    }

    /// Its name after those of the definitions that it belongs to: `Type.method`.
    pub fn qualified_name(self) -> String {
        let mut names = vec![self.name()];
        let mut node = self;
        // A member written apart from its type reads as the type's, wherever the type is.
        while let Some(owner) = node.container().or_else(|| node.parent()) {
            if owner.is_file() || owner.is_component() || names.len() == MAX_QUALIFIERS {
                break;
            }
            if node.kind() != SymbolKind::Impl {
                names.push(owner.name());
            }
            node = owner;
        }
        names.reverse();
        names.join(".")
    }

    /// What it is.
    pub fn kind(self) -> SymbolKind {
        SymbolKind::ALL[usize::from(self.record.kind)]
    }

    /// The symbol whose text encloses it; a file has none.
    pub fn parent(self) -> Option<Self> {
        self.other(self.record.parent)
    }

    /// The type that it is a member of, if it is written outside that type's body. An `impl` block
    /// and each of its members have one.
    pub fn container(self) -> Option<Self> {
        self.other(self.record.container)
    }

    /// The symbols directly inside its text.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let skipped = (self.id.0 - self.file().node().id.0) as usize;
        self.file().nodes().skip(skipped).filter(move |node| node.record.parent == self.id.0)
    }

    /// The symbols whose [`Self::container`] it is.
    pub fn extensions(self) -> impl Iterator<Item = Self> {
        self.graph.keyed(Section::Extensions, self.id.0).map(|id| self.graph.node(NodeId(id)))
    }

    /// Its header on one line.
    pub fn signature(self) -> &'g str {
        self.file().string(self.record.signature)
    }

    /// The first paragraph of its doc comment.
    pub fn summary(self) -> &'g str {
        self.file().string(self.record.summary)
    }

    /// The last names of its decorators, annotations and attributes.
    pub fn decorators(self) -> impl Iterator<Item = &'g str> {
        self.file().string(self.record.decorators).lines()
    }

    /// The line on which its doc comment starts, if it has one.
    pub fn doc_line(self) -> Option<u32> {
        Some(self.record.doc_line.get()).filter(|&line| line > 0)
    }

    /// Its first line, decorators included.
    pub fn start_line(self) -> u32 {
        self.record.start_line.get()
    }

    /// The line of its name.
    pub fn name_line(self) -> u32 {
        self.record.name_line.get()
    }

    /// Its last line.
    pub fn end_line(self) -> u32 {
        self.record.end_line.get()
    }

    /// Who may use it.
    pub fn visibility(self) -> Visibility {
        use Visibility::{Package, Private, Protected, Public};
        [Private, Protected, Package, Public][usize::from(self.record.visibility)]
    }

    /// Its further traits.
    pub fn flags(self) -> SymbolFlags {
        SymbolFlags::from_bits_retain(self.record.flags.get())
    }

    /// Whether it is production code, a test, or there for tests.
    pub fn role(self) -> Role {
        [Role::Production, Role::TestSupport, Role::Test][usize::from(self.record.role)]
    }

    /// A hash of its body's tokens.
    pub fn body_hash(self) -> u64 {
        self.record.body_hash.get()
    }

    /// Counts of its control flow.
    pub fn metrics(self) -> Metrics {
        let [branches, loops, loop_depth, cognitive] = self.record.metrics.map(|count| count.get());
        Metrics { branches, loops, loop_depth, cognitive }
    }

    /// The edges from it, in the order of the text.
    pub fn outgoing(self) -> impl ExactSizeIterator<Item = Edge<'g>> + Clone {
        let graph = self.graph;
        let range = graph.adjacent(Section::OutgoingStarts, self.id);
        graph.records(Section::Edges)[range].iter().map(move |record| Edge { graph, record })
    }

    /// The edges to it, ordered by source.
    pub fn incoming(self) -> impl ExactSizeIterator<Item = Edge<'g>> + Clone {
        let graph = self.graph;
        let edges = graph.records::<EdgeRecord>(Section::Edges);
        let range = graph.adjacent(Section::IncomingStarts, self.id);
        let positions = &graph.records::<U32>(Section::Incoming)[range];
        positions.iter().map(move |at| Edge { graph, record: &edges[at.get() as usize] })
    }

    /// The sites written directly in it that could not be resolved.
    pub fn unresolved(self) -> impl Iterator<Item = Unresolved<'g>> {
        let graph = self.graph;
        let all = graph.records::<UnresolvedRecord>(Section::Unresolved);
        let from = &all[all.partition_point(|record| record.owner.get() < self.id.0)..];
        let own = from.iter().take_while(move |record| record.owner == self.id.0);
        own.map(move |record| Unresolved { graph, record })
    }

    fn other(self, id: U32) -> Option<Self> {
        (id != NONE).then(|| self.graph.node(NodeId(id.get())))
    }
}

/// A single-file component is the first symbol after its file's own.
pub(crate) fn is_component<'a>(
    position: usize,
    flags: SymbolFlags,
    language: impl FnOnce() -> &'a str,
) -> bool {
    position == 1
        && flags.contains(SymbolFlags::ANONYMOUS)
        && matches!(language(), "astro" | "svelte" | "vue")
}

/// More names than this identify nothing better.
const MAX_QUALIFIERS: usize = 12;

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Node<'_> {}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.file().path(), self.qualified_name())
    }
}

/// An edge: one site, with one of its targets.
#[derive(Clone, Copy)]
pub struct Edge<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) record: &'g EdgeRecord,
}

impl<'g> Edge<'g> {
    /// The innermost symbol around the site.
    pub fn source(self) -> Node<'g> {
        self.graph.node(NodeId(self.record.source.get()))
    }

    /// What the site refers to.
    pub fn target(self) -> Node<'g> {
        self.graph.node(NodeId(self.record.target.get()))
    }

    /// What the edge says.
    pub fn kind(self) -> EdgeKind {
        EdgeKind::ALL[usize::from(self.record.kind)]
    }

    /// How sure it is. The site of a guess is also among the unresolved ones.
    pub fn confidence(self) -> Confidence {
        use Confidence::{Exact, Guess, Inferred};
        [Guess, Inferred, Exact, Exact][usize::from(self.record.confidence)]
    }

    /// Whether it is exact because an imported index says so, and not by scoping.
    pub fn is_imported(self) -> bool {
        self.record.confidence == IMPORTED
    }

    /// Whether it is a use of its target, and not a relation between two definitions.
    pub fn is_use(self) -> bool {
        !self.kind().is_dispatch() && self.kind() != EdgeKind::Declare
    }

    /// What the site names its target on, if that is a method.
    pub fn object(self) -> Object {
        let objects = [Object::Other, Object::Own, Object::Parent];
        objects.get(usize::from(self.record.object)).copied().unwrap_or(Object::Other)
    }

    /// The name as written at the site.
    pub fn name(self) -> &'g str {
        match self.record.name.get() {
            0 => self.target().name(),
            _ => self.source().file().string(self.record.name),
        }
    }

    /// The site's line in the source's file.
    pub fn line(self) -> u32 {
        self.record.line.get()
    }

    /// Bytes from the start of that line to the name, up to 65,535.
    pub fn column(self) -> u32 {
        self.record.column.get().into()
    }
}

/// A site whose target may be in the project but could not be found.
#[derive(Clone, Copy)]
pub struct Unresolved<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) record: &'g UnresolvedRecord,
}

impl<'g> Unresolved<'g> {
    /// The innermost symbol around it.
    pub fn owner(self) -> Node<'g> {
        self.graph.node(NodeId(self.record.owner.get()))
    }

    /// The name as written.
    pub fn name(self) -> &'g str {
        self.owner().file().string(self.record.name)
    }

    /// The kind of edge that it would be.
    pub fn kind(self) -> EdgeKind {
        EdgeKind::ALL[usize::from(self.record.kind)]
    }

    /// Its line in the owner's file.
    pub fn line(self) -> u32 {
        self.record.line.get()
    }

    /// Bytes from the start of that line to the name, up to 65,535.
    pub fn column(self) -> u32 {
        self.record.column.get().into()
    }
}
