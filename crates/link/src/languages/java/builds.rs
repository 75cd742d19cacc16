//! What Maven and Gradle build files say about their modules.

use codeweft_facts::Package;
use roxmltree::{Document, Node};

use crate::{Manifest, paths};

pub(super) fn describe(manifest: Manifest<'_>) -> Package {
    let package =
        if manifest.path.ends_with(".xml") { maven(manifest.text) } else { gradle(manifest) };
    Package { manifest: manifest.path.to_owned(), ..package }
}

fn maven(text: &str) -> Package {
    let Ok(document) = Document::parse(text) else { return Package::default() };
    let project = document.root_element();
    let dependencies = child(project, "dependencies").into_iter().flat_map(|list| list.children());
    let dependencies = dependencies.filter(|&it| it.is_element() && text_of(it, "scope") != "test");
    Package {
        name: text_of(project, "artifactId"),
        description: text_of(project, "description"),
        dependencies: dependencies.map(|dependency| text_of(dependency, "artifactId")).collect(),
        ..Package::default()
    }
}

fn child<'d, 't>(node: Node<'d, 't>, tag: &str) -> Option<Node<'d, 't>> {
    node.children().find(|child| child.tag_name().name() == tag)
}

fn text_of(node: Node<'_, '_>, tag: &str) -> String {
    let text = child(node, tag).and_then(|child| child.text()).unwrap_or("");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A Gradle build is a program, so only its plainest statements are read.
fn gradle(manifest: Manifest<'_>) -> Package {
    let dependencies = manifest.text.lines().map(str::trim).filter_map(|line| {
        let (configuration, rest) = line.split_once([' ', '('])?;
        let coordinates = rest.split(['"', '\'']).nth(1)?;
        let mut parts = coordinates.split(':');
        let name = if rest.contains("project") { parts.next_back() } else { parts.nth(1) };
        matches!(configuration, "implementation" | "api" | "compile").then_some(name?.to_owned())
    });
    let name = paths::file_name(paths::folder(manifest.path)).to_owned();
    Package { name, dependencies: dependencies.collect(), ..Package::default() }
}
