//! All that is worked out once, before any file is linked.

use bumpalo::Bump;
use codeweft_facts::{Def, Package, SymbolFlags, SymbolKind, name_key};
use rayon::prelude::*;

use crate::eval::Eval;
use crate::extensions::Extensions;
use crate::languages::{FAMILIES, Rules};
use crate::names::{KeyTable, Name};
use crate::namespaces::Namespaces;
use crate::tree::Tree;

/// How often a type that is declared in an extension may be extended by one that declares another.
const MAX_NESTED_EXTENSIONS: usize = 4;

/// A tree with its modules found and its types' outside members attached.
pub(crate) struct Program<'a> {
    pub(crate) tree: &'a Tree<'a>,
    pub(crate) namespaces: Namespaces<'a>,
    pub(crate) extensions: Extensions,
    /// One for each of [`FAMILIES`].
    rules: Vec<Box<dyn Rules + 'a>>,
    definitions: KeyTable<Def>,
}

impl<'a> Program<'a> {
    pub(crate) fn new(tree: &'a Tree<'a>) -> Self {
        let mut namespaces = Namespaces::default();
        let rules = FAMILIES.iter().map(|family| (family.rules)(tree, &mut namespaces)).collect();
        namespaces.finish(tree);
        let definitions = (0..tree.len()).into_par_iter().flat_map_iter(|file| {
            let facts = tree.facts(file);
            let named = facts.symbols.iter().skip(1).filter(|(_, symbol)| {
                !matches!(symbol.kind, SymbolKind::Impl | SymbolKind::Test)
                    && !symbol.flags.contains(SymbolFlags::ANONYMOUS)
            });
            named.map(move |(symbol, it)| (name_key(&facts[it.name]), Def { file, symbol }))
        });
        let definitions = KeyTable::new(definitions.collect());
        let extensions = Extensions::default();
        let mut program = Self { tree, namespaces, extensions, rules, definitions };
        program.extensions = Extensions::merged_types(&program);
        program.extensions = Extensions::attach(&program);
        for _ in 0..MAX_NESTED_EXTENSIONS {
            let Some(extensions) = Extensions::reattach(&program) else { break };
            program.extensions = extensions;
        }
        program
    }

    /// The rules of a file's language.
    pub(crate) fn rules(&self, file: u32) -> &(dyn Rules + 'a) {
        &*self.rules[self.tree.source(file).family]
    }

    /// Every definition with a name that code in `file` could mean: the project's, then the stubs'.
    pub(crate) fn definitions(&self, file: u32, name: Name<'_>) -> impl Iterator<Item = Def> {
        let world = |file: u32| {
            let family = &FAMILIES[self.tree.source(file).family];
            family.builds_on.unwrap_or(family.name)
        };
        let wanted = world(file);
        let all = self.definitions.get(name.key).iter().map(|entry| entry.1);
        all.filter(move |&def| world(def.file) == wanted && self.tree.name(def) == name.text)
    }

    /// The packages that the manifests declare, ordered by manifest.
    pub(crate) fn packages(&self) -> Vec<Package> {
        let mut packages: Vec<Package> = self.rules.iter().flat_map(|it| it.packages()).collect();
        packages.sort_by(|a, b| a.manifest.cmp(&b.manifest));
        packages
    }

    /// Does a job for each file, in parallel. Each has an evaluator of its own, so that no result
    /// depends on which thread did what before.
    pub(crate) fn for_files<T: Send>(
        &self,
        files: impl IndexedParallelIterator<Item = u32>,
        job: impl Fn(&mut Eval<'_>) -> T + Sync,
    ) -> Vec<T> {
        let run = |arena: &mut Bump, file| {
            arena.reset();
            job(&mut Eval::new(self, arena, file))
        };
        files.with_max_len(16).map_init(Bump::new, run).collect()
    }
}
