//! The one form in which tools name code, in questions and in answers.
//!
//! An address is `name`, `Type.method`, `path::Type.method`, `path:line`, `path:a-b` or `path`. It
//! means exactly one thing or fails: nothing here picks among namesakes or corrects a spelling.

mod names;
mod near;

use std::collections::BTreeSet;

use codeweft_facts::SymbolKind;
use codeweft_graph::{File, Graph, Node};

pub use names::label;

use crate::entity::is_test_code;

/// What an address means.
#[derive(Clone)]
pub enum Target<'g> {
    /// One definition.
    Symbol(Node<'g>),
    /// A text file, parsed or not.
    File(&'g str),
    /// A folder, which is also what a Go or Java package is. The root is the empty path.
    Folder {
        /// Its path, without a final `/`.
        path: &'g str,
        /// Its parsed files.
        files: Vec<File<'g>>,
    },
    /// One line of a file.
    Line(&'g str, u32),
    /// Lines of a file, from the first to the last.
    Lines(&'g str, u32, u32),
}

/// Why an address does not mean one thing.
pub enum Mismatch<'g> {
    /// It means several, production code first.
    Ambiguous(Vec<Target<'g>>),
    /// No symbol has the name. These are near it, the nearest first.
    UnknownName(Vec<Node<'g>>),
    /// No file has the path. These are near it, the nearest first.
    UnknownPath(Vec<&'g str>),
    /// Its lines start at 0 or end before they start.
    BadLines,
}

/// What addresses are looked up in.
#[derive(Clone, Copy)]
pub struct Tree<'g> {
    /// The parsed files.
    pub graph: &'g Graph,
    /// Every text file, in order.
    pub paths: &'g [String],
}

impl<'g> Tree<'g> {
    /// What `address` means. Its path must be relative to the root, with `/`.
    pub fn resolve(self, address: &str) -> Result<Target<'g>, Mismatch<'g>> {
        if let Some((path, first, last)) = split_lines(address) {
            match self.file(path) {
                Ok(_) if first == 0 || last.is_some_and(|last| last < first) => {
                    return Err(Mismatch::BadLines);
                }
                Ok(path) => {
                    let line = Target::Line(path, first);
                    return Ok(last.map_or(line, |last| Target::Lines(path, first, last)));
                }
                Err(mismatch) if !address.contains(['"', ' ']) => return Err(mismatch),
                Err(_) => {}
            }
        }
        if let Some((path, name)) = address.split_once("::") {
            let files = self.files_ending(path);
            if !files.is_empty() {
                return self.in_files(&files, name);
            }
            if let Some(Target::Folder { files, .. }) = self.folder(path).filter(|_| is_path(path))
            {
                return self.in_files(&files.iter().map(|it| it.path()).collect::<Vec<_>>(), name);
            }
        }
        self.anywhere(address)
    }

    /// The innermost symbol that holds lines of a file. One that starts there wins over its parts,
    /// so that a printed span means its symbol. Outside any, it is the file's own symbol.
    pub fn symbol_at(
        self,
        file: File<'g>,
        first: u32,
        last: u32,
    ) -> Result<Node<'g>, Mismatch<'g>> {
        let holds = |node: &Node| node.start_line() <= first && last <= node.end_line();
        let starts = |node: &Node| {
            (node.start_line() == first || node.name_line() == first)
                && (first == last || node.end_line() == last)
        };
        let starting: Vec<_> = file.nodes().filter(holds).filter(starts).collect();
        let is_outermost = |node: &Node| node.parent().is_none_or(|it| !starting.contains(&it));
        let outermost = names::distinct(starting.iter().copied().filter(is_outermost).collect());
        match outermost[..] {
            [] => Ok(enclosing(file, first, last)),
            [node] => Ok(node),
            _ => Err(Mismatch::Ambiguous(outermost.into_iter().map(Target::Symbol).collect())),
        }
    }

    /// The one file that has this path, or whose path ends with it.
    pub fn file(self, path: &str) -> Result<&'g str, Mismatch<'g>> {
        match self.files_ending(path)[..] {
            [] => Err(Mismatch::UnknownPath(near::paths(self.paths, path))),
            [file] => Ok(file),
            ref files => {
                Err(Mismatch::Ambiguous(files.iter().map(|it| Target::File(it)).collect()))
            }
        }
    }

    /// The text files at or under a path from the root.
    pub fn paths_under(self, path: &str) -> &'g [String] {
        let path = path.trim_end_matches('/');
        if path.is_empty() || path == "." {
            return self.paths;
        }
        if let Ok(position) = self.paths.binary_search_by(|it| it.as_str().cmp(path)) {
            return &self.paths[position..=position];
        }
        let prefix = format!("{path}/");
        let rest = &self.paths[self.paths.partition_point(|it| *it < prefix)..];
        &rest[..rest.partition_point(|it| it.starts_with(&prefix))]
    }

    /// Paths that are near one that does not exist, the nearest first.
    pub fn near_paths(self, path: &str) -> Vec<&'g str> {
        near::paths(self.paths, path)
    }

    fn exact_file(self, path: &str) -> Option<&'g str> {
        let path = path.strip_prefix("./").unwrap_or(path);
        let position = self.paths.binary_search_by(|it| it.as_str().cmp(path)).ok()?;
        Some(&self.paths[position])
    }

    fn files_ending(self, path: &str) -> Vec<&'g str> {
        if let Some(file) = self.exact_file(path) {
            return vec![file];
        }
        let ends = |it: &&str| it.strip_suffix(path).is_some_and(|start| start.ends_with('/'));
        let paths = self.paths.iter().map(String::as_str);
        if is_path(path) { paths.filter(ends).collect() } else { Vec::new() }
    }

    fn folder(self, path: &str) -> Option<Target<'g>> {
        let path = path.strip_prefix("./").unwrap_or(path).trim_end_matches('/');
        let path = if path == "." { "" } else { path };
        let inside = self.paths_under(path);
        let path = &inside.first().filter(|first| first.len() > path.len())?[..path.len()];
        let files = inside.iter().filter_map(|it| self.graph.file_at(it)).collect();
        Some(Target::Folder { path, files })
    }

    fn in_files(self, paths: &[&str], name: &str) -> Result<Target<'g>, Mismatch<'g>> {
        let is_inside = |node: &Node| paths.binary_search(&node.file().path()).is_ok();
        let mut found = names::matching(self.graph, name);
        found.retain(|node| !node.is_file() && is_inside(node));
        // Else a function would have no address in a file where a method shares its name.
        if found.iter().any(|&node| names::is_whole_name(node, name)) {
            found.retain(|&node| names::is_whole_name(node, name));
        }
        one_symbol(found)
            .unwrap_or_else(|| Err(Mismatch::UnknownName(near::names(self.graph, name, is_inside))))
    }

    fn anywhere(self, address: &str) -> Result<Target<'g>, Mismatch<'g>> {
        let file = self.exact_file(address).map(Target::File);
        if let Some(file) = file.clone().filter(|_| is_path(address)) {
            return Ok(file);
        }
        let (modules, definitions): (Vec<_>, _) = names::matching(self.graph, address)
            .into_iter()
            .partition(|node| node.kind() == SymbolKind::Module);
        let by_ending = || self.files_ending(address).into_iter().map(Target::File).collect();
        let folder = || self.folder(address).map(Ok);
        one_symbol(definitions)
            .or_else(|| file.map(Ok))
            .or_else(|| folder().filter(|_| address.contains('/')))
            .or_else(|| one_of(by_ending()))
            .or_else(|| one_symbol(modules))
            .or_else(folder)
            .or_else(|| one_of(self.folders_ending(address)))
            .or_else(|| one_of(self.folders_ending(&address.replace('.', "/"))))
            .unwrap_or_else(|| Err(self.unknown(address)))
    }

    fn folders_ending(self, path: &str) -> Vec<Target<'g>> {
        let ending = format!("/{}/", path.trim_end_matches('/'));
        let folders = self.paths.iter().filter_map(|it| {
            let at_the_top = it.starts_with(&ending[1..]).then(|| ending.len() - 1);
            Some(&it[..it.rfind(&ending).map(|at| at + ending.len()).or(at_the_top)?])
        });
        let folders: BTreeSet<&str> = folders.collect();
        folders.into_iter().filter_map(|folder| self.folder(folder)).collect()
    }

    fn unknown(self, address: &str) -> Mismatch<'g> {
        let path = address.split_once("::").map_or(address, |(path, _)| path);
        let extension = path.rfind('.').map(|dot| &path[dot..]);
        let is_known = |extension| self.paths.iter().any(|it| it.ends_with(extension));
        if !path.contains([' ', '"'])
            && (path.contains('/') || path.starts_with('.') || extension.is_some_and(is_known))
        {
            return Mismatch::UnknownPath(near::paths(self.paths, path));
        }
        Mismatch::UnknownName(near::names(self.graph, address, |_| false))
    }
}

