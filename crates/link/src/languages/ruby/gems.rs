//! What `require` finds, and what a gemspec or a Gemfile says about its package.

use codeweft_facts::{EntryPoint, Package};
use rustc_hash::FxHashMap;

use super::FAMILY;
use crate::languages::rules::distance;
use crate::tree::Tree;
use crate::{Manifest, paths};

/// The folders that Bundler and the test runners put on the load path.
const ROOTS: [&str; 3] = ["lib", "spec", "test"];

/// The files by their path below such a folder, without the extension.
pub(super) struct LoadPath<'t>(FxHashMap<&'t str, Vec<u32>>);

impl<'t> LoadPath<'t> {
    pub(super) fn new(tree: &Tree<'t>) -> Self {
        let mut files: FxHashMap<&str, Vec<u32>> = FxHashMap::default();
        for file in tree.files_of(FAMILY.name) {
            let Some(path) = tree.path(file).strip_suffix(".rb") else { continue };
            for root in
                paths::folders_above(path).filter(|it| ROOTS.contains(&paths::file_name(it)))
            {
                files.entry(&path[root.len() + 1..]).or_default().push(file);
            }
        }
        Self(files)
    }

    pub(super) fn find(&self, tree: &Tree<'_>, from: u32, specifier: &str) -> Option<u32> {
        let feature = specifier.strip_suffix(".rb").unwrap_or(specifier);
        if feature.starts_with('.') {
            return tree.file_at(&(paths::join(paths::folder(tree.path(from)), feature)? + ".rb"));
        }
        let others = self.0.get(feature)?.iter().copied().filter(|&file| file != from);
        others.min_by_key(|&file| distance(tree, from, file))
    }
}

/// A Gemfile counts only where no gemspec stands beside it.
pub(super) fn packages(tree: &Tree<'_>) -> Vec<Package> {
    let is_gemspec = |name: &str| name.ends_with(".gemspec");
    let gems: Vec<&str> = tree.manifests(is_gemspec).map(|it| paths::folder(it.path)).collect();
    let counts = |it: &Manifest<'_>| is_gemspec(it.path) || !gems.contains(&paths::folder(it.path));
    tree.manifests(FAMILY.is_manifest).filter(counts).map(|it| describe(tree, it)).collect()
}

/// Both are programs, so only their plainest statements are read.
fn describe(tree: &Tree<'_>, manifest: Manifest<'_>) -> Package {
    let folder = paths::folder(manifest.path);
    let name = paths::file_name(manifest.path.strip_suffix(".gemspec").unwrap_or(folder));
    let mut package =
        Package { manifest: manifest.path.to_owned(), name: name.to_owned(), ..Package::default() };
    let mut is_for_development = false;
    for line in manifest.text.lines().map(str::trim) {
        let statement = line.split([' ', '(', '=']).next().unwrap_or(line);
        let names_development = line.contains(":development") || line.contains(":test");
        match (statement.rsplit('.').next().unwrap_or(statement), first_string(line)) {
            ("group", _) => is_for_development = names_development,
            ("end", _) => is_for_development = false,
            ("name", Some(name)) => package.name = name.to_owned(),
            ("summary", Some(summary)) => package.description = summary.to_owned(),
            ("gem" | "add_dependency" | "add_runtime_dependency", Some(gem))
                if !is_for_development && !names_development =>
            {
                package.dependencies.push(gem.to_owned());
            }
            _ => {}
        }
    }
    let library = paths::join(folder, &format!("lib/{}.rb", package.name.replace('-', "/")));
    let library = library.filter(|file| tree.file_at(file).is_some());
    package.entry_points.extend(library.map(|file| EntryPoint { command: String::new(), file }));
    package
}

fn first_string(line: &str) -> Option<&str> {
    let (quote, rest) = line[line.find(['"', '\''])?..].split_at(1);
    Some(rest.split_once(quote)?.0)
}
