//! What stands at the top of a file: its build constraint, its package and its imports.

use codeweft_facts::{Literal, Meaning, ReferenceKind, ScopeId, Space, Span, SymbolId};

use super::Parser;
use crate::tokens::Kind;

impl Parser<'_, '_> {
    pub(super) fn package(&mut self) {
        if self.cursor.position == 0 {
            self.build_constraint();
            self.document(SymbolId::FILE, 0);
        }
        self.cursor.bump();
        if let Some(name) = self.name() {
            self.builder.set_package(self.cursor.text(name));
        }
    }

    fn build_constraint(&mut self) {
        let preamble = self.builder.text(Span::new(0, self.cursor.offset()));
        let line = preamble.lines().find(|line| line.starts_with("//go:build "));
        if let Some(line) = line.map(str::to_owned).or_else(|| from_old_constraints(preamble)) {
            let constraint = self.builder.literal(Literal::String, line.trim_end());
            self.builder.symbol_mut(SymbolId::FILE).decorators.push(constraint);
        }
    }

    pub(super) fn import(&mut self) {
        let has_name = self.cursor.at(".") || self.is_name(self.cursor.position);
        let name = has_name.then(|| self.cursor.bump());
        if self.cursor.kind() != Kind::String {
            return self.expected("an import path");
        }
        let path = self.text().trim_matches(['"', '`']);
        let module = self.builder.module(path);
        self.builder.reference(ReferenceKind::Import, module, self.cursor.bump().start + 1);
        match name.map_or_else(|| likely_name(path), |name| self.cursor.text(name)) {
            "_" => {}
            "." => self.builder.glob(ScopeId::FILE, module),
            name => {
                let name = self.builder.intern(name);
                self.builder.bind(name, Space::all(), 0, Meaning::Alias(module));
            }
        }
    }
}

/// The name that the package at an import path has by convention.
fn likely_name(path: &str) -> &str {
    let mut segments = path.rsplit('/');
    let last = segments.next().unwrap_or(path);
    // Major versions start at 2, so a folder `v1` is a package of that name.
    let version = last.strip_prefix('v').and_then(|digits| digits.parse::<u32>().ok());
    let folder = segments.next().filter(|_| version >= Some(2)).unwrap_or(last);
    let name = folder.strip_prefix("go-").or_else(|| folder.strip_prefix("go.")).unwrap_or(folder);
    name.split(['.', '-']).next().unwrap_or(name)
}

/// The `//go:build` line that says what the `// +build` lines of Go before 1.17 do.
fn from_old_constraints(preamble: &str) -> Option<String> {
    let lines =
        preamble.lines().filter_map(|line| line.strip_prefix("//")?.trim().strip_prefix("+build "));
    let any_of =
        |line: &str| line.split_whitespace().collect::<Vec<_>>().join("||").replace(',', "&&");
    let all_of: Vec<String> = lines.map(any_of).collect();
    (!all_of.is_empty()).then(|| format!("//go:build ({})", all_of.join(")&&(")))
}
