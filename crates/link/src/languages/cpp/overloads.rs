//! Gathers the functions that a call may mean, and chooses among them.

use codeweft_facts::{
    Confidence, Def, Expr, ExprId, Meaning, ParameterKind, ScopeKind, Space, SymbolFlags,
    SymbolKind,
};
use rustc_hash::FxHashSet;

use super::Cpp;
use super::bodies::{self, declared, parameters};
use super::conversions::{Rank, argument_type, is_open, rank};
use super::lookup::namespace_of_type;
use super::signatures::{self, is_limited};
use crate::eval::{Bound, Entity, Eval, Site, Ty};
use crate::languages::rules::keep_least;
use crate::names::Name;
use crate::namespaces::NamespaceId;
use crate::tree::{InFile, Tree};

/// More equal candidates than this say nothing.
const MAX_TIES: usize = 6;

/// How deeply the type arguments of an argument's type add their name spaces.
const ASSOCIATED_LEVELS: u32 = 2;

impl Cpp<'_> {
    /// Adds to the functions that a call names those that `using` or its arguments bring in.
    pub(super) fn candidates<'a>(
        &self,
        eval: &mut Eval<'a>,
        call: Site,
        named: Entity<'a>,
    ) -> Entity<'a> {
        let Some((mut callee, arguments)) = eval.call_parts(call) else { return named };
        if let Expr::Apply { base, .. } = eval.expr(callee) {
            callee.id = base;
        }
        let own = match (named, named.def().map(|def| eval.symbol(def).kind)) {
            (Entity::Symbols(own), Some(SymbolKind::Method)) => return with_inherited(eval, own),
            (Entity::Symbols(own), Some(SymbolKind::Function)) => own,
            (Entity::Missing, _) => &[],
            _ if named.is_foreign() => &[],
            _ => return named,
        };
        let Expr::Name { name, .. } = eval.expr(callee) else { return named };
        let name = eval.name(call.file, name);
        if own.is_empty() && eval.program.definitions(call.file, name).next().is_none() {
            return named;
        }
        let mut namespaces = Vec::new();
        for &argument in arguments {
            let ty = eval.value(call.with(argument));
            associate(eval, ty, ASSOCIATED_LEVELS, &mut namespaces);
        }
        let mut all = own.to_vec();
        for namespace in namespaces {
            let found = eval.namespace_definitions(namespace, call.file, name, Space::VALUE);
            let Entity::Symbols(found) = found else { continue };
            for &bound in found {
                if eval.symbol(bound.def).kind == SymbolKind::Function
                    && !all.iter().any(|it| it.def == bound.def)
                    && eval.takes_arguments(call, bound)
                    && cost(eval, call, bound).is_some()
                {
                    all.push(bound);
                }
            }
        }
        if all.len() == own.len() { named } else { eval.symbols(&all) }
    }

    /// The functions that suit a call best. A class with no constructor for it gives none.
    pub(super) fn select<'a>(
        &self,
        eval: &mut Eval<'a>,
        call: Site,
        all: &'a [Bound<'a>],
    ) -> Option<(&'a [Bound<'a>], Confidence)> {
        let tree = eval.tree;
        let kind = tree.symbol(all[0].def).kind;
        if !kind.is_function() || tree.is_stub(all[0].def.file) && all.len() == 1 {
            return None;
        }
        // A member's declaration has its default arguments and its class's template parameters.
        // But `Base::f()` runs the body that even a pure virtual method may have.
        let is_pure = |it: &Bound<'a>| tree.symbol(it.def).flags.contains(SymbolFlags::ABSTRACT);
        let wants_body = matches!(all, [first, _] if first.through_type && is_pure(first));
        let mut kept = all.to_vec();
        keep_least(&mut kept, |it| tree.symbol(it.def).extends.is_some() != wants_body);
        let is_only = kept.len() == 1;
        kept.retain(|&it| eval.takes_arguments(call, it) && takes_type_arguments(eval, call, it));
        let is_constructor = kind == SymbolKind::Constructor;
        match kept.len() {
            0 if is_constructor => return Some((&[], Confidence::Exact)),
            0 => {
                return Some((
                    &all[..1],
                    if is_only { Confidence::Inferred } else { Confidence::Guess },
                ));
            }
            1 if !is_constructor => return Some((eval.slice(&kept), Confidence::Exact)),
            _ => {}
        }
        let mut ranked: Vec<_> = kept.into_iter().map(|it| (it, cost(eval, call, it))).collect();
        // A declaration and its definition, or two declarations, are one function.
        let (least, mut seen) = (ranked.iter().filter_map(|it| it.1).min(), FxHashSet::default());
        ranked.retain(|&(it, cost)| cost != least || seen.insert(self.body_of(eval, it.def)));
        let viable = ranked.iter().filter(|it| it.1.is_some()).count();
        if is_constructor && (viable == 0 || copies(eval, call, &ranked)) {
            return Some((&[], Confidence::Exact));
        }
        if let [(only, _)] = ranked[..] {
            return Some((eval.slice(&[only]), Confidence::Exact));
        }
        let mut ties = best(eval, call, ranked.clone());
        // A condition may rule a template out, and then the best of those without one is called.
        let is_conditional = viable > 1 && ties.iter().any(|it| is_limited(tree, it.def));
        if is_conditional {
            ranked.retain(|(bound, cost)| cost.is_some() && !is_limited(tree, bound.def));
            ties.retain(|it| is_limited(tree, it.def));
            ties.splice(..0, best(eval, call, ranked));
        }
        ties.truncate(MAX_TIES);
        let is_sure = ties.len() == 1 && viable > 0 && !is_conditional;
        Some((eval.slice(&ties), if is_sure { Confidence::Inferred } else { Confidence::Guess }))
    }
}