/// The innermost symbol whose text holds the lines, or the file's own.
pub fn enclosing(file: File<'_>, first: u32, last: u32) -> Node<'_> {
    let holds = |node: &Node| node.start_line() <= first && last <= node.end_line();
    let holders = || file.nodes().rev().filter(holds);
    let length = |node: &Node| node.end_line() - node.start_line();
    let Some(innermost) = holders().min_by_key(length) else { return file.node() };
    // `self.x = 1` defines a field of the class, but it is written in a method.
    let is_sibling = |it: &Node| it.kind().is_function() && it.parent() == innermost.parent();
    holders().find(is_sibling).filter(|_| innermost.kind().is_data()).unwrap_or(innermost)
}

fn is_path(text: &str) -> bool {
    text.contains(['/', '.'])
}

/// `path:7`, `path:7-9`, or `path:7:12` with a column, as compilers print it.
fn split_lines(address: &str) -> Option<(&str, u32, Option<u32>)> {
    let (path, lines) = address.rsplit_once(':').filter(|(path, _)| !path.ends_with(':'))?;
    if let Some((first, last)) = lines.split_once('-') {
        return Some((path, first.parse().ok()?, Some(last.parse().ok()?)));
    }
    let line = lines.parse().ok()?;
    let with_column = path.rsplit_once(':').and_then(|(path, it)| Some((path, it.parse().ok()?)));
    let (path, line) = with_column.unwrap_or((path, line));
    Some((path, line, None))
}

fn one_symbol<'g>(nodes: Vec<Node<'g>>) -> Option<Result<Target<'g>, Mismatch<'g>>> {
    let mut nodes = names::distinct(nodes);
    nodes.sort_by_key(|&node| (is_test_code(node), node.kind().is_data(), node.id()));
    let target = |node: Node<'g>| match node.is_file() {
        true => Target::File(node.file().path()),
        false => Target::Symbol(node),
    };
    one_of(nodes.into_iter().map(target).collect())
}

fn one_of(mut targets: Vec<Target<'_>>) -> Option<Result<Target<'_>, Mismatch<'_>>> {
    if targets.len() > 1 { Some(Err(Mismatch::Ambiguous(targets))) } else { targets.pop().map(Ok) }
}
