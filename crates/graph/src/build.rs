//! Lays facts and links out as the graph's buffer.

use codeweft_facts::{
    Def, EdgeKind, FileFacts, FileLinks, Id, Link, Metrics, Package, StrId, SymbolId, name_key,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use zerocopy::little_endian::{U16, U32, U128};
use zerocopy::{FromZeros, Immutable, IntoBytes};

use crate::Object;
use crate::layout::{
    EdgeRecord, FORMAT_VERSION, FileRecord, Header, Keyed, NONE, NodeRecord, Section,
    UnresolvedRecord,
};
use crate::views::is_component;

/// All that is known about one file.
#[derive(Clone, Copy)]
pub struct LinkedFile<'a> {
    /// Its path from the root, with `/`.
    pub path: &'a str,
    /// The hash of its text.
    pub content_hash: u128,
    /// Its facts.
    pub facts: &'a FileFacts,
    /// Its links, whose file numbers are positions in the slice given to [`build`].
    pub links: &'a FileLinks,
}

impl<'a> LinkedFile<'a> {
    /// A language that knows a file by its path, as C does, still means no extension by its name.
    fn module(self) -> &'a str {
        if self.links.module == self.path {
            without_extension(self.path)
        } else {
            &self.links.module
        }
    }
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').filter(|(_, end)| !end.contains('/')).map_or(path, |(stem, _)| stem)
}

/// Makes the buffer that [`Graph::open`](crate::Graph::open) views. `files` are ordered by path.
pub fn build(files: &[LinkedFile<'_>], packages: &[Package]) -> Vec<u8> {
    let mut first_nodes = vec![0];
    for file in files {
        first_nodes.push(first_nodes[first_nodes.len() - 1] + file.facts.symbols.len() as u32);
    }
    let node_count = first_nodes[files.len()] as usize;
    let tree = Tree { files, first_nodes: &first_nodes };
    let mut parts: Vec<Part> = (0..files.len()).into_par_iter().map(|it| tree.part(it)).collect();

    let mut out = Writer::new();
    let mut strings_start = 0;
    for part in &mut parts {
        part.file.strings = strings_start.into();
        strings_start += part.strings.len() as u64;
    }
    out.section(Section::Strings, parts.iter_mut().map(|part| std::mem::take(&mut part.strings)));
    out.section(Section::Files, parts.iter().map(|part| [part.file]));
    out.section(Section::Nodes, parts.iter_mut().map(|part| std::mem::take(&mut part.nodes)));
    write_edges(&mut out, gather(&mut parts, |part| &mut part.edges), node_count);
    out.index(Section::Names, gather(&mut parts, |part| &mut part.names));
    out.index(Section::Extensions, gather(&mut parts, |part| &mut part.extensions));
    let unresolved = gather(&mut parts, |part| &mut part.unresolved);
    out.section(Section::Unresolved, unresolved.iter().map(|&(_, record)| [record]));
    let keys = unresolved.iter().map(|&(key, _)| key);
    out.index(Section::UnresolvedNames, keys.zip(0..).collect());
    out.section(Section::Packages, postcard::to_stdvec(packages).ok());
    out.seal_digest();
    out.section(Section::ContentHashes, files.iter().map(|file| [U128::new(file.content_hash)]));
    out.finish()
}

fn gather<T>(parts: &mut [Part], field: impl Fn(&mut Part) -> &mut Vec<T>) -> Vec<T> {
    let mut all = Vec::with_capacity(parts.iter_mut().map(|part| field(part).len()).sum());
    parts.iter_mut().for_each(|part| all.extend(std::mem::take(field(part))));
    all
}

pub(crate) fn write_edges(out: &mut Writer, mut edges: Vec<EdgeRecord>, node_count: usize) {
    // Several files can each bring about the same dispatch, as two heirs of one mixin do.
    let mut dispatches = FxHashSet::default();
    edges.retain(|edge| {
        let site = (edge.source, edge.target, edge.kind, edge.line, edge.column);
        !EdgeKind::ALL[usize::from(edge.kind)].is_dispatch() || dispatches.insert(site)
    });
    let (order, starts) = group_by(edges.iter().map(|edge| edge.source), node_count);
    let ordered = || order.iter().map(|position| edges[position.get() as usize]);
    out.section(Section::Edges, ordered().map(|edge| [edge]));
    out.section(Section::OutgoingStarts, [starts]);
    let (incoming, starts) = group_by(ordered().map(|edge| edge.target), node_count);
    out.section(Section::Incoming, [incoming]);
    out.section(Section::IncomingStarts, [starts]);
}

/// A stable counting sort: the items' positions ordered by node, and where each node's start.
fn group_by(nodes: impl Iterator<Item = U32> + Clone, node_count: usize) -> (Vec<U32>, Vec<U32>) {
    let mut next = vec![0_u32; node_count + 1];
    nodes.clone().for_each(|node| next[node.get() as usize + 1] += 1);
    (1..next.len()).for_each(|node| next[node] += next[node - 1]);
    let starts = next.iter().map(|&start| U32::new(start)).collect();
    let mut order = vec![U32::ZERO; next[node_count] as usize];
    for (position, node) in (0..).zip(nodes) {
        let slot = &mut next[node.get() as usize];
        order[*slot as usize] = U32::new(position);
        *slot += 1;
    }
    (order, starts)
}

struct Tree<'a> {
    files: &'a [LinkedFile<'a>],
    first_nodes: &'a [u32],
}

