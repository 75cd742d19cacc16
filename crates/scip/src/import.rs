//! Turns a SCIP index into a layer.

use std::path::Path;

use codeweft_facts::{EdgeKind, FileFacts, Id, Reference, SymbolKind};
use codeweft_graph::{File, Graph, Node, Object};
use protobuf::Message;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use scip::symbol::is_local_symbol;
use scip::types::{Document, Index};

use crate::document::{Locals, Mention, is_definition, mentions};
use crate::layer::{Answers, CoveredFile, Definition, Layer, Place, Site, fingerprint, places};
use crate::paths::Placement;
use crate::symbols::{Global, Globals, globals};

/// The tree that an index is held against.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// Its real path.
    pub root: &'a Path,
    /// Its graph, with no layer over it.
    pub graph: &'a Graph,
    /// The very text and facts that a file of the graph was made from, if they can still be had.
    pub load: &'a (dyn Fn(File<'_>) -> Option<(String, FileFacts)> + Sync),
}

/// Why nothing of an index can be used.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum BadIndex {
    #[error("it is compressed. Unpack it first")]
    Compressed,
    #[error("it is cut short or not a SCIP index. Give the binary file that an indexer wrote")]
    Malformed,
    #[error("it has no documents. Check what the indexer reported, and run it again")]
    Empty,
    #[error(
        "none of its files, such as {0}, is a parsed file of this tree. \
         Check --root, or put the index into the folder that it was made for"
    )]
    Foreign(String),
    #[error("each of its files, such as {0}, has changed since it was made. Run the indexer again")]
    Stale(String),
}

/// What became of an index.
pub struct Imported {
    /// What is kept.
    pub layer: Layer,
    /// The documents that are not, in order.
    pub left_out: Vec<LeftOut>,
}

/// A document that is not used.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct LeftOut {
    /// Why.
    pub reason: &'static str,
    /// Its path.
    pub file: String,
}

const CHANGED: &str = "changed since the index was made";
const UNKNOWN: &str = "not a parsed file of this tree";

/// Reads the `bytes` of the index at the real path `file`, on threads that can extract facts.
pub fn import(bytes: &[u8], file: &Path, sources: Sources<'_>) -> Result<Imported, BadIndex> {
    let index = parse(bytes)?;
    let placement = Placement::of(&index, sources.graph, sources.root, file);
    let globals = globals(&index);
    let read = |document: &'_ Document| {
        let path = placement.path(&document.relative_path);
        let Some(file) = path.and_then(|path| sources.graph.file_at(&path)) else {
            return Err(LeftOut { reason: UNKNOWN, file: document.relative_path.clone() });
        };
        let matched = (sources.load)(file)
            .and_then(|(text, facts)| Matched::of(document, file, &text, &facts, &globals));
        matched.ok_or_else(|| LeftOut { reason: CHANGED, file: file.path().to_owned() })
    };
    let outcomes: Vec<_> = index.documents.par_iter().map(read).collect();

    let mut table = Table::new(&index, &globals, sources.graph);
    let (mut matched, mut left_out) = (Vec::new(), Vec::new());
    for (document, outcome) in index.documents.iter().zip(outcomes) {
        match outcome {
            Ok(file) => {
                table.define(matched.len() as u32, &file);
                matched.push(file);
            }
            Err(file) => {
                if file.reason == CHANGED {
                    table.stale.extend(global_definitions(document));
                }
                left_out.push(file);
            }
        }
    }
    left_out.sort();
    left_out.dedup();
    if matched.is_empty() {
        return Err(match left_out.into_iter().next() {
            Some(LeftOut { reason: CHANGED, file }) => BadIndex::Stale(file),
            Some(LeftOut { file, .. }) => BadIndex::Foreign(file),
            None => BadIndex::Empty,
        });
    }
    let files = (0..).zip(matched).map(|(position, file)| table.cover(position, file)).collect();
    let tool = &index.metadata.tool_info;
    let (indexer, version) = (tool.name.clone(), tool.version.clone());
    let layer = Layer { indexer, version, folder: placement.folder, files, symbols: table.symbols };
    Ok(Imported { layer, left_out })
}

fn parse(bytes: &[u8]) -> Result<Index, BadIndex> {
    const GZIP: &[u8] = b"\x1f\x8b";
    const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
    if bytes.starts_with(GZIP) || bytes.starts_with(ZSTD) {
        return Err(BadIndex::Compressed);
    }
    Index::parse_from_bytes(bytes)
        .ok()
        .filter(|it| it.metadata.is_some())
        .ok_or(BadIndex::Malformed)
}

