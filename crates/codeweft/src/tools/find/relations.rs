//! How a hit is tied to other code: its callers, its callees, and the calls that join hits.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use codeweft_analysis::address::label;
use codeweft_analysis::is_test_code;
use codeweft_facts::{Confidence, EdgeKind, SymbolKind};
use codeweft_graph::{Edge, Node, NodeId};
use codeweft_index::Snapshot;
use serde_json::{Map, Value, json};

use crate::error::{Result, from_index};
use crate::locate::mention;
use crate::text::{quote, size};

/// How many callers are quoted, how many are named, and how many callees.
const QUOTED: usize = 2;
const MOST_CALLERS: usize = 4;
const MOST_CALLEES: usize = 5;
const MOST_MEMBERS: usize = 24;
/// The hits that a flow may join, the most calls from one to the next, and the symbols visited.
const FLOW_HITS: usize = 5;
const FLOW_DEPTH: usize = 3;
const FLOW_VISITS: usize = 400;

/// One site for each caller and callee, the most telling first.
pub(super) struct Relations<'g> {
    node: Node<'g>,
    callers: Vec<Edge<'g>>,
    callees: Vec<Edge<'g>>,
    members: Vec<&'g str>,
}

impl<'g> Relations<'g> {
    /// Other `hits` come first, as they matter to the query too.
    pub(super) fn of(node: Node<'g>, hits: &[Node<'g>]) -> Self {
        let is_use = |edge: &Edge<'_>| {
            let is_passed = edge.kind() == EdgeKind::Read && !edge.target().is_file();
            let is_named =
                matches!(edge.kind(), EdgeKind::Type | EdgeKind::Inherit | EdgeKind::Decorate);
            is_call(edge) || edge.confidence() != Confidence::Guess && (is_passed || is_named)
        };
        let rank =
            |other: Node<'_>| hits.iter().position(|&hit| hit == other).unwrap_or(usize::MAX);

        let contracts = node.outgoing().filter(|edge| edge.kind().is_dispatch());
        let dispatched = contracts.flat_map(|edge| edge.target().incoming().filter(is_call));
        // A type is also used by calling its constructors.
        let constructors = node.children().filter(|child| child.kind() == SymbolKind::Constructor);
        let made = constructors.flat_map(|constructor| constructor.incoming().filter(is_call));
        let mut callers: Vec<_> =
            node.incoming().filter(is_use).chain(dispatched).chain(made).collect();
        let is_own =
            |user: Node<'_>| [Some(user), user.parent(), user.container()].contains(&Some(node));
        callers.retain(|edge| !is_own(edge.source()));
        callers.sort_by_cached_key(|edge| {
            (
                is_test_code(edge.source()),
                rank(edge.source()),
                !is_call(edge),
                edge.target() != node,
            )
        });
        let mut seen = HashSet::new();
        callers.retain(|edge| seen.insert(edge.source().id()));

        let mut callees: Vec<_> = node.outgoing().filter(is_call).collect();
        seen.clear();
        callees.retain(|edge| edge.target() != node && seen.insert(edge.target().id()));
        // What few others call is this function's own logic; what all call is a utility.
        callees.sort_by_cached_key(|edge| {
            (rank(edge.target()), edge.target().incoming().len().ilog2())
        });
        Self { node, callers, callees, members: members(node) }
    }

    /// Lines of at most `room` characters in all, each after a line end.
    pub(super) fn text(&self, snapshot: &Snapshot, room: usize) -> Result<String> {
        let mut text = String::new();
        let mut quoted = 0;
        let verb = |edge: &Edge<'_>| if is_call(edge) { "called by" } else { "used by" };
        for edge in self.callers.iter().take(QUOTED) {
            let source = snapshot.read(edge.source().file().path()).map_err(from_index)?;
            let line = source.lines().nth((edge.line() as usize).saturating_sub(1)).unwrap_or("");
            let line = quote(line, edge.column() as usize);
            let line = format!("\n  {} {}  {line}", verb(edge), self.site(*edge));
            if size(&text) + size(&line) > room / 2 {
                break;
            }
            text += &line;
            quoted += 1;
        }
        let rest = &self.callers[quoted..];
        let opening = if quoted > 0 { "and by" } else { rest.first().map_or("", verb) };
        let callers = rest.iter().map(|&edge| self.site(edge));
        let share =
            if self.callees.is_empty() && self.members.is_empty() { room } else { room * 2 / 3 };
        text += &list(opening, callers, MOST_CALLERS - quoted, share.saturating_sub(size(&text)));
        let members = self.members.iter().map(|&name| name.to_owned());
        text += &list("has", members, MOST_MEMBERS, room.saturating_sub(size(&text)));
        let callees = self.callees.iter().map(|edge| {
            let callee = edge.target();
            let is_near = callee.file().id() == self.node.file().id();
            format!("{} at {}", if is_near { label(callee) } else { mention(callee) }, edge.line())
        });
        text += &list("calls", callees, MOST_CALLEES, room.saturating_sub(size(&text)));
        Ok(text)
    }

    /// The lines on which it calls any of `others`.
    pub(super) fn lines_calling(&self, others: &[Node<'g>]) -> Vec<u32> {
        let calls = self.callees.iter().filter(|edge| others.contains(&edge.target()));
        calls.map(|edge| edge.line()).collect()
    }

    fn site(&self, edge: Edge<'_>) -> String {
        let source = edge.source();
        let name = if source.is_file() { String::new() } else { label(source) + " " };
        let via = (edge.target() != self.node && !self.node.kind().is_type())
            .then(|| format!(" via {}", label(edge.target())));
        format!("{name}{}:{}{}", source.file().path(), edge.line(), via.unwrap_or_default())
    }

    pub(super) fn json(&self) -> Map<String, Value> {
        let entry = |node: Node<'_>, edge: &Edge<'_>| {
            let (file, name) = (node.file().path(), node.qualified_name());
            json!({ "file": file, "qualified_name": name, "line": edge.line() })
        };
        let callers = self.callers.iter().take(MOST_CALLERS).map(|edge| entry(edge.source(), edge));
        let callees = self.callees.iter().take(MOST_CALLEES).map(|edge| entry(edge.target(), edge));
        Map::from_iter([
            ("callers".into(), callers.collect()),
            ("callees".into(), callees.collect()),
            ("members".into(), self.members.iter().copied().collect()),
        ])
    }
}

