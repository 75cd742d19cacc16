//! Edits a broken text until the parser accepts it.
//!
//! Once the brackets balance, each error gets the mildest edit that carries the parser past its
//! line: one token added or removed, then the line, the statement or a bracket's content blanked.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_span::SourceType;

use super::balance::{balance, indentation, line_start};
use super::draft::{Draft, Edit, edited};
use super::scanner::{Kind, Scanner, Token};
use super::{Dialect, errors, nesting, parse};

/// How many bytes the attempts on one text may parse, beyond a multiple of its own length.
const BASE_BUDGET: usize = 8 << 20;
const BUDGET_PER_BYTE: usize = 16;

/// What an attempt costs however short it is, in bytes.
const ATTEMPT_COST: usize = 512;

/// In a line that is longer, an edit need only carry the parser this far.
const ENOUGH_PROGRESS: usize = 200;

/// How many levels of brackets around an error may be given up.
const MAX_LEVELS: usize = 12;

struct Attempts {
    allocator: Allocator,
    source_type: SourceType,
    budget: usize,
}

impl Attempts {
    /// Where the parser gives up on `text` with `edits`, as an offset of `text`.
    fn failure(&mut self, text: &str, edits: &[Edit]) -> Option<usize> {
        let attempt = edited(text, edits);
        // Without the start of a template or comment, what it held is code, of any depth.
        let uncovers = |edit: &Edit| match edit {
            Edit::Blank(range) => text.get(range.clone()).is_some_and(|it| it.contains(['`', '*'])),
            Edit::Insert(..) => false,
        };
        if edits.iter().any(uncovers) {
            self.budget = self.budget.saturating_sub(attempt.len() / 4);
            if !nesting::is_shallow(&attempt, Dialect::Tsx) {
                return Some(0);
            }
        }
        self.allocator.reset();
        let parsed = parse(&self.allocator, &attempt, self.source_type);
        let fatal = errors(&parsed).map(|(at, _)| at as usize).max().unwrap_or(0);
        let read = if parsed.panicked { fatal } else { attempt.len() };
        self.budget = self.budget.saturating_sub(ATTEMPT_COST + read + text.len() / 16);
        let at = fatal.saturating_sub(attempt.len() - text.len());
        parsed.panicked.then(|| text.floor_char_boundary(at))
    }

    /// The edits that get past the error at `at`.
    fn best_edits(&mut self, text: &str, at: usize, site: &Site) -> Option<Vec<Edit>> {
        let goal = line_end(text, at).min(at + ENOUGH_PROGRESS);
        for group in site.candidates(text, at) {
            let mut best = None;
            let mut furthest = goal;
            for edits in group {
                if self.budget == 0 {
                    return None;
                }
                match self.failure(text, &edits) {
                    None => return Some(edits),
                    Some(next) if next > furthest => (furthest, best) = (next, Some(edits)),
                    Some(_) => {}
                }
            }
            if best.is_some() {
                return best;
            }
        }
        None
    }

    /// The last resort: edits that give up everything from some line before `at` on.
    fn truncation(&mut self, text: &str, at: usize) -> Vec<Edit> {
        let mut end = line_start(text, at);
        for _ in 0..MAX_LEVELS {
            let mut edits = balance(&text[..end]);
            edits.push(Edit::Blank(end..text.len()));
            if self.failure(text, &edits).is_none() {
                return edits;
            }
            end = line_start(text, end.saturating_sub(1));
        }
        vec![Edit::Blank(0..text.len())]
    }
}

pub(super) fn repair(draft: &mut Draft<'_>, source_type: SourceType) {
    let budget = BASE_BUDGET + draft.text().len() * BUDGET_PER_BYTE;
    let mut attempts = Attempts { allocator: Allocator::default(), source_type, budget };
    let edits = balance(draft.text());
    draft.apply(0, &edits);
    // The text before `base` is whole statements that parse, so no attempt reads it again.
    let mut base = 0;
    while let Some(at) = attempts.failure(&draft.text()[base..], &[]) {
        let site = Site::of(&draft.text()[base..], at);
        if site.declaration_start > 0 {
            base += site.declaration_start;
            continue;
        }
        let text = &draft.text()[base..];
        match attempts.best_edits(text, at, &site) {
            Some(edits) => draft.apply(base, &edits),
            None => {
                let edits = attempts.truncation(text, at);
                return draft.apply(base, &edits);
            }
        }
    }
}