/// The records of one file.
struct Part {
    file: FileRecord,
    strings: Vec<u8>,
    nodes: Vec<NodeRecord>,
    edges: Vec<EdgeRecord>,
    names: Vec<(u32, u32)>,
    extensions: Vec<(u32, u32)>,
    unresolved: Vec<(u32, UnresolvedRecord)>,
}

impl<'a> Tree<'a> {
    fn node(&self, def: Def) -> U32 {
        U32::new(self.first_nodes[def.file as usize] + def.symbol.index() as u32)
    }

    fn name(&self, def: Def) -> &'a str {
        let file = self.files[def.file as usize];
        let (facts, position) = (file.facts, def.symbol.index());
        match def.symbol {
            SymbolId::FILE => file.module().rsplit(['.', '/', ':']).next().unwrap_or(""),
            symbol if is_component(position, facts[symbol].flags, || facts.language.name()) => {
                without_extension(file.path).rsplit('/').next().unwrap_or("")
            }
            symbol => &facts[facts[symbol].name],
        }
    }

    fn part(&self, position: usize) -> Part {
        let LinkedFile { path, facts, links, .. } = self.files[position];
        let file = position as u32;
        let mut strings = StringTable::new();
        let record = FileRecord {
            strings: 0.into(),
            path: strings.shared(path),
            module: strings.shared(self.files[position].module()),
            language: strings.shared(facts.language.name()),
            outside_imports: strings.add(&links.outside_imports.join("\n")),
            error_message: strings.add(facts.error.as_ref().map_or("", |error| &error.message)),
            error_line: facts.error.as_ref().map_or(0, |error| error.line).into(),
            first_node: self.first_nodes[position].into(),
            node_count: (facts.symbols.len() as u32).into(),
            outside_calls: links.outside_calls.into(),
        };
        let defs = || facts.symbols.iter().map(|(symbol, _)| Def { file, symbol });
        let nodes: Vec<_> = defs().map(|def| self.node_record(def, &mut strings)).collect();
        let names = defs().map(|def| (name_key(self.name(def)), self.node(def).get())).collect();
        let containers = nodes.iter().map(|node| node.container.get());
        let extensions =
            containers.zip(self.first_nodes[position]..).filter(|it| it.0 != NONE).collect();

        let edges = links.edges.iter().map(|link| {
            let name = &facts[link.name];
            EdgeRecord {
                source: self.node(link.source),
                target: self.node(link.target),
                line: link.line.into(),
                name: strings.shared(if name == self.name(link.target) { "" } else { name }),
                column: column(link.column),
                kind: link.kind as u8,
                confidence: link.confidence as u8,
                object: self.object(facts, link) as u8,
            }
        });
        let edges = edges.collect();

        let unresolved = links.unresolved.iter().map(|&position| {
            let site = facts.references[position as usize];
            let record = UnresolvedRecord {
                owner: self.node(Def { file, symbol: site.owner }),
                name: strings.shared(&facts[site.name]),
                line: site.line.into(),
                column: column(site.column),
                kind: EdgeKind::from(site.kind) as u8,
            };
            (name_key(&facts[site.name]), record)
        });
        let mut unresolved: Vec<_> = unresolved.collect();
        unresolved.sort_by_key(|(_, record)| record.owner.get());

        Part { file: record, strings: strings.bytes, nodes, edges, names, extensions, unresolved }
    }

    fn object(&self, facts: &FileFacts, link: &Link) -> Object {
        let kind = self.files[link.target.file as usize].facts[link.target.symbol].kind;
        let is_member = Object::matters_for(kind) && link.name != StrId::EMPTY;
        if is_member { Object::at(facts, link.line, link.column) } else { Object::Other }
    }

    fn node_record(&self, def: Def, strings: &mut StringTable<'a>) -> NodeRecord {
        let LinkedFile { facts, links, .. } = self.files[def.file as usize];
        let symbol = &facts[def.symbol];
        let placement = links.placements[def.symbol.index()];
        let decorators = symbol.decorators.iter().filter_map(|&it| facts.last_name(it));
        let decorators: Vec<&str> = decorators.map(|name| &facts[name]).collect();
        let Metrics { branches, loops, loop_depth, cognitive } = symbol.metrics;
        let optional = |def: Option<Def>| def.map_or(U32::new(NONE), |def| self.node(def));
        NodeRecord {
            file: def.file.into(),
            parent: optional(symbol.parent.map(|symbol| Def { symbol, ..def })),
            container: optional(placement.container),
            name: strings.shared(self.name(def)),
            signature: strings.add(&facts[symbol.signature]),
            summary: strings.add(&facts[symbol.summary]),
            decorators: strings.add(&decorators.join("\n")),
            doc_line: symbol.doc_line.into(),
            start_line: symbol.start_line.into(),
            name_line: symbol.name_line.into(),
            end_line: symbol.end_line.into(),
            body_hash: symbol.body_hash.into(),
            metrics: [branches, loops, loop_depth, cognitive].map(U16::new),
            flags: symbol.flags.bits().into(),
            kind: symbol.kind as u8,
            visibility: symbol.visibility as u8,
            role: placement.role as u8,
        }
    }
}

