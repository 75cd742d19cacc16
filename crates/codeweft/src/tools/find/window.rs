//! Chooses which lines of a hit to show in the room that it has.
//!
//! Every line gets a cost: nothing for the header, little for a line that matches the query, and
//! more with each step away from such a line. Lines are taken from the cheapest until room runs out.

use std::borrow::Cow;
use std::ops::Range;

use codeweft_graph::Node;

use crate::text::{clipped, size};

const LINE_CHARACTERS: usize = 160;
const HEADER_LINES: usize = 4;
const MATCHES: usize = 6;
/// How many lines around an anchor may be shown with it, in a function and elsewhere.
const REACH_IN_FUNCTION: usize = 40;
const REACH_ELSEWHERE: usize = 1;
/// How many lines after its header show what a type or a file starts with.
const OPENING_LINES: usize = 10;
/// The room that a line's number and its share of the marks of gaps take.
const MARGIN: usize = 8;

/// Lines that matter whatever their words.
pub(super) struct Anchors {
    /// The line that the query cites.
    pub(super) cited: Option<u32>,
    /// The lines that call other hits.
    pub(super) calls: Vec<u32>,
}

/// Some lines of a symbol.
pub(super) struct Window<'s> {
    /// In order, each with its number. Blank lines are left out.
    pub(super) lines: Vec<(u32, Cow<'s, str>)>,
    pub(super) is_cut: bool,
    /// The numbers of the lines that a gap follows.
    gaps: Vec<u32>,
}

impl Window<'_> {
    /// The numbered lines without their common indentation, each after a line end.
    pub(super) fn text(&self) -> String {
        let common = self.lines.iter().map(|(_, text)| indentation(text)).min().unwrap_or(0);
        let line = |(number, text): &(u32, Cow<'_, str>)| {
            let gap = if self.gaps.contains(number) { "\n  …" } else { "" };
            format!("\n  {number} {}{gap}", &text[common..])
        };
        self.lines.iter().map(line).collect()
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The lines of `node` that say most in `room` characters. `best_lines` gives the positions of the
/// lines that match the query best.
pub(super) fn choose<'s>(
    node: Node<'_>,
    source: &'s str,
    anchors: &Anchors,
    best_lines: impl Fn(&[&str], usize) -> Vec<usize>,
    room: usize,
) -> Window<'s> {
    let first = node.doc_line().map_or(node.start_line(), |doc| doc.min(node.start_line())).max(1);
    let lines = source.lines().take(node.end_line() as usize).skip(first as usize - 1);
    let lines: Vec<&str> = lines.map(str::trim_end).collect();
    let written = || (0..lines.len()).filter(|&at| !lines[at].is_empty());
    let common = written().map(|at| indentation(lines[at])).min().unwrap_or(0).min(LINE_CHARACTERS);
    let shown = |at: usize| clipped(lines[at], common + LINE_CHARACTERS);
    let needs = |at: usize| size(&shown(at)) - common + MARGIN;

    let mut order: Vec<usize> = written().collect();
    let doc = doc_lines(node, &lines, first);
    // A long doc comment is a manual, and never worth its room unasked.
    if order.iter().map(|&at| needs(at)).sum::<usize>() > room || doc.len() > 2 * OPENING_LINES {
        let costs = Costs::of(node, &lines, first, doc, anchors, best_lines).each;
        order.retain(|&at| costs[at] < usize::MAX);
        order.sort_by_key(|&at| costs[at]);
    }
    let mut taken = vec![false; lines.len()];
    let mut left = room;
    for at in order {
        let Some(rest) = left.checked_sub(needs(at)) else { break };
        (left, taken[at]) = (rest, true);
    }

    let mut window = Window { lines: Vec::new(), is_cut: false, gaps: Vec::new() };
    for at in written() {
        match taken[at] {
            true => window.lines.push((first + at as u32, shown(at))),
            false => window.gaps.extend(window.lines.last().map(|&(number, _)| number)),
        }
        window.is_cut |= !taken[at];
    }
    window.gaps.dedup();
    window
}

/// The cost of each line; the most there is for one that is not worth showing.
struct Costs {
    each: Vec<usize>,
    doc: Range<usize>,
}

impl Costs {
    /// The first of `lines` has the number `first`.
    fn of(
        node: Node<'_>,
        lines: &[&str],
        first: u32,
        doc: Range<usize>,
        anchors: &Anchors,
        best_lines: impl Fn(&[&str], usize) -> Vec<usize>,
    ) -> Self {
        let position = |line: u32| line.saturating_sub(first) as usize;
        let mut costs = Self { each: vec![usize::MAX; lines.len()], doc: doc.clone() };
        let is_function = node.kind().is_function();
        let reach = if is_function { REACH_IN_FUNCTION } else { REACH_ELSEWHERE };

        let name = position(node.name_line());
        let header = name..name + header_length(lines.get(name..).unwrap_or_default());
        header.clone().for_each(|at| costs.spread(at, 0, 0));
        if let Some(summary) = doc.clone().find(|&at| lines[at].contains(char::is_alphabetic)) {
            costs.spread(summary, 1, 1);
        }
        if let Some(line) = anchors.cited {
            costs.spread(position(line), 0, REACH_IN_FUNCTION);
        }
        anchors.calls.iter().for_each(|&line| costs.spread(position(line), 2, reach));
        costs.spread(header.end.max(doc.end), 4, reach.max(OPENING_LINES));
        if is_function {
            costs.spread(lines.len().saturating_sub(1), 5, reach);
        }
        let others = lines.iter().enumerate().map(|(at, &line)| if at == name { "" } else { line });
        for (rank, at) in best_lines(&others.collect::<Vec<_>>(), MATCHES).into_iter().enumerate() {
            match doc.contains(&at) {
                true if rank < 2 => costs.spread(at, 3 + rank, 1),
                true => {}
                false => costs.spread(at, 1 + rank, reach),
            }
        }
        costs
    }

    /// Lowers the cost of a line and of those within `reach`, on its side of the doc comment's edge.
    fn spread(&mut self, from: usize, cost: usize, reach: usize) {
        for at in from.saturating_sub(reach)..self.each.len().min(from + reach + 1) {
            if self.doc.contains(&at) == self.doc.contains(&from) {
                self.each[at] = self.each[at].min(cost + at.abs_diff(from));
            }
        }
    }
}

/// How many of the lines, which start with a definition's name, its parameters take.
fn header_length(lines: &[&str]) -> usize {
    let mut open = 0;
    let closes = |line: &&str| {
        open += line.matches('(').count() as isize - line.matches(')').count() as isize;
        open <= 0
    };
    lines.iter().take(HEADER_LINES).position(closes).map_or(HEADER_LINES, |last| last + 1)
}

/// The positions of the doc comment's lines.
fn doc_lines(node: Node<'_>, lines: &[&str], first: u32) -> Range<usize> {
    let Some(start) = node.doc_line().map(|line| (line - first) as usize) else { return 0..0 };
    if node.doc_line() < Some(node.start_line()) {
        return start..lines.len().min((node.start_line() - first) as usize);
    }
    // A docstring lies inside the body, and ends with the quotes that it starts with.
    let opening = lines.get(start).copied().unwrap_or("");
    let quotes = ["\"\"\"", "'''"].into_iter().find(|quotes| opening.matches(quotes).count() == 1);
    let rest = lines.iter().skip(start + 1);
    let more = quotes.and_then(|quotes| rest.clone().position(|line| line.contains(quotes)));
    start..(start + more.map_or(1, |more| more + 2)).min(lines.len())
}
