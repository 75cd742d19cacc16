//! `grep`: every line that matches, under its enclosing symbol.

use codeweft_analysis::address::{enclosing, label};
use codeweft_analysis::is_test_code;
use codeweft_graph::Node;
use codeweft_index::Snapshot;
use rayon::prelude::*;
use regex::{Regex, RegexBuilder};
use serde_json::json;

use crate::answer::{Answer, Item};
use crate::call::Call;
use crate::error::{Error, Result, from_index};
use crate::locate::{self, line_range};
use crate::source::Sources;
use crate::table::{Kind, Parameter, Set, Tool};
use crate::text::{counted, quote, some_of};

pub(super) const TOOL: Tool = Tool {
    name: "grep",
    set: Set::Default,
    description: "Every line that matches a text, grouped under its enclosing symbol. Covers all \
        text files that are not ignored: config, docs and templates too. Case-sensitive.",
    manual: "Production code comes first, then other text files, then tests. A regular expression \
        has the syntax of ripgrep and matches within one line; start it with `(?i)` to ignore case. \
        `path` is a file, a folder or a glob such as `*.py` or `src/**/*.ts`.\n\n\
        JSON: `matches[]`: `file`, `line`, `in`, `text`.",
    parameters: &[
        Parameter::required("pattern", Kind::Text, "Literal text, unless regex"),
        Parameter::optional("regex", Kind::Flag, "Read pattern as a regular expression"),
        Parameter::optional("path", Kind::Text, "Only this file, folder or glob").positional(),
    ],
    run,
};

/// A line that matches. Its text is read again only if it is shown.
struct Match<'s> {
    path: &'s str,
    line: u32,
    column: usize,
    /// The innermost symbol around it, in a parsed file.
    owner: Option<Node<'s>>,
    group: Group,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Production,
    Text,
    Tests,
}

fn run(call: &Call<'_>, answer: &mut Answer) -> Result<()> {
    let (pattern, is_regex) = (call.arguments.text("pattern"), call.arguments.flag("regex"));
    let regex = compile(pattern, is_regex)?;
    let snapshot = call.snapshot()?;
    let paths = scope(snapshot, call.arguments.text("path"))?;
    let control = call.control;
    let searched = paths.par_iter().map(|&path| {
        control.check()?;
        match snapshot.read(path).map_err(from_index) {
            Ok(text) => Ok(Some(matches(snapshot, path, &text, &regex))),
            Err(error) if error.is_changed() => Err(error),
            Err(_) => Ok(None),
        }
    });
    let searched: Vec<Option<Vec<Match>>> = searched.collect::<Result<_>>()?;
    let unread = paths.iter().zip(&searched).filter(|(_, found)| found.is_none());
    let unread: Vec<String> = unread.map(|(&path, _)| path.to_owned()).collect();
    let files = searched.iter().flatten().filter(|found| !found.is_empty()).count();
    let mut found: Vec<Match> = searched.into_iter().flatten().flatten().collect();
    found.sort_by_key(|it| it.group);

    answer.head(match found.len() {
        0 => format!("no match in {}", counted(paths.len() - unread.len(), "file")),
        lines => format!("{} in {}", counted(lines, "line"), counted(files, "file")),
    });
    if found.is_empty() && !is_regex && looks_like_regex(pattern) {
        answer.note("The pattern was read literally. Set regex for a regular expression.");
    }
    if !unread.is_empty() {
        answer.note(format!("could not read: {}", some_of(unread.into_iter(), 3)));
    }
    answer.list("matches");
    let mut sources = Sources::new(snapshot);
    for found in &found {
        let tag = (found.group == Group::Tests).then_some("in tests");
        answer.item(tag, || Ok(item(found, sources.of(found.path)?.line(found.line))))?;
    }
    Ok(())
}

