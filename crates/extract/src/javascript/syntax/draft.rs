//! A text that is being edited for the parser, and the way back to the offsets of the file.

use std::borrow::Cow;
use std::ops::Range;

use codeweft_facts::Span;
use oxc_allocator::Allocator;
use oxc_ast_visit::VisitMut;

use super::Fragment;

/// One change to a text.
#[derive(Clone)]
pub(super) enum Edit {
    /// Overwrites whole characters with spaces, keeping the line breaks.
    Blank(Range<usize>),
    Insert(usize, &'static str),
}

/// A range that is taken out, and the one ASCII character that stands in for it.
pub(super) struct Cut {
    pub(super) range: Range<usize>,
    pub(super) filler: char,
}

/// A part of the file, with edits.
pub(super) struct Draft<'s> {
    text: Cow<'s, str>,
    origins: Origins,
}

impl<'s> Draft<'s> {
    pub(super) fn new(text: &'s str, start: u32) -> Self {
        let origins = Origins { start, length: text.len() as u32, ..Origins::default() };
        Self { text: Cow::Borrowed(text), origins }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The text as it is now, to outlive further edits.
    pub(super) fn text_in<'a>(&self, allocator: &'a Allocator) -> &'a str
    where
        's: 'a,
    {
        match &self.text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => allocator.alloc_str(text),
        }
    }

    /// Makes cuts, which are in order, before any other edit. Blanks would not do: a parser that
    /// backtracks reads them again and again.
    pub(super) fn cut(&mut self, cuts: &[Cut]) {
        let (mut kept, mut copied) = (String::new(), 0);
        for Cut { range, filler } in cuts {
            kept.push_str(&self.text[copied..range.start]);
            kept.push(*filler);
            copied = range.end;
            self.origins.removals.push((kept.len() as u32, (copied - kept.len()) as u32));
        }
        self.text = Cow::Owned(kept + &self.text[copied..]);
    }

    /// Makes edits whose offsets are all those of the present text.
    pub(super) fn apply(&mut self, edits: &[Edit]) {
        self.text = Cow::Owned(edited(&self.text, edits));
        self.origins.insert(edits.iter().flat_map(|edit| match edit {
            Edit::Insert(at, text) => std::iter::repeat_n(*at as u32, text.len()),
            Edit::Blank(_) => std::iter::repeat_n(0, 0),
        }));
    }

    /// Takes over the edits of drafts that were made of consecutive pieces of the present text.
    pub(super) fn replace_with(&mut self, pieces: &[Draft<'_>]) {
        let (mut added, mut start) = (Vec::new(), 0);
        for Draft { origins, .. } in pieces {
            added.extend(origins.insertions.iter().map(|&at| start + origins.offset(at)));
            start += origins.length;
        }
        self.text = pieces.iter().map(Draft::text).collect();
        self.origins.insert(added.into_iter());
    }

    pub(super) fn into_origins(self) -> Origins {
        self.origins
    }
}

/// A text after edits. Insertions at one offset keep their order.
pub(super) fn edited(text: &str, edits: &[Edit]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let mut insertions = Vec::new();
    for edit in edits {
        match edit {
            Edit::Blank(range) => {
                bytes[range.clone()]
                    .iter_mut()
                    .filter(|it| **it != b'\n')
                    .for_each(|it| *it = b' ');
            }
            Edit::Insert(at, text) => insertions.push((*at, *text)),
        }
    }
    insertions.sort_by_key(|&(at, _)| at);
    let mut result = Vec::with_capacity(bytes.len() + insertions.len());
    let mut copied = 0;
    for (at, inserted) in insertions {
        result.extend_from_slice(&bytes[copied..at]);
        result.extend_from_slice(inserted.as_bytes());
        copied = at;
    }
    result.extend_from_slice(&bytes[copied..]);
    String::from_utf8(result).unwrap_or_else(|_| text.to_owned())
}

/// Maps the offsets of a draft to those of the file.
#[derive(Default)]
pub(super) struct Origins {
    start: u32,
    length: u32,
    /// For each inserted byte, in order, its offset in the draft.
    insertions: Vec<u32>,
    /// For each cut, the offset after it, not counting insertions, and the bytes removed up to there.
    removals: Vec<(u32, u32)>,
}

impl Origins {
    pub(super) fn of_fragment(fragment: Fragment<'_>) -> Self {
        let insertions = (0..fragment.before.len() as u32).collect();
        Self {
            start: fragment.start,
            length: fragment.code.len() as u32,
            insertions,
            removals: Vec::new(),
        }
    }

    /// Notes bytes that are inserted, each before an offset of the draft as it was.
    fn insert(&mut self, added: impl Iterator<Item = u32>) {
        let new = added.map(|at| (at, true));
        let mut all: Vec<_> = new.chain(self.insertions.iter().map(|&at| (at, false))).collect();
        all.sort_by_key(|&(at, _)| at);
        let mut shift = 0;
        let moved = all.into_iter().map(|(at, is_new)| {
            let moved = at + shift;
            shift += u32::from(is_new);
            moved
        });
        self.insertions = moved.collect();
    }

    pub(super) fn is_identity(&self) -> bool {
        self.start == 0 && self.insertions.is_empty() && self.removals.is_empty()
    }

    #[inline]
    pub(super) fn span(&self, span: oxc_span::Span) -> Span {
        Span::new(self.offset(span.start), self.offset(span.end))
    }

    #[inline]
    fn offset(&self, at: u32) -> u32 {
        let inserted = self.insertions.partition_point(|&insertion| insertion < at) as u32;
        let at = at - inserted;
        let earlier = &self.removals[..self.removals.partition_point(|&(end, _)| end <= at)];
        self.start + (at + earlier.last().map_or(0, |&(_, removed)| removed)).min(self.length)
    }
}

impl VisitMut<'_> for Origins {
    fn visit_span(&mut self, span: &mut oxc_span::Span) {
        *span = oxc_span::Span::new(self.offset(span.start), self.offset(span.end));
    }
}
