//! Chooses the lines of a long symbol that bear on a query.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::words::{Term, for_each_term, tokens};
use crate::{Query, SearchIndex};

/// What a word is still worth once a chosen line shows it.
const REPEAT: f32 = 0.3;
/// Lines that are worth less than this share of the best are not chosen.
const FLOOR: f32 = 0.2;

impl SearchIndex {
    /// The positions in `lines` that best show why they match, best first and at most `count`. Each
    /// is chosen for the words that those before it do not show.
    pub fn best_lines(&self, query: &Query, lines: &[&str], count: usize) -> Vec<usize> {
        let Some(tables) = self.tables() else { return Vec::new() };
        let mut worth = FxHashMap::<Term, f32>::default();
        for word in &query.words {
            for (term, share) in word.terms() {
                let Some(postings) = tables.postings(term) else { continue };
                let known = worth.entry(term).or_default();
                *known = known.max(share * word.weight() * tables.rarity(postings));
            }
        }
        let terms_of = |line: &str| {
            let mut terms = Vec::new();
            for (_, token) in tokens(line) {
                for_each_term(token, |term| {
                    terms.extend(worth.contains_key(&term).then_some(term))
                });
            }
            terms.sort_unstable();
            terms.dedup();
            terms
        };
        let mut open: Vec<_> = lines.iter().map(|line| terms_of(line)).enumerate().collect();
        open.retain(|(_, terms)| !terms.is_empty());

        let mut chosen = Vec::new();
        let mut floor = 0.0;
        while chosen.len() < count {
            let value = |terms: &[Term]| terms.iter().map(|term| worth[term]).sum::<f32>();
            let values =
                open.iter().enumerate().map(|(at, (_, terms))| (value(terms), Reverse(at)));
            let best = values.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let Some((value, Reverse(at))) = best.filter(|&(value, _)| value > floor) else {
                break;
            };
            floor = floor.max(value * FLOOR);
            let (line, terms) = open.remove(at);
            for term in terms {
                worth.entry(term).and_modify(|worth| *worth *= REPEAT);
            }
            chosen.push(line);
        }
        chosen
    }
}
