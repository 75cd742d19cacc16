//! Which `impl` block a method call means.

use codeweft_facts::{Def, Expr, ReferenceKind, Space, SymbolKind, Visibility};

use super::crates::Crates;
use crate::eval::{Bound, Entity, Eval, Site, Slot, Ty};
use crate::names::Name;
use crate::tree::InFile;

/// Orders a type's members of one name: its own come before those of traits.
pub(super) fn rank(eval: &mut Eval<'_>, crates: &Crates<'_>, member: Def) -> impl Ord + use<> {
    let block = eval.tree.parent(member).unwrap_or(member);
    let contract = contract(eval, block);
    let is_usable = match contract {
        Some(contract) => contract.def().is_none_or(|it| is_in_scope(eval, it)),
        None => is_accessible(eval, crates, member),
    };
    let is_for_references = matches!(eval.own_instance(block), Ty::Pointer(_));
    // A stub lists `from` among a type's own functions, in place of its many implementations.
    let is_of_trait =
        contract.is_some() || eval.tree.is_stub(member.file) && eval.tree.name(member) == "from";
    (
        !is_usable,
        is_of_trait,
        is_for_references,
        crates.is_off(member) || crates.is_left_out(member.file),
    )
}

/// The trait that a block implements.
fn contract<'a>(eval: &mut Eval<'a>, block: Def) -> Option<Ty<'a>> {
    let symbol = eval.symbol(block);
    let base = symbol.bases.first().filter(|_| symbol.kind == SymbolKind::Impl)?;
    Some(eval.ty(InFile::new(block.file, base.ty)))
}

fn is_accessible(eval: &Eval<'_>, crates: &Crates<'_>, member: Def) -> bool {
    eval.symbol(member).visibility != Visibility::Private
        || crates.is_within(eval.home, member.file)
}

/// Whether the home may call a trait's methods. It errs towards yes.
fn is_in_scope(eval: &Eval<'_>, contract: Def) -> bool {
    let (facts, name) = (eval.facts(eval.home), eval.tree.name(contract));
    let mut imports = facts.references.iter().filter(|it| it.kind == ReferenceKind::Import);
    contract.file == eval.home
        || eval.tree.is_stub(contract.file)
        || !facts.globs.is_empty()
        || imports.any(|import| &facts[import.name] == name)
}

pub(super) fn prefers_pointee<'a>(
    eval: &mut Eval<'a>,
    crates: &Crates<'_>,
    pointer: Ty<'a>,
    member: Entity<'a>,
) -> bool {
    let (Some(def), Some(owner)) = (member.def(), pointer.def()) else { return false };
    let holder = eval.tree.parent(def).filter(|_| eval.symbol(def).kind.is_function());
    let Some(holder) = holder else { return false };
    let is_of_trait =
        eval.symbol(holder).kind == SymbolKind::Trait || contract(eval, holder).is_some();
    // A method that takes `Pin<&mut Self>` is called on the pin and belongs to what is pinned.
    let is_pin = eval.tree.is_stub(owner.file) && eval.tree.name(owner) == "Pin";
    if is_of_trait {
        is_pin && eval.tree.name(def) != "clone"
            || eval.tree.is_stub(owner.file) && !applies(eval, holder, pointer)
    } else {
        !eval.tree.is_stub(def.file) && !is_accessible(eval, crates, def)
    }
}

/// Whether the type arguments of `ty` meet the bounds of a block, as far as they are known.
fn applies<'a>(eval: &mut Eval<'a>, block: Def, ty: Ty<'a>) -> bool {
    let is_block = eval.symbol(block).kind == SymbolKind::Impl;
    let env = if is_block { eval.extension_env(block, ty) } else { None };
    env.unwrap_or_default().iter().all(|&(slot, given)| {
        let Slot::Param(param) = slot else { return true };
        let bound = eval.declared_bound(param);
        given.is_unknown() || satisfies(eval, given, bound)
    })
}

