//! Makes a copy of a graph in which a compiler has the last word on some sites.

use codeweft_facts::{Confidence, EdgeKind, name_key};
use rustc_hash::FxHashMap;
use zerocopy::little_endian::{U16, U32};

use crate::build::{Writer, column, write_edges};
use crate::layout::{EdgeRecord, FileRecord, IMPORTED, Section};
use crate::{Graph, NodeId, Object};

/// All that one site refers to.
pub struct Correction<'a> {
    /// The innermost symbol around it.
    pub owner: NodeId,
    /// Its line.
    pub line: u32,
    /// Bytes from the start of that line.
    pub column: u32,
    /// The name as written.
    pub name: &'a str,
    /// How it uses the name.
    pub kind: EdgeKind,
    /// What it names a member of.
    pub object: Object,
    /// Its edges. It has none if its target is outside the project.
    pub targets: Vec<(NodeId, EdgeKind)>,
}

impl Graph {
    /// The buffer of a graph with the same digest and ids, in which each corrected site has the
    /// given edges, all exact, and is not unresolved.
    pub fn corrected<'a>(&'a self, corrections: &[Correction<'a>]) -> Vec<u8> {
        // Two names can share a place, as a computed member and its key do in `it[key]`.
        let site = |it: &Correction<'a>| (it.owner.0, it.line, it.column, it.name);
        let mut replaced: FxHashMap<_, Replaced> =
            corrections.iter().map(|it| (site(it), Replaced::default())).collect();
        let mut edges = Vec::with_capacity(self.edges().len());
        for edge in self.edges() {
            let site = (edge.record.source.get(), edge.line(), edge.column(), edge.name());
            match replaced.get_mut(&site).filter(|_| edge.is_use()) {
                Some(replaced) => replaced.edges.push(*edge.record),
                None => edges.push(*edge.record),
            }
        }
        let mut unresolved = Vec::new();
        for it in self.unresolved() {
            match replaced.get_mut(&(it.record.owner.get(), it.line(), it.column(), it.name())) {
                Some(replaced) => replaced.was_unresolved = true,
                None => unresolved.push(it),
            }
        }

        let mut files = self.records::<FileRecord>(Section::Files).to_vec();
        let mut strings = self.records::<u8>(Section::Strings).to_vec();
        for correction in corrections {
            let Some(old) = replaced.remove(&site(correction)) else { continue };
            let file = &mut files[self.node(correction.owner).file().id().0 as usize];
            if correction.kind == EdgeKind::Call {
                let was_outside = old.edges.is_empty() && !old.was_unresolved;
                let count = file.outside_calls.get() + u32::from(correction.targets.is_empty());
                file.outside_calls = count.saturating_sub(was_outside.into()).into();
            }
            for &(target, kind) in &correction.targets {
                let is_same = |it: &&EdgeRecord| it.target == target.0 && it.kind == kind as u8;
                edges.push(match old.edges.iter().find(is_same) {
                    Some(&edge) if edge.confidence == Confidence::Exact as u8 => edge,
                    Some(&edge) => EdgeRecord { confidence: IMPORTED, ..edge },
                    None => self.new_edge(correction, target, kind, file, &mut strings),
                });
            }
        }
        edges.sort_by_key(|edge| (edge.source.get(), edge.line.get(), edge.column.get()));

        let mut out = Writer::new();
        let copy = |out: &mut Writer, section| out.section(section, [self.records::<u8>(section)]);
        out.section(Section::Strings, [strings]);
        out.section(Section::Files, [files]);
        copy(&mut out, Section::Nodes);
        write_edges(&mut out, edges, self.nodes().len());
        copy(&mut out, Section::Names);
        copy(&mut out, Section::Extensions);
        out.section(Section::Unresolved, unresolved.iter().map(|site| [*site.record]));
        let keys = unresolved.iter().map(|site| name_key(site.name()));
        out.index(Section::UnresolvedNames, keys.zip(0..).collect());
        copy(&mut out, Section::Packages);
        copy(&mut out, Section::ContentHashes);
        out.header.digest = self.digest.into();
        out.finish()
    }

    fn new_edge(
        &self,
        site: &Correction<'_>,
        target: NodeId,
        kind: EdgeKind,
        file: &FileRecord,
        strings: &mut Vec<u8>,
    ) -> EdgeRecord {
        let mut name = U32::ZERO;
        // A file's offsets reach past its own strings, so a new one can go at the end of all.
        if site.name != self.node(target).name()
            && let Ok(offset) = u32::try_from(strings.len() as u64 - file.strings.get())
            && let Ok(length) = u16::try_from(site.name.len())
        {
            name = offset.into();
            strings.extend(U16::new(length).to_bytes().into_iter().chain(site.name.bytes()));
        }
        let is_member = Object::matters_for(self.node(target).kind());
        EdgeRecord {
            source: site.owner.0.into(),
            target: target.0.into(),
            line: site.line.into(),
            name,
            column: column(site.column),
            kind: kind as u8,
            confidence: IMPORTED,
            object: if is_member { site.object } else { Object::Other } as u8,
        }
    }
}

/// What the graph itself had at a corrected site.
#[derive(Default)]
struct Replaced {
    edges: Vec<EdgeRecord>,
    was_unresolved: bool,
}
