//! A generation: the graph, the search index and the links of one set of inputs, in one stored file.

use std::io;
use std::sync::Arc;

use codeweft_graph::{Bytes, Graph, LinkedFile};
use codeweft_link::Linked;
use codeweft_search::SearchIndex;
use codeweft_store::{OpenError, Project, Sealed};
use rayon::prelude::*;

use crate::load::Item;
use crate::{Error, Phase, Progress, links};

/// A generation's name in the store.
pub(crate) const GENERATION_FILE: &str = "graph";

#[derive(Clone)]
pub(crate) struct Generation {
    pub(crate) inputs: u128,
    pub(crate) graph: Graph,
    pub(crate) search: SearchIndex,
    pub(crate) backing: Backing,
}

#[derive(Clone)]
pub(crate) enum Backing {
    /// It is not stored, or could not be.
    Memory {
        graph: Arc<Vec<u8>>,
        search: Arc<Vec<u8>>,
        links: Arc<Vec<u8>>,
    },
    Mapped(Arc<Sealed>),
}

impl Generation {
    pub(crate) fn open(project: &Project) -> Result<Self, OpenError> {
        Self::view(project.open(GENERATION_FILE)?).ok_or(OpenError::Damaged)
    }

    /// Lays out fully loaded items and their links, on the current thread pool.
    pub(crate) fn build(
        inputs: u128,
        items: Vec<Item>,
        linked: Linked,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let parsed = || items.iter().filter_map(|item| Some((item, &item.parsed.as_ref()?.0)));
        progress.enter(Phase::Writing, 0)?;
        let files = parsed().zip(&linked.files).map(|((item, facts), links)| LinkedFile {
            path: &item.path,
            content_hash: item.entry.hash,
            facts,
            links,
        });
        let files: Vec<_> = files.collect();
        let (graph_bytes, links) = rayon::join(
            || Arc::new(codeweft_graph::build(&files, &linked.packages)),
            || Arc::new(links::encode(&items, &linked)),
        );
        let graph = Graph::open(graph_bytes.clone()).map_err(internal)?;

        // Facts and links are freed first, to make room for the search index.
        drop(linked);
        let terms: Vec<_> = items.into_par_iter().filter_map(|item| Some(item.parsed?.1)).collect();
        let search_bytes =
            Arc::new(codeweft_search::build(&graph, &terms.iter().collect::<Vec<_>>()));
        let search = SearchIndex::open(search_bytes.clone()).map_err(internal)?;
        let backing = Backing::Memory { graph: graph_bytes, search: search_bytes, links };
        Ok(Self { inputs, graph, search, backing })
    }

    /// Stores it, and views the stored file from then on, whose pages all processes share.
    pub(crate) fn publish(&mut self, project: &Project) -> io::Result<()> {
        if let Backing::Memory { graph, search, links } = &self.backing {
            let stored = project
                .publish(GENERATION_FILE, &[&self.inputs.to_le_bytes(), graph, search, links])?;
            *self = Self::view(stored).ok_or(io::ErrorKind::InvalidData)?;
        }
        Ok(())
    }

    /// What the next generation is linked from.
    pub(crate) fn links(&self) -> Option<Bytes> {
        match &self.backing {
            Backing::Memory { links, .. } => Some(links.clone()),
            Backing::Mapped(stored) => {
                stored.parts().map(|[_, _, _, links]| Arc::new(links) as Bytes)
            }
        }
    }

    /// Whether no one has written into its file.
    pub(crate) fn is_intact(&self) -> bool {
        !matches!(&self.backing, Backing::Mapped(stored) if !stored.is_intact())
    }

    fn view(stored: Sealed) -> Option<Self> {
        let [inputs, graph, search, _] = stored.parts()?;
        Some(Self {
            inputs: u128::from_le_bytes(inputs.as_ref().try_into().ok()?),
            graph: Graph::open(Arc::new(graph)).ok()?,
            search: SearchIndex::open(Arc::new(search)).ok()?,
            backing: Backing::Mapped(Arc::new(stored)),
        })
    }
}

fn internal(error: impl ToString) -> Error {
    Error::Internal(error.to_string())
}
