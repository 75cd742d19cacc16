//! The edits that may mend an error, and the extents of lines and statements that they blank.

use std::ops::Range;

use super::balance::{indentation, line_start};
use super::draft::Edit;
use super::scanner::{Kind, Scanner};

/// How many levels of brackets around an error may be given up.
const MAX_LEVELS: usize = 12;

/// What a line that is being typed may lack at its end.
const COMPLETIONS: [&str; 13] =
    [" 0", ",", ";", ":0", "=0", "{}", "(){}", "=>0", ">", "/>", "</>", "\"/>", " from''"];

/// The surroundings of an error.
pub(super) struct Site<'t> {
    text: &'t str,
    at: usize,
    previous: Range<usize>,
    offending: Range<usize>,
    /// The last token before the error's line.
    line_before: Range<usize>,
    /// The contents of the brackets around it, innermost first.
    enclosing: Vec<Range<usize>>,
}

impl<'t> Site<'t> {
    pub(super) fn of(text: &'t str, at: usize) -> Self {
        let mut tokens = Scanner::new(text).peekable();
        let (mut previous, mut line_before, mut open) = (0..0, 0..0, Vec::new());
        while let Some(token) = tokens.next_if(|token| token.end <= at) {
            if token.starts_line {
                line_before = previous;
            }
            match token.kind {
                Kind::Open(_) => open.push(token.end),
                Kind::Close(_) => _ = open.pop(),
                _ => {}
            }
            previous = token.start..token.end;
        }
        if tokens.peek().is_none_or(|token| token.starts_line) {
            line_before = previous.clone();
        }
        let offending = tokens.peek().map_or(at..at, |token| token.start..token.end);
        let (mut enclosing, mut inner) = (Vec::new(), 0_usize);
        while !open.is_empty() && enclosing.len() < MAX_LEVELS {
            let Some(token) = tokens.next() else { break };
            match token.kind {
                Kind::Open(_) => inner += 1,
                Kind::Close(_) if inner > 0 => inner -= 1,
                Kind::Close(_) => enclosing.extend(open.pop().map(|start| start..token.start)),
                _ => {}
            }
        }
        Self { text, at, previous, offending, line_before, enclosing }
    }

    /// Edits that lose at most a line, the mildest first.
    pub(super) fn mild_edits(&self) -> Vec<Edit> {
        let line = line_start(self.text, self.at)..line_end(self.text, self.at);
        let above = self.line_before.end;
        let mut edits = vec![Edit::Blank(self.line_before.clone()), Edit::Insert(above, " 0;")];
        edits.extend(COMPLETIONS.map(|text| Edit::Insert(self.previous.end, text)));
        let blanked = [
            self.previous.clone(),
            self.offending.clone(),
            self.offending.start.min(line.end)..line.end,
            line,
            line_start(self.text, above)..above,
        ];
        edits.extend(blanked.map(Edit::Blank));
        // The brackets have been balanced, and must stay so.
        edits.retain(|edit| match edit {
            Edit::Blank(range) => is_balanced(&self.text[range.clone()]),
            Edit::Insert(..) => true,
        });
        edits
    }

    /// Ever larger parts around the error.
    pub(super) fn surroundings(&self) -> impl Iterator<Item = Range<usize>> {
        let around = self.enclosing.iter().flat_map(|content| {
            [content.clone(), statement(self.text, content.start.saturating_sub(1))]
        });
        std::iter::once(statement(self.text, self.at)).chain(around)
    }
}

fn is_balanced(text: &str) -> bool {
    let count = |brackets: [char; 3]| text.matches(brackets).count();
    count(['(', '[', '{']) == count([')', ']', '}'])
}

/// The statements that are indented under the first line of `outer`.
pub(super) fn inner_statements(
    text: &str,
    outer: Range<usize>,
) -> impl Iterator<Item = Range<usize>> {
    let indent = indentation(text, outer.start);
    let mut at = line_end(text, outer.start);
    std::iter::from_fn(move || {
        loop {
            at = outer.end - text.get(at..outer.end)?.trim_start().len();
            if at == outer.end {
                return None;
            }
            if indentation(text, at) > indent {
                let inner = statement(text, at);
                at = inner.end;
                return Some(inner);
            }
            at = line_end(text, at);
        }
    })
}

/// The line at `at`, with the lines that are indented under it and the one that closes them.
fn statement(text: &str, at: usize) -> Range<usize> {
    let indent = indentation(text, at);
    let mut end = line_end(text, at);
    for line in text[end..].split_inclusive('\n') {
        let code = line.trim_start_matches([' ', '\t']);
        let depth = line.len() - code.len();
        let closes = code.starts_with([')', ']', '}', '>']) || code.starts_with("</");
        if !(code.trim().is_empty() || depth > indent || depth == indent && closes) {
            break;
        }
        end += line.len();
    }
    line_start(text, at)..end
}

pub(super) fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |newline| at + newline)
}
