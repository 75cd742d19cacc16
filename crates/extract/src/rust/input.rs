//! Choosing the tokens that the parser sees.
//!
//! Attributes and the insides of macro calls are left out. So is whatever is nested so deeply that
//! the parser, which recurses without a limit, could overflow the stack.

use ra_ap_parser::Input;
use ra_ap_parser::SyntaxKind::{self, *};

use super::lexer::EDITION;
use super::tokens::{Run, Tokens};

/// A bound on the parser's recursion, in tokens that can each start a level.
const MAX_NESTING: u32 = 16_000;

/// The parser's input.
pub(super) struct Selection {
    pub(super) input: Input,
    /// For each token of the input, its index among the file's tokens.
    pub(super) indices: Vec<u32>,
    /// The offset of the first token that was left out for its depth.
    pub(super) too_deep: Option<u32>,
}

/// Selects from `run`. With `as_array`, the run is a group whose brackets are presented as `[ ]`.
pub(super) fn select(tokens: &Tokens<'_>, run: Run, as_array: bool) -> Selection {
    let capacity = run.len().min(1 << 12);
    let mut input = Input::with_capacity(capacity);
    let mut indices = Vec::with_capacity(capacity);
    let mut too_deep = None;
    let mut gauge = Gauge { group: Group::default(), outer: Vec::new(), previous: EOF };
    let mut index = run.start;
    while index < run.end {
        let token = tokens.list[index];
        let mut next = index + 1;
        match token.kind {
            POUND => {
                index = tokens.attribute_at(index).map_or(next, |opener| tokens.after(opener));
                continue;
            }
            // `static ref`, as in `lazy_static!`.
            REF_KW if tokens.kind_before(index, 1) == STATIC_KW => {
                index = next;
                continue;
            }
            L_PAREN | L_BRACK | L_CURLY if index > run.start && opens_macro(tokens, index) => {
                next = token.partner;
            }
            _ => {}
        }
        if !gauge.admits(tokens, index) {
            too_deep.get_or_insert(token.span.start);
            index = tokens.after(index);
            continue;
        }
        match token.kind {
            _ if as_array && index == run.start => input.push(L_BRACK, EDITION),
            _ if as_array && next == run.end => input.push(R_BRACK, EDITION),
            IDENT => input.push_ident(contextual_keyword(tokens.text(index)), EDITION),
            kind => input.push(kind, EDITION),
        }
        if token.span.end == tokens.start(index + 1) {
            input.was_joint();
        }
        indices.push(index as u32);
        index = next;
    }
    Selection { input, indices, too_deep }
}

/// Whether the bracket at `index` follows `name!` or `macro_rules! name`.
fn opens_macro(tokens: &Tokens<'_>, index: usize) -> bool {
    match (tokens.kind_before(index, 2), tokens.kind_before(index, 1)) {
        (IDENT, BANG) => true,
        (BANG, IDENT) => index >= 3 && tokens.text(index - 3) == "macro_rules",
        _ => false,
    }
}

/// Only those of real code: the parser has more, for the expansions of built-in macros.
fn contextual_keyword(word: &str) -> SyntaxKind {
    match word {
        "auto" => AUTO_KW,
        "default" => DEFAULT_KW,
        "macro_rules" => MACRO_RULES_KW,
        "raw" => RAW_KW,
        "safe" => SAFE_KW,
        "union" => UNION_KW,
        _ => IDENT,
    }
}

/// An estimate from above of how deeply the parser has recursed.
struct Gauge {
    group: Group,
    outer: Vec<Group>,
    /// The last token that was admitted.
    previous: SyntaxKind,
}

/// The estimate within one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Group {
    /// The depth at the opening bracket.
    floor: u32,
    depth: u32,
    /// How many `<` are open. Within them, or after a closure's `|`, a comma need not end anything.
    angles: u32,
    has_closure: bool,
}

impl Group {
    fn at(depth: u32) -> Self {
        Self { floor: depth, depth, ..Self::default() }
    }
}

impl Gauge {
    /// Takes account of a token. If it returns `false`, the token or its group must be left out.
    fn admits(&mut self, tokens: &Tokens<'_>, index: usize) -> bool {
        let kind = tokens.kind(index);
        if matches!(kind, R_PAREN | R_BRACK | R_CURLY) {
            self.group = self.outer.pop().unwrap_or_default();
        } else if self.starts_afresh(kind) {
            self.group = Group::at(self.group.floor);
        } else if self.group.depth > MAX_NESTING {
            return false;
        } else if kind != L_ANGLE || !is_shift(tokens, index) {
            self.deepen(kind);
        }
        self.previous = kind;
        true
    }

    /// Whether a token shows that a statement, an item, an arm's pattern or a list item has ended.
    fn starts_afresh(&self, kind: SyntaxKind) -> bool {
        match kind {
            SEMICOLON => true,
            COMMA => self.group.angles == 0 && !self.group.has_closure,
            R_ANGLE => self.previous == EQ,
            ELSE_KW | AS_KW | IN_KW => false,
            _ => self.previous == R_CURLY && kind.is_any_identifier(),
        }
    }

    fn deepen(&mut self, kind: SyntaxKind) {
        let (group, previous) = (&mut self.group, self.previous);
        let follows_operand = matches!(previous, IDENT | INT_NUMBER | FLOAT_NUMBER | R_PAREN);
        match kind {
            IDENT | COLON | COMMA => {}
            L_PAREN | L_BRACK | L_CURLY => {
                self.outer.push(*group);
                *group = Group::at(group.depth + 1);
            }
            L_ANGLE => {
                group.angles += 1;
                group.depth += 1;
            }
            R_ANGLE if previous != MINUS && group.angles > 0 => {
                group.angles -= 1;
                group.depth -= 1;
            }
            // Binary operators that group to the left are parsed in a loop.
            PIPE | AMP | STAR | MINUS if follows_operand => {}
            PIPE => {
                group.has_closure = true;
                group.depth += 1;
            }
            DOT => group.depth += u32::from(previous == DOT),
            EQ | AMP | STAR | BANG | MINUS | AT => group.depth += 1,
            _ => group.depth += u32::from(kind.is_keyword(EDITION)),
        }
    }
}

/// Whether the `<` at `index` is part of a `<<` beside a number, as in long tables of flags.
fn is_shift(tokens: &Tokens<'_>, index: usize) -> bool {
    (index.saturating_sub(1)..=index).any(|first| {
        tokens.is_pair(first, L_ANGLE, L_ANGLE)
            && (tokens.kind_before(first, 1) == INT_NUMBER || tokens.kind(first + 2) == INT_NUMBER)
    })
}
