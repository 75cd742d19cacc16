//! Mends the tokens of a file that is in mid-edit, so that a fault costs only the code around it.

use super::brackets::indent_before;
use super::{Kind, Token};

/// Drops the lines that mark a merge conflict. Returns the offset of the first.
pub(super) fn drop_conflict_markers(tokens: &mut Vec<Token>, source: &str) -> Option<u32> {
    let is_marker = |token: &Token| {
        let start = source.as_bytes().get(token.start as usize..).and_then(<[u8]>::first_chunk);
        matches!(start, Some(b"<<<<<<<" | b"=======" | b">>>>>>>" | b"|||||||"))
    };
    let first = tokens.iter().find(|it| it.starts_line && is_marker(it))?.start;
    let mut is_dropped = false;
    tokens.retain(|token| {
        if token.starts_line {
            is_dropped = is_marker(token);
        }
        !is_dropped
    });
    Some(first)
}

/// Ends each group that is never closed where the indentation says that it was meant to end.
pub(super) fn shorten_open_groups(tokens: &mut [Token], source: &str) {
    let indents = indents(tokens, source);
    // From the back, so that each group can jump over those inside it.
    for index in (0..tokens.len()).rev() {
        let limit = tokens[index].partner as usize;
        let is_closed =
            |closer: Token| closer.kind == Kind::Close && closer.partner == index as u32;
        if tokens[index].kind != Kind::Open || is_closed(tokens[limit]) {
            continue;
        }
        let mut end = index + 1;
        while end < limit {
            let token = tokens[end];
            let is_label = token.is("case", source) || token.is("default", source);
            let is_outside = token.starts_line && indents[end] <= indents[index];
            if is_outside && !is_label && token.kind != Kind::Close {
                break;
            }
            end = if token.kind == Kind::Open { token.partner as usize } else { end + 1 };
        }
        tokens[index].partner = end.min(limit) as u32;
    }
}

/// For each token, the indentation of the line on which its construct began.
fn indents(tokens: &[Token], source: &str) -> Vec<usize> {
    let mut indents = Vec::with_capacity(tokens.len());
    let mut indent = 0;
    for token in tokens {
        if token.starts_line {
            indent = indent_before(*token, source.as_bytes());
        }
        if token.kind == Kind::Close {
            indent = indents.get(token.partner as usize).copied().unwrap_or(indent);
        }
        indents.push(indent);
    }
    indents
}
