//! What `Cargo.toml` files say.

use codeweft_facts::{EntryPoint, Package};
use toml::{Table, Value};

use super::FAMILY;
use crate::paths;
use crate::tree::Tree;

/// A manifest with a `[package]`.
pub(super) struct CargoPackage {
    pub(super) package: Package,
    /// The name by which code knows its library.
    pub(super) library_name: String,
    pub(super) library: Option<u32>,
    /// The root files that it names outright.
    pub(super) roots: Vec<u32>,
    /// For each dependency, the name that code uses and the package's own.
    pub(super) dependencies: Vec<(String, String)>,
    /// The features that are on by default.
    pub(super) features: Vec<String>,
}

pub(super) fn read(tree: &Tree<'_>) -> Vec<CargoPackage> {
    let parse = |text: &str| text.parse::<Table>().ok().map(Value::Table);
    let manifests: Vec<(&str, Value)> = tree
        .manifests(FAMILY.is_manifest)
        .filter_map(|it| Some((it.path, parse(it.text)?)))
        .collect();
    let workspaces: Vec<(&str, &Value)> = manifests
        .iter()
        .filter_map(|(path, it)| Some((paths::folder(path), it.get("workspace")?)))
        .collect();
    let read = |(path, manifest): &(&str, Value)| {
        let around = workspaces.iter().filter(|(folder, _)| paths::within(folder, path).is_some());
        package(tree, path, manifest, around.max_by_key(|it| it.0.len()).map(|it| it.1))
    };
    manifests.iter().filter_map(read).collect()
}

fn package(
    tree: &Tree<'_>,
    path: &str,
    manifest: &Value,
    workspace: Option<&Value>,
) -> Option<CargoPackage> {
    fn text<'v>(table: Option<&'v Value>, key: &str) -> Option<&'v str> {
        table?.get(key)?.as_str()
    }
    let name = text(manifest.get("package"), "name")?;
    let file = |relative: &str| tree.file_at(&paths::join(paths::folder(path), relative)?);
    let targets = |kind| manifest.get(kind).and_then(Value::as_array).into_iter().flatten();
    let library = file(text(manifest.get("lib"), "path").unwrap_or("src/lib.rs"));

    let mut entry_points = vec![("", library), (name, file("src/main.rs"))];
    for program in targets("bin") {
        let command = text(Some(program), "name").unwrap_or(name);
        let usual = format!("src/bin/{command}.rs");
        let root = file(text(Some(program), "path").unwrap_or(&usual));
        entry_points.retain(|entry| entry.1 != root);
        entry_points.push((command, root));
    }
    let entry_points = entry_points.into_iter().filter_map(|(command, root)| {
        Some(EntryPoint { command: command.to_owned(), file: tree.path(root?).to_owned() })
    });

    let conditional =
        || manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let listed = |kind: &'static str| {
        let tables = [manifest].into_iter().chain(conditional());
        tables.filter_map(move |it| it.get(kind)?.as_table()).flatten().map(|(key, spec)| {
            let shared = workspace.and_then(|it| it.get("dependencies")?.get(key));
            let package = text(Some(spec), "package").or_else(|| text(shared, "package"));
            (key.replace('-', "_"), package.unwrap_or(key).to_owned())
        })
    };
    let all_targets = ["bin", "test", "example", "bench"].into_iter().flat_map(targets);
    Some(CargoPackage {
        package: Package {
            manifest: path.to_owned(),
            name: name.to_owned(),
            description: text(manifest.get("package"), "description")
                .unwrap_or("")
                .trim()
                .to_owned(),
            dependencies: listed("dependencies").map(|(_, package)| package).collect(),
            entry_points: entry_points.collect(),
        },
        library_name: text(manifest.get("lib"), "name").unwrap_or(name).replace('-', "_"),
        library,
        features: default_features(manifest),
        roots: all_targets.filter_map(|it| file(text(Some(it), "path")?)).chain(library).collect(),
        dependencies: ["dependencies", "dev-dependencies", "build-dependencies"]
            .into_iter()
            .flat_map(listed)
            .collect(),
    })
}

fn default_features(manifest: &Value) -> Vec<String> {
    let mut features = vec!["default".to_owned()];
    let mut next = 0;
    while let Some(feature) = features.get(next) {
        let implied = manifest.get("features").and_then(|all| all.get(feature)?.as_array());
        for name in implied.into_iter().flatten().filter_map(|it| it.as_str()?.split('/').next()) {
            if !features.iter().any(|known| known == name) {
                features.push(name.to_owned());
            }
        }
        next += 1;
    }
    features
}
