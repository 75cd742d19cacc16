//! The files that are linked together: the project's, then the stubs of its languages.

use codeweft_facts::{
    Binding, Def, FileFacts, Meaning, ScopeId, ScopeKind, Symbol, SymbolId, name_key,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::incremental::recorder;
use crate::languages::{FAMILIES, family_of};
use crate::stubs::Stub;
use crate::{Extract, Manifest, SourceFile, paths, roles};

/// Something of one file, by that file's position in the [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InFile<T> {
    pub(crate) file: u32,
    pub(crate) id: T,
}

impl<T> InFile<T> {
    pub(crate) fn new(file: u32, id: T) -> Self {
        Self { file, id }
    }

    /// Something else of the same file.
    pub(crate) fn with<U>(self, id: U) -> InFile<U> {
        InFile { file: self.file, id }
    }
}

/// The outermost scope of a file.
pub(crate) fn file_scope(file: u32) -> InFile<ScopeId> {
    InFile::new(file, ScopeId::FILE)
}

/// The symbol that stands for a file.
pub(crate) fn file_def(file: u32) -> Def {
    Def { file, symbol: SymbolId::FILE }
}

/// A file of the project, or a stub.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    /// Its path; for a stub, the dotted name of the module that it describes.
    pub(crate) path: &'a str,
    pub(crate) facts: &'a FileFacts,
    /// The position of its languages' entry in [`FAMILIES`].
    pub(crate) family: usize,
    /// Whether its path marks it as a test or as there for tests.
    pub(crate) is_test: bool,
}

/// The input of linking.
pub(crate) struct Tree<'a> {
    sources: Vec<Source<'a>>,
    project_files: u32,
    by_path: FxHashMap<&'a str, u32>,
    manifests: &'a [Manifest<'a>],
}

impl<'a> Tree<'a> {
    pub(crate) fn new(
        files: &[SourceFile<'a>],
        manifests: &'a [Manifest<'a>],
        extract: Extract,
    ) -> Self {
        let source = |&SourceFile { path, facts }: &SourceFile<'a>| {
            let is_test = roles::is_test_path(path);
            Source { path, facts, family: family_of(facts.language), is_test }
        };
        let mut sources: Vec<Source<'a>> = files.par_iter().map(source).collect();
        let is_used = |family: usize| {
            let needs = |user: usize| FAMILIES[user].builds_on == Some(FAMILIES[family].name);
            sources.iter().any(|source| source.family == family || needs(source.family))
        };
        let stubs: Vec<(usize, &Stub)> = (0..FAMILIES.len())
            .filter(|&family| is_used(family))
            .flat_map(|family| Stub::of(FAMILIES[family].name).map(move |stub| (family, stub)))
            .collect();
        sources.par_extend(stubs.par_iter().map(|&(family, stub)| {
            let facts = stub.facts(FAMILIES[family].stub_language, extract);
            Source { path: stub.name, facts, family, is_test: false }
        }));
        let by_path = files.iter().map(|file| file.path).zip(0..).collect();
        Self { sources, project_files: files.len() as u32, by_path, manifests }
    }

    /// The number of files, stubs included.
    pub(crate) fn len(&self) -> u32 {
        self.sources.len() as u32
    }

    /// The number of the project's own files, which come first.
    pub(crate) fn project_files(&self) -> u32 {
        self.project_files
    }

    pub(crate) fn is_stub(&self, file: u32) -> bool {
        file >= self.project_files
    }

    pub(crate) fn source(&self, file: u32) -> &Source<'a> {
        recorder::note_file(file);
        &self.sources[file as usize]
    }

    pub(crate) fn path(&self, file: u32) -> &'a str {
        self.source(file).path
    }

    pub(crate) fn facts(&self, file: u32) -> &'a FileFacts {
        self.source(file).facts
    }

    /// The package that a file declares itself part of; empty if it names none.
    pub(crate) fn package(&self, file: u32) -> &'a str {
        let facts = self.facts(file);
        facts.package.map_or("", |name| &facts[name])
    }

    pub(crate) fn symbol(&self, def: Def) -> &'a Symbol {
        &self.facts(def.file)[def.symbol]
    }

    pub(crate) fn name(&self, def: Def) -> &'a str {
        &self.facts(def.file)[self.symbol(def).name]
    }

    /// The symbol whose text encloses another.
    pub(crate) fn parent(&self, def: Def) -> Option<Def> {
        Some(Def { file: def.file, symbol: self.symbol(def).parent? })
    }

    /// Every binding of a scope.
    pub(crate) fn bindings(&self, scope: InFile<ScopeId>) -> &'a [Binding] {
        let facts = self.facts(scope.file);
        if let ScopeKind::Members(owner) | ScopeKind::Module(owner) = facts[scope.id].kind {
            recorder::note_key(recorder::members_key(name_key(&facts[facts[owner].name])));
        }
        facts.bindings_in(scope.id)
    }

    /// The definitions in the body of a type or a block, in no particular order.
    pub(crate) fn members(&self, owner: Def) -> impl Iterator<Item = Def> + use<'a> {
        let scope = self.symbol(owner).members.map(|scope| InFile::new(owner.file, scope));
        let bindings = scope.map_or(&[][..], |scope| self.bindings(scope));
        bindings.iter().filter_map(move |binding| match binding.meaning {
            Meaning::Symbol(symbol) => Some(Def { file: owner.file, symbol }),
            _ => None,
        })
    }

    /// The project's file at a path.
    pub(crate) fn file_at(&self, path: &str) -> Option<u32> {
        let file = self.by_path.get(path).copied();
        match file {
            Some(file) => recorder::note_file(file),
            None => recorder::note_key(recorder::table_key(name_key(path))),
        }
        file
    }

    /// The project's files of one family, in the order of their paths.
    pub(crate) fn files_of(&self, family: &str) -> impl Iterator<Item = u32> {
        self.of_family(0..self.project_files, family)
    }

    /// The stubs of one family.
    pub(crate) fn stubs_of(&self, family: &str) -> impl Iterator<Item = u32> {
        self.of_family(self.project_files..self.len(), family)
    }

    fn of_family(&self, files: std::ops::Range<u32>, name: &str) -> impl Iterator<Item = u32> {
        let family = FAMILIES.iter().position(|family| family.name == name);
        files.filter(move |&file| Some(self.sources[file as usize].family) == family)
    }

    /// The stub of a family that describes a module.
    pub(crate) fn stub(&self, family: &str, module: &str) -> Option<u32> {
        (self.project_files..self.len()).find(|&file| {
            let stub = &self.sources[file as usize];
            stub.path == module && FAMILIES[stub.family].name == family
        })
    }

    /// The manifests whose file name passes a test, in the order of their paths.
    pub(crate) fn manifests(
        &self,
        is_wanted: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = Manifest<'a>> {
        self.manifests.iter().copied().filter(move |it| is_wanted(paths::file_name(it.path)))
    }
}
