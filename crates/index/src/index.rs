//! The index of one tree, made anew for each refresh.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use codeweft_facts::Language;
use codeweft_graph::{Graph, LinkedFile};
use codeweft_link::{Manifest, SourceFile};
use codeweft_search::{FileTerms, SearchIndex};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use crate::{Error, Options, Phase, Progress, decode};

/// The index of one tree.
pub struct Index {
    root: PathBuf,
    options: Options,
}

/// A file that is not in the graph, though its name promises source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// Its path from the root.
    pub file: String,
    /// Why it was left out.
    pub reason: String,
}

/// The tree as one refresh found it.
pub struct Snapshot {
    root: PathBuf,
    graph: Graph,
    search: SearchIndex,
    paths: Vec<String>,
    skipped: Vec<Skipped>,
}

impl Index {
    /// Opens the index of `root`, without reading anything yet.
    pub fn open(root: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        let root = crate::root::checked_root(root.as_ref(), options.allowed_root.as_deref())?;
        Ok(Self { root, options })
    }

    /// The real path of the root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The options that it was opened with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The tree with every write that has finished.
    pub fn refresh(&self, progress: &Progress) -> Result<Arc<Snapshot>, Error> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.options.workers.unwrap_or(0) as usize)
            .stack_size(codeweft_extract::STACK_BYTES);
        pool.build().map_err(internal)?.install(|| self.build(progress)).map(Arc::new)
    }

    fn build(&self, progress: &Progress) -> Result<Snapshot, Error> {
        let (mut texts, mut skipped) = (Vec::new(), Vec::new());
        for entry in ignore::WalkBuilder::new(&self.root).require_git(false).build().flatten() {
            let path = entry.path().strip_prefix(&self.root).ok().and_then(Path::to_str);
            let Some(path) = path.filter(|_| entry.path().is_file()) else { continue };
            let Ok(bytes) = std::fs::read(entry.path()) else { continue };
            match (xxh3_128(&bytes), decode(bytes), Language::of_path(path)) {
                (hash, Some(text), _) => texts.push((path.to_owned(), hash, text)),
                (_, None, None) => {}
                _ => skipped.push(Skipped { file: path.to_owned(), reason: "binary".into() }),
            }
        }
        texts.sort();
        progress.enter(Phase::Parsing, texts.len())?;
        let parsed = texts.par_iter().filter_map(|(path, hash, text)| {
            progress.advance();
            let facts = codeweft_extract::extract(Language::of_path(path)?, text);
            Some((path, *hash, FileTerms::of(text, &facts), facts))
        });
        let parsed: Vec<_> = parsed.collect();
        let sources: Vec<_> =
            parsed.iter().map(|it| SourceFile { path: it.0, facts: &it.3 }).collect();
        let manifests = texts.iter().filter(|it| codeweft_link::is_manifest(&it.0));
        let manifests: Vec<_> = manifests.map(|(path, _, text)| Manifest { path, text }).collect();
        let linked = codeweft_link::link(&sources, &manifests, codeweft_extract::extract);
        let files = parsed.iter().zip(&linked.files).map(|((path, hash, _, facts), links)| {
            LinkedFile { path, content_hash: *hash, facts, links }
        });
        let graph = codeweft_graph::build(&files.collect::<Vec<_>>(), &linked.packages);
        let graph = Graph::open(Arc::new(graph)).map_err(internal)?;
        let terms: Vec<_> = parsed.iter().map(|it| &it.2).collect();
        let search = codeweft_search::build(&graph, &terms);
        let search = SearchIndex::open(Arc::new(search)).map_err(internal)?;
        let paths = texts.iter().map(|it| it.0.clone()).collect();
        Ok(Snapshot { root: self.root.clone(), graph, search, paths, skipped })
    }
}

fn internal(error: impl ToString) -> Error {
    Error::Internal(error.to_string())
}

impl Snapshot {
    /// The real path of the root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The code graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The search index of that graph.
    pub fn search(&self) -> &SearchIndex {
        &self.search
    }

    /// Every text file that is not ignored, parsed or not, in order.
    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// The files that were left out of the graph, in order.
    pub fn skipped(&self) -> &[Skipped] {
        &self.skipped
    }

    /// What the user should know about the index itself.
    pub fn notices(&self) -> &[String] {
        &[]
    }

    /// The text of a file inside the root, decoded as the indexer decodes it.
    pub fn read(&self, path: &str) -> Result<String, Error> {
        let missing = |_| Error::NoSuchFile(path.to_owned());
        let real = self.root.join(path).canonicalize().map_err(missing)?;
        if !real.starts_with(&self.root) {
            return Err(Error::OutsideRoot(path.to_owned()));
        }
        let bytes = std::fs::read(real).map_err(missing)?;
        if self.graph.file_at(path).is_some_and(|file| file.content_hash() != xxh3_128(&bytes)) {
            return Err(Error::Changed(path.to_owned()));
        }
        decode(bytes)
            .ok_or_else(|| Error::Unreadable { path: path.into(), reason: "binary".into() })
    }
}