fn is_call(edge: &Edge<'_>) -> bool {
    edge.kind() == EdgeKind::Call && edge.confidence() != Confidence::Guess
}

/// A line with as many items as fit in `room`, and the number of the rest; empty if that is too long.
fn list(
    opening: &str,
    items: impl ExactSizeIterator<Item = String>,
    most: usize,
    room: usize,
) -> String {
    let total = items.len();
    let items: Vec<String> = items.take(most).collect();
    let line = |shown: usize| match (items[..shown].join(", "), total - shown) {
        (names, 0) => format!("\n  {opening} {names}"),
        (_, rest) if shown == 0 => format!("\n  {opening} {rest} not shown"),
        (names, rest) => format!("\n  {opening} {names} and {rest} more"),
    };
    let mut lines = (0..=items.len()).rev().filter(|_| total > 0).map(line);
    lines.find(|line| size(line) <= room).unwrap_or_default()
}

/// The functions of a type or a file, wherever they are written, the most used first.
fn members(node: Node<'_>) -> Vec<&str> {
    if !node.kind().is_type() && !node.is_file() {
        return Vec::new();
    }
    let mut members: Vec<_> = node.children().chain(node.extensions()).collect();
    members.retain(|it| {
        it.kind().is_function() || it.kind().is_type() || it.kind() == SymbolKind::Property
    });
    members.sort_by_key(|member| Reverse(member.incoming().len()));
    let mut seen = HashSet::new();
    members.into_iter().map(Node::name).filter(|name| seen.insert(*name)).collect()
}

/// The chain of calls that passes through most of the best hits, if two of them are joined.
pub(super) fn flow(hits: &[Node<'_>]) -> Option<String> {
    let hits = &hits[..hits.len().min(FLOW_HITS)];
    let legs: Vec<Vec<Node<'_>>> = hits.iter().map(|&from| way_to_next(from, hits)).collect();
    let chain_from = |mut at: usize| {
        let mut chain = vec![hits[at]];
        while let Some(last) =
            legs[at].last().filter(|_| legs[at].iter().all(|it| !chain.contains(it)))
        {
            chain.extend(&legs[at]);
            at = hits.iter().position(|hit| hit == last).unwrap_or(at);
        }
        chain
    };
    let joined = |chain: &Vec<Node<'_>>| chain.iter().filter(|node| hits.contains(node)).count();
    let chain =
        (0..hits.len()).rev().map(chain_from).max_by_key(joined).filter(|it| it.len() > 2)?;
    let step = |node: &Node<'_>| match hits.iter().position(|hit| hit == node) {
        Some(position) => format!("{} ({})", label(*node), position + 1),
        None => label(*node),
    };
    Some(format!("flow: {}", chain.iter().map(step).collect::<Vec<_>>().join(" -> ")))
}

/// The symbols after `from` on the shortest way of calls to another hit; empty if there is none.
fn way_to_next<'g>(from: Node<'g>, hits: &[Node<'g>]) -> Vec<Node<'g>> {
    let mut came_from = HashMap::<NodeId, Node<'g>>::from([(from.id(), from)]);
    let mut queue = VecDeque::from([(from, 0)]);
    while let Some((node, depth)) = queue.pop_front() {
        if node != from && hits.contains(&node) {
            let back = std::iter::successors(Some(node), |it| Some(came_from[&it.id()]));
            let mut way: Vec<_> = back.take_while(|&it| it != from).collect();
            way.reverse();
            return way;
        }
        if depth == FLOW_DEPTH || came_from.len() > FLOW_VISITS {
            continue;
        }
        for target in node.outgoing().filter(is_call).map(Edge::target) {
            came_from.entry(target.id()).or_insert_with(|| {
                queue.push_back((target, depth + 1));
                node
            });
        }
    }
    Vec::new()
}