/// A class's methods of one name, with those of a base that `using Base::name` adds to them.
fn with_inherited<'a>(eval: &mut Eval<'a>, own: &'a [Bound<'a>]) -> Entity<'a> {
    let (tree, first) = (eval.tree, own[0]);
    let name = Name::new(tree.name(first.def));
    let members = tree.parent(first.def).and_then(|class| tree.symbol(class).members);
    let facts = tree.facts(first.def.file);
    let mut all = Vec::new();
    for binding in members.map_or(&[][..], |it| facts.bindings_named(it, name.text, name.key)) {
        if let Meaning::Alias(target) = binding.meaning
            && let Entity::Symbols(inherited) = eval.entity(InFile::new(first.def.file, target))
        {
            let is_hidden = |eval: &mut Eval<'a>, def| {
                own.iter().any(|it| bodies::takes_same_types(eval, it.def, def))
            };
            all.extend(inherited.iter().filter(|it| !is_hidden(eval, it.def)));
        }
    }
    if all.is_empty() { Entity::Symbols(own) } else { eval.symbols(&[own, &all].concat()) }
}

/// Adds the name spaces in which a call also looks because an argument has this type.
fn associate<'a>(eval: &mut Eval<'a>, ty: Ty<'a>, levels: u32, found: &mut Vec<NamespaceId>) {
    let lineage = ty.def().map_or(&[][..], |class| eval.lineage(class).types);
    for class in lineage.iter().filter_map(|it| it.def()) {
        let namespace = namespace_of_type(eval, class).filter(|it| !found.contains(it));
        found.extend(namespace);
    }
    for &part in ty.bare().parts().iter().filter(|_| levels > 0) {
        associate(eval, part, levels - 1, found);
    }
}

fn is_template(tree: &Tree<'_>, function: Def) -> bool {
    let facts = tree.facts(function.file);
    tree.symbol(function).function.is_some_and(|it| !facts[it].generics.is_empty())
}

/// Only a template can be called as `f<T>()`.
fn takes_type_arguments(eval: &Eval<'_>, call: Site, bound: Bound<'_>) -> bool {
    let is_applied = |(callee, _)| matches!(eval.expr(callee), Expr::Apply { .. });
    !eval.call_parts(call).is_some_and(is_applied)
        || eval.symbol(bound.def).kind == SymbolKind::Constructor
        || is_template(eval.tree, bound.def)
}

fn arguments_of<'a>(eval: &Eval<'a>, call: Site) -> &'a [ExprId] {
    eval.call_parts(call).map_or(&[], |(_, arguments)| arguments)
}

/// The sum of the ranks of a call's arguments; none if one cannot be passed.
fn cost<'a>(eval: &mut Eval<'a>, call: Site, bound: Bound<'a>) -> Option<u32> {
    let all = parameters(eval.tree, bound.def);
    let mut total = 0_u32;
    for (position, &argument) in arguments_of(eval, call).iter().enumerate() {
        let argument = call.with(argument);
        if matches!(eval.expr(argument), Expr::Spread(_)) {
            break;
        }
        let parameter =
            all.get(position).or(all.last().filter(|it| it.kind == ParameterKind::Rest))?;
        let wanted = declared(eval, bound.def, parameter);
        let wanted = eval.substitute(wanted, bound.env);
        let given = argument_type(eval, argument);
        let is_zero = matches!(eval.expr(argument), Expr::Literal { text, .. } if &eval.facts(call.file)[text] == "0");
        total = total.saturating_add(match (parameter.kind, parameter.declared) {
            (ParameterKind::Rest, None) => Rank::ELLIPSIS,
            // `auto` is a template parameter without a name.
            (_, None) => {
                if is_open(given) {
                    Rank::EXACT
                } else {
                    Rank::DEDUCED
                }
            }
            _ => rank(eval, wanted, given)
                .or_else(|| rank(eval, wanted, is_zero.then_some(Ty::Null)?))?,
        });
    }
    Some(total)
}

