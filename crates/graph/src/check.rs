//! Finds records that point at nothing.

use zerocopy::little_endian::U32;

use crate::Graph;
use crate::layout::{EdgeRecord, FileRecord, Keyed, NONE, NodeRecord, Section, UnresolvedRecord};

impl Graph {
    /// Names the first kind of record that refers to something that the graph does not hold.
    pub fn dangling(&self) -> Option<&'static str> {
        let files = self.records::<FileRecord>(Section::Files);
        let nodes = self.records::<NodeRecord>(Section::Nodes);
        let edges = self.records::<EdgeRecord>(Section::Edges);
        let sites = self.records::<UnresolvedRecord>(Section::Unresolved);
        let is_node = |id: U32| (id.get() as usize) < nodes.len();
        let is_placed = |(id, node): (u32, &NodeRecord)| {
            let is_in_file = files.get(node.file.get() as usize).is_some_and(|file| {
                let first = file.first_node.get();
                let has_parent = (first..id).contains(&node.parent.get());
                id.wrapping_sub(first) < file.node_count.get()
                    && if id == first { node.parent == NONE } else { has_parent }
            });
            is_in_file && (node.container == NONE || is_node(node.container))
        };
        let incoming = self.records::<U32>(Section::Incoming);
        let covers_edges = |section| {
            let starts = self.records::<U32>(section);
            starts.len() == nodes.len() + 1
                && starts.is_sorted_by_key(|start| start.get())
                && starts[nodes.len()] == edges.len() as u32
        };
        let points_below = |section, count: usize| {
            self.records::<Keyed>(section).iter().all(|entry| (entry.value.get() as usize) < count)
        };
        let checks = [
            ("a symbol has no file, parent or container", (0..).zip(nodes).all(is_placed)),
            (
                "an edge has no source or target",
                edges.iter().all(|edge| is_node(edge.source) && is_node(edge.target)),
            ),
            ("an unresolved site has no owner", sites.iter().all(|site| is_node(site.owner))),
            (
                "the lists of each symbol's edges do not fit the edges",
                covers_edges(Section::OutgoingStarts)
                    && covers_edges(Section::IncomingStarts)
                    && incoming.len() == edges.len()
                    && incoming.iter().all(|at| (at.get() as usize) < edges.len()),
            ),
            (
                "an index of names points at nothing",
                points_below(Section::Names, nodes.len())
                    && points_below(Section::Extensions, nodes.len())
                    && points_below(Section::UnresolvedNames, sites.len()),
            ),
        ];
        checks.into_iter().find(|(_, is_sound)| !is_sound).map(|(problem, _)| problem)
    }
}
