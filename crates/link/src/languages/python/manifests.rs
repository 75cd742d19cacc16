//! What `pyproject.toml` and `setup.cfg` say.

use codeweft_facts::Package;
use toml::{Table, Value};

use super::FAMILY;
use crate::tree::Tree;
use crate::{Manifest, paths};

/// One manifest.
pub(super) struct Project {
    /// Without its entry points.
    pub(super) package: Package,
    /// The folders in which its top-level modules lie.
    pub(super) roots: Vec<String>,
    /// Each command with its module.
    pub(super) scripts: Vec<(String, String)>,
}

/// Where the build back ends and the usual tools are told about source roots, below `tool`.
const ROOT_SETTINGS: &[&[&str]] = &[
    &["setuptools", "packages", "find", "where"],
    &["setuptools", "package-dir", ""],
    &["pdm", "build", "package-dir"],
    &["maturin", "python-source"],
    &["uv", "build-backend", "module-root"],
    &["pytest", "ini_options", "pythonpath"],
    &["pyright", "extraPaths"],
    &["mypy", "mypy_path"],
];

pub(super) fn read(tree: &Tree<'_>) -> Vec<Project> {
    let read = |manifest: Manifest<'_>| {
        let is_toml = manifest.path.ends_with(".toml");
        let mut project =
            if is_toml { pyproject(manifest.text)? } else { setup_cfg(manifest.text) };
        manifest.path.clone_into(&mut project.package.manifest);
        let roots = project.roots.iter().map(String::as_str).chain(["src", "."]);
        project.roots =
            roots.filter_map(|it| paths::join(paths::folder(manifest.path), it)).collect();
        Some(project)
    };
    tree.manifests(FAMILY.is_manifest).filter_map(read).collect()
}

fn pyproject(text: &str) -> Option<Project> {
    let document = Value::Table(text.parse::<Table>().ok()?);
    let tool = |keys: &[&str]| keys.iter().try_fold(document.get("tool")?, |at, key| at.get(key));
    let field =
        |key| document.get("project").and_then(|it| it.get(key)).or_else(|| tool(&["poetry", key]));
    let text_of = |key| field(key).and_then(Value::as_str).unwrap_or("").to_owned();

    let mut roots: Vec<&str> = ROOT_SETTINGS.iter().flat_map(|keys| strings(tool(keys))).collect();
    let hatch = strings(tool(&["hatch", "build", "targets", "wheel", "packages"]));
    roots.extend(hatch.into_iter().map(paths::folder));
    let poetry = tool(&["poetry", "packages"]).and_then(Value::as_array).into_iter().flatten();
    roots.extend(poetry.filter_map(|package| package.get("from")?.as_str()));

    let dependencies = match field("dependencies") {
        Some(Value::Table(table)) => table.keys().filter(|it| *it != "python").cloned().collect(),
        list => strings(list).into_iter().map(requirement_name).collect(),
    };
    let scripts = field("scripts").and_then(Value::as_table).into_iter().flatten();
    let scripts = scripts.filter_map(|(command, target)| Some(script(command, target.as_str()?)));
    let (name, description) = (text_of("name"), text_of("description"));
    Some(Project {
        package: Package { name, description, dependencies, ..Package::default() },
        roots: roots.into_iter().map(str::to_owned).collect(),
        scripts: scripts.collect(),
    })
}

fn setup_cfg(text: &str) -> Project {
    let mut project =
        Project { package: Package::default(), roots: Vec::new(), scripts: Vec::new() };
    let (mut section, mut key) = ("", "");
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        let mut value = line.trim();
        if line.starts_with('[') {
            (section, key) = (value.trim_matches(['[', ']']), "");
        } else if !line.starts_with([' ', '\t'])
            && let Some((name, first)) = line.split_once('=')
        {
            (key, value) = (name.trim(), first.trim());
        }
        match (section, key, value.split_once('=')) {
            _ if value.is_empty() => {}
            ("metadata", "name", _) => value.clone_into(&mut project.package.name),
            ("metadata", "description", _) => value.clone_into(&mut project.package.description),
            ("options", "install_requires", _) => {
                project.package.dependencies.push(requirement_name(value));
            }
            ("options", "package_dir", Some(("", root))) => {
                project.roots.push(root.trim().to_owned())
            }
            ("options.entry_points", "console_scripts", Some((command, target))) => {
                project.scripts.push(script(command, target));
            }
            _ => {}
        }
    }
    project
}

fn strings(value: Option<&Value>) -> Vec<&str> {
    match value {
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
        other => other.and_then(Value::as_str).into_iter().collect(),
    }
}

fn requirement_name(requirement: &str) -> String {
    requirement.chars().take_while(|&it| it.is_alphanumeric() || "-_.".contains(it)).collect()
}

fn script(command: &str, target: &str) -> (String, String) {
    (command.trim().to_owned(), target.split(':').next().unwrap_or(target).trim().to_owned())
}
