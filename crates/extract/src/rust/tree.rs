//! A syntax tree in one flat vector, built from the parser's events.

use codeweft_facts::Span;
use ra_ap_parser::SyntaxKind::{self, *};
use ra_ap_parser::{Step, TopEntryPoint};

use super::input::{self, Selection};
use super::tokens::{Run, Tokens};

/// Nodes in preorder, so that each subtree is a slice. Tokens are not nodes.
pub(super) struct Tree {
    entries: Vec<Entry>,
    /// How many tokens the parser read.
    pub(super) work: usize,
    pub(super) error: Option<ParseError>,
}

/// The first thing that the parser did not expect.
pub(super) struct ParseError {
    pub(super) at: u32,
    pub(super) message: String,
}

#[derive(Clone, Copy)]
struct Entry {
    kind: SyntaxKind,
    lead: SyntaxKind,
    /// How many entries the subtree has.
    size: u32,
    token: u32,
    span: Span,
}

impl Entry {
    const MISSING: Self =
        Self { kind: ERROR, lead: EOF, size: 1, token: u32::MAX, span: Span { start: 0, end: 0 } };
}

impl Tree {
    pub(super) fn parse(tokens: &Tokens<'_>, run: Run, entry_point: TopEntryPoint) -> Self {
        Self::build(tokens, &input::select(tokens, run, false), entry_point)
    }

    /// Parses the group at `opener` as an array expression, whatever its brackets.
    pub(super) fn parse_list(tokens: &Tokens<'_>, opener: usize) -> Self {
        let run = Run { start: opener, end: tokens.after(opener) };
        Self::build(tokens, &input::select(tokens, run, true), TopEntryPoint::Expr)
    }

    fn build(tokens: &Tokens<'_>, selection: &Selection, entry_point: TopEntryPoint) -> Self {
        let indices = &selection.indices;
        let mut entries: Vec<Entry> = Vec::with_capacity(indices.len() * 3 / 2);
        let mut open: Vec<usize> = Vec::new();
        let mut error = None;
        let (mut position, mut end) = (0, 0);
        let token_at = |position: usize| indices.get(position).copied().unwrap_or(u32::MAX);
        let close = |entries: &mut Vec<Entry>, index: Option<usize>, end: u32| {
            let Some(index) = index else { return };
            entries[index].size = (entries.len() - index) as u32;
            entries[index].span.end = end;
        };
        for step in entry_point.parse(&selection.input).iter() {
            match step {
                Step::Enter { kind } => {
                    let token = token_at(position);
                    let start = tokens.start(token as usize);
                    open.push(entries.len());
                    entries.push(Entry {
                        kind,
                        token,
                        span: Span::new(start, start),
                        ..Entry::MISSING
                    });
                }
                Step::Exit => close(&mut entries, open.pop(), end),
                Step::Token { kind, n_input_tokens } => {
                    position += usize::from(n_input_tokens);
                    end = tokens.span(token_at(position - 1) as usize).end;
                    if let Some(&index) = open.last().filter(|&&it| entries[it].lead == EOF) {
                        entries[index].lead = kind;
                    }
                }
                Step::FloatSplit { ends_in_dot } => {
                    position += 1;
                    for _ in 0..2 - usize::from(ends_in_dot) {
                        close(&mut entries, open.pop(), end);
                    }
                }
                Step::Error { msg } => {
                    error.get_or_insert_with(|| ParseError { at: end, message: readable(msg) });
                }
            }
        }
        if let Some(at) = selection.too_deep {
            error = Some(ParseError { at, message: "nested too deeply".to_owned() });
        }
        Self { entries, work: indices.len(), error }
    }

    pub(super) fn root(&self) -> Node<'_> {
        Node::first_of(&self.entries).unwrap_or(Node::MISSING)
    }

    /// Whether all the tokens were understood.
    pub(super) fn is_clean(&self) -> bool {
        self.error.is_none() && self.root().kind() != ERROR
    }
}

/// The parser names an expected token by its constant: `expected R_PAREN`.
fn readable(message: &str) -> String {
    let line = message.lines().next().unwrap_or(message);
    let token = match line.strip_prefix("expected ") {
        Some("SEMICOLON") => ";",
        Some("COMMA") => ",",
        Some("COLON") => ":",
        Some("EQ") => "=",
        Some("FAT_ARROW") => "=>",
        Some("IN_KW") => "in",
        Some("PIPE") => "|",
        Some("R_ANGLE") => ">",
        Some("R_BRACK") => "]",
        Some("R_CURLY") => "}",
        Some("R_PAREN") => ")",
        _ => return line.to_owned(),
    };
    format!("expected `{token}`")
}

/// A node with all that it holds.
#[derive(Clone, Copy)]
pub(super) struct Node<'t>(&'t [Entry]);

impl<'t> Node<'t> {
    /// Stands in for what broken text lacks, and lowers to nothing.
    pub(super) const MISSING: Self = Self(&[Entry::MISSING]);

    fn first_of(entries: &'t [Entry]) -> Option<Self> {
        entries.first().map(|first| Self(&entries[..first.size as usize]))
    }

    pub(super) fn kind(self) -> SyntaxKind {
        self.0[0].kind
    }

    /// The first token that belongs to no child: an operator, a keyword, a literal.
    pub(super) fn lead(self) -> SyntaxKind {
        self.0[0].lead
    }

    /// The index of the first token.
    pub(super) fn token(self) -> usize {
        self.0[0].token as usize
    }

    pub(super) fn span(self) -> Span {
        self.0[0].span
    }

    pub(super) fn start(self) -> u32 {
        self.span().start
    }

    pub(super) fn end(self) -> u32 {
        self.span().end
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || {
            let child = Self::first_of(rest)?;
            rest = &rest[child.0.len()..];
            Some(child)
        })
    }

    /// The child at a position, or [`Self::MISSING`].
    pub(super) fn nth(self, position: usize) -> Self {
        self.children().nth(position).unwrap_or(Self::MISSING)
    }

    pub(super) fn child(self, kind: SyntaxKind) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    /// The children of the child of a kind; none if there is no such child.
    pub(super) fn list(self, kind: SyntaxKind) -> impl Iterator<Item = Self> + Clone {
        self.child(kind).unwrap_or(Self::MISSING).children()
    }

    /// The first child that is a type.
    pub(super) fn ty(self) -> Option<Self> {
        self.children().find(|child| child.is_type())
    }

    pub(super) fn is_type(self) -> bool {
        matches!(
            self.kind(),
            ARRAY_TYPE
                | DYN_TRAIT_TYPE
                | FN_PTR_TYPE
                | FOR_TYPE
                | IMPL_TRAIT_TYPE
                | INFER_TYPE
                | MACRO_TYPE
                | NEVER_TYPE
                | PAREN_TYPE
                | PATH_TYPE
                | PTR_TYPE
                | REF_TYPE
                | SLICE_TYPE
                | TUPLE_TYPE
        )
    }

    pub(super) fn contains(self, kind: SyntaxKind) -> bool {
        self.0.iter().any(|entry| entry.kind == kind)
    }

    /// This node, its first child, that one's first child and so on, while they pass `test`; the
    /// innermost comes first. Chains such as `a.b().c()` are lowered along it, without recursion.
    pub(super) fn spine(self, test: impl Fn(SyntaxKind) -> bool) -> impl Iterator<Item = Self> {
        let inner = self.0.windows(2).take_while(|pair| pair[0].size > 1 && test(pair[1].kind));
        (0..=inner.count()).rev().filter_map(move |depth| Self::first_of(&self.0[depth..]))
    }
}
