//! The definitions that most code relies on, by PageRank.
//!
//! The walk runs between outermost definitions, so a type counts with its members. It takes only
//! steps to another file: a private helper is no hub for being called by one.

use codeweft_facts::EdgeKind;
use codeweft_graph::{Graph, Node, NodeId};
use rustc_hash::FxHashMap;

use super::{all_nodes, is_production, is_reliance, is_within, outermost};

/// With the customary 0.85, rank drains into whatever few primitives the real hubs use.
const DAMPING: f32 = 0.6;
const ROUNDS: usize = 12;
const MOST_HUBS: usize = 50;

/// A definition that much code relies on.
#[derive(Clone, Copy, Debug)]
pub struct Hub<'g> {
    /// A type or a function.
    pub node: Node<'g>,
    /// How many other files of production code use it or its members.
    pub files: u32,
}

/// The hubs within `path`, ranked by the code of the whole tree.
pub(super) fn hubs<'g>(graph: &'g Graph, path: &str) -> Vec<Hub<'g>> {
    let mut numbers = FxHashMap::<NodeId, u32>::default();
    let mut units: Vec<Node<'g>> = Vec::new();
    let mut number = |node: Node<'g>| {
        *numbers.entry(node.id()).or_insert_with(|| {
            units.push(node);
            units.len() as u32 - 1
        })
    };
    let mut steps = Vec::new();
    let files = graph.files().filter(|&file| is_within(file.path(), path) && is_production(file));
    let is_aside = files.clone().all(|file| file.is_aside());
    for node in files.filter(|file| is_aside || !file.is_aside()).flat_map(all_nodes) {
        let target = outermost(node);
        if !target.kind().is_type() && !target.kind().is_function() {
            continue;
        }
        for edge in
            node.incoming().filter(|edge| edge.kind() != EdgeKind::Import && is_reliance(edge))
        {
            let source = outermost(edge.source());
            if source.file().id() != target.file().id() {
                steps.push((number(target), source.file().id(), number(source)));
            }
        }
    }
    steps.sort_unstable();
    steps.dedup();

    // The walk restarts in a random file, so that one with a long table has no louder voice.
    let mut in_file = vec![0.0; graph.files().len()];
    units.iter().for_each(|unit| in_file[unit.file().id().0 as usize] += 1.0);
    let restarts: Vec<f32> =
        units.iter().map(|unit| 1.0 / in_file[unit.file().id().0 as usize]).collect();
    let ranks =
        page_rank(&restarts, steps.iter().map(|&(to, _, from)| (from as usize, to as usize)));
    let hubs = steps.chunk_by(|a, b| a.0 == b.0).map(|uses| {
        let (unit, files) = (uses[0].0 as usize, uses.chunk_by(|a, b| a.1 == b.1).count() as u32);
        // Many callers in a few files, such as the cases of one table, make no hub.
        (ranks[unit] * (files as f32).sqrt(), Hub { node: units[unit], files })
    });
    let mut hubs: Vec<_> =
        hubs.filter(|(_, hub)| hub.files > 1 && is_within(hub.node.file().path(), path)).collect();
    hubs.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.node.id().cmp(&b.1.node.id())));
    hubs.into_iter().take(MOST_HUBS).map(|(_, hub)| hub).collect()
}

/// The rank of each item, given how often the walk restarts there and the steps between them.
fn page_rank(restarts: &[f32], steps: impl Iterator<Item = (usize, usize)> + Clone) -> Vec<f32> {
    // Each item keeps one step for itself, so that a lone dependency does not inherit all its rank.
    let mut degrees = vec![1.0_f32; restarts.len()];
    steps.clone().for_each(|(from, _)| degrees[from] += 1.0);
    let mut ranks = restarts.to_vec();
    for _ in 0..ROUNDS {
        let mut next: Vec<f32> = restarts.iter().map(|it| (1.0 - DAMPING) * it).collect();
        steps.clone().for_each(|(from, to)| next[to] += DAMPING * ranks[from] / degrees[from]);
        ranks = next;
    }
    ranks
}
