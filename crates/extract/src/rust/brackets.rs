//! Pairing brackets, and balancing those of a file that is being edited.

use codeweft_facts::Span;
use ra_ap_parser::SyntaxKind::{self, *};

use super::tokens::Token;

/// How many unclosed brackets one closer may close on the way to its partner.
const MAX_SKIPPED_OPENERS: usize = 8;

fn closer_of(kind: SyntaxKind) -> Option<SyntaxKind> {
    match kind {
        L_PAREN => Some(R_PAREN),
        L_BRACK => Some(R_BRACK),
        L_CURLY => Some(R_CURLY),
        _ => None,
    }
}

fn is_closer(kind: SyntaxKind) -> bool {
    matches!(kind, R_PAREN | R_BRACK | R_CURLY)
}

/// Sets the partners of the tokens from `start` on. Returns whether their brackets are balanced.
pub(super) fn pair(tokens: &mut [Token], start: usize) -> bool {
    let mut open = Vec::new();
    for index in start..tokens.len() {
        let kind = tokens[index].kind;
        tokens[index].partner = index;
        if let Some(closer) = closer_of(kind) {
            open.push((index, closer));
        } else if is_closer(kind) {
            let Some((opener, _)) = open.pop().filter(|it| it.1 == kind) else { return false };
            tokens[opener].partner = index;
            tokens[index].partner = opener;
        }
    }
    open.is_empty()
}

struct Opener {
    closer: SyntaxKind,
    at: u32,
    /// The indentation of the line on which its statement or list item starts.
    indent: usize,
}

#[derive(Default)]
struct Repair {
    tokens: Vec<Token>,
    open: Vec<Opener>,
    first_fault: Option<u32>,
}

/// Balances and pairs brackets by trusting the indentation: missing closers are added and stray ones
/// dropped, so that a fault costs only its own item. Also returns the offset of the first fault.
pub(super) fn repair(source: &str, tokens: &[Token]) -> (Vec<Token>, u32) {
    let mut repair = Repair::default();
    let (mut previous_end, mut indent) = (0, 0);
    for &token in tokens {
        let gap = &source[previous_end..token.span.start as usize];
        previous_end = token.span.end as usize;
        let line_indent = gap.rsplit_once('\n').map(|(_, margin)| margin.len());
        if let Some(line_indent) = line_indent {
            indent = line_indent;
            repair.close_outdented(token.kind, indent);
        }
        if let Some(closer) = closer_of(token.kind) {
            repair.open.push(Opener { closer, at: token.span.start, indent });
        } else if is_closer(token.kind) {
            let Some(opener) = repair.take_opener(token.kind, line_indent) else {
                repair.first_fault.get_or_insert(token.span.start);
                continue;
            };
            indent = indent.min(opener.indent);
        }
        repair.tokens.push(token);
    }
    while !repair.open.is_empty() {
        repair.close_innermost();
    }
    pair(&mut repair.tokens, 0);
    (repair.tokens, repair.first_fault.unwrap_or(0))
}

impl Repair {
    /// Closes the groups that a line cannot be part of, given its first token and indentation.
    fn close_outdented(&mut self, first: SyntaxKind, indent: usize) {
        let has_ended =
            |it: &Opener| indent < it.indent || indent == it.indent && first != it.closer;
        while self.open.last().is_some_and(has_ended) {
            self.close_innermost();
        }
    }

    fn take_opener(&mut self, closer: SyntaxKind, line_indent: Option<usize>) -> Option<Opener> {
        let mut nearest = self.open.iter().rev().take(MAX_SKIPPED_OPENERS);
        let (skipped, opener) = nearest
            .by_ref()
            .enumerate()
            .find(|(_, it)| it.closer == closer || it.closer == R_CURLY)?;
        if opener.closer != closer || line_indent.is_some_and(|indent| indent > opener.indent) {
            return None;
        }
        (0..skipped).for_each(|_| self.close_innermost());
        self.open.pop()
    }

    fn close_innermost(&mut self) {
        let Some(opener) = self.open.pop() else { return };
        self.first_fault.get_or_insert(opener.at);
        let end = self.tokens.last().map_or(0, |token| token.span.end);
        self.tokens.push(Token::new(opener.closer, Span::new(end, end)));
    }
}
