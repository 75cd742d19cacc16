//! Finds what is nested too deeply for a recursive parser.
//!
//! Two things are bounded. *Depth* counts brackets, inside which the parser may backtrack and so
//! take quadratic time. *Load* estimates the stack that an unfinished statement takes without any
//! bracket, as in `a = b = c = ...`, a long `else if` or nested JSX.

use super::Dialect;
use super::draft::{Cut, Draft};
use super::scanner::{Kind, Scanner, Token};

const MAX_DEPTH: u32 = 400;
const MAX_LOAD: u32 = 640_000;

/// The load of a token that the parser recurses on. Any other may deepen the tree by one node.
const RECURSION: u32 = 32;

/// The depth of a bracket that may hold an expression inside what may be type arguments. The parser
/// reads it both ways, so each such level doubles the time.
const SPECULATION: u32 = 32;

/// How many levels more are let through, so that a text that was cut at the limits can be repaired.
const SLACK: u32 = 2 * SPECULATION;

/// What is unfinished directly inside one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    closer: u8,
    /// The depth and load of the levels around it.
    outer_depth: u32,
    outer_load: u32,
    /// The load of the current statement or list item.
    load: u32,
    /// The load of the keywords of the statement, which neither a comma nor an `else` ends.
    statement_load: u32,
    /// Open lists of type arguments.
    angles: u32,
    /// Whether this is an object type inside type arguments.
    is_type_argument: bool,
    /// Open JSX elements.
    tags: u32,
}

impl Level {
    fn depth(&self) -> u32 {
        self.outer_depth + self.angles
    }

    fn total_load(&self) -> u32 {
        let own = self.load.saturating_add(self.statement_load);
        self.outer_load.saturating_add(own).saturating_add(self.tags.saturating_mul(RECURSION))
    }

    fn is_excessive(&self, slack: u32) -> bool {
        self.depth() > MAX_DEPTH + slack || self.total_load() > MAX_LOAD + slack * RECURSION
    }

    #[inline]
    fn add(&mut self, token: Token, before: Kind, bytes: &[u8], dialect: Dialect) {
        let next = bytes.get(token.end).copied().unwrap_or(0);
        let previous = bytes.get(token.start.wrapping_sub(1)).copied().unwrap_or(0);
        let load = match token.kind {
            Kind::Keyword => {
                self.statement_load = self.statement_load.saturating_add(RECURSION);
                0
            }
            Kind::Punctuation(b',') => return self.load = 0,
            Kind::Punctuation(b'<') if next == b'/' => return self.end_element(),
            Kind::Punctuation(b'>') if previous == b'/' => {
                self.angles = self.angles.saturating_sub(1);
                return self.end_element();
            }
            Kind::Punctuation(b'<') if !matches!(next, b'<' | b'=') && previous != b'<' => {
                self.angles += u32::from(dialect != Dialect::JavaScript);
                let compares = before == Kind::Word && !token.starts_line && self.tags == 0;
                self.tags += u32::from(dialect != Dialect::TypeScript && !compares);
                1
            }
            Kind::Punctuation(b'>') if previous != b'=' => {
                self.angles = self.angles.saturating_sub(1);
                1
            }
            Kind::Punctuation(b'=' | b'?' | b':' | b'*') => RECURSION,
            Kind::Punctuation(b'!' | b'~' | b'+' | b'-' | b'@') if !token.follows_operand => {
                RECURSION
            }
            _ => 1,
        };
        self.load = self.load.saturating_add(load);
    }

    /// The level inside a bracket that opens here.
    fn enter(&mut self, closer: u8, before: Kind, dialect: Dialect) -> Self {
        // `a ? (b) : c => ...` is read to its end as an arrow function first.
        let is_reread = dialect != Dialect::JavaScript && before == Kind::Punctuation(b'?');
        self.load = self.load.saturating_add(if is_reread { MAX_LOAD / MAX_DEPTH } else { 1 });
        let is_speculative = self.angles > 0 || self.is_type_argument;
        let is_brace = closer == b'}';
        Self {
            closer,
            outer_depth: self.depth() + if is_speculative && !is_brace { SPECULATION } else { 1 },
            outer_load: self.total_load(),
            is_type_argument: is_speculative && is_brace && before != Kind::Punctuation(b'='),
            ..Self::default()
        }
    }

