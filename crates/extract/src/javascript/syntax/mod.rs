//! Getting a syntax tree out of oxc, whatever the state of the text.
//!
//! oxc recurses without a limit and gives up at the first serious error. So it is handed a
//! [`Draft`]: the text, less what is nested too deeply, and repaired until it parses. The offsets of
//! the tree are then moved back to those of the file.

mod balance;
mod candidates;
mod draft;
mod nesting;
mod repair;
mod scanner;

use codeweft_facts::Span;
use oxc_allocator::Allocator;
use oxc_ast::ast::Statement;
use oxc_ast_visit::VisitMut;
use oxc_parser::config::TokensParserConfig;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

use crate::builder::Builder;
use draft::{Draft, Origins};
pub(super) use scanner::{Kind, Scanner, Token};

/// The grammar that a text is parsed with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    JavaScript,
    TypeScript,
    Tsx,
}

impl Dialect {
    fn of(source_type: SourceType) -> Self {
        match (source_type.is_typescript(), source_type.is_jsx()) {
            (false, _) => Self::JavaScript,
            (true, false) => Self::TypeScript,
            (true, true) => Self::Tsx,
        }
    }

    fn source_type(self) -> SourceType {
        let script_or_module = SourceType::unambiguous();
        match self {
            Self::JavaScript => script_or_module.with_jsx(true),
            Self::TypeScript => script_or_module.with_typescript(true),
            Self::Tsx => script_or_module.with_typescript(true).with_jsx(true),
        }
    }

    /// What else a file of this dialect may be: typed by Flow, or a declaration file.
    fn alternative(self) -> Option<(Self, SourceType)> {
        match self {
            Self::JavaScript => Some((Self::Tsx, Self::Tsx.source_type())),
            Self::TypeScript => Some((self, SourceType::d_ts())),
            Self::Tsx => None,
        }
    }
}

/// A parsed script, with the offsets of the file.
pub(super) struct Script<'a> {
    pub(super) statements: &'a [Statement<'a>],
    pub(super) comments: Vec<Span>,
}

/// A piece of code that is a statement only with something before and after it.
#[derive(Clone, Copy)]
pub(super) struct Fragment<'t> {
    pub(super) before: &'t str,
    pub(super) code: &'t str,
    pub(super) after: &'t str,
    /// The offset of `code` in the file.
    pub(super) start: u32,
}

/// Parses a part of the file, feeds its tokens to the builder and reports its first error.
pub(super) fn script<'a, 's: 'a>(
    builder: &mut Builder<'s>,
    allocator: &'a Allocator,
    span: Span,
    dialect: Dialect,
) -> Script<'a> {
    let mut draft = Draft::new(builder.text(span), span.start);
    if let Some(at) = nesting::flatten(&mut draft, dialect) {
        builder.syntax_error(span.start + at, "nested too deeply");
    }
    let mut source_type = dialect.source_type();
    let mut parsed = parse(allocator, draft.text_in(allocator), source_type);
    if first_error(&parsed).is_some()
        && let Some((other_dialect, other_type)) = dialect.alternative()
        && nesting::is_shallow(draft.text(), other_dialect)
    {
        let other = parse(allocator, draft.text_in(allocator), other_type);
        if first_error(&other).is_none() || parsed.is_flow_language {
            (parsed, source_type) = (other, other_type);
        }
    }
    if let Some((at, message)) = first_error(&parsed) {
        builder.syntax_error(span.start + at, message);
    }
    if parsed.panicked {
        repair::repair(&mut draft, source_type);
        parsed = parse(allocator, draft.text_in(allocator), source_type);
    }
    let mut origins = draft.into_origins();
    for token in &parsed.tokens {
        builder.token(origins.span(token.span()));
    }
    let comments = parsed.program.comments.iter().map(|it| origins.span(it.span)).collect();
    if !origins.is_identity() {
        origins.visit_statements(&mut parsed.program.body);
    }
    Script { statements: parsed.program.body.into_arena_slice(), comments }
}

/// Parses a fragment. There is no repair: one that is not understood is left out.
pub(super) fn fragment<'a>(
    allocator: &'a Allocator,
    fragment: Fragment<'_>,
    dialect: Dialect,
) -> Option<&'a [Statement<'a>]> {
    let Fragment { before, code, after, .. } = fragment;
    let text = allocator.alloc_concat_strs_array([before, code, after]);
    if !nesting::is_shallow(text, dialect) {
        return None;
    }
    let mut parsed = parse(allocator, text, dialect.source_type());
    let mut origins = Origins::of_fragment(fragment);
    origins.visit_statements(&mut parsed.program.body);
    (!parsed.panicked).then(|| parsed.program.body.into_arena_slice())
}

fn parse<'a>(allocator: &'a Allocator, text: &'a str, source_type: SourceType) -> ParserReturn<'a> {
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    let parser = Parser::new(allocator, text, source_type);
    parser.with_options(options).with_config(TokensParserConfig).parse()
}

/// The place and wording of each error.
fn errors<'p>(parsed: &'p ParserReturn<'_>) -> impl Iterator<Item = (u32, &'p str)> {
    // TypeScript numbers the errors of its type checker from 2000. They leave the tree whole.
    let of_syntax = parsed.diagnostics.iter().filter(|error| {
        let number = error.code.number.as_ref().and_then(|it| it.parse::<u32>().ok());
        parsed.panicked || !number.is_some_and(|number| (2000..3000).contains(&number))
    });
    of_syntax.map(|error| {
        // Earlier labels point at what led up to the error, such as an opening bracket.
        let at = error.labels.iter().map(|label| label.offset()).max();
        (at.unwrap_or(0), &*error.message)
    })
}

fn first_error<'p>(parsed: &'p ParserReturn<'_>) -> Option<(u32, &'p str)> {
    errors(parsed).min_by_key(|&(at, _)| at)
}
