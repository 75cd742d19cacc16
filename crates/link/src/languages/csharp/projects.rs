//! What `.csproj` files say: which project a file is in, what that refers to, and its `Using`s.

use codeweft_facts::Package;
use roxmltree::Document;
use rustc_hash::FxHashMap;

use crate::tree::Tree;
use crate::{Manifest, paths};

pub(super) fn is_project_file(name: &str) -> bool {
    name.ends_with(".csproj")
}

#[derive(Default)]
pub(super) struct Project {
    pub(super) package: Package,
    /// The namespaces that every file of it uses.
    pub(super) usings: Vec<String>,
    pub(super) is_test: bool,
    /// The paths of the project files that it refers to.
    references: Vec<String>,
}

/// The projects of a tree.
pub(super) struct Projects {
    pub(super) all: Vec<Project>,
    of_file: FxHashMap<u32, usize>,
    /// For each project, those that it refers to, directly or not, in order.
    reached: Vec<Vec<usize>>,
}

impl Projects {
    pub(super) fn read(tree: &Tree<'_>, files: impl Iterator<Item = u32>) -> Self {
        let all: Vec<Project> = tree.manifests(is_project_file).map(describe).collect();
        let paths = || all.iter().map(|it| it.package.manifest.as_str()).enumerate().rev();
        let by_path: FxHashMap<&str, usize> = paths().map(|(at, path)| (path, at)).collect();
        let by_folder: FxHashMap<&str, usize> =
            paths().map(|(at, path)| (paths::folder(path), at)).collect();
        let nearest = |file| paths::folders_above(tree.path(file)).find_map(|it| by_folder.get(it));
        let of_file = files.filter_map(|file| Some((file, *nearest(file)?))).collect();
        let reached_from = |start| {
            let (mut reached, mut pending) = (Vec::new(), vec![start]);
            while let Some(next) = pending.pop() {
                if let Err(place) = reached.binary_search(&next) {
                    reached.insert(place, next);
                    let project: &Project = &all[next];
                    pending.extend(
                        project.references.iter().filter_map(|it| by_path.get(it.as_str())),
                    );
                }
            }
            reached
        };
        let reached = (0..all.len()).map(reached_from).collect();
        Self { all, of_file, reached }
    }

    /// The position of the project whose folder holds a file.
    pub(super) fn of(&self, file: u32) -> Option<usize> {
        self.of_file.get(&file).copied()
    }

    /// 0 for a file of the same project, 1 for one that may be referred to, 2 for any other.
    pub(super) fn remoteness(&self, from: u32, file: u32) -> u8 {
        match (self.of(from), self.of(file)) {
            (ours, theirs) if ours == theirs => 0,
            (Some(ours), Some(theirs)) if self.reached[ours].binary_search(&theirs).is_err() => 2,
            _ => 1,
        }
    }
}

fn describe(manifest: Manifest<'_>) -> Project {
    let stem = |path| paths::file_name(paths::without_extension(path)).to_owned();
    let mut project = Project::default();
    (project.package.manifest, project.package.name) =
        (manifest.path.to_owned(), stem(manifest.path));
    let Ok(document) = Document::parse(manifest.text) else { return project };
    for element in document.descendants() {
        let text = element.text().unwrap_or("");
        match (element.tag_name().name(), element.attribute("Include")) {
            ("Description", _) => {
                project.package.description = text.split_whitespace().collect::<Vec<_>>().join(" ")
            }
            ("IsTestProject", _) => project.is_test |= text.trim() == "true",
            ("PackageReference", Some(name)) => {
                project.is_test |= name == "Microsoft.NET.Test.Sdk";
                project.package.dependencies.push(name.to_owned());
            }
            ("ProjectReference", Some(path)) => {
                let path = path.replace('\\', "/");
                let name = paths::file_name(paths::without_extension(&path));
                project.package.dependencies.push(name.to_owned());
                project.references.extend(paths::join(paths::folder(manifest.path), &path));
            }
            ("Using", Some(name)) if !element.has_attribute("Alias") => {
                project.usings.push(name.to_owned())
            }
            _ => {}
        }
    }
    project.package.dependencies.sort();
    project.package.dependencies.dedup();
    project
}
