//! Looks ahead from `struct` and its kin for the name, the bases and the body.

use super::Parser;
use super::lookahead::{MAX_LOOKAHEAD, Path};
use super::words::{Look, Word};
use crate::tokens::Kind;

/// `struct`, `union`, `enum` or `class` with what follows it.
#[derive(Clone, Copy)]
pub(super) struct Tag {
    pub(super) name: Option<Path>,
    /// The `:` before its bases.
    pub(super) bases: Option<usize>,
    pub(super) body: Option<usize>,
    pub(super) end: usize,
}

impl Parser<'_, '_> {
    /// Reads `struct` and what belongs to it. Macros may stand between the keyword and the name.
    pub(super) fn tag_at(&self, keyword: usize) -> Tag {
        let is_scoped = self.is(keyword, "enum") && self.word_at(keyword + 1) == Word::Tag;
        let mut at = keyword + 1 + usize::from(is_scoped);
        let (mut first, mut last): (Option<Path>, Option<Path>) = (None, None);
        for _ in 0..MAX_LOOKAHEAD {
            let after_name = last.is_some();
            if self.word_at(at) == Word::Attribute {
                at = self.after_invocation(at);
            } else if self.is_attribute_list(at) {
                at = self.cursor.after(at);
            } else if self.is(at + 1, "(") && self.looks_like_macro(at) && !after_name {
                if self.is_wrapped_declarator(at + 1) {
                    first = first.or(self.path_at(at));
                    break;
                }
                at = self.after_invocation(at);
                if !self.is(at, "{") && self.kind_at(at) != Kind::Word {
                    break;
                }
            } else if after_name && self.is(at, "final") {
                at += 1;
            } else if let Some(path) = self.path_at(at) {
                if self.is_cpp && last.is_some_and(|last| !self.looks_like_macro(last.first)) {
                    break;
                }
                (first, last, at) = (first.or(Some(path)), Some(path), path.end);
            } else {
                break;
            }
        }
        let bases =
            self.is(at, ":").then_some(at).filter(|_| self.is_cpp || self.is(keyword, "enum"));
        let body = bases.map_or(at, |colon| self.bases_end(colon));
        if self.is(body, "{") {
            return Tag { name: last, bases, body: Some(body), end: self.cursor.after(body) };
        }
        let is_exported = first.is_some_and(|it| self.look_at(it.first) == Look::Attribute);
        let name = if is_exported && self.is(at, ";") { last } else { first };
        Tag { name, bases: None, body: None, end: name.map_or(at, |name| name.end) }
    }

    fn bases_end(&self, mut at: usize) -> usize {
        for _ in 0..4 * MAX_LOOKAHEAD {
            if self.ends_at(at) || self.is_any(at, ["{", ";"]) {
                break;
            }
            at = self.angles_end(at).unwrap_or_else(|| self.cursor.after(at));
        }
        at
    }
}
