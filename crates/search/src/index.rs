//! Opening the index's buffer, and looking terms up in it.

use codeweft_graph::{Bytes, Graph};
use zerocopy::FromBytes;

use crate::VERSION;
use crate::layout::{FileRecord, Header, Lengths, SHARD_COUNT, TermRecord, shard_of};
use crate::postings::{Counts, read_block, read_varint};
use crate::words::Term;

/// The buffer is not a search index of this version.
#[derive(Debug, thiserror::Error)]
#[error("the stored search index is damaged or of another version")]
pub struct DamagedIndex;

/// The terms of a graph's symbols. Cloning it is cheap.
#[derive(Clone)]
pub struct SearchIndex {
    bytes: Bytes,
}

impl SearchIndex {
    /// Views what [`build`](crate::build) made. It checks the version and the length; whoever
    /// stores the buffer guards its content.
    pub fn open(bytes: Bytes) -> Result<Self, DamagedIndex> {
        Tables::of((*bytes).as_ref()).ok_or(DamagedIndex)?;
        Ok(Self { bytes })
    }

    /// Whether it has the files and symbols of `graph`.
    pub fn is_of(&self, graph: &Graph) -> bool {
        self.tables().is_some_and(|tables| {
            let first_nodes = tables.files.iter().map(|file| file.first_node.get());
            tables.lengths.len() == graph.nodes().len()
                && first_nodes.eq(graph.files().map(|file| file.node().id().0))
        })
    }

    pub(crate) fn tables(&self) -> Option<Tables<'_>> {
        Tables::of((*self.bytes).as_ref())
    }
}

/// The parts of the buffer.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'i> {
    buffer: &'i [u8],
    pub(crate) header: &'i Header,
    pub(crate) files: &'i [FileRecord],
    pub(crate) lengths: &'i [Lengths],
}

impl<'i> Tables<'i> {
    fn of(buffer: &'i [u8]) -> Option<Self> {
        let (header, rest) = Header::ref_from_prefix(buffer).ok()?;
        let [files, nodes] = [header.file_count, header.node_count].map(|it| it.get() as usize);
        let (files, rest) = <[FileRecord]>::ref_from_prefix_with_elems(rest, files).ok()?;
        let (lengths, _) = <[Lengths]>::ref_from_prefix_with_elems(rest, nodes).ok()?;
        let is_whole = header.shards[SHARD_COUNT - 1].end == buffer.len() as u64;
        (header.version == VERSION && is_whole).then_some(Self { buffer, header, files, lengths })
    }

    /// How much a term tells symbols apart.
    pub(crate) fn rarity(self, postings: Postings<'_>) -> f32 {
        idf(self.lengths.len(), postings.symbol_count as usize)
    }

    /// The occurrences of a term, if it has any.
    pub(crate) fn postings(self, term: Term) -> Option<Postings<'i>> {
        let shard = self.header.shards[shard_of(term)];
        let [terms, start, end] =
            [shard.terms, shard.postings, shard.end].map(|it| it.get() as usize);
        let terms = <[TermRecord]>::ref_from_bytes(self.buffer.get(terms..start)?).ok()?;
        let at = terms.binary_search_by_key(&term.0, |record| record.term.get()).ok()?;
        let from = terms[..at].last().map_or(0, |before| before.end.get() as usize);
        let mut bytes = self.buffer.get(start..end)?.get(from..terms[at].end.get() as usize)?;
        Some(Postings { symbol_count: read_varint(&mut bytes)?, bytes, files: self.files })
    }
}

/// The inverse document frequency of a term that `holders` of `total` documents hold.
pub(crate) fn idf(total: usize, holders: usize) -> f32 {
    ((total.max(holders) as f32 + 1.0) / (holders as f32 + 0.5)).ln()
}

/// The occurrences of one term.
#[derive(Clone, Copy)]
pub(crate) struct Postings<'i> {
    /// How many symbols hold it.
    pub(crate) symbol_count: u32,
    bytes: &'i [u8],
    files: &'i [FileRecord],
}

impl Postings<'_> {
    /// Calls `each` with the file, the node and the counts of each occurrence, in their order.
    #[inline]
    pub(crate) fn for_each(mut self, mut each: impl FnMut(u32, u32, Counts)) {
        let mut file = 0_u32;
        while let Some(step) = read_varint(&mut self.bytes) {
            file = file.wrapping_add(step);
            let Some(record) = self.files.get(file as usize) else { return };
            let first = record.first_node.get();
            read_block(&mut self.bytes, |symbol, counts| {
                each(file, first.wrapping_add(symbol), counts);
            });
        }
    }
}
