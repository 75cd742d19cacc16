//! Finds where in the tree an index's documents lie. It may have been made on another machine.

use std::path::Path;

use codeweft_graph::Graph;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use scip::types::Index;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_');

/// How the paths of an index become those of the tree.
#[derive(Default)]
pub(crate) struct Placement {
    /// The indexed folder, from the root.
    pub(crate) folder: String,
    /// The root from the indexed folder, if that is the outer one.
    inner: String,
}

impl Placement {
    /// The placement under which most documents are files of the graph. Of equals, it is the one that
    /// the index's own root gives, then the folder of `file`, then a folder named like that root.
    pub(crate) fn of(index: &Index, graph: &Graph, root: &Path, file: &Path) -> Self {
        let uri = &index.metadata.project_root;
        let theirs = percent_decode_str(uri.strip_prefix("file:").unwrap_or(uri));
        let (theirs, ours, file) =
            (theirs.decode_utf8_lossy(), slashed(root), slashed(file.parent().unwrap_or(file)));
        let [theirs, ours, file] = [&*theirs, &ours, &file].map(names);
        let under = |names: &[&str]| Self { folder: names.join("/"), ..Self::default() };
        let above = |names: &[&str]| Self { inner: names.join("/"), ..Self::default() };

        let mut candidates = Vec::new();
        candidates.extend(theirs.strip_prefix(&*ours).map(under));
        candidates.extend(ours.strip_prefix(&*theirs).map(above));
        candidates.extend(file.strip_prefix(&*ours).filter(|it| !it.is_empty()).map(under));
        candidates.extend((0..=theirs.len()).map(|start| under(&theirs[start..])));
        let matches = |placement: &Self| {
            let paths = index.documents.iter().filter_map(|it| placement.path(&it.relative_path));
            paths.filter(|path| graph.file_at(path).is_some()).count()
        };
        candidates.into_iter().rev().max_by_key(matches).unwrap_or_default()
    }

    /// A document's path from the root. Only the graph is asked for it, so `..` leads nowhere.
    pub(crate) fn path(&self, relative: &str) -> Option<String> {
        let relative = relative.replace('\\', "/");
        let relative = names(&relative);
        let inside = relative.strip_prefix(&*names(&self.inner))?;
        Some([&names(&self.folder), inside].concat().join("/"))
    }
}

pub(crate) fn uri_of(root: &Path) -> String {
    format!("file:///{}", utf8_percent_encode(&names(&slashed(root)).join("/"), ESCAPED))
}

fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.trim_start_matches(r"\\?\").replace('\\', "/") } else { text.into() }
}

fn names(path: &str) -> Vec<&str> {
    path.split('/').filter(|name| !matches!(*name, "" | ".")).collect()
}
