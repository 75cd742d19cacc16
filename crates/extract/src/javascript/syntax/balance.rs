//! Adds the closing brackets that a text lacks and removes those it has too many of.
//!
//! Counting tells which kinds of bracket are wrong, and indentation tells where.

use super::draft::Edit;
use super::scanner::{Kind, Scanner, Token};

/// How far out a closing bracket looks for its partner.
const MAX_UNCLOSED: usize = 32;

struct Open {
    closer: u8,
    /// The indentation of the line on which its construct starts.
    indent: usize,
    /// The end of the last token before the text first came back to that indentation.
    likely_end: Option<usize>,
}

struct Balancer {
    open: Vec<Open>,
    /// For each kind of bracket, how many more open than close.
    missing: [isize; 3],
    edits: Vec<Edit>,
    /// The indentation of the line on which the current construct starts.
    indent: usize,
    previous_end: usize,
}

pub(super) fn balance(text: &str) -> Vec<Edit> {
    let mut missing = [0; 3];
    for token in Scanner::new(text) {
        match token.kind {
            Kind::Open(closer) => missing[slot(closer)] += 1,
            Kind::Close(closer) => missing[slot(closer)] -= 1,
            _ => {}
        }
    }
    if missing == [0; 3] {
        return Vec::new();
    }
    let mut balancer =
        Balancer { open: Vec::new(), missing, edits: Vec::new(), indent: 0, previous_end: 0 };
    for token in Scanner::new(text) {
        if token.starts_line {
            balancer.start_line(token, indentation(text, token.start));
        }
        match token.kind {
            Kind::Open(closer) => {
                balancer.open.push(Open { closer, indent: balancer.indent, likely_end: None });
            }
            Kind::Close(closer) => balancer.close(token, closer),
            _ => {}
        }
        balancer.previous_end = token.end;
    }
    balancer.close_down_to(0);
    balancer.edits
}

impl Balancer {
    fn start_line(&mut self, token: Token, indent: usize) {
        self.indent = indent;
        let continues =
            matches!(token.kind, Kind::Close(_) | Kind::Punctuation(b'.' | b'?' | b':'));
        for open in self.open.iter_mut().rev().take(MAX_UNCLOSED) {
            if indent < open.indent || indent == open.indent && !continues {
                open.likely_end.get_or_insert(self.previous_end);
            }
        }
    }

    fn close(&mut self, token: Token, closer: u8) {
        let missing = self.missing[slot(closer)];
        let mut candidates = self.open.iter().enumerate().rev().take(MAX_UNCLOSED);
        let partner = candidates.find(|(_, open)| {
            let is_inner = token.starts_line && open.indent > self.indent;
            open.closer == closer && !(missing > 0 && is_inner)
        });
        let is_surplus = |&(position, open): &(usize, &Open)| {
            let is_outer = token.starts_line && open.indent < self.indent;
            missing < 0 && (is_outer || position + 1 < self.open.len())
        };
        match partner.filter(|it| !is_surplus(it)) {
            Some((position, open)) => {
                let indent = open.indent;
                self.close_down_to(position + 1);
                self.open.pop();
                self.indent = self.indent.min(indent);
            }
            None => {
                self.missing[slot(closer)] += 1;
                self.edits.push(Edit::Blank(token.start..token.end));
            }
        }
    }

    /// Closes all but the outermost `kept` brackets.
    fn close_down_to(&mut self, kept: usize) {
        let mut inner_end = 0;
        for open in self.open.drain(kept..).rev() {
            inner_end = open.likely_end.unwrap_or(self.previous_end).max(inner_end);
            self.missing[slot(open.closer)] -= 1;
            self.edits.push(Edit::Insert(inner_end, [")", "]", "}"][slot(open.closer)]));
        }
    }
}

fn slot(closer: u8) -> usize {
    match closer {
        b')' => 0,
        b']' => 1,
        _ => 2,
    }
}

/// The offset of the line that holds `at`.
pub(super) fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |newline| newline + 1)
}

pub(super) fn indentation(text: &str, at: usize) -> usize {
    text[line_start(text, at)..].bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}