pub(crate) fn column(column: u32) -> U16 {
    U16::new(column.try_into().unwrap_or(u16::MAX))
}

/// The strings of one file.
struct StringTable<'a> {
    bytes: Vec<u8>,
    offsets: FxHashMap<&'a str, U32>,
}

impl<'a> StringTable<'a> {
    fn new() -> Self {
        Self { bytes: vec![0, 0], offsets: FxHashMap::default() }
    }

    fn add(&mut self, text: &str) -> U32 {
        if text.is_empty() {
            return U32::ZERO;
        }
        let offset = U32::new(self.bytes.len() as u32);
        let length = text.floor_char_boundary(u16::MAX.into());
        self.bytes.extend_from_slice(&(length as u16).to_le_bytes());
        self.bytes.extend_from_slice(&text.as_bytes()[..length]);
        offset
    }

    /// Adds a string that is likely to come again.
    fn shared(&mut self, text: &'a str) -> U32 {
        if let Some(&offset) = self.offsets.get(text) {
            return offset;
        }
        let offset = self.add(text);
        self.offsets.insert(text, offset);
        offset
    }
}

/// Writes the sections, which must come in their order.
pub(crate) struct Writer {
    pub(crate) header: Header,
    bytes: Vec<u8>,
}

impl Writer {
    pub(crate) fn new() -> Self {
        let header = Header { version: FORMAT_VERSION.into(), ..Header::new_zeroed() };
        Self { header, bytes: vec![0; size_of::<Header>()] }
    }

    pub(crate) fn section<T: IntoBytes + Immutable>(
        &mut self,
        section: Section,
        runs: impl IntoIterator<Item = impl AsRef<[T]>>,
    ) {
        runs.into_iter().for_each(|run| self.bytes.extend_from_slice(run.as_ref().as_bytes()));
        self.header.section_ends[section as usize] = (self.bytes.len() as u64).into();
    }

    pub(crate) fn index(&mut self, section: Section, mut entries: Vec<(u32, u32)>) {
        entries.par_sort_unstable();
        let keyed = |(key, value): (u32, u32)| [Keyed { key: key.into(), value: value.into() }];
        self.section(section, entries.into_iter().map(keyed));
    }

    /// Takes the digest of what is written so far.
    fn seal_digest(&mut self) {
        self.header.digest = xxhash_rust::xxh3::xxh3_128(&self.bytes).into();
    }

    pub(crate) fn finish(mut self) -> Vec<u8> {
        self.bytes[..size_of::<Header>()].copy_from_slice(self.header.as_bytes());
        self.bytes
    }
}
