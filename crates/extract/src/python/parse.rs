//! Running the parser: its input made safe, its errors reported and its tokens hashed.

use std::borrow::Cow;

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{ModModule, PySourceType};
use ruff_python_parser::{Parsed, parse_unchecked_source};

use super::nesting;
use super::syntax::{span, start};
use crate::builder::Builder;

pub(super) fn parse(builder: &mut Builder<'_>) -> Parsed<ModModule> {
    let mut text = Cow::Borrowed(builder.source());
    for line in nesting::excessive_lines(&text) {
        builder.syntax_error(line.start as u32, "nested too deeply");
        blank(text.to_mut(), line);
    }
    let parsed = parse_unchecked_source(&text, PySourceType::Python);
    if let Some(error) = parsed.errors().iter().min_by_key(|error| start(error.location)) {
        builder.syntax_error(start(error.location), &error.error.to_string());
    }
    feed_tokens(builder, parsed.tokens());
    parsed
}

/// Overwrites a part of the text with spaces, so that the rest keeps its offsets.
fn blank(text: &mut String, part: std::ops::Range<usize>) {
    text.replace_range(part.clone(), &" ".repeat(part.len()));
}

fn feed_tokens(builder: &mut Builder<'_>, tokens: &[Token]) {
    let mut tokens = tokens.iter().filter(|token| !token.kind().is_trivia()).peekable();
    let mut line_end = 0;
    let mut is_line_start = true;
    while let Some(token) = tokens.next() {
        match token.kind() {
            TokenKind::Newline => {
                line_end = start(token);
                builder.token_as(line_end, "\n");
            }
            // Counted with the line above, or they would be part of the definition below.
            TokenKind::Indent => builder.token_as(line_end, "indent"),
            TokenKind::Dedent => builder.token_as(line_end, "dedent"),
            // A docstring is a comment.
            TokenKind::String
                if is_line_start
                    && tokens.next_if(|it| it.kind() == TokenKind::Newline).is_some() =>
            {
                line_end = span(token).end;
                continue;
            }
            _ => builder.token(span(token)),
        }
        is_line_start =
            matches!(token.kind(), TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent);
    }
}
