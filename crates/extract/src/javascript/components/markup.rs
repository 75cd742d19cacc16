//! Splits the markup of a component into tags and holes. It accepts any text.

use codeweft_facts::Span;

use crate::javascript::syntax::{Kind, Scanner};

/// How far the end of a hole is searched for.
const MAX_HOLE_BYTES: usize = 64 << 10;

/// How often text may be read twice, because what looked like a hole was none.
const MAX_RETRIES: u32 = 64;

/// How a language writes an expression in its markup.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holes {
    /// `{{ x }}`, in text only.
    Double,
    /// `{x}`, in text and in tags.
    Single,
}

pub(super) enum Node {
    Open(Tag),
    /// An end tag, by its name.
    Close(Span),
    /// The code between the braces of a hole.
    Hole(Span),
}

pub(super) struct Tag {
    pub(super) name: Span,
    pub(super) attributes: Vec<Attribute>,
    pub(super) is_self_closing: bool,
}

pub(super) struct Attribute {
    /// Empty for one that is only a hole, such as `{...rest}`.
    pub(super) name: Span,
    /// Without its quotes.
    pub(super) value: Option<Span>,
    /// The code of each hole in the value.
    pub(super) holes: Vec<Span>,
}

pub(super) struct Markup<'s> {
    text: &'s str,
    at: usize,
    holes: Holes,
    retries: u32,
}

impl<'s> Markup<'s> {
    pub(super) fn new(text: &'s str, start: u32, holes: Holes) -> Self {
        Self { text, at: start as usize, holes, retries: 0 }
    }

    /// Takes all up to the end tag of `name` as text, as the content of `<script>` is.
    pub(super) fn raw_content(&mut self, name: &str) -> Span {
        let start = self.at;
        let mut ends = self.rest().match_indices("</").map(|(at, _)| start + at);
        let end = ends.find(|&at| self.text[at + 2..].starts_with(name));
        self.at = end.unwrap_or(self.text.len());
        span(start, self.at)
    }

    /// Goes back to read the inside of a hole as markup.
    pub(super) fn enter(&mut self, hole: Span) {
        if self.retries < MAX_RETRIES {
            self.retries += 1;
            self.at = hole.start as usize;
        }
    }

    fn rest(&self) -> &'s str {
        &self.text[self.at..]
    }

    /// Moves to the first character that is a `stop`, and returns what it passed.
    fn until(&mut self, stop: impl FnMut(char) -> bool) -> Span {
        let start = self.at;
        self.at = self.rest().find(stop).map_or(self.text.len(), |at| start + at);
        span(start, self.at)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.rest().starts_with(prefix);
        self.at += if is_there { prefix.len() } else { 0 };
        is_there
    }

    /// Reads the hole that starts here, or only its first brace if it is none.
    fn hole(&mut self) -> Option<Span> {
        self.at += 1;
        if self.retries >= MAX_RETRIES || self.holes == Holes::Double && !self.eat("{") {
            return None;
        }
        let rest = &self.rest()[..self.rest().floor_char_boundary(MAX_HOLE_BYTES)];
        let length = match self.holes {
            Holes::Double => rest.find("}}"),
            // Svelte's `{/if}` starts no regular expression.
            Holes::Single if ends_block(rest) => rest.find('}'),
            Holes::Single => closing_brace(rest),
        };
        self.retries += u32::from(length.is_none());
        let code = span(self.at, self.at + length?);
        self.at = code.end as usize + 1;
        Some(code)
    }

    fn tag(&mut self) -> Tag {
        let name = self.until(ends_name);
        let mut tag = Tag { name, attributes: Vec::new(), is_self_closing: false };
        loop {
            self.until(|it| !it.is_whitespace());
            tag.is_self_closing = self.eat("/>");
            if tag.is_self_closing || self.eat(">") || self.rest().is_empty() {
                return tag;
            }
            // An unfinished tag ends where the next begins.
            if self.rest().starts_with('<') {
                return tag;
            }
            if !self.eat("/") {
                tag.attributes.push(self.attribute());
            }
        }
    }

    fn attribute(&mut self) -> Attribute {
        let has_holes = self.holes == Holes::Single;
        let name = self.until(|it| ends_name(it) || it == '=' || has_holes && it == '{');
        let mut attribute = Attribute { name, value: None, holes: Vec::new() };
        if name.start < name.end {
            self.until(|it| !it.is_whitespace());
            if !self.eat("=") {
                return attribute;
            }
            self.until(|it| !it.is_whitespace());
        } else if has_holes && self.rest().starts_with('{') {
            attribute.holes.extend(self.hole());
            return attribute;
        }
        let quote = ["\"", "'", "`"].into_iter().find(|quote| self.eat(quote));
        let ends = |it: char| match quote {
            Some(quote) => quote.starts_with(it),
            None => it.is_whitespace() || it == '>',
        };
        let start = self.at;
        loop {
            self.until(|it| ends(it) || has_holes && it == '{');
            if !self.rest().starts_with('{') {
                break;
            }
            attribute.holes.extend(self.hole());
            if quote.is_none() {
                break;
            }
        }
        attribute.value = Some(span(start, self.at));
        self.eat(quote.unwrap_or(""));
        attribute
    }
}

impl Iterator for Markup<'_> {
    type Item = Node;

    fn next(&mut self) -> Option<Node> {
        loop {
            self.at += memchr::memchr2(b'<', b'{', self.rest().as_bytes())?;
            if self.eat("<!--") {
                self.at += self.rest().find("-->")?;
            } else if self.eat("</") {
                return Some(Node::Close(self.until(ends_name)));
            } else if self.eat("<") {
                if self.rest().starts_with(char::is_alphabetic) {
                    return Some(Node::Open(self.tag()));
                }
            } else if let Some(code) = self.hole() {
                return Some(Node::Hole(code));
            }
        }
    }
}

fn ends_name(character: char) -> bool {
    character.is_whitespace() || matches!(character, '>' | '/' | '<')
}

fn ends_block(code: &str) -> bool {
    let keyword = code.strip_prefix('/').unwrap_or("");
    let rest = keyword.trim_start_matches(|it: char| it.is_ascii_lowercase());
    rest.trim_start().starts_with('}')
}

/// The offset of the first brace that closes none of `code`'s own.
fn closing_brace(code: &str) -> Option<usize> {
    let mut depth = 0;
    let closing = Scanner::new(code).find(|token| {
        depth += i32::from(token.kind == Kind::Open(b'}'));
        depth -= i32::from(token.kind == Kind::Close(b'}'));
        depth < 0
    });
    closing.map(|token| token.start)
}

fn span(start: usize, end: usize) -> Span {
    Span::new(start as u32, end as u32)
}
