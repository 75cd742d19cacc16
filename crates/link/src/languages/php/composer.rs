//! What `composer.json` says about a package.

use codeweft_facts::{EntryPoint, Package};
use serde_json::Value;

use crate::tree::Tree;
use crate::{Manifest, paths};

pub(super) fn describe(tree: &Tree<'_>, manifest: Manifest<'_>) -> Package {
    let json: Value = crate::manifests::parse_json(manifest.text).unwrap_or_default();
    let text = |key: &str| json[key].as_str().unwrap_or("").to_owned();
    let required = json["require"].as_object().into_iter().flat_map(|all| all.keys());
    let programs = json["bin"].as_array().map_or(std::slice::from_ref(&json["bin"]), Vec::as_slice);
    let entry_points = programs.iter().filter_map(|program| {
        let file = paths::join(paths::folder(manifest.path), program.as_str()?)?;
        let command = paths::file_name(&file).to_owned();
        tree.file_at(&file).map(|_| EntryPoint { command, file })
    });
    Package {
        manifest: manifest.path.to_owned(),
        name: text("name"),
        description: text("description"),
        // A name without a vendor is PHP itself or one of its extensions.
        dependencies: required.filter(|name| name.contains('/')).cloned().collect(),
        entry_points: entry_points.collect(),
    }
}