fn compile(pattern: &str, is_regex: bool) -> Result<Regex> {
    if pattern.contains('\n') {
        return Err(Error::input(
            "A pattern matches within one line. Search for one of its lines.",
        ));
    }
    let expression = if is_regex { pattern.to_owned() } else { regex::escape(pattern) };
    RegexBuilder::new(&expression).multi_line(true).crlf(true).build().map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().last().unwrap_or("").trim_start_matches("error: ");
        let cause = cause.trim_end_matches('.');
        Error::input(format!(
            "Bad regex: {cause}. Fix it, or leave out regex to match the text as it is."
        ))
    })
}

fn looks_like_regex(pattern: &str) -> bool {
    pattern.contains(['|', '\\', '^', '$'])
        || [".*", ".+", "(?", "]+"].iter().any(|it| pattern.contains(it))
}

/// The files to search. A path that exists is never a glob: route folders are named `[id]`.
fn scope<'s>(snapshot: &'s Snapshot, path: &str) -> Result<Vec<&'s str>> {
    let missing = match locate::paths_under(snapshot, path) {
        Ok(paths) => return Ok(paths.iter().map(String::as_str).collect()),
        Err(missing) => missing,
    };
    if !path.contains(['*', '?', '[', '{']) {
        return Err(missing);
    }
    let inside = locate::from_root(snapshot, path)?;
    let pattern = if inside.contains('/') { inside } else { format!("**/{inside}") };
    let glob = globset::GlobBuilder::new(&pattern).literal_separator(true).build();
    let glob =
        glob.map_err(|error| Error::input(format!("Bad glob: {}. Fix path.", error.kind())))?;
    let glob = glob.compile_matcher();
    let paths = snapshot.paths().iter().map(String::as_str);
    let paths: Vec<_> = paths.filter(|path| glob.is_match(path)).collect();
    if paths.is_empty() {
        return Err(Error::input(format!("No file matches {path}. Widen it, or leave it out.")));
    }
    Ok(paths)
}

/// Searches the whole text, which is far faster than line by line, and confirms each line.
fn matches<'s>(snapshot: &'s Snapshot, path: &'s str, text: &str, regex: &Regex) -> Vec<Match<'s>> {
    let mut found = Vec::new();
    let (mut from, mut line) = (0, 1);
    let file = snapshot.graph().file_at(path);
    while from < text.len() {
        let Some(hit) = regex.find_at(text, from) else { break };
        let start = text[from..hit.start()].rfind('\n').map_or(from, |at| from + at + 1);
        line += text[from..start].bytes().filter(|&byte| byte == b'\n').count() as u32;
        from = start;
        // A match that runs over line ends proves nothing, so each of its lines is tried alone.
        for whole in text[start..].split_inclusive('\n') {
            if let Some(hit) = regex.find(whole.trim_end_matches(['\n', '\r'])) {
                let owner = file.map(|file| enclosing(file, line, line));
                let group = match owner {
                    Some(owner) if is_test_code(owner) => Group::Tests,
                    Some(_) => Group::Production,
                    None => Group::Text,
                };
                found.push(Match { path, line, column: hit.start(), owner, group });
            }
            from += whole.len();
            line += 1;
            if from >= hit.end() {
                break;
            }
        }
    }
    found
}

fn item(found: &Match<'_>, line: &str) -> Item {
    let text = quote(line, found.column);
    let owner = found.owner.filter(|owner| !owner.is_file());
    let json =
        json!({ "file": found.path, "line": found.line, "in": owner.map(label), "text": text });
    // A definition of one line says what it is by itself.
    let owner =
        owner.and_then(|it| if it.start_line() == it.end_line() { it.parent() } else { Some(it) });
    match owner.filter(|owner| !owner.is_file()) {
        Some(owner) => {
            let heading =
                format!(" {} {}", label(owner), line_range(owner.start_line(), owner.end_line()));
            Item::new(format!("  {} {text}", found.line), json).under(found.path).under(heading)
        }
        None => Item::new(format!(" {} {text}", found.line), json).under(found.path),
    }
}
