//! Finds the words of a query that are written as code, and so may be the names of symbols.

use super::lines::{Line, LineKind};
use super::places;
use crate::words::{split, tokens};

/// More names than this are a listing, not a description.
const MAX_MENTIONS: usize = 256;

/// A name that the query uses.
pub(crate) struct Mention {
    pub(crate) name: String,
    /// The name before it in `a.b`, `a::b` or `a#b`; empty when there is none.
    pub(crate) qualifier: String,
    /// Whether it is marked as code, and so is no ordinary word.
    pub(crate) is_code: bool,
    pub(crate) in_title: bool,
}

pub(super) fn find(lines: &[Line<'_>]) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    for line in lines {
        let text = places::without_urls(line.text);
        let mut before = (0, "");
        let mut is_quoted = false;
        for (at, name) in tokens(&text) {
            let (gap, rest) = (&text[before.0..at], &text[at + name.len()..]);
            is_quoted ^= gap.split(|it| it != '`').filter(|it| !it.is_empty()).count() % 2 == 1;
            let is_member = matches!(gap, "." | "::" | "#" | "->" | "().");
            let qualifier = if is_member { before.1 } else { "" };
            let is_code = is_quoted || is_member || looks_like_code(name, rest);
            let in_title = line.kind == LineKind::Title;
            before = (at + name.len(), name);
            let starts_sentence = at == 0 || gap.contains(['.', '?', '!', ':']);
            let is_capitalised = name.starts_with(char::is_uppercase) && !starts_sentence;
            if !is_code && !in_title && !is_capitalised {
                continue;
            }
            let is_same = |it: &Mention| it.name == name && it.qualifier == qualifier;
            if let Some(known) = mentions.iter().position(is_same) {
                mentions[known].is_code |= is_code;
            } else if mentions.len() < MAX_MENTIONS {
                let (name, qualifier) = (name.to_owned(), qualifier.to_owned());
                mentions.push(Mention { name, qualifier, is_code, in_title });
            }
        }
    }
    mentions
}

fn looks_like_code(name: &str, rest: &str) -> bool {
    let member = rest.strip_prefix('.').or_else(|| rest.strip_prefix("::"));
    name.contains('_')
        || split(name).nth(1).is_some()
        || rest.starts_with('(')
        || member
            .is_some_and(|it| it.starts_with(|first: char| first.is_alphabetic() || first == '_'))
}
