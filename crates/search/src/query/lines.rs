//! Tells the title, prose and code of a query apart, and drops what a report's template adds.

use crate::words::tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LineKind {
    /// The first line.
    Title,
    Prose,
    /// Source or output: fenced, indented, or after a prompt.
    Code,
}

pub(super) struct Line<'q> {
    pub(super) text: &'q str,
    pub(super) kind: LineKind,
}

/// The lines that say something.
pub(super) fn classify(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut is_fenced = false;
    for text in outside_comments(text).flat_map(str::lines) {
        let trimmed = text.trim();
        if trimmed.starts_with("```") && trimmed.matches("```").count() == 1 {
            is_fenced = !is_fenced;
            continue;
        }
        let is_code = is_fenced || text.starts_with("  ") || text.starts_with('\t');
        let kind = match trimmed {
            "" => continue,
            _ if lines.is_empty() => LineKind::Title,
            _ if states_version(trimmed) || !is_code && is_heading(trimmed) => continue,
            _ if is_code || trimmed.starts_with(">>>") || trimmed.starts_with("$ ") => {
                LineKind::Code
            }
            _ => LineKind::Prose,
        };
        lines.push(Line { text: trimmed, kind });
    }
    lines
}

/// The text around HTML comments, in which templates give their instructions.
fn outside_comments(text: &str) -> impl Iterator<Item = &str> {
    let mut pieces = text.split("<!--");
    let first = pieces.next();
    first.into_iter().chain(pieces.map(|it| it.split_once("-->").map_or(it, |(_, rest)| rest)))
}

/// A short Markdown heading, such as `### Expected behaviour`.
fn is_heading(line: &str) -> bool {
    let is_marked = line.starts_with("##") || line.starts_with("**") && line.ends_with("**");
    is_marked && tokens(line).count() <= 5 && !line.contains(['`', '_', '('])
}

/// A line of a list of installed software, such as `numpy: 1.21.0`.
fn states_version(line: &str) -> bool {
    let is_version = |word: &str| {
        let mut numbers = word.trim_start_matches('v').split('.');
        let mut is_number = || numbers.next().is_some_and(|it| it.parse::<u32>().is_ok());
        is_number() && is_number()
    };
    let words = || line.split([' ', ':', '=', '@']).filter(|word| !word.is_empty());
    !line.contains('(') && words().count() <= 5 && words().skip(1).any(is_version)
}
