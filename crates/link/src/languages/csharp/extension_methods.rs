//! Extension methods, and which methods of a name a call can mean at all.

use codeweft_facts::{Def, Expr, Space, SymbolKind};

use super::{CSharp, ENUMERABLE, namespaces_around};
use crate::eval::{Bound, Cost, Eval, Module, Site, Slot, Ty};
use crate::languages::rules::{Rules, distance};
use crate::names::Name;
use crate::tree::InFile;

fn is_extension(eval: &Eval<'_>, def: Def) -> bool {
    let symbol = eval.symbol(def);
    symbol.function.is_some() && symbol.ty.is_some()
}

impl CSharp {
    /// The extensions of a name that the home sees and that take `receiver`, the best first.
    pub(super) fn extensions_of<'a>(
        &self,
        eval: &mut Eval<'a>,
        receiver: Ty<'a>,
        name: Name<'a>,
        space: Space,
    ) -> Vec<Bound<'a>> {
        let (tree, home) = (eval.tree, eval.home);
        let mut found = Vec::new();
        if matches!(receiver, Ty::Class(_) | Ty::Module(_)) || receiver.is_vague() {
            return Vec::new();
        }
        for def in eval.program.definitions(home, name) {
            // A name that is not called more likely means a library's property than a method.
            let is_wanted =
                (eval.symbol(def).kind == SymbolKind::Method) == (space == Space::METHOD);
            if is_wanted
                && is_extension(eval, def)
                && self.is_in_reach(eval, def)
                && let Some((cost, bound)) = applied_to(eval, def, receiver)
            {
                let nearness =
                    (self.projects.remoteness(home, def.file), distance(tree, home, def.file));
                found.push(((cost, nearness), bound));
            }
        }
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found.into_iter().map(|it| it.1).collect()
    }

    /// Whether the home lies in the namespace of an extension's class, or uses either.
    fn is_in_reach(&self, eval: &mut Eval<'_>, extension: Def) -> bool {
        let (tree, home) = (eval.tree, eval.home);
        if tree.is_stub(extension.file) {
            return true;
        }
        let Some(class) = tree.parent(extension) else { return false };
        let scope = tree.parent(class).and_then(|it| tree.symbol(it).members);
        let Some(namespace) =
            scope.and_then(|it| eval.program.namespaces.of_scope(InFile::new(class.file, it)))
        else {
            return false;
        };
        if namespaces_around(eval, home)
            .chain(self.project_usings(eval, home))
            .any(|it| it == namespace)
        {
            return true;
        }
        let global = self.outer_files(home).iter().flat_map(|&file| {
            let facts = tree.facts(file);
            facts.exports.into_iter().flat_map(|it| facts.globs_in(it)).map(move |it| (file, it))
        });
        let class = eval.program.extensions.main(class);
        tree.facts(home).globs.iter().map(|it| (home, it)).chain(global).any(|(file, glob)| {
            match eval.value(InFile::new(file, glob.source)) {
                Ty::Module(module) => module == Module::Namespace(namespace),
                used => matches!(used, Ty::Class(it) if it.def() == Some(class)),
            }
        })
    }

    /// The methods among which a call's arguments decide: those with as many type parameters as it
    /// writes, or the extensions where none of those applies.
    pub(super) fn candidates<'a>(
        &self,
        eval: &mut Eval<'a>,
        call: Site,
        named: &'a [Bound<'a>],
    ) -> Option<&'a [Bound<'a>]> {
        let (mut callee, arguments) = eval.call_parts(call)?;
        if eval.symbol(named[0].def).kind == SymbolKind::Constructor {
            return None;
        }
        let mut written = 0;
        if let Expr::Apply { base, arguments } = eval.expr(callee) {
            (callee.id, written) = (base, arguments.len as usize);
        }
        let receiver = match eval.expr(callee) {
            Expr::Member { object, .. } => eval.value(call.with(object)),
            _ => Ty::Null,
        };
        let mut all = named.to_vec();
        if matches!(receiver, Ty::Null | Ty::Class(_))
            && let Some(&first) = arguments.first()
        {
            all = as_static_calls(eval, all, call.with(first));
        }
        all.retain(|it| takes_type_arguments(eval, it.def, written));

        let name = Name::new(eval.tree.name(named[0].def));
        let are_extensions = is_extension(eval, named[0].def);
        let mut others = if are_extensions {
            Vec::new()
        } else {
            self.extensions_of(eval, receiver, name, Space::METHOD)
        };
        others.retain(|&it| takes_type_arguments(eval, it.def, written) && applies(eval, call, it));
        let may_be_library_s = are_extensions && is_partly_known(eval, receiver);
        if (may_be_library_s || !others.is_empty())
            && !all.iter().any(|&it| applies(eval, call, it))
        {
            // A stub's extension still tells the result, whichever overload of it is meant.
            let is_standard = may_be_library_s && eval.tree.is_stub(named[0].def.file);
            return (!is_standard).then(|| eval.slice(&others));
        }
        (!all.is_empty()).then(|| eval.slice(&all))
    }
}

