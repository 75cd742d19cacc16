//! Finds the source files that a query cites: stack frames, compiler messages, links and paths.
//!
//! One rule serves every runtime. A frame is a path with a line after it, and its function is one of
//! the words on the same line of the trace or the line before.

use std::borrow::Cow;

use codeweft_facts::Language;

use super::lines::Line;
use crate::words::tokens;

/// Deeper traces repeat themselves.
const MAX_PLACES: usize = 64;

/// A file that the query cites.
#[derive(Debug)]
pub(crate) struct Place {
    /// The path as written, with `/`. It may start outside the tree.
    pub(crate) path: String,
    pub(crate) line: Option<u32>,
    /// The words around it, the likeliest name of its function first.
    pub(crate) names: Vec<String>,
    /// Whether it is a point in the file and not the whole file.
    pub(crate) is_frame: bool,
    /// The position of its line in the query.
    pub(super) query_line: usize,
}

/// The places of a query, the innermost frame first.
pub(super) fn find(lines: &[Line<'_>]) -> Vec<Place> {
    let mut places = Vec::new();
    for (query_line, line) in lines.iter().enumerate() {
        for (head, path, tail) in paths(line.text) {
            let number = line_number(tail);
            let function = tail.split_once(" in ").or_else(|| tail.split_once(":in "));
            let function = function.filter(|(gap, _)| tokens(gap).count() <= 2);
            let mut around: Vec<&str> = Vec::new();
            if let Some((_, function)) = function {
                around.extend(names_before_arguments(function));
            } else if number.is_some() {
                around.extend(names_before_arguments(head));
                // Go and Rust print the function on a line of its own.
                if around.iter().all(|&word| word == "at") {
                    let above = lines[..query_line].last().filter(|it| !holds_place(it.text));
                    around = names_before_arguments(above.map_or("", |it| it.text));
                }
            }
            let is_frame =
                number.is_some() || function.is_some_and(|it| it.0.is_empty() && head.is_empty());
            let names = around.into_iter().map(str::to_owned).collect();
            let path = path.replace('\\', "/");
            places.push(Place { path, line: number, names, is_frame, query_line });
        }
    }
    // Python prints the innermost frame last; other runtimes print it first.
    let is_python = |place: &Place| Language::of_path(&place.path) == Some(Language::Python);
    if places.iter().any(is_python) {
        places.reverse();
    }
    places.truncate(MAX_PLACES);
    places
}

pub(super) fn holds_place(line: &str) -> bool {
    paths(line).next().is_some()
}

/// Each path to a source file in a line, with the text before and after it.
fn paths(line: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let is_outside = |it: char| !it.is_alphanumeric() && !"_-./\\@~+".contains(it);
    let mut at = 0;
    line.split_inclusive(is_outside).filter_map(move |piece| {
        let start = at;
        at += piece.len();
        let path = piece.trim_end_matches(is_outside).trim_end_matches('.');
        let (head, tail) = (&line[..start], &line[start + path.len()..]);
        // `a.b.c()` is a call, and `.py` an extension.
        let is_call = tail.starts_with('(') && line_number(tail).is_none();
        let is_file = !is_call && path.rfind('.').is_some_and(|dot| dot > 0);
        (is_file && Language::of_path(path).is_some()).then_some((head, path, tail))
    })
}

fn line_number(tail: &str) -> Option<u32> {
    let mut marks =
        [":line ", ":", "\", line ", ", line ", " on line ", " line ", "#L", "("].into_iter();
    let digits = marks.find_map(|mark| tail.strip_prefix(mark))?;
    digits.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}

/// The last few words before a frame's arguments, from the last to the first.
fn names_before_arguments(text: &str) -> Vec<&str> {
    // Go writes a method as `pkg.(*Type).method(arguments)`.
    let mut openings = text.match_indices('(').map(|(at, _)| at);
    let end = openings.find(|&at| !text[..at].ends_with('.')).unwrap_or(text.len());
    let names: Vec<&str> = tokens(&text[..end]).map(|(_, name)| name).collect();
    names.into_iter().rev().take(4).collect()
}

/// A line without its links, whose words are those of a host and not of the subject.
pub(super) fn without_urls(line: &str) -> Cow<'_, str> {
    if !line.contains("://") {
        return line.into();
    }
    let words = line.split(' ').map(|word| {
        word.find("://").map_or(word, |at| word[..at].trim_end_matches(char::is_alphabetic))
    });
    words.collect::<Vec<_>>().join(" ").into()
}
