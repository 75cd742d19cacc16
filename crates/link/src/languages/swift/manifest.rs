//! What a `Package.swift` says of its targets. It is a program, so only literals are read.

use codeweft_facts::Package;

use crate::{Manifest, paths};

/// A module of a package.
pub(super) struct Target<'t> {
    pub(super) name: &'t str,
    /// The folders that may hold its sources.
    pub(super) folders: Vec<String>,
    pub(super) dependencies: Vec<&'t str>,
    pub(super) is_test: bool,
}

pub(super) fn read(manifest: Manifest<'_>) -> (Package, Vec<Target<'_>>) {
    let tokens = tokens(manifest.text);
    let mut package = Package { manifest: manifest.path.to_owned(), ..Package::default() };
    let mut targets = Vec::new();
    let mut position = 0;
    while let Some(&[name, next]) = tokens.get(position..position + 2) {
        position += 1;
        let is_target =
            matches!(name, "target" | "executableTarget" | "testTarget" | "macro" | "plugin");
        if next != "(" || !is_target && !matches!(name, "Package" | "package") {
            continue;
        }
        let arguments = arguments(&tokens[position + 1..]);
        let strings = |label| {
            let value =
                arguments.iter().find_map(|it| it.strip_prefix(&[label, ":"])).unwrap_or(&[]);
            value.iter().filter_map(|token| token.strip_prefix('"')?.strip_suffix('"'))
        };
        if name == "Package" {
            package.name = strings("name").next().unwrap_or("").to_owned();
            continue;
        }
        // Past the whole call, since its dependencies are written like targets.
        position += arguments.iter().map(|it| it.len() + 1).sum::<usize>();
        if !is_target {
            let place = strings("url").chain(strings("path")).take(1);
            package
                .dependencies
                .extend(place.map(|it| paths::file_name(it).trim_end_matches(".git").to_owned()));
        } else if let Some(module) = strings("name").next() {
            let folders = match strings("path").next() {
                Some(path) => vec![path.to_owned()],
                None => ["Sources", "Source", "src", "Tests", "Plugins"]
                    .map(|it| format!("{it}/{module}"))
                    .to_vec(),
            };
            let folders = folders
                .iter()
                .filter_map(|it| {
                    paths::join(paths::folder(manifest.path), it.trim_end_matches('/'))
                })
                .collect();
            let (dependencies, is_test) = (strings("dependencies").collect(), name == "testTarget");
            targets.push(Target { name: module, folders, dependencies, is_test });
        }
    }
    (package, targets)
}

/// The tokens of each argument of a call, given those after its opening parenthesis.
fn arguments<'l, 't>(tokens: &'l [&'t str]) -> Vec<&'l [&'t str]> {
    let (mut all, mut start, mut depth) = (Vec::new(), 0, 0);
    for (position, &token) in tokens.iter().enumerate() {
        match (token, depth) {
            ("," | ")", 0) => {
                all.push(&tokens[start..position]);
                start = position + 1;
                if token == ")" {
                    return all;
                }
            }
            ("(" | "[" | "{", _) => depth += 1,
            (")" | "]" | "}", _) => depth -= 1,
            _ => {}
        }
    }
    all.push(&tokens[start..]);
    all
}

/// Words, strings with their quotes, and single signs.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let until = |end: &str| text[1..].find(end).map_or(text.len(), |at| 1 + at + end.len());
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let (length, is_kept) = match first {
            '/' if text.starts_with("//") => (until("\n"), false),
            '/' if text.starts_with("/*") => (until("*/"), false),
            '"' => (until("\""), true),
            _ if is_word(first) => (text.find(|it| !is_word(it)).unwrap_or(text.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        tokens.extend(is_kept.then_some(&text[..length]));
        text = &text[length..];
    }
    tokens
}
