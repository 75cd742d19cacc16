//! Personalised PageRank over calls, from the symbols that match best.
//!
//! The walk is cut to a few steps and a narrow front, so its cost does not grow with the graph.

use codeweft_facts::{Confidence, EdgeKind};
use codeweft_graph::{Edge, Graph, Node, NodeId};
use rustc_hash::FxHashMap;

const STEPS: usize = 3;
const FRONT: usize = 48;
/// The callers of a symbol with more uses than this have nothing in common.
const MAX_INCOMING: usize = 64;
const MAX_OUTGOING: usize = 512;

/// What reaches a symbol from others.
#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub(super) mass: f32,
    /// The seed next to it that gives it most, with that amount.
    pub(super) neighbour: Option<(NodeId, f32)>,
}

/// Spreads the seeds' mass. A seed's own restart mass is left out, as other signals count it.
pub(super) fn walk(
    graph: &Graph,
    seeds: Vec<(NodeId, f32)>,
    up: f32,
) -> FxHashMap<NodeId, Reached> {
    let mut reached = FxHashMap::<NodeId, Reached>::default();
    let mut front = seeds;
    let damping = ((0.5) as f32);
    for step in 0..((STEPS as f32) as f32) as usize {
        let mut next = FxHashMap::<NodeId, f32>::default();
        for (from, mass) in front {
            let neighbours = neighbours(graph.node(from), up);
            let total: f32 = neighbours.iter().map(|&(_, weight)| weight).sum();
            for (to, weight) in neighbours {
                // The added one keeps a lone neighbour from taking all.
                let share = damping * mass * weight / (total + 1.0);
                *next.entry(to).or_default() += share;
                let entry = reached.entry(to).or_insert(Reached { mass: 0.0, neighbour: None });
                entry.mass += share;
                if step == 0 && entry.neighbour.is_none_or(|(_, most)| most < share) {
                    entry.neighbour = Some((from, share));
                }
            }
        }
        front = super::best(next.into_iter().collect(), FRONT);
    }
    reached
}

/// The symbols that a walk can step to, each once with its weight.
fn neighbours(node: Node<'_>, up: f32) -> Vec<(NodeId, f32)> {
    let trust = |edge: Edge<'_>| if edge.confidence() == Confidence::Guess { 0.5 } else { 1.0 };
    let mut all = Vec::new();
    for edge in node.outgoing().take(MAX_OUTGOING) {
        let weight = match edge.kind() {
            EdgeKind::Call => 1.0,
            EdgeKind::Read | EdgeKind::Decorate if super::is_code(edge.target()) => 1.0,
            EdgeKind::Override => 0.5,
            EdgeKind::Declare => 2.0,
            _ => continue,
        };
        all.push((edge.target(), weight * trust(edge)));
    }
    for edge in node.incoming().filter(|_| true).take(if node.incoming().len() <= MAX_INCOMING {
        MAX_INCOMING
    } else {
        0
    }) {
        let weight = match edge.kind() {
            EdgeKind::Call | EdgeKind::Read | EdgeKind::Write => up,
            EdgeKind::Override | EdgeKind::Fill => 0.5,
            _ => continue,
        };
        if edge.source().role() == codeweft_facts::Role::Production {
            all.push((edge.source(), weight * trust(edge)));
        }
    }
    all.retain(|&(other, _)| other != node && !other.is_file());
    all.sort_by(|a, b| a.0.id().cmp(&b.0.id()).then(b.1.total_cmp(&a.1)));
    all.dedup_by_key(|(other, _)| other.id());
    // What everything calls says little about this query.
    let hub = ((0.25) as f32);
    let specific = |other: Node<'_>| (1.0 + other.incoming().len() as f32).powf(-hub);
    all.into_iter().map(|(other, weight)| (other.id(), weight * specific(other))).collect()
}
