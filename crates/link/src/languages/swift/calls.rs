//! What a call means: a function with its labels, a stored closure, or a library's function.

use codeweft_facts::{Expr, Space, SymbolFlags, SymbolKind};

use super::{Swift, TRAITS, library_types, overloads};
use crate::eval::{Bound, Entity, Eval, Site, Slot, Ty};
use crate::extensions::Subject;
use crate::languages::rules::keep_least;
use crate::names::Name;

/// What a callee means. It was looked up among functions and types, and data may have its name too.
pub(super) fn called<'a>(eval: &mut Eval<'a>, call: Site, named: Entity<'a>) -> Entity<'a> {
    let Some((callee, arguments)) = eval.call_parts(call) else { return named };
    if let Some(Ty::Foreign(key, _)) = library_types::instantiated(eval, call) {
        let (library, mut found) = (Ty::Foreign(key, &[]), Vec::new());
        let name = Name::new(TRAITS.constructor);
        eval.extension_members(
            Subject::Foreign(key),
            library,
            library,
            name,
            Space::METHOD,
            &mut found,
        );
        return eval.symbols(&found).or_else(|| named);
    }
    let fits = match named {
        Entity::Symbols(all) => all
            .iter()
            .any(|&it| !eval.symbol(it.def).kind.is_function() || eval.takes_arguments(call, it)),
        _ => false,
    };
    let has_label = |&it: &_| matches!(eval.expr(call.with(it)), Expr::Keyword { name, .. } if !eval.name(call.file, name).text.is_empty());
    let has_labels = arguments.iter().any(has_label);
    let data = match eval.expr(callee) {
        Expr::Name { name, scope, at, space: Space::METHOD } if !(fits && has_labels) => {
            eval.name_in_scopes(call.with(scope), eval.name(call.file, name), at, Space::VALUE)
        }
        Expr::Member { object, name, .. } if !fits => {
            let receiver = eval.value(call.with(object));
            eval.member(receiver, eval.name(call.file, name), Space::VALUE)
        }
        _ => return named,
    };
    // A variable of a library's type cannot be told from the library's own function.
    let is_local = matches!(data, Entity::Value(ty) if !matches!(ty, Ty::Foreign(..)));
    let is_stored = data.def().is_some_and(|def| !eval.symbol(def).kind.is_function());
    let value = eval.value_of(data);
    let is_callable = value.is_unknown() && !has_labels || eval.signature(value).is_some();
    if (is_local || is_stored && !fits) && (is_callable || named.is_missing()) {
        data
    } else {
        named
    }
}

impl Swift<'_> {
    /// Of the functions of a name, those that a call's labels and receiver allow.
    pub(super) fn candidates<'a>(
        &self,
        eval: &mut Eval<'a>,
        call: Site,
        named: &'a [Bound<'a>],
    ) -> &'a [Bound<'a>] {
        let first = named[0];
        if !eval.symbol(first.def).kind.is_function() {
            return named;
        }
        let mut all = named.to_vec();
        let this = first.env.iter().find(|it| it.0 == Slot::This).map(|it| it.1.bare());
        let is_constructor = eval.symbol(first.def).kind == SymbolKind::Constructor;
        if is_constructor
            && !all.iter().any(|&it| eval.takes_arguments(call, it))
            && let Some(this) = this
        {
            all = inherited_initializers(eval, call, this);
        }
        all.retain(|&it| {
            eval.takes_arguments(call, it)
                && (call.file != eval.home || self.is_visible(eval, it.def))
        });
        // A library's type may have an overload with the same labels that no stub lists.
        if this.is_some_and(|it| it.def().is_none_or(|def| eval.tree.is_stub(def.file))) {
            all.retain(|&it| eval.tree.is_stub(it.def.file) || eval.cost(call, it).is_some());
        }
        let is_member =
            eval.call_parts(call).is_some_and(|it| matches!(eval.expr(it.0), Expr::Member { .. }));
        if is_member {
            keep_least(&mut all, |it| {
                eval.symbol(it.def).flags.contains(SymbolFlags::STATIC) != it.through_type
            });
        }
        // Only through a protocol does a call name the requirement and not what meets it.
        if this.and_then(Ty::def).is_some_and(|def| eval.symbol(def).kind != SymbolKind::Interface)
        {
            all.sort_by_key(|it| eval.symbol(it.def).flags.contains(SymbolFlags::ABSTRACT));
        }
        overloads::narrow(eval, call, &mut all);
        eval.slice(&all)
    }
}

/// The initializers of the nearest supertype that has one with a call's labels.
fn inherited_initializers<'a>(eval: &mut Eval<'a>, call: Site, instance: Ty<'a>) -> Vec<Bound<'a>> {
    let lineage = instance.def().map_or(&[][..], |def| eval.lineage(def).types);
    let mut found = Vec::new();
    for ancestor in lineage.iter().skip(1).filter_map(|it| it.def()) {
        let seen = eval.as_ancestor(instance, ancestor).unwrap_or(Ty::Unknown);
        eval.own_members(seen, instance, Name::new(TRAITS.constructor), Space::METHOD, &mut found);
        found.retain(|&it| eval.takes_arguments(call, it));
        // A struct meets a required initializer with its memberwise one, which has no symbol.
        let is_struct =
            instance.def().is_some_and(|def| eval.symbol(def).kind == SymbolKind::Struct);
        found.retain(|it| !is_struct || !eval.symbol(it.def).flags.contains(SymbolFlags::ABSTRACT));
        if !found.is_empty() {
            break;
        }
    }
    found
}
