//! Chooses which lines of a hit to show in the room that it has.
//!
//! Every line gets a cost: nothing for the header, little for a line that matches the query, and
//! more with each step away from such a line. Lines are taken from the cheapest until room runs out.

use std::borrow::Cow;
use std::ops::Range;

use codeweft_graph::Node;
use codeweft_search::{Query, SearchIndex};

use crate::text::{clipped, size};

const LINE_CHARACTERS: usize = 160;
const HEADER_LINES: usize = 4;
/// Of a symbol that does not fit, lines further than this from a match are not worth their room.
const MOST_COST: usize = 8;
/// The room that a line's number takes, and the mark of a gap.
const MARGIN: usize = 8;

/// Some lines of a symbol.
pub(super) struct Window<'s> {
    /// In order, each with its number.
    pub(super) lines: Vec<(u32, Cow<'s, str>)>,
    pub(super) is_cut: bool,
    /// The numbers of the lines that a gap follows.
    gaps: Vec<u32>,
}

impl Window<'_> {
    /// The numbered lines without their common indentation, each after a line end.
    pub(super) fn text(&self) -> String {
        let indent = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
        let common = self.lines.iter().map(|(_, text)| indent(text)).min().unwrap_or(0);
        let line = |(number, text): &(u32, Cow<'_, str>)| {
            let gap = if self.gaps.contains(number) { "\n  …" } else { "" };
            format!("\n  {number} {}{gap}", &text[common..])
        };
        self.lines.iter().map(line).collect()
    }
}

/// The lines of `node` that say most in `room` characters. `cited` is a line that the query names.
pub(super) fn choose<'s>(
    search: &SearchIndex,
    query: &Query,
    node: Node<'_>,
    cited: Option<u32>,
    source: &'s str,
    room: usize,
) -> Window<'s> {
    let first = node.doc_line().map_or(node.start_line(), |doc| doc.min(node.start_line())).max(1);
    let lines = source.lines().take(node.end_line() as usize).skip(first as usize - 1);
    let lines: Vec<&str> = lines.map(str::trim_end).collect();
    let shown = |at: usize| clipped(lines[at], LINE_CHARACTERS);
    let mut taken: Vec<bool> = lines.iter().map(|line| line.is_empty()).collect();
    let mut order: Vec<usize> = (0..lines.len()).filter(|&at| !taken[at]).collect();

    if order.iter().map(|&at| size(&shown(at)) + MARGIN).sum::<usize>() > room {
        let costs = costs(search, query, node, cited, &lines, first);
        let is_worthwhile = |&at: &usize| {
            costs[at] <= MOST_COST || node.kind().is_function() && costs[at] < usize::MAX
        };
        order.retain(is_worthwhile);
        order.sort_by_key(|&at| costs[at]);
    }
    let mut left = room;
    for at in order {
        let is_alone = !(at > 0 && taken[at - 1] && !lines[at - 1].is_empty());
        let gap = if is_alone && left < room { MARGIN / 2 } else { 0 };
        let Some(rest) = left.checked_sub(size(&shown(at)) + MARGIN) else { break };
        (left, taken[at]) = (rest.saturating_sub(gap), true);
    }

    let mut window = Window { lines: Vec::new(), is_cut: taken.contains(&false), gaps: Vec::new() };
    for at in (0..lines.len()).filter(|&at| !lines[at].is_empty()) {
        match taken[at] {
            true => window.lines.push((first + at as u32, shown(at))),
            false => window.gaps.extend(window.lines.last().map(|&(number, _)| number)),
        }
    }
    window.gaps.dedup();
    window
}

/// The cost of each of `lines`, whose first has the number `first`.
fn costs(
    search: &SearchIndex,
    query: &Query,
    node: Node<'_>,
    cited: Option<u32>,
    lines: &[&str],
    first: u32,
) -> Vec<usize> {
    let position = |line: u32| line.saturating_sub(first) as usize;
    let doc = doc_lines(node, lines, first);
    let mut costs = vec![usize::MAX; lines.len()];
    // A match in the doc comment must not pull in the rest of it, nor one in the code the comment.
    let mut spread = |from: usize, cost: usize, reach: usize| {
        let reach = if doc.contains(&from) { reach.min(1) } else { reach };
        let end = lines.len().min(from.saturating_add(reach).saturating_add(1));
        for at in
            (from.saturating_sub(reach)..end).filter(|at| doc.contains(at) == doc.contains(&from))
        {
            costs[at] = costs[at].min(cost + at.abs_diff(from));
        }
    };

    let name = position(node.name_line());
    let header = lines.iter().skip(name).take(HEADER_LINES).scan(0, |open, line| {
        let is_inside = *open >= 0;
        *open += line.matches('(').count() as isize - line.matches(')').count() as isize;
        *open = if *open > 0 { *open } else { -1 };
        is_inside.then_some(())
    });
    (name..name + header.count()).for_each(|at| spread(at, 0, 0));
    let has_words = |at: &usize| lines[*at].contains(char::is_alphabetic);
    doc.clone().find(has_words).into_iter().for_each(|at| spread(at, 1, 0));
    cited.into_iter().for_each(|line| spread(position(line), 0, MOST_COST * 4));

    if node.kind().is_function() {
        let body = name.max(doc.end.min(lines.len().saturating_sub(1)));
        spread(body, MOST_COST / 2, MOST_COST * 4);
        spread(lines.len().saturating_sub(1), MOST_COST, MOST_COST);
    } else {
        // A type or a file is best shown by what it holds.
        node.children().for_each(|child| spread(position(child.name_line()), 3, 0));
    }
    let code = lines.iter().enumerate().map(|(at, &line)| if at == name { "" } else { line });
    let matches = search.best_lines(query, &code.collect::<Vec<_>>(), MOST_COST);
    let is_function = node.kind().is_function();
    for (rank, at) in matches.into_iter().enumerate() {
        let penalty = if doc.contains(&at) || !is_function { 3 } else { 0 };
        spread(at, 1 + rank + penalty, if is_function { MOST_COST * 4 } else { 0 });
    }
    costs
}

/// The positions of the doc comment's lines.
fn doc_lines(node: Node<'_>, lines: &[&str], first: u32) -> Range<usize> {
    let Some(start) = node.doc_line().map(|line| (line - first) as usize) else { return 0..0 };
    if node.doc_line() < Some(node.start_line()) {
        return start..(node.start_line() - first) as usize;
    }
    // A docstring lies inside the body, and ends with the quotes that it starts with.
    let opening = lines.get(start).copied().unwrap_or("");
    let quotes = ["\"\"\"", "'''"].into_iter().find(|quotes| opening.matches(quotes).count() == 1);
    let rest = lines.iter().skip(start + 1);
    let more = quotes.and_then(|quotes| rest.clone().position(|line| line.contains(quotes)));
    start..(start + more.map_or(1, |more| more + 2)).min(lines.len())
}