/// The surroundings of an error.
struct Site {
    /// The start of the last top-level declaration before it.
    declaration_start: usize,
    previous: Range<usize>,
    offending: Range<usize>,
    /// The last token before the error's line.
    line_before: Range<usize>,
    /// The contents of the brackets around it, innermost first.
    enclosing: Vec<Range<usize>>,
}

impl Site {
    fn of(text: &str, at: usize) -> Self {
        let mut site = Self {
            declaration_start: 0,
            previous: 0..0,
            offending: text.len()..text.len(),
            line_before: 0..0,
            enclosing: Vec::new(),
        };
        let mut tokens = Scanner::new(text).peekable();
        let mut open = Vec::new();
        let mut may_end_statement = false;
        while let Some(token) = tokens.next_if(|token| token.end <= at) {
            if token.starts_line {
                site.line_before = site.previous.clone();
                // The error's own line stays with the one before it, which may be the broken one.
                let is_earlier = || line_end(text, token.start) < at;
                if open.is_empty() && may_end_statement && declares(text, token) && is_earlier() {
                    site.declaration_start = token.start;
                }
            }
            match token.kind {
                Kind::Open(_) => open.push(token.end),
                Kind::Close(_) => _ = open.pop(),
                _ => {}
            }
            may_end_statement =
                matches!(token.kind, Kind::Literal | Kind::Close(b'}') | Kind::Punctuation(b';'));
            site.previous = token.start..token.end;
        }
        if let Some(token) = tokens.peek() {
            site.offending = token.start..token.end;
            if token.starts_line {
                site.line_before = site.previous.clone();
            }
        }
        let mut inner = 0_usize;
        while !open.is_empty() && site.enclosing.len() < MAX_LEVELS {
            let Some(token) = tokens.next() else { break };
            match token.kind {
                Kind::Open(_) => inner += 1,
                Kind::Close(_) if inner > 0 => inner -= 1,
                Kind::Close(_) => site.enclosing.extend(open.pop().map(|it| it..token.start)),
                _ => {}
            }
        }
        site
    }

    /// Groups of alternative edits, the mildest group first.
    fn candidates(&self, text: &str, at: usize) -> Vec<Vec<Vec<Edit>>> {
        let blank = |range: &Range<usize>| vec![Edit::Blank(range.clone())];
        let insert = |at, text| vec![Edit::Insert(at, text)];
        let (after, before_line) = (self.previous.end, self.line_before.end);
        let tokens = vec![
            blank(&self.line_before),
            insert(before_line, " 0;"),
            insert(after, " 0"),
            blank(&self.previous),
            insert(after, ","),
            insert(after, ";"),
            insert(after, "{}"),
            insert(after, "(){}"),
            blank(&self.offending),
        ];
        let line = line_start(text, at)..line_end(text, at);
        let above = line_start(text, before_line)..before_line;
        let lines = vec![
            blank(&(self.offending.start.min(line.end)..line.end)),
            blank(&line),
            blank(&above),
        ];
        let mut groups = vec![tokens, lines, vec![blank(&statement(text, at))]];
        for content in &self.enclosing {
            let emptied = [blank(content), insert(content.start, "0")].concat();
            groups.push(vec![blank(content), emptied]);
            groups.push(vec![blank(&statement(text, content.start.saturating_sub(1)))]);
        }
        groups.push(vec![blank(&(0..statement(text, at).end))]);
        groups
    }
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

fn declares(text: &str, token: Token) -> bool {
    matches!(
        &text[token.start..token.end],
        "import" | "export" | "function" | "class" | "const" | "let" | "var" | "interface" | "type"
    )
}

fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |newline| at + newline)
}
