//! Opening a graph's buffer, and looking things up in it.

use std::sync::Arc;

use codeweft_facts::{Package, name_key};
use zerocopy::little_endian::U32;
use zerocopy::{FromBytes, Immutable, KnownLayout, Unaligned};

use crate::layout::{
    EdgeRecord, FORMAT_VERSION, FileRecord, Header, Keyed, NodeRecord, SECTION_COUNT, Section,
    UnresolvedRecord,
};
use crate::views::{Edge, File, FileId, Node, NodeId, Unresolved};

/// A buffer in memory or a mapped file.
pub type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// The buffer is not a graph of this version.
#[derive(Debug, thiserror::Error)]
#[error("the stored graph is damaged or of another version")]
pub struct DamagedGraph;

/// The symbols of a tree and the edges between them. Cloning it is cheap.
#[derive(Clone)]
pub struct Graph {
    bytes: Bytes,
    bounds: [usize; SECTION_COUNT + 1],
    pub(crate) digest: u128,
}

impl Graph {
    /// Views what [`build`](crate::build) made. It checks the version and the length; whoever
    /// stores the buffer guards its content.
    pub fn open(bytes: Bytes) -> Result<Self, DamagedGraph> {
        let buffer = (*bytes).as_ref();
        let (header, _) = Header::read_from_prefix(buffer).map_err(|_| DamagedGraph)?;
        let mut bounds = [size_of::<Header>(); SECTION_COUNT + 1];
        for (bound, end) in bounds[1..].iter_mut().zip(header.section_ends) {
            *bound = end.get() as usize;
        }
        let is_whole = bounds.is_sorted() && bounds[SECTION_COUNT] == buffer.len();
        if header.version != FORMAT_VERSION || !is_whole {
            return Err(DamagedGraph);
        }
        Ok(Self { bytes, bounds, digest: header.digest.get() })
    }

    /// A hash of the graph's content, the same wherever the tree lies.
    pub fn digest(&self) -> String {
        format!("{:032x}", self.digest)
    }

    /// Every parsed file, ordered by path.
    pub fn files(&self) -> impl ExactSizeIterator<Item = File<'_>> + Clone {
        (0..self.records::<FileRecord>(Section::Files).len() as u32).map(|id| self.file(FileId(id)))
    }

    /// The file with an id of this graph.
    pub fn file(&self, id: FileId) -> File<'_> {
        File { graph: self, id, record: &self.records(Section::Files)[id.0 as usize] }
    }

    /// The parsed file at a path.
    pub fn file_at(&self, path: &str) -> Option<File<'_>> {
        let files = self.records::<FileRecord>(Section::Files);
        let position =
            files.binary_search_by(|file| self.string(file, file.path).cmp(path)).ok()?;
        Some(self.file(FileId(position as u32)))
    }

    /// Every symbol, ordered by file. Each file's first stands for the file.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> + Clone {
        (0..self.records::<NodeRecord>(Section::Nodes).len() as u32).map(|id| self.node(NodeId(id)))
    }

    /// The symbol with an id of this graph.
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { graph: self, id, record: &self.records(Section::Nodes)[id.0 as usize] }
    }

    /// The symbols with a bare name, ordered by file.
    pub fn nodes_named<'g>(&'g self, name: &str) -> impl Iterator<Item = Node<'g>> {
        let ids = self.keyed(Section::Names, name_key(name));
        ids.map(|id| self.node(NodeId(id))).filter(move |node| node.name() == name)
    }

    /// Every edge, ordered by source.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = Edge<'_>> + Clone {
        self.records::<EdgeRecord>(Section::Edges).iter().map(|record| Edge { graph: self, record })
    }

    /// Every site that could not be resolved, ordered by owner.
    pub fn unresolved(&self) -> impl ExactSizeIterator<Item = Unresolved<'_>> + Clone {
        let records = self.records::<UnresolvedRecord>(Section::Unresolved);
        records.iter().map(|record| Unresolved { graph: self, record })
    }

    /// The unresolved sites that use a name.
    pub fn unresolved_named<'g>(&'g self, name: &str) -> impl Iterator<Item = Unresolved<'g>> {
        let records = self.records::<UnresolvedRecord>(Section::Unresolved);
        self.keyed(Section::UnresolvedNames, name_key(name))
            .map(|position| Unresolved { graph: self, record: &records[position as usize] })
            .filter(move |site| site.name() == name)
    }

    /// The packages that the tree's manifests declare, ordered by manifest.
    pub fn packages(&self) -> Vec<Package> {
        postcard::from_bytes(self.section(Section::Packages)).unwrap_or_default()
    }

    fn section(&self, section: Section) -> &[u8] {
        &(*self.bytes).as_ref()[self.bounds[section as usize]..self.bounds[section as usize + 1]]
    }

    pub(crate) fn records<T>(&self, section: Section) -> &[T]
    where
        T: FromBytes + Immutable + KnownLayout + Unaligned,
    {
        <[T]>::ref_from_bytes(self.section(section)).unwrap_or_default()
    }

    pub(crate) fn string(&self, file: &FileRecord, offset: U32) -> &str {
        let start = file.strings.get() as usize + offset.get() as usize;
        let text = self.section(Section::Strings).get(start..).and_then(|rest| {
            let (length, rest) = rest.split_first_chunk()?;
            str::from_utf8(rest.get(..usize::from(u16::from_le_bytes(*length)))?).ok()
        });
        text.unwrap_or("")
    }

    pub(crate) fn keyed(&self, section: Section, key: u32) -> impl Iterator<Item = u32> {
        let entries = self.records::<Keyed>(section);
        let from = &entries[entries.partition_point(|entry| entry.key.get() < key)..];
        from.iter().take_while(move |entry| entry.key == key).map(|entry| entry.value.get())
    }

    /// The part of an adjacency array that belongs to a node.
    pub(crate) fn adjacent(&self, starts: Section, node: NodeId) -> std::ops::Range<usize> {
        let starts = &self.records::<U32>(starts)[node.0 as usize..];
        starts[0].get() as usize..starts[1].get() as usize
    }
}
