//! Reads a query: what it wants, its words, and the names and places that it cites.
//!
//! Nothing here knows the tree; the ranking finds out which of these exist in it.

mod lines;
mod mentions;
mod places;
mod related;

use rustc_hash::FxHashMap;

pub(crate) use mentions::Mention;
pub(crate) use places::Place;

use self::lines::{Line, LineKind};
use crate::words::{Term, part, split, tokens, whole_term};

/// What follows says nothing new, and would only cost time.
const MAX_BYTES: usize = 32 << 10;
/// One line with more tokens than this is a report, not a question.
const MAX_QUESTION_TOKENS: usize = 40;

/// What kind of text a query is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// One name, perhaps qualified: `Courier.send`.
    Name,
    /// One file, perhaps with a line: `src/retry.ts:14`.
    Location,
    /// A question, or a few words.
    Behaviour,
    /// A report: a title, prose, code and output.
    Issue,
    /// A stack trace, with little else.
    Trace,
}

impl Intent {
    /// The word that answers use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Location => "location",
            Self::Behaviour => "behaviour",
            Self::Issue => "issue",
            Self::Trace => "trace",
        }
    }
}

/// One thing to look for.
pub(crate) struct Word {
    /// How the query first spells it.
    pub(crate) text: String,
    pub(crate) term: Term,
    /// Other terms that may stand for it, each with the share of the score that it earns.
    pub(crate) related: Vec<(Term, f32)>,
    /// How often the query says it. An occurrence outside prose counts for less than one.
    count: f32,
    pub(crate) in_title: bool,
}

impl Word {
    /// Its count, saturated: a word that is repeated matters more, but never without bound.
    pub(crate) fn weight(&self) -> f32 {
        let saturation = ((2.0) as f32);
        self.count * (saturation + 1.0) / (self.count + saturation)
    }
}

/// A query, read once for ranking and for choosing lines.
pub struct Query {
    pub(crate) intent: Intent,
    pub(crate) words: Vec<Word>,
    pub(crate) mentions: Vec<Mention>,
    /// Of a stack trace, the innermost comes first.
    pub(crate) places: Vec<Place>,
    /// Whether tests are what it asks for.
    pub(crate) wants_tests: bool,
    pub(crate) text: String,
}

impl Query {
    /// Reads any text. Of a very long one it keeps the start and the end, where a trace's cause is.
    pub fn parse(text: &str) -> Self {
        let text = shorten(text.trim());
        let lines = lines::classify(&text);
        let places = places::find(&lines);
        let intent = intent(&text, &lines, &places);
        let mut words = Words::default();
        lines.iter().for_each(|line| words.add_line(line));
        let mut words = words.all;
        if matches!(intent, Intent::Name | Intent::Behaviour) {
            words.iter_mut().for_each(related::add_to);
        }
        let test_terms = ["test", "spec", "fixture"].map(|word| part(word).term);
        let wants_tests = matches!(intent, Intent::Name | Intent::Behaviour)
            && words.iter().any(|word| test_terms.contains(&word.term));
        let mentions = mentions::find(&lines);
        drop(lines);
        Self { intent, words, mentions, places, wants_tests, text }
    }

    /// What kind of text it is.
    pub fn intent(&self) -> Intent {
        self.intent
    }
}

fn shorten(text: &str) -> String {
    if text.len() <= MAX_BYTES {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(MAX_BYTES / 2)];
    let tail = &text[text.floor_char_boundary(text.len() - MAX_BYTES / 2)..];
    format!("{head}\n{tail}")
}

fn intent(text: &str, lines: &[Line<'_>], places: &[Place]) -> Intent {
    if !text.contains(char::is_whitespace) {
        return if places.is_empty() { Intent::Name } else { Intent::Location };
    }
    let frames = places.iter().filter(|place| place.is_frame).count();
    let is_prose =
        |line: &&Line<'_>| line.kind != LineKind::Code && !places::holds_place(line.text);
    // A bare trace has no prose but its heading and its message.
    if frames > 0 && lines.len() > 1 && lines.iter().filter(is_prose).count() <= 2 + frames / 2 {
        let opens_with_frame = places.iter().any(|place| place.is_frame && place.query_line <= 2);
        if opens_with_frame {
            return Intent::Trace;
        }
    }
    match lines.len() > 2 || tokens(text).count() > MAX_QUESTION_TOKENS {
        true => Intent::Issue,
        false => Intent::Behaviour,
    }
}

#[derive(Default)]
struct Words {
    all: Vec<Word>,
    positions: FxHashMap<Term, usize>,
}

impl Words {
    fn add_line(&mut self, line: &Line<'_>) {
        let count = match line.kind {
            LineKind::Title => ((1.0) as f32),
            LineKind::Prose => 1.0,
            LineKind::Code => ((0.5) as f32),
        };
        let in_title = line.kind == LineKind::Title;
        let text = places::without_urls(line.text);
        let mut before: Option<(usize, &str)> = None;
        for (at, token) in tokens(&text) {
            let mut parts = 0;
            for written in split(token) {
                let part = part(written);
                if part.is_content {
                    self.add(written, part.term, count * related::worth(part.term), in_title);
                }
                parts += 1;
            }
            if let Some(whole) = whole_term(token).filter(|_| parts > 1) {
                self.add(token, whole, count * ((1.0) as f32), in_title);
            }
            // Two words of prose may be one identifier in the code.
            if let Some((start, first)) = before.filter(|_| line.kind != LineKind::Code) {
                let is_adjacent = matches!(&text[start + first.len()..at], " " | "-");
                let phrase = &text[start..at + token.len()];
                if let Some(whole) = whole_term(&format!("{first}_{token}")).filter(|_| is_adjacent)
                {
                    let says_something =
                        split(first).chain(split(token)).all(|it| part(it).is_content);
                    if says_something {
                        self.add(phrase, whole, count * ((0.3) as f32), in_title);
                    }
                }
            }
            before = Some((at, token));
        }
    }

    fn add(&mut self, text: &str, term: Term, count: f32, in_title: bool) {
        let position = *self.positions.entry(term).or_insert(self.all.len());
        if position == self.all.len() {
            let text = text.to_owned();
            self.all.push(Word { text, term, related: Vec::new(), count: 0.0, in_title });
        }
        self.all[position].count += count;
    }
}
