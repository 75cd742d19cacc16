//! A position in a run of tokens.

use std::ops::Range;

use codeweft_facts::Span;

use super::{Kind, Token};

/// Reads tokens up to a limit, at and after which it sees only [`Kind::End`]. A parser that enters a
/// bracketed group cannot run out of it, whatever the group holds.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'t, 's> {
    source: &'s str,
    tokens: &'t [Token],
    /// The index of the current token. Parsers may save and restore it to look ahead.
    pub(crate) position: usize,
    limit: usize,
    end: Token,
}

/// What [`Cursor::leave`] needs to go on after a group.
#[must_use]
pub(crate) struct Group {
    after: usize,
    outer_limit: usize,
}

impl<'t, 's> Cursor<'t, 's> {
    /// A cursor at the first of `tokens`, whose brackets are paired and whose last is the end.
    pub(crate) fn new(source: &'s str, tokens: &'t [Token]) -> Self {
        let end =
            Token { head: 0, start: 0, end: 0, partner: 0, kind: Kind::End, starts_line: true };
        let mut cursor = Self { source, tokens, position: 0, limit: 0, end };
        cursor.set_limit(tokens.len().saturating_sub(1));
        cursor
    }

    fn set_limit(&mut self, limit: usize) {
        self.limit = limit;
        let at = self.tokens.get(limit).map_or(0, |token| token.start);
        (self.end.start, self.end.end) = (at, at);
    }

    /// The token at an index.
    #[inline(always)]
    pub(crate) fn token_at(&self, index: usize) -> &Token {
        self.tokens[..self.limit].get(index).unwrap_or(&self.end)
    }

    /// The token `ahead` places after the current one.
    #[inline(always)]
    pub(crate) fn peek(&self, ahead: usize) -> Token {
        *self.token_at(self.position + ahead)
    }

    /// The kind of the current token.
    #[inline(always)]
    pub(crate) fn kind(&self) -> Kind {
        self.token_at(self.position).kind
    }

    /// The offset of the current token.
    pub(crate) fn offset(&self) -> u32 {
        self.token_at(self.position).start
    }

    /// The offset after the last token that was passed.
    pub(crate) fn previous_end(&self) -> u32 {
        self.position.checked_sub(1).and_then(|it| self.tokens.get(it)).map_or(0, |it| it.end)
    }

    /// The text of a token.
    #[inline]
    pub(crate) fn text(&self, token: Token) -> &'s str {
        self.source.get(token.span().range()).unwrap_or("")
    }

    /// Whether the token at an index is `text`.
    #[inline(always)]
    pub(crate) fn is_at(&self, index: usize, text: &str) -> bool {
        self.token_at(index).is(text, self.source)
    }

    /// Whether the current token is `text`.
    #[inline(always)]
    pub(crate) fn at(&self, text: &str) -> bool {
        self.is_at(self.position, text)
    }

    /// Whether the token `ahead` places after the current one is `text`.
    #[inline(always)]
    pub(crate) fn ahead(&self, ahead: usize, text: &str) -> bool {
        self.is_at(self.position + ahead, text)
    }

    /// The index at which the current group ends.
    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    /// Whether the limit is reached.
    pub(crate) fn at_end(&self) -> bool {
        self.position >= self.limit
    }

    /// Passes the current token and returns it.
    #[inline]
    pub(crate) fn bump(&mut self) -> Token {
        let token = self.peek(0);
        self.position += usize::from(!self.at_end());
        token
    }

    /// Passes the current token if it is `text`.
    #[inline(always)]
    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let is_there = self.at(text);
        self.position += usize::from(is_there);
        is_there
    }

    /// The index after the token at `index`, or after the whole group if it opens one.
    #[inline]
    pub(crate) fn after(&self, index: usize) -> usize {
        let token = self.token_at(index);
        let next = match token.kind {
            Kind::Open => {
                let partner = token.partner as usize;
                let closer = self.token_at(partner);
                partner
                    + usize::from(closer.kind == Kind::Close && closer.partner as usize == index)
            }
            _ => index + 1,
        };
        next.min(self.limit)
    }

    /// Passes the current token, or the whole group if it opens one.
    pub(crate) fn skip(&mut self) {
        self.position = self.after(self.position);
    }

    /// Passes the opening bracket that is the current token, and limits the cursor to its group.
    pub(crate) fn enter(&mut self) -> Group {
        let group = Group { after: self.after(self.position), outer_limit: self.limit };
        let opener = self.bump();
        let close = if opener.kind == Kind::Open { opener.partner as usize } else { self.position };
        self.set_limit(close.min(self.limit));
        group
    }

    /// Goes on after the group that was entered, however much of it was read.
    pub(crate) fn leave(&mut self, group: Group) {
        self.set_limit(group.outer_limit);
        self.position = group.after;
    }

    /// The comments that stand on their own lines right above the token at `index`.
    pub(crate) fn comments_above(&self, index: usize) -> Option<Span> {
        self.comments_above_from(index, 0..self.tokens.get(index)?.start)
    }

    /// The index of the first token that starts at the offset `at` or later.
    pub(crate) fn index_at(&self, at: u32) -> usize {
        self.tokens.partition_point(|token| token.start < at)
    }

    /// Like [`Self::comments_above`], for those right above the end of a range of offsets.
    pub(crate) fn comments_above_from(&self, index: usize, range: Range<u32>) -> Option<Span> {
        let previous = index.checked_sub(1).and_then(|it| self.tokens.get(it));
        let gap_start = previous.map_or(0, |it| it.end).max(range.start) as usize;
        let gap_end = range.end as usize;
        let mut rest = self.source.get(gap_start..gap_end)?;
        let mut comments: Option<Span> = None;
        let mut on_own_line = gap_start == 0;
        loop {
            let text = rest.trim_start();
            let breaks = rest[..rest.len() - text.len()].matches('\n').count();
            on_own_line |= breaks > 0;
            comments = comments.filter(|_| breaks < 2);
            let (length, joins) = match text.as_bytes() {
                [b'/', b'/', ..] => (text.find('\n').unwrap_or(text.len()), true),
                [b'/', b'*', ..] => (text[2..].find("*/").map_or(text.len(), |at| at + 4), false),
                _ => return comments,
            };
            let start = (gap_end - text.len()) as u32;
            let first = comments.filter(|_| joins).map_or(start, |earlier| earlier.start);
            comments = on_own_line.then_some(Span::new(first, start + length as u32));
            rest = &text[length..];
        }
    }
}
