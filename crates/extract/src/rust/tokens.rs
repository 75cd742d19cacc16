//! The tokens of a file, and ways to read them without the parser.

use codeweft_facts::Span;
use ra_ap_parser::SyntaxKind::{self, *};

/// One token. Operators are split into single characters, as the parser wants them.
#[derive(Clone, Copy)]
pub(super) struct Token {
    pub(super) kind: SyntaxKind,
    pub(super) span: Span,
    /// For a bracket, the index of its partner; every bracket has one. Otherwise the token's own.
    pub(super) partner: usize,
}

impl Token {
    /// A token that has no index yet.
    pub(super) fn new(kind: SyntaxKind, span: Span) -> Self {
        Self { kind, span, partner: 0 }
    }
}

/// A half-open range of token indices, in which brackets are balanced.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) start: usize,
    pub(super) end: usize,
}

impl Run {
    pub(super) fn len(self) -> usize {
        self.end.saturating_sub(self.start)
    }

    pub(super) fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// The part from `start` on.
    pub(super) fn from(self, start: usize) -> Self {
        Self { start: start.min(self.end), end: self.end }
    }

    /// The part before `end`.
    pub(super) fn until(self, end: usize) -> Self {
        Self { start: self.start, end: end.min(self.end) }
    }
}

/// A run of doc comments.
#[derive(Clone, Copy)]
pub(super) struct Doc {
    /// The offset of the token after it.
    pub(super) before: u32,
    /// Whether it is about what encloses it, as `//!` is.
    pub(super) is_inner: bool,
    pub(super) span: Span,
}

/// The tokens of the text, followed by those of macro expansions.
pub(super) struct Tokens<'s> {
    pub(super) source: &'s str,
    pub(super) list: Vec<Token>,
    /// In the order of the text.
    pub(super) docs: Vec<Doc>,
}

impl<'s> Tokens<'s> {
    pub(super) fn all(&self) -> Run {
        Run { start: 0, end: self.list.len() }
    }

    pub(super) fn kind(&self, index: usize) -> SyntaxKind {
        self.list.get(index).map_or(EOF, |token| token.kind)
    }

    /// The kind of the token `distance` places before `index`.
    pub(super) fn kind_before(&self, index: usize, distance: usize) -> SyntaxKind {
        index.checked_sub(distance).map_or(EOF, |index| self.kind(index))
    }

    pub(super) fn span(&self, index: usize) -> Span {
        let end = self.source.len() as u32;
        self.list.get(index).map_or(Span::new(end, end), |token| token.span)
    }

    pub(super) fn start(&self, index: usize) -> u32 {
        self.span(index).start
    }

    pub(super) fn text(&self, index: usize) -> &'s str {
        self.source.get(self.span(index).range()).unwrap_or("")
    }

    /// An identifier without its `r#`.
    pub(super) fn word(&self, index: usize) -> &'s str {
        let text = self.text(index);
        text.strip_prefix("r#").unwrap_or(text)
    }

    /// What stands between the quotes of a string.
    pub(super) fn string(&self, index: usize) -> &'s str {
        let quoted = self.text(index).split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
        quoted.map_or("", |(content, _)| content)
    }

    /// Whether the token at `index` and the next are `first` and `second`, with no space between.
    pub(super) fn is_pair(&self, index: usize, first: SyntaxKind, second: SyntaxKind) -> bool {
        self.kind(index) == first
            && self.kind(index + 1) == second
            && self.span(index).end == self.start(index + 1)
    }

    pub(super) fn is_opener(&self, index: usize) -> bool {
        matches!(self.kind(index), L_PAREN | L_BRACK | L_CURLY)
    }

    /// The index after a token, or after the whole group that it opens.
    pub(super) fn after(&self, index: usize) -> usize {
        self.list.get(index).map_or(index, |token| token.partner.max(index)) + 1
    }

    /// What stands inside the group that opens at `opener`.
    pub(super) fn inside(&self, opener: usize) -> Run {
        Run { start: opener + 1, end: (self.after(opener) - 1).max(opener + 1) }
    }

    /// The first token of `run`, outside any group, that passes `test`; otherwise the run's end.
    pub(super) fn find(&self, run: Run, mut test: impl FnMut(usize) -> bool) -> usize {
        let mut index = run.start;
        while index < run.end && !test(index) {
            index = self.after(index);
        }
        index.min(run.end)
    }

    pub(super) fn find_kind(&self, run: Run, kind: SyntaxKind) -> usize {
        self.find(run, |index| self.kind(index) == kind)
    }

    /// Takes from `run` what comes before the next `separator`, and drops the separator.
    pub(super) fn take_until(&self, run: &mut Run, separator: SyntaxKind) -> Option<Run> {
        let end = self.find_kind(*run, separator);
        let part = (!run.is_empty()).then_some(run.until(end));
        *run = run.from(end + 1);
        part
    }

    /// The index after the `>` that closes the `<` with which `run` starts.
    pub(super) fn after_angles(&self, run: Run) -> usize {
        let mut open = 0;
        let closer = self.find(run, |index| {
            match self.kind(index) {
                L_ANGLE => open += 1,
                R_ANGLE if self.kind_before(index, 1) != MINUS => open -= 1,
                _ => {}
            }
            open == 0
        });
        (closer + 1).min(run.end)
    }

    /// The `[` of the attribute that starts at `index`, if one does.
    pub(super) fn attribute_at(&self, index: usize) -> Option<usize> {
        if self.kind(index) != POUND {
            return None;
        }
        let opener = index + 1 + usize::from(self.kind(index + 1) == BANG);
        (self.kind(opener) == L_BRACK).then_some(opener)
    }

    pub(super) fn skip_attributes(&self, mut run: Run) -> Run {
        while let Some(opener) = self.attribute_at(run.start).filter(|_| !run.is_empty()) {
            run = run.from(self.after(opener));
        }
        run
    }

    /// The index after the visibility at `index`, or `index` if there is none.
    pub(super) fn skip_visibility(&self, index: usize) -> usize {
        match (self.kind(index), self.kind(index + 1)) {
            (PUB_KW, L_PAREN) => self.after(index + 1),
            (PUB_KW, _) => index + 1,
            _ => index,
        }
    }

    /// Whether an item other than a macro call starts at `index`.
    pub(super) fn starts_item(&self, index: usize) -> bool {
        match self.kind(index) {
            PUB_KW | FN_KW | STRUCT_KW | ENUM_KW | TRAIT_KW | IMPL_KW | MOD_KW | USE_KW
            | TYPE_KW | EXTERN_KW | STATIC_KW => true,
            CONST_KW | UNSAFE_KW | ASYNC_KW => {
                !matches!(self.kind(index + 1), L_CURLY | MOVE_KW | PIPE)
            }
            _ => false,
        }
    }

    /// The doc comment that stands right before a token.
    pub(super) fn doc_before(&self, index: usize, is_inner: bool) -> Option<Span> {
        let at = self.start(index);
        let docs = &self.docs[self.docs.partition_point(|doc| doc.before < at)..];
        let mut here = docs.iter().take_while(|doc| doc.before == at);
        here.find(|doc| doc.is_inner == is_inner).map(|doc| doc.span)
    }
}
