//! Suggestions for a name or path that does not exist.

use codeweft_facts::SymbolKind;
use codeweft_graph::{Graph, Node};

use super::names::{distinct, label, matching, segments};
use crate::entity::{MOST_OWNERS, is_test_code, owner, supertypes};

const MOST_SUGGESTIONS: usize = 5;
const MOST_EDITS: usize = 3;

/// Nobody mistypes a longer name, and comparing one is slow.
const LONGEST_NAME: usize = 120;

/// Symbols with a name like `written`. Members of the type that it names, inherited ones too, and
/// those that `is_preferred` come first.
pub(super) fn names<'g>(
    graph: &'g Graph,
    written: &str,
    is_preferred: impl Fn(&Node<'g>) -> bool,
) -> Vec<Node<'g>> {
    let mut parts = segments(written.trim_matches('"').trim_end_matches("()")).rev();
    let name = parts.next().unwrap_or("");
    let Some(mut wanted) = Wanted::new(name) else { return Vec::new() };
    let qualifiers: Vec<&str> = parts.take(MOST_OWNERS).collect();
    let qualifier = qualifiers.first().copied().unwrap_or("");
    let mut types = matching(graph, qualifier);
    types.extend(types.clone().into_iter().flat_map(supertypes));
    let mut like_qualifier = Wanted::new(qualifier);
    let mut found = Vec::new();
    for node in graph.nodes().filter(|node| node.kind() != SymbolKind::Impl) {
        let Some(distance) = wanted.distance(node.name()) else { continue };
        let is_member = owner(node).is_some_and(|owner| {
            types.contains(&owner)
                || like_qualifier.as_mut().is_some_and(|it| it.is_misspelt(owner.name()))
        });
        let places = || segments(node.file().path()).chain(owner(node).map(Node::name));
        let unmet = qualifiers.iter().filter(|&&it| places().all(|place| place != it)).count();
        let is_far = !is_member && unmet == qualifiers.len() && !is_preferred(&node);
        let remoteness = distance + usize::from(is_far) * 2;
        found.push(((remoteness, node.name() != name, unmet, is_test_code(node), node.id()), node));
    }
    found.sort_by_key(|&(rank, _)| rank);
    let nearest = found.first().map_or(0, |(rank, _)| rank.0);
    found.retain(|(rank, _)| rank.0 <= nearest + 1);
    found.truncate(MOST_SUGGESTIONS * 4);
    let mut found = distinct(found.into_iter().map(|(_, node)| node).collect());
    found.dedup_by_key(|node| (node.file().id(), label(*node)));
    found.truncate(MOST_SUGGESTIONS);
    found
}

/// Files and folders whose last name is like that of `written`.
pub(super) fn paths<'g>(paths: &'g [String], written: &str) -> Vec<&'g str> {
    let last = |path| str::rsplit(path, '/').next().unwrap_or("");
    let written = written.trim_end_matches('/');
    let Some(mut wanted) = Wanted::new(last(written)) else { return Vec::new() };
    let mut all: Vec<&str> = paths.iter().map(String::as_str).collect();
    all.extend(paths.iter().flat_map(|it| it.match_indices('/').map(|(at, _)| &it[..at])));
    all.sort_unstable();
    all.dedup();
    all.retain(|path| wanted.distance(last(path)).is_some());
    let written = &written[..written.floor_char_boundary(LONGEST_NAME * 2)];
    all.sort_by_cached_key(|path| {
        (wanted.distance(last(path)), strsim::levenshtein(path, written))
    });
    all.truncate(MOST_SUGGESTIONS);
    all
}

/// A name to compare others with, blind to case and underscores.
struct Wanted {
    folded: String,
    other: String,
}

impl Wanted {
    fn new(name: &str) -> Option<Self> {
        let mut folded = String::new();
        fold(name, &mut folded);
        (1..=LONGEST_NAME).contains(&folded.len()).then(|| Self { folded, other: String::new() })
    }

    /// How unlike it a name is, if they are alike at all.
    fn distance(&mut self, name: &str) -> Option<usize> {
        fold(name, &mut self.other);
        let (wanted, other) = (&self.folded, &self.other);
        let allowed = (wanted.len() / 4).min(MOST_EDITS);
        let gap = wanted.len().abs_diff(other.len());
        let edits = (gap <= allowed).then(|| strsim::osa_distance(wanted, other));
        let is_part = || wanted.len() >= 4 && gap <= wanted.len() && other.contains(&**wanted);
        edits
            .filter(|&edits| edits <= allowed)
            .or_else(|| is_part().then_some(MOST_EDITS + 1 + gap / 4))
    }

    fn is_misspelt(&mut self, name: &str) -> bool {
        self.distance(name).is_some_and(|distance| distance <= MOST_EDITS)
    }
}

fn fold(name: &str, into: &mut String) {
    into.clear();
    into.extend(name.chars().filter(|&c| c != '_').map(|c| c.to_ascii_lowercase()));
}