fn applies<'a>(eval: &mut Eval<'a>, call: Site, bound: Bound<'a>) -> bool {
    eval.takes_arguments(call, bound) && eval.cost(call, bound).is_some()
}

/// Whether a library may give a type methods that nothing here describes.
fn is_partly_known<'a>(eval: &mut Eval<'a>, ty: Ty<'a>) -> bool {
    match ty.def() {
        Some(def) => eval.tree.is_stub(def.file) || eval.lineage(def).has_foreign,
        None => matches!(ty, Ty::Foreign(..) | Ty::Array(_)),
    }
}

/// Type arguments are all written or all inferred, and nothing is inferred without arguments.
fn takes_type_arguments(eval: &Eval<'_>, def: Def, written: usize) -> bool {
    let Some(function) = eval.symbol(def).function.map(|it| &eval.facts(def.file)[it]) else {
        return true;
    };
    let can_infer = !function.parameters.is_empty() || is_extension(eval, def);
    function.generics.len() == written || written == 0 && can_infer
}

/// Makes the extensions among some methods take a call's first argument as their receiver.
fn as_static_calls<'a>(eval: &mut Eval<'a>, all: Vec<Bound<'a>>, first: Site) -> Vec<Bound<'a>> {
    if !all.iter().any(|it| is_extension(eval, it.def)) {
        return all;
    }
    let (receiver, is_alone) = (eval.value(first), all.len() == 1);
    let rank = |bound: Bound<'a>| {
        if !is_extension(eval, bound.def) {
            return Some((0, bound));
        }
        let (cost, bound) =
            applied_to(eval, bound.def, receiver).or(is_alone.then_some((0, bound)))?;
        Some((cost, Bound { through_type: true, ..bound }))
    };
    let mut ranked: Vec<(u32, Bound<'a>)> = all.into_iter().filter_map(rank).collect();
    ranked.sort_by_key(|it| it.0);
    ranked.into_iter().map(|it| it.1).collect()
}

/// An extension with the type arguments that a receiver gives it, and how far off that receiver is.
fn applied_to<'a>(
    eval: &mut Eval<'a>,
    extension: Def,
    mut receiver: Ty<'a>,
) -> Option<(u32, Bound<'a>)> {
    let (symbol, file) = (eval.symbol(extension), extension.file);
    let subject = eval.ty(InFile::new(file, symbol.ty?));
    // A library's generic type that LINQ is used on is taken for a collection of its argument.
    if let Ty::Foreign(1.., arguments @ [_]) = receiver
        && eval.tree.is_stub(file)
    {
        receiver = eval.builtin_instance(ENUMERABLE, arguments);
    }
    let mut cost = eval.fit(subject, receiver).filter(|&cost| cost < Cost::CONVERTED)?;
    let generics = &eval.facts(file)[symbol.function?].generics;
    let mut slots: Vec<_> =
        generics.iter().map(|&it| (Slot::Param(InFile::new(file, it)), Ty::Unknown)).collect();
    eval.unify(subject, receiver, &mut slots);
    slots.retain(|slot| !slot.1.is_unknown());

    if let Some(seen) = subject.def().and_then(|def| eval.as_ancestor(receiver, def)) {
        for (&wanted, &given) in subject.parts().iter().zip(seen.parts()) {
            cost +=
                eval.fit(wanted, given).filter(|&cost| cost < Cost::CONVERTED)? / Cost::PLAUSIBLE;
        }
    }
    Some((cost, Bound { def: extension, env: eval.slice(&slots), through_type: false }))
}