/// Whether a call copies an object by the constructor that its class has without declaring it.
fn copies<'a>(eval: &mut Eval<'a>, call: Site, ranked: &[(Bound<'a>, Option<u32>)]) -> bool {
    let &[only] = arguments_of(eval, call) else { return false };
    let class = eval.tree.parent(ranked[0].0.def);
    matches!(argument_type(eval, call.with(only)), Ty::Instance(given, _) if Some(given) == class)
        && ranked.iter().all(|it| it.1.is_none_or(|cost| cost >= Rank::DEDUCED))
}

/// The functions that cost least.
fn best<'a>(
    eval: &mut Eval<'a>,
    call: Site,
    mut ranked: Vec<(Bound<'a>, Option<u32>)>,
) -> Vec<Bound<'a>> {
    keep_least(&mut ranked, |(_, cost)| cost.unwrap_or(u32::MAX));
    let mut ties = ranked.iter().map(|it| it.0).collect();
    break_ties(eval, call, &mut ties);
    ties
}

/// Applies the rules that decide between functions whose conversions are equally good.
fn break_ties<'a>(eval: &mut Eval<'a>, call: Site, ties: &mut Vec<Bound<'a>>) {
    let (tree, arguments) = (eval.tree, arguments_of(eval, call));
    if ties.len() < 2 {
        return;
    }
    if !arguments.iter().any(|&it| is_open(argument_type(eval, call.with(it)))) {
        keep_least(ties, |it| {
            let has_pack = parameters(tree, it.def).iter().any(|it| it.kind == ParameterKind::Rest);
            (is_template(tree, it.def), has_pack)
        });
    }
    let first = ties[0].def;
    let may_differ = |&Bound { def, .. }: &Bound<'a>| {
        let has_unknown =
            parameters(tree, def).iter().any(|it| declared(eval, def, it).is_unknown());
        is_limited(tree, def)
            || has_unknown && is_template(tree, def)
            || !bodies::takes_same_types(eval, first, def)
    };
    if ties.iter().any(may_differ) {
        return;
    }
    // What is left differs in `const` or `&&`, or lies on the sides of an `#if`.
    let is_temporary = |&it: &ExprId| {
        !matches!(
            eval.expr(call.with(it)),
            Expr::Name { .. } | Expr::Member { .. } | Expr::Deref(_) | Expr::Index { .. }
        )
    };
    let temporaries = arguments.iter().filter(|it| is_temporary(it)).count();
    let wants_const = has_const_receiver(eval, call);
    keep_least(ties, |it| {
        let moved = signatures::rvalue_references(tree, it.def);
        (
            signatures::is_const(tree, it.def) != wants_const,
            moved > temporaries,
            moved.abs_diff(temporaries),
        )
    });
    ties.truncate(1);
}

/// Whether a call is made on a `const` parameter, or on `this` or a field in a `const` method.
fn has_const_receiver(eval: &mut Eval<'_>, call: Site) -> bool {
    let facts = eval.facts(call.file);
    let Some((mut root, _)) = eval.call_parts(call) else { return false };
    // What a constant pointer points to is not constant itself, unless a cast makes it so.
    let (mut is_pointee, mut is_cast) = (false, false);
    let (scope, local) = loop {
        root.id = match facts[root.id] {
            Expr::Member { object: inner, .. } | Expr::Apply { base: inner, .. } => inner,
            Expr::Cast { value, .. } if !is_pointee => {
                is_cast = true;
                value
            }
            Expr::Deref(inner) => {
                is_pointee = !is_cast;
                inner
            }
            Expr::Name { scope, name, .. } if eval.entity(root).def().is_none() => {
                break (scope, Some(&facts[name]));
            }
            Expr::This(scope) | Expr::Name { scope, .. } if !is_pointee => break (scope, None),
            _ => return false,
        };
    };
    let mut scopes = std::iter::successors(Some(scope), |&it| facts[it].parent);
    let function = scopes.find_map(|it| match facts[it].kind {
        ScopeKind::Function(function) => {
            Some(Def { file: call.file, symbol: facts[function].symbol? })
        }
        _ => None,
    });
    function.is_some_and(|function| match local {
        Some(name) => signatures::is_const_parameter(eval.tree, function, name),
        None => signatures::is_const(eval.tree, function),
    })
}
