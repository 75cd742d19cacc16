//! Edits that let the grammar read valid Swift that it would refuse. They keep every offset.

use std::borrow::Cow;

/// The empty tuple, which the grammar is shown as an identifier.
pub(super) const UNIT: &str = "()";

/// The text without its directives, since each branch of an `#if` is whole in Swift, and without
/// empty tuples as arguments or a `try` before the sequence of a loop.
pub(super) fn for_the_grammar(source: &str) -> Cow<'_, [u8]> {
    let mut text = Cow::Borrowed(source.as_bytes());
    let mut start = 0;
    for line in source.split_inclusive('\n') {
        let directive = line.trim_start().strip_prefix('#').unwrap_or("");
        let word = directive.split(|it: char| !it.is_ascii_alphabetic()).next();
        if matches!(word, Some("if" | "elseif" | "else" | "endif" | "error" | "warning")) {
            text.to_mut()[start..start + line.trim_end().len()].fill(b' ');
        } else {
            for (at, _) in line.match_indices(UNIT).filter(|&(at, _)| is_operand(line, at)) {
                text.to_mut()[start + at..][..UNIT.len()].fill(b'u');
            }
        }
        if let Some(at) = line.find(" in try ").filter(|_| line.trim_start().starts_with("for ")) {
            text.to_mut()[start + at + " in ".len()..][.."try".len()].fill(b' ');
        }
        start += line.len();
    }
    text
}

/// Whether the `()` at an offset is a value or a type, and no list of arguments or parameters.
fn is_operand(line: &str, at: usize) -> bool {
    let (before, after) = (line[..at].trim_end(), line[at + UNIT.len()..].trim_start());
    (before.ends_with(['(', ',', ':', '=']) || before.ends_with(" return"))
        && (after.is_empty() || after.starts_with([')', ',', '}']))
}
