//! Holds one document against the text of its file.
//!
//! An index need not carry the text that it was made from, and has no hash of it. Then the evidence
//! is in the ranges: one that is as long as its symbol's name held that name, so it must hold it
//! still. A range of another length held an alias, a keyword or an operator, and proves less.

use rustc_hash::FxHashMap;
use scip::symbol::is_local_symbol;
use scip::types::occurrence::Typed_range;
use scip::types::{Document, Occurrence, PositionEncoding, SymbolRole};

use crate::cuts_no_word;
use crate::symbols::{Global, Globals};

/// Words that stand for a symbol of any name.
const PRONOUNS: [&str; 10] =
    ["this", "self", "Self", "super", "cls", "base", "crate", "new", "constructor", "await"];

/// An occurrence, at its place in the file's text.
pub(crate) struct Mention<'a> {
    /// From 1.
    pub(crate) line: u32,
    /// In bytes.
    pub(crate) column: u32,
    pub(crate) written: &'a str,
    pub(crate) symbol: &'a str,
    pub(crate) is_definition: bool,
    follows_dot: bool,
}

impl Mention<'_> {
    /// Whether what is written is its symbol's own name.
    pub(crate) fn spells(&self, globals: &Globals<'_>, locals: &Locals<'_>) -> bool {
        // Some ranges hold all of `name as alias`.
        let word = self.written.split(" as ").next().unwrap_or("");
        match globals.get(self.symbol) {
            Some(global) => {
                let constructs = |class| class == word || PRONOUNS.contains(&word);
                global.name == word || global.constructs().is_some_and(constructs)
            }
            None => locals.names(self.symbol).contains(&word),
        }
    }
}

pub(crate) fn is_definition(occurrence: &Occurrence) -> bool {
    let roles = SymbolRole::Definition as i32 | SymbolRole::ForwardDefinition as i32;
    occurrence.symbol_roles & roles != 0
}

/// The mentions in the order of the text, or none if the document was made from another text.
pub(crate) fn mentions<'a>(
    document: &'a Document,
    text: &'a str,
    globals: &Globals<'_>,
) -> Option<Vec<Mention<'a>>> {
    use PositionEncoding::{
        UTF8CodeUnitOffsetFromLineStart as Utf8, UTF16CodeUnitOffsetFromLineStart as Utf16,
        UTF32CodeUnitOffsetFromLineStart as Utf32,
    };
    let has_text = !document.text.is_empty();
    if has_text && !document.text.trim_start_matches('\u{feff}').lines().eq(text.lines()) {
        return None;
    }
    let lines: Vec<_> = text.lines().map(|line| (line, line.is_ascii())).collect();
    let attempt = |encoding| {
        let mentions = locate(document, &lines, encoding)?;
        let is_whole = |it: &Mention| {
            let start = it.column as usize;
            cuts_no_word(lines[it.line as usize - 1].0, start..start + it.written.len())
        };
        let fits = mentions.iter().all(is_whole) && names_fit(&mentions, text, globals);
        Some((mentions, fits))
    };
    let encodings = match document.position_encoding.enum_value() {
        Ok(stated @ (Utf8 | Utf16 | Utf32)) => vec![stated],
        _ if text.is_ascii() => vec![Utf8],
        // Older indexers do not say, and count as the language that they are written in does.
        _ => vec![Utf16, Utf8, Utf32],
    };
    let is_certain = has_text && encodings.len() == 1;
    let mut attempts = encodings.into_iter().filter_map(attempt);
    attempts.find(|&(_, fits)| fits || is_certain).map(|(mentions, _)| mentions)
}

