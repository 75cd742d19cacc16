//! Ranks symbols for a query.

use codeweft_graph::{Graph, NodeId};
use rustc_hash::FxHashMap;

use crate::SearchIndex;
use crate::postings::Field;
use crate::words::{for_each_term, tokens};

/// A symbol that matches a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// The symbol.
    pub node: NodeId,
    /// Higher is better. Only the scores of one query can be compared.
    pub score: f32,
    /// Why it matched, in a few words.
    pub reason: String,
}

impl SearchIndex {
    /// The best `limit` symbols whose path starts with `within`, best first.
    pub fn find(&self, graph: &Graph, query: &str, within: &str, limit: usize) -> Vec<Hit> {
        let Some(tables) = self.tables() else { return Vec::new() };
        let mut scores = FxHashMap::<u32, f32>::default();
        for (_, token) in tokens(query) {
            for_each_term(token, |term| {
                let Some(postings) = tables.postings(term) else { return };
                let rarity =
                    (1.0 + tables.lengths.len() as f32 / postings.symbol_count as f32).ln();
                postings.for_each(|_, node, counts| {
                    let count = f32::from(3 * counts.get(Field::Name) + counts.get(Field::Code));
                    *scores.entry(node).or_default() += rarity * count / (count + 1.2);
                });
            });
        }
        let hit = |(node, score)| Hit { node: NodeId(node), score, reason: "text".to_owned() };
        let mut hits: Vec<Hit> = scores.into_iter().map(hit).collect();
        hits.retain(|hit| graph.node(hit.node).file().path().starts_with(within));
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.node.cmp(&b.node)));
        hits.truncate(limit);
        hits
    }
}
