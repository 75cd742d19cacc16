//! The supertypes of a type, in the order in which members are looked for.

use codeweft_facts::{Def, SymbolKind, name_key};

use super::{Eval, Slot, Ty};
use crate::extensions::Subject;
use crate::incremental::recorder;
use crate::tree::InFile;

/// No real hierarchy is larger.
const MAX_ANCESTORS: usize = 128;

/// A type and its supertypes, in terms of its own type parameters.
#[derive(Clone, Copy)]
pub(crate) struct Lineage<'a> {
    /// Instances of the type itself and then of each supertype, and any `Object`s among them.
    pub(crate) types: &'a [Ty<'a>],
    /// Whether a supertype is a library's that no stub describes.
    pub(crate) has_foreign: bool,
    /// Whether a supertype could not be found.
    pub(crate) has_unknown: bool,
}

impl<'a> Eval<'a> {
    pub(crate) fn lineage(&mut self, def: Def) -> Lineage<'a> {
        if let Some(&known) = self.lineages.get(&def) {
            return known;
        }
        let own = self.own_instance(def);
        // This is the answer while the bases are evaluated, which may ask for the type's members.
        let alone = Lineage { types: self.slice(&[own]), has_foreign: false, has_unknown: false };
        self.lineages.insert(def, alone);
        let lineage = self.step(alone, |eval| eval.linearise(def, alone));
        self.lineages.insert(def, lineage);
        lineage
    }

    fn linearise(&mut self, def: Def, mut lineage: Lineage<'a>) -> Lineage<'a> {
        let traits = self.program.rules(def.file).traits();
        let mut chains: Vec<Vec<Ty<'a>>> = Vec::new();
        for base in self.bases(def) {
            match base {
                Ty::Instance(parent, arguments) if parent != def => {
                    let above = self.lineage(parent);
                    lineage.has_foreign |= above.has_foreign;
                    lineage.has_unknown |= above.has_unknown;
                    let env = self.env_of(parent, arguments, &[]);
                    let rest = above.types[1..].iter().map(|&ty| self.substitute(ty, env));
                    chains.push(std::iter::once(base).chain(rest).collect());
                }
                Ty::Foreign(..) => {
                    lineage.has_foreign = true;
                    chains.push(vec![base]);
                }
                Ty::Object(..) => chains.push(vec![base]),
                Ty::Unknown | Ty::Param(_) => lineage.has_unknown = true,
                _ => {}
            }
        }
        let mut types = lineage.types.to_vec();
        if traits.promotes_by_depth {
            by_depth(&chains, &mut types);
        } else {
            merge(chains, &mut types);
        }
        types.retain({
            let mut is_first = true;
            move |ty| std::mem::take(&mut is_first) || ty.def() != Some(def)
        });
        Lineage { types: self.slice(&types), ..lineage }
    }

    /// The direct supertypes of a type, those that its extensions add included.
    pub(crate) fn bases(&mut self, def: Def) -> Vec<Ty<'a>> {
        let symbol = self.symbol(def);
        // A new extension is announced under the name of its type.
        recorder::note_key(name_key(self.tree.name(def)));
        let mut bases = Vec::new();
        for is_implemented in [false, true] {
            for base in symbol.bases.iter().filter(|base| base.implemented == is_implemented) {
                match self.ty(InFile::new(def.file, base.ty)).pointee() {
                    Ty::Both(parts) => bases.extend(parts),
                    Ty::Union(options) => bases.push(options[0]),
                    base => bases.push(base),
                }
            }
        }
        let mut has_parent = symbol.bases.iter().any(|base| !base.implemented);
        for &block in self.program.extensions.blocks(Subject::Type(def)) {
            for base in &self.symbol(block).bases {
                let own = self.own_instance(def);
                let env = self.extension_env(block, own).unwrap_or_default();
                let ty = self.ty(InFile::new(block.file, base.ty));
                // The parent comes first, whichever part of the type names it.
                let is_parent = !base.implemented && !has_parent;
                has_parent |= is_parent;
                bases.insert(if is_parent { 0 } else { bases.len() }, self.substitute(ty, env));
            }
        }
        let implied = self.program.rules(def.file).implied_base(symbol);
        if let Some(parent) = self.builtin(implied).filter(|&parent| parent != def) {
            let own = self.own_instance(def);
            let is_enum = symbol.kind == SymbolKind::Enum;
            bases.push(Ty::Instance(parent, if is_enum { self.slice(&[own]) } else { &[] }));
        }
        bases.truncate(MAX_ANCESTORS);
        bases
    }

    /// A type seen as an instance of itself or of a supertype, if it is one.
    pub(crate) fn as_ancestor(&mut self, ty: Ty<'a>, ancestor: Def) -> Option<Ty<'a>> {
        match ty.bare() {
            Ty::Instance(def, _) if def == ancestor => Some(ty.bare()),
            Ty::Instance(def, arguments) => {
                let found =
                    *self.lineage(def).types.iter().find(|it| it.def() == Some(ancestor))?;
                let env = self.env_of(def, arguments, self.slice(&[(Slot::This, ty)]));
                Some(self.substitute(found, env))
            }
            Ty::Union(parts) | Ty::Both(parts) => parts
                .iter()
                .find_map(|&part| self.step(None, |eval| eval.as_ancestor(part, ancestor))),
            Ty::Param(_) | Ty::Projection(_) => {
                let bound = self.upper_bound(ty.bare());
                self.step(None, |eval| eval.as_ancestor(bound, ancestor))
            }
            Ty::Tuple(items) if !self.traits.tuple.is_empty() => {
                let tuple = self.tuple_instance(items);
                self.as_ancestor(tuple, ancestor)
            }
            _ => None,
        }
    }

    /// The type that a Go type is defined from; any other type is its own.
    pub(crate) fn underlying(&mut self, ty: Ty<'a>) -> Ty<'a> {
        let Ty::Instance(def, arguments) = ty.bare() else { return ty };
        let symbol = self.symbol(def);
        let Some(source) = symbol.ty.filter(|_| symbol.kind == SymbolKind::Struct) else {
            return ty;
        };
        let source = self.ty(InFile::new(def.file, source));
        let env = self.env_of(def, arguments, &[]);
        let source = self.substitute(source, env);
        self.step(Ty::Unknown, |eval| eval.underlying(source))
    }
}

fn is_same_type(first: Ty<'_>, second: Ty<'_>) -> bool {
    match (first, second) {
        (Ty::Instance(a, _), Ty::Instance(b, _)) => a == b,
        _ => first.is_same(second),
    }
}

/// C3 linearisation: each type comes before its supertypes, and bases keep their order. Where no
/// order satisfies both, the first base wins.
fn merge<'a>(mut chains: Vec<Vec<Ty<'a>>>, types: &mut Vec<Ty<'a>>) {
    if let [only] = &chains[..] {
        return types.extend(only.iter().take(MAX_ANCESTORS));
    }
    while !chains.is_empty() && types.len() < MAX_ANCESTORS {
        let is_free = |&head: &Ty<'a>| {
            !chains.iter().any(|chain| chain[1..].iter().any(|&it| is_same_type(it, head)))
        };
        let next = chains.iter().map(|chain| chain[0]).find(is_free).unwrap_or(chains[0][0]);
        types.push(next);
        chains.iter_mut().for_each(|chain| chain.retain(|&it| !is_same_type(it, next)));
        chains.retain(|chain| !chain.is_empty());
    }
}

/// Every direct base, then what each of them promotes.
fn by_depth<'a>(chains: &[Vec<Ty<'a>>], types: &mut Vec<Ty<'a>>) {
    let deepest = chains.iter().map(Vec::len).max().unwrap_or(0);
    for &ty in (0..deepest).flat_map(|depth| chains.iter().filter_map(move |it| it.get(depth))) {
        if types.len() < MAX_ANCESTORS && !types.iter().any(|&it| is_same_type(it, ty)) {
            types.push(ty);
        }
    }
}
