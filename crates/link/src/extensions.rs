//! Members that are written outside their type's body: `impl` blocks, Go methods, partial classes.

use codeweft_facts::{Def, ScopeKind, SymbolKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::eval::{Eval, Ty};
use crate::incremental::recorder;
use crate::names::Name;
use crate::program::Program;
use crate::tree::InFile;

/// What an extension adds members to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    /// A type of the project or of a stub.
    Type(Def),
    /// A library type that no stub describes, by the key of its name.
    Foreign(u32),
    /// Every type that meets the bounds of a type parameter.
    Any,
}

/// The extensions of every type.
#[derive(Clone, Default)]
pub(crate) struct Extensions {
    /// Symbols whose own members count as the subject's.
    blocks: FxHashMap<Subject, Vec<Def>>,
    /// Single members, by the key of their name.
    members: FxHashMap<(Subject, u32), Vec<Def>>,
    /// The single members of each type, whatever their names.
    listed: FxHashMap<Def, Vec<Def>>,
    /// The blocks that extend any type, by the keys of their members' and their traits' names.
    blankets: FxHashMap<u32, Vec<Def>>,
    /// For each extension, what it extends, and the trait that a blanket block implements.
    subjects: FxHashMap<Def, (Subject, Option<Def>)>,
}

impl Extensions {
    /// Makes each further declaration of a type a block of the first, where the language says so.
    pub(crate) fn merged_types(program: &Program<'_>) -> Self {
        let tree = program.tree;
        let mut extensions = Self::default();
        let mut firsts = FxHashMap::default();
        // Stubs first, so that a project adds to a library's type and does not replace it.
        for file in (tree.project_files()..tree.len()).chain(0..tree.project_files()) {
            let (facts, rules) = (tree.facts(file), program.rules(file));
            if !rules.traits().merges_types {
                continue;
            }
            let mut types: Vec<_> =
                facts.symbols.iter().filter(|(_, it)| it.kind.is_type()).collect();
            types.sort_by_key(|(_, it)| it.kind == SymbolKind::Interface);
            for (symbol, it) in types {
                let Some(members) = it.members else { continue };
                let mut outer =
                    std::iter::successors(facts[members].parent, |&it| facts[it].parent);
                let Some(scope) = outer.find(|&it| facts[it].kind != ScopeKind::Block) else {
                    continue;
                };
                let namespace = program.namespaces.of_scope(InFile::new(file, scope));
                let owner = it.parent.map(|symbol| Def { file, symbol });
                let owner = owner.filter(|_| namespace.is_none()).map(|it| extensions.main(it));
                let def = Def { file, symbol };
                if facts[it.name].is_empty() || !rules.is_open_type(tree, def) {
                    continue;
                }
                let key = (namespace, owner, &facts[it.name], rules.merging_group(tree, def));
                let first = *firsts.entry(key).or_insert(def);
                if first != def {
                    extensions.blocks.entry(Subject::Type(first)).or_default().push(def);
                    extensions.subjects.insert(def, (Subject::Type(first), None));
                }
            }
        }
        extensions
    }

    /// Adds each symbol that names the type it extends.
    pub(crate) fn attach(program: &Program<'_>) -> Self {
        let tree = program.tree;
        let mut extensions = program.extensions.clone();
        let found = program.for_files((0..tree.len()).into_par_iter(), subjects_in_file);
        for Extension { def, subject, contract } in found.into_iter().flatten() {
            extensions.subjects.insert(def, (subject, contract));
            let symbol = tree.symbol(def);
            if symbol.kind == SymbolKind::Impl && subject == Subject::Any {
                for member in tree.members(contract.unwrap_or(def)) {
                    let key = Name::new(tree.name(member)).key;
                    extensions.blankets.entry(key).or_default().push(def);
                }
                continue;
            } else if symbol.kind == SymbolKind::Impl {
                extensions.blocks.entry(subject).or_default().push(def);
                continue;
            }
            let is_constructor = symbol.kind == SymbolKind::Constructor;
            let constructor = program.rules(def.file).traits().constructor;
            let name = Name::new(if is_constructor { constructor } else { tree.name(def) });
            extensions.members.entry((subject, name.key)).or_default().push(def);
            if let Subject::Type(container) = subject {
                extensions.listed.entry(container).or_default().push(def);
            }
        }
        extensions
    }

    /// Attaches anew the blocks whose type is declared in another block, and so is only now found.
    /// It gives none if there are no such blocks.
    pub(crate) fn reattach(program: &Program<'_>) -> Option<Self> {
        let files = (0..program.tree.len()).filter(|&it| program.rules(it).traits().reopens_types);
        let found = program.for_files(files.collect::<Vec<_>>().into_par_iter(), subjects_in_file);
        let mut moved = None;
        for Extension { def, subject, contract } in found.into_iter().flatten() {
            let earlier = program.extensions.subject(def).map(|it| it.0);
            if earlier != Some(subject) {
                let extensions = moved.get_or_insert_with(|| program.extensions.clone());
                if let Some(blocks) = earlier.and_then(|it| extensions.blocks.get_mut(&it)) {
                    blocks.retain(|&block| block != def);
                }
                extensions.blocks.entry(subject).or_default().push(def);
                extensions.subjects.insert(def, (subject, contract));
            }
        }
        moved
    }

    pub(crate) fn blocks(&self, subject: Subject) -> &[Def] {
        self.blocks.get(&subject).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn members(&self, subject: Subject, name: Name<'_>) -> &[Def] {
        self.members.get(&(subject, name.key)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn blankets(&self, name: Name<'_>) -> &[Def] {
        recorder::note_key(recorder::table_key(name.key));
        self.blankets.get(&name.key).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn all_members(&self, ty: Def) -> &[Def] {
        self.listed.get(&ty).map_or(&[], Vec::as_slice)
    }

    /// The type that a block or a single member extends.
    pub(crate) fn container(&self, extension: Def) -> Option<Def> {
        match self.subject(extension)? {
            (Subject::Type(container), _) => Some(container),
            _ => None,
        }
    }

    pub(crate) fn subject(&self, extension: Def) -> Option<(Subject, Option<Def>)> {
        self.subjects.get(&extension).copied()
    }

    /// The declaration that stands for a type that may have several.
    pub(crate) fn main(&self, ty: Def) -> Def {
        self.container(ty).unwrap_or(ty)
    }
}

struct Extension {
    def: Def,
    subject: Subject,
    /// The trait that a block implements for any type.
    contract: Option<Def>,
}

fn subjects_in_file(eval: &mut Eval<'_>) -> Vec<Extension> {
    let file = eval.home;
    let mut found = Vec::new();
    if eval.traits.scopes_extensions {
        return found;
    }
    for (symbol, it) in eval.facts(file).symbols.iter().filter(|(_, it)| !it.kind.is_type()) {
        let Some(extended) = it.extends else { continue };
        eval.refuel();
        let ty = eval.ty(InFile::new(file, extended));
        let subject = match (ty, ty.bare()) {
            (Ty::Param(_), _) => Subject::Any,
            (_, Ty::Instance(def, _)) => Subject::Type(def),
            (_, Ty::Foreign(key, _)) if key != 0 => Subject::Foreign(key),
            _ => continue,
        };
        let base = it.bases.first().filter(|_| subject == Subject::Any);
        let contract = base.and_then(|base| eval.ty(InFile::new(file, base.ty)).def());
        found.push(Extension { def: Def { file, symbol }, subject, contract });
    }
    found
}
