//! Mends the slips after which the parser would lose its way for the rest of a file.
//!
//! It recovers from most errors within a statement, but not from an unclosed docstring, from a line
//! whose indentation matches no block, or from the markers of a merge. A repair only overwrites
//! bytes with white space, so every offset stays true.

use std::ops::Range;

use ruff_python_ast::ModModule;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{LexicalErrorType, ParseErrorType, Parsed};

use super::syntax::{span, start};

/// Overwrites a part of the text with spaces.
pub(super) fn blank(text: &mut String, part: Range<usize>) {
    text.replace_range(part.clone(), &" ".repeat(part.len()));
}

/// Makes one repair to the text that gave `parsed`. Returns false if none applies.
pub(super) fn repair(text: &mut String, parsed: &Parsed<ModModule>) -> bool {
    if let Some(opening) = unclosed_docstring(text, parsed) {
        blank(text, opening..line_end(text, opening));
        return true;
    }
    blank_merge_markers(text) || align_line(text, parsed).is_some()
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |length| at + length)
}

fn error_offsets(
    parsed: &Parsed<ModModule>,
    kind: LexicalErrorType,
) -> impl Iterator<Item = usize> {
    let kind = ParseErrorType::Lexical(kind);
    parsed.errors().iter().filter(move |it| it.error == kind).map(|it| start(it.location) as usize)
}

/// Where a triple-quoted string opens that lacks its end. If other docstrings follow, it is closed by
/// the first of them, whose prose is then the first error, and only the last is found unclosed.
fn unclosed_docstring(text: &str, parsed: &Parsed<ModModule>) -> Option<usize> {
    let is_triple_quoted = |&at: &usize| {
        let quoted = text.get(at..).unwrap_or("").trim_start_matches(['r', 'u', 'b']);
        quoted.starts_with("\"\"\"") || quoted.starts_with("'''")
    };
    let last =
        error_offsets(parsed, LexicalErrorType::UnclosedStringError).find(is_triple_quoted)?;
    let first_error = parsed.errors().iter().map(|error| start(error.location)).min()?;
    let runs_into_definition = |string: &str| {
        string.lines().map(str::trim_start).any(|line| {
            ["def ", "async def ", "class "].iter().any(|keyword| line.starts_with(keyword))
        })
    };
    let culprit = (parsed.tokens().iter())
        .filter(|token| token.kind() == TokenKind::String && start(*token) < first_error)
        .map(|token| span(token).range())
        .rfind(|string| is_triple_quoted(&string.start))
        .filter(|string| {
            (first_error as usize) < last && runs_into_definition(&text[string.clone()])
        });
    Some(culprit.map_or(last, |string| string.start))
}

fn blank_merge_markers(text: &mut String) -> bool {
    let is_marker = |line: &str| {
        line == "======="
            || ["<<<<<<< ", "||||||| ", ">>>>>>> "].iter().any(|it| line.starts_with(it))
    };
    let mut markers = Vec::new();
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        if is_marker(line.trim_end()) {
            markers.push(at..at + line.trim_end().len());
        }
        at += line.len();
    }
    markers.iter().for_each(|marker| blank(text, marker.clone()));
    !markers.is_empty()
}

/// Moves the first misaligned line out to the next open block. Python counts indentation from the
/// last form feed, which is how a line can be moved left without moving its text.
fn align_line(text: &mut String, parsed: &Parsed<ModModule>) -> Option<()> {
    let at = error_offsets(parsed, LexicalErrorType::IndentationError).min()?;
    let line_start = text.get(..at)?.rfind('\n').map_or(0, |it| it + 1);
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let width = indentation(&text[line_start..]);
    let is_code = |line: &&str| !line.trim_start().starts_with('#') && !line.trim().is_empty();
    let above = text[..line_start].lines().rev().filter(is_code);
    let block = above.map(indentation).find(|&outer| outer < width)?;
    let feed = line_start + width - block - 1;
    text.replace_range(feed..=feed, "\x0c");
    Some(())
}
