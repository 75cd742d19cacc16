//! Runs the cases in `fixtures/*.md`; `fixtures/README.md` says how they are written.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs, io};

use codeweft_extract::{STACK_BYTES, extract};
use codeweft_facts::{Confidence, Def, EdgeKind, FileFacts, Id, Language, SymbolKind};
use codeweft_link::{Linked, Manifest, SourceFile, is_manifest, link};

#[test]
fn every_marker_holds() -> io::Result<()> {
    let wanted = env::var("FIXTURE").unwrap_or_default();
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().unwrap();
    let (mut failures, mut markers) = (Vec::new(), 0);
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures"))? {
        let path = entry?.path();
        let page = path.file_name().unwrap_or_default().to_string_lossy();
        if page == "README.md" || !page.contains(&wanted) {
            continue;
        }
        for case in cases(&fs::read_to_string(&path)?) {
            let (checked, wrong) = pool.install(|| check(&case));
            assert!(checked > 0, "{page}: \"{}\" has no marker", case.title);
            markers += checked;
            failures.extend(wrong.iter().map(|wrong| format!("{page}: {}: {wrong}", case.title)));
        }
    }
    assert!(markers > 0, "no fixture's name holds {wanted:?}");
    assert!(
        failures.is_empty(),
        "{} of {markers} markers fail:\n{}",
        failures.len(),
        failures.join("\n")
    );
    Ok(())
}

/// A small repository: its files' paths and texts, ordered by path.
struct Case {
    title: String,
    files: Vec<(String, String)>,
}

fn cases(page: &str) -> Vec<Case> {
    let case = |section: &str| {
        let (title, body) = section.split_once('\n').unwrap_or((section, ""));
        let fences = body.split("```").skip(1).step_by(2).filter_map(|fence| {
            let (label, text) = fence.split_once('\n')?;
            Some((label.split_once(' ')?.1.to_owned(), text.to_owned()))
        });
        let files: BTreeSet<(String, String)> = fences.collect();
        Case { title: title.to_owned(), files: files.into_iter().collect() }
    };
    page.split("\n## ").skip(1).map(case).collect()
}

/// The number of markers in a case, and what is wrong with those that fail.
fn check(case: &Case) -> (usize, Vec<String>) {
    let parsed: Vec<(&str, &str, FileFacts)> = (case.files.iter())
        .filter_map(|(path, text)| {
            Some((&**path, &**text, extract(Language::of_path(path)?, text)))
        })
        .collect();
    let files: Vec<SourceFile<'_>> =
        parsed.iter().map(|(path, _, facts)| SourceFile { path, facts }).collect();
    let manifests = case.files.iter().filter(|(path, _)| is_manifest(path));
    let manifests: Vec<Manifest<'_>> =
        manifests.map(|(path, text)| Manifest { path, text }).collect();
    let project = Project { linked: link(&files, &manifests, extract), files };

    let (mut checked, mut failures) = (0, Vec::new());
    for (file, (path, text, facts)) in (0..).zip(&parsed) {
        failures.extend(facts.error.iter().map(|it| format!("{path}:{}: {}", it.line, it.message)));
        for (line, text) in (1..).zip(text.lines()) {
            for (kind, expected) in markers(text) {
                checked += 1;
                let found = project.found(file, line, kind);
                let is_met =
                    |it: &&str| found.iter().any(|spellings| spellings.iter().any(|one| one == it));
                if found.len() != expected.len() || !expected.iter().all(is_met) {
                    let found: Vec<&str> = found.iter().map(|spellings| &*spellings[0]).collect();
                    failures
                        .push(format!("{path}:{line}: {kind:?} {expected:?}, but found {found:?}"));
                }
            }
        }
    }
    (checked, failures)
}

/// The markers in a line's trailing comment, such as `call: A.run, b; read: none`.
fn markers(line: &str) -> Vec<(EdgeKind, Vec<&str>)> {
    let comment = line.rsplit_once("// ").or_else(|| line.rsplit_once("# ")).map_or("", |it| it.1);
    let markers = comment.split("; ").filter_map(|marker| {
        let (word, targets) = marker.split_once(": ")?;
        let kind = EdgeKind::ALL.iter().find(|kind| format!("{kind:?}").to_lowercase() == word)?;
        Some((*kind, targets.trim().split(", ").filter(|&target| target != "none").collect()))
    });
    markers.collect()
}

struct Project<'a> {
    files: Vec<SourceFile<'a>>,
    linked: Linked,
}

impl Project<'_> {
    /// The targets of a line's edges of one kind, each with every way to write it.
    fn found(&self, file: u32, line: u32, kind: EdgeKind) -> BTreeSet<Vec<String>> {
        let edges = self.linked.files.iter().flat_map(|links| &links.edges);
        let edges = edges.filter(|it| (it.source.file, it.line, it.kind) == (file, line, kind));
        let mut found: BTreeSet<Vec<String>> =
            edges.map(|edge| self.spellings(edge.target, edge.confidence)).collect();
        let facts = self.files[file as usize].facts;
        for &position in &self.linked.files[file as usize].unresolved {
            let site = facts.references[position as usize];
            if (site.line, EdgeKind::from(site.kind)) == (line, kind) {
                found.insert(vec![format!("?{}", &facts[site.name])]);
            }
        }
        found
    }

    fn spellings(&self, def: Def, confidence: Confidence) -> Vec<String> {
        let SourceFile { path, facts } = self.files[def.file as usize];
        let mark = if confidence == Confidence::Guess { "~" } else { "" };
        let (name, line) = (self.qualified_name(def), facts[def.symbol].name_line);
        if name.is_empty() {
            return vec![path.to_owned()];
        }
        let forms = [
            format!("{path}::{name}@{line}"),
            format!("{path}::{name}"),
            format!("{name}@{line}"),
            name,
        ];
        forms.iter().map(|form| format!("{mark}{form}")).collect()
    }

    fn qualified_name(&self, def: Def) -> String {
        let facts = self.files[def.file as usize].facts;
        let symbol = &facts[def.symbol];
        let Some(parent) = symbol.parent else { return String::new() };
        let container =
            self.linked.files[def.file as usize].placements[def.symbol.index()].container;
        let owner = self.qualified_name(container.unwrap_or(Def { symbol: parent, ..def }));
        match &facts[symbol.name] {
            _ if symbol.kind == SymbolKind::Impl && container.is_some() => owner,
            name if owner.is_empty() => name.to_owned(),
            name => format!("{owner}.{name}"),
        }
    }
}