/// None if a range is not in the text.
fn locate<'a>(
    document: &'a Document,
    lines: &[(&'a str, bool)],
    encoding: PositionEncoding,
) -> Option<Vec<Mention<'a>>> {
    let mut mentions = Vec::new();
    for occurrence in document.occurrences.iter().filter(|it| !it.symbol.is_empty()) {
        let [line, start, last_line, end] = range(occurrence)?;
        // Neither an empty range nor one of several lines is a name.
        if line != last_line || start == end {
            continue;
        }
        let &(text, is_ascii) = lines.get(line)?;
        let offset = |units| if is_ascii { Some(units) } else { offset(text, units, encoding) };
        let (start, end) = (offset(start)?, offset(end)?);
        mentions.push(Mention {
            line: line as u32 + 1,
            column: start as u32,
            written: text.get(start..end)?,
            symbol: &occurrence.symbol,
            is_definition: is_definition(occurrence),
            follows_dot: text.get(..start)?.ends_with('.'),
        });
    }
    mentions.sort_by_key(|it| (it.line, it.column));
    Some(mentions)
}

/// The first line and character, and the last.
fn range(occurrence: &Occurrence) -> Option<[usize; 4]> {
    let range = match (&occurrence.typed_range, &*occurrence.range) {
        (Some(Typed_range::SingleLineRange(it)), _) => {
            [it.line, it.start_character, it.line, it.end_character]
        }
        (Some(Typed_range::MultiLineRange(it)), _) => {
            [it.start_line, it.start_character, it.end_line, it.end_character]
        }
        (_, &[line, start, end]) => [line, start, line, end],
        (_, &[line, start, last_line, end]) => [line, start, last_line, end],
        _ => return None,
    };
    range.iter().all(|&it| it >= 0).then(|| range.map(|it| it as usize))
}

/// The bytes that the first `units` of a line take.
fn offset(line: &str, units: usize, encoding: PositionEncoding) -> Option<usize> {
    let mut counted = 0;
    for (at, character) in line.char_indices() {
        if counted >= units {
            return (counted == units).then_some(at);
        }
        counted += match encoding {
            PositionEncoding::UTF16CodeUnitOffsetFromLineStart => character.len_utf16(),
            PositionEncoding::UTF32CodeUnitOffsetFromLineStart => 1,
            _ => character.len_utf8(),
        };
    }
    (counted == units).then_some(line.len())
}

fn names_fit(mentions: &[Mention<'_>], text: &str, globals: &Globals<'_>) -> bool {
    let locals = Locals::of(mentions);
    let (mut is_confirmed, mut has_names) = (false, false);
    for here in mentions.chunk_by(|a, b| (a.line, a.column) == (b.line, b.column)) {
        let is_misnamed = |it: &Mention| match globals.get(it.symbol) {
            _ if PRONOUNS.contains(&it.written) => false,
            Some(global) if !global.is_spelt() => false,
            // Indexers mix up what a library's module passes on, and none of that is the project's.
            Some(global) if it.follows_dot && global.owner.is_none() && !global.is_defined => false,
            Some(global) => {
                let name = global.constructs().unwrap_or(&global.name);
                name.len() == it.written.len()
                    && !text.contains(&format!("{name} as {}", it.written))
            }
            None => locals.names(it.symbol).iter().any(|name| name.len() == it.written.len()),
        };
        let is_named = here.iter().any(|it| it.spells(globals, &locals));
        if !is_named && here.iter().any(is_misnamed) {
            return false;
        }
        // A local's definition spells its name whatever stands there.
        is_confirmed |= is_named && here.iter().any(|it| globals.contains_key(it.symbol));
        has_names |= here.iter().filter_map(|it| globals.get(it.symbol)).any(Global::is_spelt);
    }
    is_confirmed || !has_names
}

/// A local symbol has no name but what is written where it is defined.
pub(crate) struct Locals<'a>(FxHashMap<&'a str, Vec<&'a str>>);

impl<'a> Locals<'a> {
    pub(crate) fn of(mentions: &[Mention<'a>]) -> Self {
        let mut names = FxHashMap::<_, Vec<_>>::default();
        for it in mentions.iter().filter(|it| it.is_definition && is_local_symbol(it.symbol)) {
            names.entry(it.symbol).or_default().push(it.written);
        }
        Self(names)
    }

    fn names(&self, symbol: &str) -> &[&'a str] {
        self.0.get(symbol).map_or(&[], Vec::as_slice)
    }
}
