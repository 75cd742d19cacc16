//! Merges the terms of all files into the index's buffer.

use codeweft_graph::Graph;
use rayon::prelude::*;
use zerocopy::{FromBytes, FromZeros, IntoBytes};

use crate::layout::{FileRecord, Header, Lengths, SHARD_COUNT, TermRecord, shard_of};
use crate::postings::{read_block, write_varint};
use crate::words::Term;
use crate::{FileTerms, VERSION};

/// Makes the buffer that [`SearchIndex::open`](crate::SearchIndex::open) views, on the current
/// thread pool. `terms` has one item for each file of the graph, in their order.
pub fn build(graph: &Graph, terms: &[&FileTerms]) -> Vec<u8> {
    let paths: Vec<&str> = graph.files().map(|file| file.path()).collect();
    let paths: Vec<FileTerms> = paths.into_par_iter().map(FileTerms::of_path).collect();
    let files = terms.par_iter().zip(&paths);
    let runs: Vec<[Run<'_>; 2]> =
        files.map(|(text, path)| [Run::new(text), Run::new(path)]).collect();
    let shards: Vec<Shard> = (0..SHARD_COUNT).into_par_iter().map(|it| merge(&runs, it)).collect();

    let (mut header, files) = measure(graph, terms);
    let mut out = vec![0; size_of::<Header>()];
    let shard_bytes = shards.iter().map(|it| it.terms.as_bytes().len() + it.postings.len());
    let table_bytes = files.as_bytes().len() + graph.nodes().len() * size_of::<Lengths>();
    out.reserve_exact(table_bytes + shard_bytes.sum::<usize>());
    out.extend_from_slice(files.as_bytes());
    terms.iter().for_each(|file| out.extend_from_slice(&file.lengths));
    for (record, shard) in header.shards.iter_mut().zip(shards) {
        record.terms.set(out.len() as u64);
        out.extend_from_slice(shard.terms.as_bytes());
        record.postings.set(out.len() as u64);
        out.extend_from_slice(&shard.postings);
        record.end.set(out.len() as u64);
    }
    out[..size_of::<Header>()].copy_from_slice(header.as_bytes());
    out
}

/// The header without its shards, and the table of files.
fn measure(graph: &Graph, terms: &[&FileTerms]) -> (Header, Vec<FileRecord>) {
    let [mut docs, mut functions, mut whole_files] = [Mean::default(); 3];
    let mut node_count = 0;
    let mut files = Vec::with_capacity(terms.len());
    for (file, terms) in graph.files().zip(terms) {
        let lengths = <[Lengths]>::ref_from_bytes(&terms.lengths).unwrap_or_default();
        let mut length = 0.0;
        for (node, lengths) in [file.node()].into_iter().chain(file.nodes()).zip(lengths) {
            length += lengths.doc() + lengths.code();
            docs.add(lengths.doc());
            if node.kind().is_function() {
                functions.add(lengths.code());
            }
        }
        whole_files.add(length);
        files.push(FileRecord { first_node: node_count.into(), length: length.into() });
        node_count += lengths.len() as u32;
    }
    let header = Header {
        version: VERSION.into(),
        file_count: (files.len() as u32).into(),
        node_count: node_count.into(),
        mean_doc: docs.get().into(),
        mean_code: functions.get().into(),
        mean_file: whole_files.get().into(),
        ..Header::new_zeroed()
    };
    (header, files)
}

/// The mean of the lengths that are not zero.
#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    count: u32,
}

impl Mean {
    fn add(&mut self, length: f32) {
        self.sum += f64::from(length);
        self.count += u32::from(length > 0.0);
    }

    fn get(self) -> f32 {
        (self.sum / f64::from(self.count.max(1))).max(1.0) as f32
    }
}

/// The entries of one file, and where those of each shard start.
struct Run<'a> {
    entries: &'a [u8],
    starts: [u32; SHARD_COUNT + 1],
}

impl<'a> Run<'a> {
    fn new(terms: &'a FileTerms) -> Self {
        let mut starts = [0; SHARD_COUNT + 1];
        for entry in entries(&terms.entries) {
            starts[shard_of(entry.term) + 1] += (size_of::<Term>() + entry.block.len()) as u32;
        }
        (1..starts.len()).for_each(|shard| starts[shard] += starts[shard - 1]);
        Self { entries: &terms.entries, starts }
    }

    fn shard(&self, shard: usize) -> &'a [u8] {
        &self.entries[self.starts[shard] as usize..self.starts[shard + 1] as usize]
    }
}

struct Entry<'a> {
    term: Term,
    symbol_count: u32,
    block: &'a [u8],
}

fn entries(mut bytes: &[u8]) -> impl Iterator<Item = Entry<'_>> {
    std::iter::from_fn(move || {
        let (term, from) = bytes.split_first_chunk()?;
        let mut symbol_count = 0;
        bytes = from;
        read_block(&mut bytes, |_, _| symbol_count += 1);
        let block = &from[..from.len() - bytes.len()];
        Some(Entry { term: Term(u32::from_le_bytes(*term)), symbol_count, block })
    })
}

#[derive(Default)]
struct Shard {
    terms: Vec<TermRecord>,
    postings: Vec<u8>,
}

fn merge(runs: &[[Run<'_>; 2]], shard: usize) -> Shard {
    let mut all = Vec::new();
    for (file, runs) in (0_u32..).zip(runs) {
        for run in runs {
            all.extend(entries(run.shard(shard)).map(|entry| (file, entry)));
        }
    }
    // One number holds the term and the position, which keeps the files in order and sorts fast.
    let keys = all.iter().zip(0..).map(|((_, entry), at)| u64::from(entry.term.0) << 32 | at);
    let mut keys: Vec<u64> = keys.collect();
    keys.sort_unstable();

    let mut out = Shard::default();
    for same in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
        let blocks = same.iter().map(|&key| &all[key as u32 as usize]);
        write_varint(&mut out.postings, blocks.clone().map(|(_, it)| it.symbol_count).sum());
        let mut before = 0;
        for (file, entry) in blocks {
            write_varint(&mut out.postings, file - before);
            out.postings.extend_from_slice(entry.block);
            before = *file;
        }
        let (term, end) = ((same[0] >> 32) as u32, out.postings.len() as u32);
        out.terms.push(TermRecord { term: term.into(), end: end.into() });
    }
    out
}