    fn end_element(&mut self) {
        (self.tags, self.load) = (self.tags.saturating_sub(1), 0);
    }
}

/// Cuts out what is nested too deeply, and returns the offset of the first such place.
pub(super) fn flatten(draft: &mut Draft<'_>, dialect: Dialect) -> Option<u32> {
    let cuts = cuts(draft.text(), dialect, 0);
    let first = cuts.first()?.range.start as u32;
    draft.cut(&cuts);
    Some(first)
}

/// Whether the parser may be given the text as it is.
pub(super) fn is_shallow(text: &str, dialect: Dialect) -> bool {
    cuts(text, dialect, SLACK).is_empty()
}

fn cuts(text: &str, dialect: Dialect, slack: u32) -> Vec<Cut> {
    if is_too_small_to_matter(text, dialect) {
        return Vec::new();
    }
    let bytes = text.as_bytes();
    let (mut level, mut outer) = (Level::default(), Vec::<Level>::new());
    let (mut found, mut excess_start) = (Vec::new(), None);
    let (mut previous, mut previous_end) = (Kind::Punctuation(b';'), 0);
    // Whether the last bracket that closed belongs to `if`, `for` or `while`.
    let (mut heads, mut ends_head) = (Vec::new(), false);
    for token in Scanner::new(text) {
        if !ends_head && starts_statement(token, previous, bytes) {
            level = Level { load: 0, statement_load: 0, angles: 0, ..level };
            if let Some(start) = excess_start.take_if(|_| !level.is_excessive(slack)) {
                found.push(Cut { range: start..previous_end, filler: ';' });
            }
        }
        ends_head = false;
        match token.kind {
            Kind::Open(closer) => {
                let inner = level.enter(closer, previous, dialect);
                outer.push(std::mem::replace(&mut level, inner));
                heads.push(closer == b')' && previous == Kind::Keyword);
            }
            // A brace also ends the brackets that the text of JSX left open.
            Kind::Close(closer) if closer == level.closer || closer == b'}' => {
                while let Some(around) = outer.pop() {
                    ends_head = heads.pop() == Some(true);
                    if std::mem::replace(&mut level, around).closer == closer {
                        break;
                    }
                }
            }
            _ => level.add(token, previous, bytes, dialect),
        }
        if level.is_excessive(slack) {
            let inside = if matches!(token.kind, Kind::Open(_)) { token.end } else { token.start };
            excess_start.get_or_insert(inside);
        } else if let Some(start) = excess_start.take() {
            let filler = if token.kind == Kind::Close(b'}') { ' ' } else { '0' };
            found.push(Cut { range: start..token.start, filler });
        }
        (previous, previous_end) = (token.kind, token.end);
    }
    found.extend(excess_start.map(|start| Cut { range: start..text.len(), filler: ' ' }));
    found.retain(|cut| !cut.range.is_empty());
    found
}

/// Whether a text is harmless even if nothing in it is ever closed, as many files are.
fn is_too_small_to_matter(text: &str, dialect: Dialect) -> bool {
    let angle = if dialect == Dialect::JavaScript { 1 } else { SPECULATION };
    let depth = |byte| match byte {
        b'(' | b'[' | b'{' => 1,
        b'<' => angle,
        _ => 0,
    };
    text.len() <= (MAX_LOAD / RECURSION) as usize
        && text.bytes().map(depth).sum::<u32>() <= MAX_DEPTH
}

#[inline]
fn starts_statement(token: Token, previous: Kind, bytes: &[u8]) -> bool {
    let is_after_end = match previous {
        Kind::Punctuation(b';') => true,
        _ if !matches!(token.kind, Kind::Word | Kind::Keyword) => false,
        Kind::Close(b'}') => true,
        _ => token.starts_line && token.follows_operand,
    };
    is_after_end && &bytes[token.start..token.end] != b"else"
}
