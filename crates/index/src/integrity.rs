//! Checks that a snapshot agrees with itself.

use codeweft_facts::{EdgeKind, Role};
use codeweft_graph::{Edge, File, FileId};
use rustc_hash::FxHashSet;

use crate::table::{self, Kind};
use crate::{Snapshot, disk};

/// Something that should never be in an index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// What kind it is: `dangling`, `duplicate`, `into-tests`, `search` or `files`.
    pub check: &'static str,
    /// The file and line that it concerns, if it concerns one.
    pub place: Option<(String, u32)>,
    /// What is wrong.
    pub detail: String,
}

impl Snapshot {
    /// Looks through the whole graph for what should never be there.
    pub fn problems(&self) -> Vec<Problem> {
        let graph = &self.generation.graph;
        let general = |check, detail: &str| Problem { check, place: None, detail: detail.into() };
        if let Some(detail) = graph.dangling() {
            // The other checks would follow those references.
            return vec![general("dangling", detail)];
        }
        let mut problems = Vec::new();
        if !self.search().is_of(graph) {
            problems.push(general("search", "the search index is not that of this graph"));
        }
        if !self.graph_has_the_tables_files() {
            problems.push(general("files", "the graph's files are not those that were read"));
        }
        let imports = graph.edges().filter(|edge| edge.kind() == EdgeKind::Import);
        let imports =
            imports.filter(|&it| it.source().role() == Role::Production && reaches_tests(it));
        let passed_on = imports.map(|edge| edge.target().file().id()).collect();
        for file in graph.files() {
            check_file(file, &passed_on, &mut problems);
        }
        problems
    }

    fn graph_has_the_tables_files(&self) -> bool {
        let sources = || {
            table::entries(&self.table.folders).filter(|(_, it)| matches!(it.kind, Kind::Source(_)))
        };
        sources().count() == self.graph().files().len()
            && sources().all(|(folder, entry)| {
                let file = self.graph().file_at(&disk::join(folder, &entry.name));
                file.is_some_and(|file| file.content_hash() == entry.hash)
            })
    }
}

/// `passed_on` are the test files that production code imports, and so may hand to its own importers.
fn check_file(file: File<'_>, passed_on: &FxHashSet<FileId>, problems: &mut Vec<Problem>) {
    let mut report = |check, line, detail| {
        problems.push(Problem { check, place: Some((file.path().to_owned(), line)), detail });
    };
    let edges = || [file.node()].into_iter().chain(file.nodes()).flat_map(|node| node.outgoing());
    let imports = edges().filter(|edge| edge.kind() == EdgeKind::Import && reaches_tests(*edge));
    let imported: FxHashSet<&str> = imports.map(|edge| folder_of(edge.target().file())).collect();
    let mut sites = FxHashSet::default();
    for edge in edges() {
        let (source, target) = (edge.source(), edge.target());
        // Columns stop counting at this one, so sites beyond it cannot be told apart.
        let has_column = edge.column() < u16::MAX.into();
        let site = (source.id(), target.id(), edge.kind(), edge.line(), edge.column());
        if !sites.insert(site) && has_column {
            report("duplicate", edge.line(), format!("the edge to {target:?} is there twice"));
        }
        // A package's files see each other, and an imported package may pass on what lies below it.
        let is_explained = || {
            let folder = std::path::Path::new(folder_of(target.file()));
            folder == folder_of(file)
                || passed_on.contains(&target.file().id())
                || imported.iter().any(|it| folder.starts_with(it))
        };
        if source.role() == Role::Production && reaches_tests(edge) && !is_explained() {
            let detail = format!("production code reaches {target:?}, and no import explains it");
            report("into-tests", edge.line(), detail);
        }
    }
}

/// A type can satisfy a test's interface, and a prototype fit a test's stub, without knowing of it.
fn reaches_tests(edge: Edge<'_>) -> bool {
    let is_unwitting = matches!(edge.kind(), EdgeKind::Implement | EdgeKind::Declare);
    edge.target().role() != Role::Production && !is_unwitting && !edge.kind().is_dispatch()
}

fn folder_of(file: File<'_>) -> &str {
    file.path().rsplit_once('/').map_or("", |(folder, _)| folder)
}
