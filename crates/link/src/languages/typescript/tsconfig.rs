//! The path aliases of `tsconfig.json` and `jsconfig.json` files.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::package_json::{self, PackageJson};
use crate::paths;
use crate::tree::Tree;

/// How many files one configuration may extend, which also ends a cycle.
const MAX_EXTENDED: usize = 16;

/// The aliases in force in each folder that has a configuration.
pub(super) struct Configs {
    by_folder: FxHashMap<String, Vec<Aliases>>,
}

#[derive(Default)]
struct Aliases {
    base_url: Option<String>,
    /// The `paths` setting, and the folder of the file that states it.
    paths: Option<(Value, String)>,
}

/// Whether a file's name is one that configurations, or those that they extend, go by.
pub(super) fn is_config(name: &str) -> bool {
    name.ends_with(".json")
        && (name.contains("tsconfig") || name.starts_with("jsconfig") || name == "base.json")
}

impl Configs {
    pub(super) fn new(tree: &Tree<'_>, packages: &[PackageJson]) -> Self {
        let parsed = tree
            .manifests(is_config)
            .filter_map(|it| Some((it.path, package_json::parse(it.text)?)));
        let files: FxHashMap<&str, Value> = parsed.collect();
        let mut order: Vec<&str> = files.keys().copied().collect();
        // Its siblings are the projects that a `tsconfig.json` refers to, so they count after it.
        order.sort_by_key(|&path| (paths::file_name(path) != "tsconfig.json", path));
        let mut by_folder: FxHashMap<String, Vec<Aliases>> = FxHashMap::default();
        for path in order {
            let aliases = Aliases::of(path, &files, packages);
            if aliases.base_url.is_some() || aliases.paths.is_some() {
                by_folder.entry(paths::folder(path).to_owned()).or_default().push(aliases);
            }
        }
        Self { by_folder }
    }

    /// The paths, perhaps without extension, that a specifier in the file `from` may stand for.
    pub(super) fn candidates(&self, from: &str, specifier: &str) -> Vec<String> {
        let mut candidates = Vec::new();
        for aliases in
            paths::folders_above(from).find_map(|it| self.by_folder.get(it)).into_iter().flatten()
        {
            if let Some((map, folder)) = &aliases.paths {
                let base = aliases.base_url.as_ref().unwrap_or(folder);
                let targets = package_json::matching(map, specifier);
                candidates.extend(targets.iter().filter_map(|target| paths::join(base, target)));
            }
            candidates.extend(aliases.base_url.as_ref().and_then(|it| paths::join(it, specifier)));
        }
        candidates
    }
}

impl Aliases {
    fn of(path: &str, files: &FxHashMap<&str, Value>, packages: &[PackageJson]) -> Self {
        let mut aliases = Self::default();
        let mut pending = vec![path];
        for _ in 0..MAX_EXTENDED {
            let Some((current, json)) = pending.pop().and_then(|it| files.get_key_value(it)) else {
                break;
            };
            let (folder, options) = (paths::folder(current), &json["compilerOptions"]);
            if let (None, Some(base)) = (&aliases.base_url, options["baseUrl"].as_str()) {
                aliases.base_url = paths::join(folder, base);
            }
            if aliases.paths.is_none() && options["paths"].is_object() {
                aliases.paths = Some((options["paths"].clone(), folder.to_owned()));
            }
            let extended = json["extends"]
                .as_array()
                .map_or(std::slice::from_ref(&json["extends"]), Vec::as_slice);
            for specifier in extended.iter().filter_map(Value::as_str) {
                let Some(stem) = extended_path(folder, specifier, packages) else { continue };
                let spellings = [format!("{stem}.json"), format!("{stem}/tsconfig.json"), stem];
                pending.extend(
                    spellings.iter().find_map(|it| Some(*files.get_key_value(it.as_str())?.0)),
                );
            }
        }
        aliases
    }
}

fn extended_path(folder: &str, specifier: &str, packages: &[PackageJson]) -> Option<String> {
    if specifier.starts_with('.') {
        return paths::join(folder, specifier);
    }
    let (name, subpath) = package_json::split_specifier(specifier);
    paths::join(packages.iter().find(|package| package.name() == name)?.folder(), subpath)
}
