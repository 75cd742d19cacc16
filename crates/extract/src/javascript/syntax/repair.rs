//! Edits a broken text until the parser accepts it.
//!
//! The text is cut into *pieces* at its top-level declarations, so that a fault stays inside its own.
//! In a broken piece the brackets are balanced, and each error gets the mildest edit that carries
//! the parser past it. An unclosed template or JSX element shows only far from its cause; then the
//! smallest statement is searched for without which the piece parses.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_span::SourceType;

use super::balance::{balance, line_start};
use super::candidates::{Site, inner_statements, line_end};
use super::draft::{Draft, Edit, edited};
use super::{Dialect, errors, nesting, parse};

/// How many bytes the attempts on one text may parse, beyond a multiple of its own length.
const BASE_BUDGET: usize = 16 << 20;
const BUDGET_PER_BYTE: usize = 16;

/// What an attempt costs however short it is, in bytes.
const ATTEMPT_COST: usize = 512;

/// In a line that is longer, an edit need only carry the parser this far.
const ENOUGH_PROGRESS: usize = 200;

/// How many apparent declarations one template, comment or unindented block may hold.
const MAX_JOINED: usize = 32;

/// How many lines before an error a piece may be cut off.
const MAX_LINES_BACK: usize = 12;

/// A repair that loses no more bytes of code than this is not improved on.
const SMALL_LOSS: usize = 40;

/// The words with which top-level statements usually start.
const STARTERS: [&str; 18] = [
    "import",
    "export",
    "function",
    "async",
    "class",
    "abstract",
    "const",
    "let",
    "var",
    "interface",
    "type",
    "enum",
    "namespace",
    "declare",
    "module",
    "exports",
    "describe",
    "test",
];

pub(super) fn repair(draft: &mut Draft<'_>, source_type: SourceType) {
    let text = draft.text().to_owned();
    let budget = BASE_BUDGET + text.len() * BUDGET_PER_BYTE;
    let mut attempts = Attempts { allocator: Allocator::default(), source_type, budget };
    let (ends, mut pieces) = (piece_ends(&text), Vec::new());
    let (mut start, mut next) = (0, 0);
    while next < ends.len() {
        let whole = attempts.whole_pieces(&text, start, &ends[next..]);
        next += whole.unwrap_or(1);
        let piece = &text[start..ends[next - 1]];
        pieces.push(if whole.is_some() { Draft::new(piece, 0) } else { attempts.repaired(piece) });
        start = ends[next - 1];
    }
    draft.replace_with(&pieces);
}

fn piece_ends(text: &str) -> Vec<usize> {
    let line_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let starts = line_starts.filter(|&at| {
        let word = text[at..].split(|it: char| !it.is_alphanumeric()).next();
        word.is_some_and(|word| STARTERS.contains(&word))
    });
    starts.chain([text.len()]).collect()
}

/// Trial parses, within a budget.
struct Attempts {
    allocator: Allocator,
    source_type: SourceType,
    budget: usize,
}

impl Attempts {
    /// Where the parser gives up on `text` with `edits`, as an offset of `text`.
    fn failure(&mut self, text: &str, edits: &[Edit]) -> Option<usize> {
        let attempt = edited(text, edits);
        self.budget = self.budget.saturating_sub(ATTEMPT_COST + text.len());
        // Without the start of a template or comment, what it held is code, of any depth.
        if !nesting::is_shallow(&attempt, Dialect::of(self.source_type)) {
            return Some(0);
        }
        self.allocator.reset();
        let parsed = parse(&self.allocator, &attempt, self.source_type);
        // Backtracking makes a parse cost more than its text, and shows in the memory that it took.
        self.budget = self.budget.saturating_sub(self.allocator.used_bytes() / 64);
        let fatal = errors(&parsed).map(|(at, _)| at as usize).max().unwrap_or(0);
        let at = fatal.saturating_sub(attempt.len() - text.len());
        parsed.panicked.then(|| text.floor_char_boundary(at))
    }

    /// How many pieces from `start` on, at the least, parse together.
    fn whole_pieces(&mut self, text: &str, start: usize, ends: &[usize]) -> Option<usize> {
        let mut previous_failure = None;
        for (count, &end) in (1..=MAX_JOINED).zip(ends) {
            let Some(at) = self.failure(&text[start..end], &[]) else { return Some(count) };
            // An error that more text does not move is a true one, unless it is an open quote.
            let is_open = text[start + at..].starts_with(['`', '/', '}']);
            if self.budget == 0 || previous_failure.replace(at) == Some(at) && !is_open {
                break;
            }
        }
        None
    }

    fn repaired<'t>(&mut self, piece: &'t str) -> Draft<'t> {
        let mut mended = Draft::new(piece, 0);
        // Mending a fault that lies elsewhere can use up any budget, so half is held back.
        let reserve = self.budget / 2;
        self.budget -= reserve;
        self.mend(&mut mended);
        self.budget += reserve;
        let loss = code_bytes(piece).saturating_sub(code_bytes(mended.text()));
        let culprit = if loss > SMALL_LOSS { self.culprit(piece) } else { None };
        if let Some(culprit) = culprit.filter(|it| code_bytes(&piece[it.clone()]) < loss) {
            mended = Draft::new(piece, 0);
            mended.apply(&[Edit::Blank(culprit)]);
        }
        mended
    }

    /// Mends one error after another.
    fn mend(&mut self, piece: &mut Draft<'_>) {
        piece.apply(&balance(piece.text()));
        while let Some(at) = self.failure(piece.text(), &[]) {
            match self.best_edit(piece.text(), at) {
                Some(edit) => piece.apply(&[edit]),
                None => return piece.apply(&self.truncation(piece.text(), at)),
            }
        }
    }

    /// An edit that gets past the error at `at`: a mild one that leaves no error, if there is any.
    fn best_edit(&mut self, text: &str, at: usize) -> Option<Edit> {
        let site = Site::of(text, at);
        let (mut best, mut furthest) = (None, line_end(text, at).min(at + ENOUGH_PROGRESS));
        let mild = site.mild_edits().into_iter().map(|edit| (edit, true));
        for (edit, is_mild) in mild.chain(site.surroundings().map(|it| (Edit::Blank(it), false))) {
            if self.budget == 0 || !is_mild && best.is_some() {
                break;
            }
            match self.failure(text, std::slice::from_ref(&edit)) {
                None => return Some(edit),
                Some(next) if next > furthest => (furthest, best) = (next, Some(edit)),
                Some(_) => {}
            }
        }
        best
    }

    /// The last resort: edits that give up everything from some line before `at` on.
    fn truncation(&mut self, text: &str, at: usize) -> Vec<Edit> {
        let mut end = line_start(text, at);
        for _ in 0..MAX_LINES_BACK {
            let mut edits = balance(&text[..end]);
            edits.push(Edit::Blank(end..text.len()));
            if end == 0 || self.failure(text, &edits).is_none() {
                return edits;
            }
            end = line_start(text, end - 1);
        }
        vec![Edit::Blank(0..text.len())]
    }

    /// The innermost statement, going by indentation, without which the piece parses.
    fn culprit(&mut self, piece: &str) -> Option<Range<usize>> {
        let (mut outer, mut found) = (0..piece.len(), None);
        while let Some(inner) = inner_statements(piece, outer).find(|inner| {
            self.budget > 0 && self.failure(piece, &[Edit::Blank(inner.clone())]).is_none()
        }) {
            found = Some(inner.clone());
            outer = inner;
        }
        found
    }
}

fn code_bytes(text: &str) -> usize {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
}