/// A method that `impl<T: Bound> Trait for T` gives a receiver.
pub(super) fn blanket_member<'a>(
    eval: &mut Eval<'a>,
    receiver: Ty<'a>,
    name: Name<'a>,
    space: Space,
) -> Entity<'a> {
    let (ty, through_type) =
        if let Ty::Class(&ty) = receiver { (ty, true) } else { (receiver, false) };
    if matches!(ty, Ty::Module(_) | Ty::Union(_)) {
        return Entity::Missing;
    }
    for &block in eval.program.extensions.blankets(name) {
        let Some(contract @ Ty::Instance(contract_def, _)) = contract(eval, block) else {
            continue;
        };
        let Ty::Param(param) = eval.own_instance(block) else { continue };
        let bound = eval.declared_bound(param);
        if !is_in_scope(eval, contract_def) || !satisfies(eval, ty, bound) {
            continue;
        }
        let Some(scope) = eval.symbol(block).members else { continue };
        let env = eval.extension_env(block, ty).unwrap_or_default();
        let mut found = Vec::new();
        if let Some(def) = eval.bound_in(InFile::new(block.file, scope), name, space).def() {
            found.push(Bound {
                def,
                env: eval.slice(&[env, &[(Slot::This, ty)]].concat()),
                through_type,
            });
        } else {
            let contract = eval.substitute(contract, env);
            eval.own_members(contract, ty, name, space, &mut found);
        }
        if let Some(&first) = found.first() {
            return eval.symbols(&[Bound { through_type, ..first }]);
        }
    }
    Entity::Missing
}

fn satisfies<'a>(eval: &mut Eval<'a>, ty: Ty<'a>, bound: Ty<'a>) -> bool {
    let is_library = matches!(ty.bare(), Ty::Foreign(..));
    match bound {
        Ty::Both(parts) => parts.iter().all(|&part| satisfies(eval, ty, part)),
        Ty::Instance(def, _) if eval.tree.is_stub(def.file) => {
            let is_marker = eval.tree.members(def).next().is_none();
            is_marker || is_library || eval.as_ancestor(ty, def).is_some()
        }
        Ty::Instance(def, _) => eval.as_ancestor(ty, def).is_some(),
        Ty::Foreign(key, _) => {
            let is_it = |it: &Ty<'a>| matches!(it, Ty::Foreign(other, _) if *other == key);
            let own = eval.upper_bound(ty.bare());
            let is_marker =
                ["Sized", "Send", "Sync", "Unpin"].iter().any(|it| Name::new(it).key == key);
            is_marker
                || is_library
                || own.has(&|it| is_it(&it))
                || own.def().is_some_and(|def| eval.lineage(def).types.iter().any(is_it))
        }
        Ty::Lambda(..) => matches!(ty, Ty::Lambda(..) | Ty::Function(_)),
        _ => true,
    }
}

/// The implementation that `Trait::method(..)` means, where the type is known.
pub(super) fn implementation<'a>(
    eval: &mut Eval<'a>,
    call: Site,
    named: &'a [Bound<'a>],
) -> Option<&'a [Bound<'a>]> {
    let &[method @ Bound { through_type: true, .. }] = named else { return None };
    let contract_def =
        eval.tree.parent(method.def).filter(|&it| eval.symbol(it).kind == SymbolKind::Trait)?;
    let (callee, arguments) = eval.call_parts(call)?;
    let Expr::Member { object, .. } = eval.expr(callee) else { return None };
    let Ty::Class(written) = eval.value(call.with(object)) else { return None };
    if written.def() != Some(contract_def) || matches!(written, Ty::This(_)) {
        return None;
    }
    let subject = match eval.takes_receiver(method) {
        true => eval.value(call.with(*arguments.first()?)),
        false => eval.expected_of(call),
    };
    let name = Name::new(eval.tree.name(method.def));
    let Entity::Symbols(found) = eval.member(subject, name, Space::VALUE) else { return None };
    let is_of_contract = |eval: &mut Eval<'a>, def| {
        eval.tree.parent(def).and_then(|block| contract(eval, block)?.def()) == Some(contract_def)
    };
    let mut found = found.to_vec();
    found.retain(|it| it.def == method.def || is_of_contract(eval, it.def));
    (!found.is_empty()).then(|| eval.map(&found, |_, bound| Bound { through_type: true, ..bound }))
}

/// Of the project's implementations of a library's generic trait for a library's type, those that a
/// call's arguments surely fit. The library has its own for other arguments, as `From` for `String`.
pub(super) fn fitting<'a>(
    eval: &mut Eval<'a>,
    call: Site,
    named: &'a [Bound<'a>],
) -> Option<&'a [Bound<'a>]> {
    let tree = eval.tree;
    let is_library = |ty: Ty<'a>| {
        ty.def().map_or(matches!(ty.bare(), Ty::Foreign(..)), |it| tree.is_stub(it.file))
    };
    let mut kept = named.to_vec();
    kept.retain(|&bound| {
        let Some(block) = tree.parent(bound.def).filter(|it| !tree.is_stub(it.file)) else {
            return true;
        };
        let is_generic =
            contract(eval, block).is_some_and(|it| is_library(it) && !it.parts().is_empty());
        !is_generic || !is_library(eval.own_instance(block)) || eval.surely_fits(call, bound)
    });
    (kept.len() < named.len()).then(|| eval.slice(&kept))
}