fn global_definitions(document: &Document) -> impl Iterator<Item = &str> {
    let definitions = document.occurrences.iter().filter(|it| is_definition(it));
    definitions.map(|it| &*it.symbol).filter(|it| !is_local_symbol(it))
}

/// A document that fits its file.
struct Matched<'g> {
    file: File<'g>,
    definitions: Vec<(String, Place)>,
    /// Each with the symbols that occur at it.
    sites: Vec<(Site, Vec<String>)>,
}

impl<'g> Matched<'g> {
    fn of(
        document: &Document,
        file: File<'g>,
        text: &str,
        facts: &FileFacts,
        globals: &Globals<'_>,
    ) -> Option<Self> {
        let mentions = mentions(document, text, globals)?;
        let places: Vec<_> = places(file).collect();
        if places.len() + 1 != facts.symbols.len() {
            return None;
        }
        let mut definitions = Vec::new();
        for ((place, node), symbol) in places.iter().zip(&facts.symbols.items()[1..]) {
            let before = text.get(..symbol.span.start as usize)?;
            let column = before.len() - before.rfind('\n').map_or(0, |at| at + 1);
            let start = (symbol.start_line, column as u32);
            let symbols = symbols_of(*node, start, &mentions, globals);
            definitions.extend(symbols.map(|symbol| (symbol.to_owned(), place.clone())));
        }

        // One name can be two references, as in `raise Failure()`. The call stands for both.
        let mut references: Vec<&Reference> = facts.references.iter().collect();
        references.sort_by_key(|it| (it.line, it.column, it.owner, &facts[it.name], it.kind));
        references.dedup_by_key(|it| (it.line, it.column, it.owner, &facts[it.name]));
        references.retain(|it| it.column < u16::MAX.into());
        let (answers, locals) = (Answers::of(file), Locals::of(&mentions));
        let sites = references.into_iter().filter_map(|reference| {
            let Reference { line, column, .. } = *reference;
            let name = &facts[reference.name];
            let here = from(&mentions, line, column).take_while(|it| it.column == column);
            let uses = here.filter(|it| it.written == name && !it.is_definition);
            let symbols: Vec<_> = uses.clone().map(|it| it.symbol.to_owned()).collect();
            let owner = reference.owner.index().checked_sub(1).map(|at| &places[at]);
            let answer = answers.at(owner.map_or(file.node(), |it| it.1), line, column, name);
            // An indexer can take `headers.set()` for the built-in type of that name.
            let is_method = answer.iter().any(|it| it.target().kind() == SymbolKind::Method);
            let is_plain = |it: &Mention| {
                it.spells(globals, &locals)
                    && !(is_method && globals.get(it.symbol).is_some_and(Global::is_type))
            };
            let site = || Site {
                owner: owner.map(|it| it.0.clone()),
                line,
                column,
                name: name.to_owned(),
                kind: EdgeKind::from(reference.kind),
                object: Object::at(facts, line, column),
                symbols: Vec::new(),
                is_plain: uses.clone().all(is_plain),
                overrules: Some(fingerprint(answer)),
            };
            (!symbols.is_empty()).then(|| (site(), symbols))
        });
        Some(Self { file, definitions, sites: sites.collect() })
    }
}

/// The mentions of a line, from a column on.
fn from<'m, 'a>(
    mentions: &'m [Mention<'a>],
    line: u32,
    column: u32,
) -> impl Iterator<Item = &'m Mention<'a>> + Clone {
    let first = mentions.partition_point(|it| (it.line, it.column) < (line, column));
    mentions[first..].iter().take_while(move |it| it.line == line)
}

/// The symbols that are defined at the name of a node, whose text has this `start`.
fn symbols_of<'a>(
    node: Node<'_>,
    start: (u32, u32),
    mentions: &[Mention<'a>],
    globals: &Globals<'_>,
) -> impl Iterator<Item = &'a str> {
    let column = if start.0 == node.name_line() { start.1 } else { 0 };
    let named = from(mentions, node.name_line(), column)
        .filter(move |it| it.is_definition && it.written == node.name());
    // A parameter or a receiver can share the name, and the line.
    let is_minor = |it: &Mention| globals.get(it.symbol).is_none_or(Global::is_parameter);
    let name = named.clone().min_by_key(|it| (is_minor(it), it.column)).map(|it| it.column);
    named.filter(move |it| Some(it.column) == name).map(|it| it.symbol)
}

