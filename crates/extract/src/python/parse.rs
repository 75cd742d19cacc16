//! Running the parser: its input made safe, its errors reported and its tokens hashed.

use std::borrow::Cow;

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{ModModule, PySourceType};
use ruff_python_parser::{Parsed, parse_unchecked_source};

use super::nesting;
use super::repair::{blank, repair};
use super::syntax::{span, start};
use crate::builder::Builder;

/// Each repair costs another parse of the file.
const MAX_REPAIRS: usize = 4;

pub(super) fn parse(builder: &mut Builder<'_>) -> Parsed<ModModule> {
    let mut text = Cow::Borrowed(builder.source());
    blank_excessive_lines(builder, &mut text);
    let mut parsed = parse_unchecked_source(&text, PySourceType::Python);
    if let Some(error) = parsed.errors().iter().min_by_key(|error| start(error.location)) {
        builder.syntax_error(start(error.location), &error.error.to_string());
    }
    for _ in 0..MAX_REPAIRS {
        if parsed.errors().is_empty() || !repair(text.to_mut(), &parsed) {
            break;
        }
        blank_excessive_lines(builder, &mut text);
        parsed = parse_unchecked_source(&text, PySourceType::Python);
    }
    feed_tokens(builder, parsed.tokens());
    parsed
}

fn blank_excessive_lines(builder: &mut Builder<'_>, text: &mut Cow<'_, str>) {
    for line in nesting::excessive_lines(text) {
        builder.syntax_error(line.start as u32, "nested too deeply");
        blank(text.to_mut(), line);
    }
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