/// A symbol, with the position of its file if it is local to one.
type Key = (Option<u32>, String);

fn key(file: u32, symbol: String) -> Key {
    (is_local_symbol(&symbol).then_some(file), symbol)
}

/// Numbers the symbols whose meaning is known.
struct Table<'a> {
    graph: &'a Graph,
    globals: &'a Globals<'a>,
    /// The packages in which any document defines something, used or not.
    packages: FxHashSet<&'a str>,
    /// What the documents define whose files have changed.
    stale: FxHashSet<&'a str>,
    /// The symbol whose definition stands for another's.
    stand_ins: FxHashMap<&'a str, &'a str>,
    covered: FxHashSet<u32>,
    numbers: FxHashMap<Key, Option<u32>>,
    symbols: Vec<Vec<Definition>>,
}

impl<'a> Table<'a> {
    fn new(index: &'a Index, globals: &'a Globals<'a>, graph: &'a Graph) -> Self {
        let packages = globals.values().filter(|it| it.is_defined).map(|it| &*it.package).collect();
        let symbols = index.documents.iter().flat_map(|document| &document.symbols);
        let stand_ins = symbols.filter(|it| !is_local_symbol(&it.symbol)).filter_map(|it| {
            let other = it.relationships.iter().find(|relationship| relationship.is_definition)?;
            (!globals.get(&*it.symbol)?.is_defined).then_some((&*it.symbol, &*other.symbol))
        });
        let stand_ins = stand_ins.collect();
        let (stale, covered, numbers, symbols) = Default::default();
        Self { graph, globals, packages, stale, stand_ins, covered, numbers, symbols }
    }

    fn define(&mut self, file: u32, matched: &Matched<'_>) {
        self.covered.insert(matched.file.id().0);
        for (symbol, place) in &matched.definitions {
            let number = self.numbers.entry(key(file, symbol.clone())).or_insert_with(|| {
                self.symbols.push(Vec::new());
                Some(self.symbols.len() as u32 - 1)
            });
            if let Some(number) = *number {
                self.symbols[number as usize].push(Definition { file, place: place.clone() });
            }
        }
    }

    /// Keeps the sites of which every symbol has a known meaning.
    fn cover(&mut self, position: u32, matched: Matched<'_>) -> CoveredFile {
        // What a changed file declares may have decided any name here.
        let mut used = matched.sites.iter().flat_map(|(_, symbols)| symbols);
        let is_sure = !used.any(|symbol| self.stale.contains(&**symbol));
        let sites = matched.sites.into_iter().filter_map(|(site, symbols)| {
            let symbols = symbols.into_iter().map(|it| self.number(position, it));
            let symbols = symbols.collect::<Option<_>>()?;
            Some(Site { symbols, overrules: site.overrules.filter(|_| is_sure), ..site })
        });
        let (path, content_hash) = (matched.file.path().to_owned(), matched.file.content_hash());
        CoveredFile { path, content_hash, sites: sites.collect() }
    }

    fn number(&mut self, file: u32, symbol: String) -> Option<u32> {
        let key = key(file, self.stand_ins.get(&*symbol).map_or(symbol, |&it| it.to_owned()));
        if self.stale.contains(&*key.1) {
            return None;
        }
        if let Some(&number) = self.numbers.get(&key) {
            return number;
        }
        let number = self.is_outside(&key.1).then(|| {
            self.symbols.push(Vec::new());
            self.symbols.len() as u32 - 1
        });
        self.numbers.insert(key, number);
        number
    }

    /// The lack of a definition is not enough: the index may cover only a part of the tree.
    fn is_outside(&self, symbol: &str) -> bool {
        let Some(global) = self.globals.get(symbol).filter(|it| it.is_spelt()) else {
            return false;
        };
        let (name, owner) = match global.constructs() {
            Some(class) => (class, None),
            None => (&*global.name, global.owner.as_deref()),
        };
        let may_be_it = |node: Node| {
            let around = node.container().or_else(|| node.parent());
            !self.covered.contains(&node.file().id().0)
                && owner.is_none_or(|owner| around.is_some_and(|it| it.name() == owner))
        };
        !self.packages.contains(&*global.package) && !self.graph.nodes_named(name).any(may_be_it)
    }
}
