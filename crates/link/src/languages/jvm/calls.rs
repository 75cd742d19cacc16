//! What a call names: the nearest function, callable value or class that accepts its arguments.

use codeweft_facts::{Expr, Space, SymbolKind};

use super::Jvm;
use super::levels::{Level, Place, unbound};
use super::members::{as_value, companion, is_object, member_of, operand};
use crate::eval::{Bound, Entity, Eval, Site, Ty};
use crate::names::Name;

/// What a search has passed over, in case it finds nothing that accepts the arguments.
struct Search<'a> {
    call: Site,
    /// The nearest thing of the name that takes so many arguments, though not of their types.
    plausible: Entity<'a>,
    nearest: Entity<'a>,
    may_be_foreign: bool,
}

impl Jvm {
    pub(super) fn search<'a>(&self, eval: &mut Eval<'a>, call: Site) -> Option<Entity<'a>> {
        let (mut callee, _) = eval.call_parts(call)?;
        if let Expr::Apply { base, .. } = eval.expr(callee) {
            callee.id = base;
        }
        let missing = Entity::Missing;
        let search = Search { call, plausible: missing, nearest: missing, may_be_foreign: false };
        match eval.expr(callee) {
            Expr::Name { name, scope, at, .. } => {
                let place = Place { scope: call.with(scope), at };
                Some(self.bare_callee(eval, search, place, eval.name(call.file, name)))
            }
            Expr::Member { object, name, .. } => Some(self.member_callee(
                eval,
                search,
                call.with(object),
                eval.name(call.file, name),
            )),
            _ => None,
        }
    }

    fn bare_callee<'a>(
        &self,
        eval: &mut Eval<'a>,
        mut search: Search<'a>,
        place: Place,
        name: Name<'a>,
    ) -> Entity<'a> {
        let mut is_in_library_lambda = false;
        for level in self.levels(eval, place, name) {
            is_in_library_lambda |= level.is_given_to_library(eval, place.scope.file);
            for space in [Space::METHOD, Space::VALUE, Space::TYPE] {
                let found = self.in_level(eval, place, level, name, space);
                if found.is_foreign() && level.is_explicit() {
                    let is_variable = matches!(level, Level::Locals(_));
                    if !is_variable || !self.dialect.prefers_own_names {
                        return search.plausible.or_else(|| found);
                    }
                }
                if let Some(accepted) = search.offer(eval, found) {
                    return accepted;
                }
            }
            if let Level::Receiver(implied) = level {
                let receiver = self.receiver(eval, place, implied);
                let found = self.extension(eval, place, receiver, name, Some(search.call));
                if let Some(accepted) = search.offer(eval, found) {
                    return accepted;
                }
            }
        }
        // A library may give its lambda a receiver, which only explains what nothing else does.
        if is_in_library_lambda {
            let found = self.extension(eval, place, Ty::FOREIGN, name, Some(search.call));
            if let Some(accepted) = search.offer(eval, found) {
                return accepted;
            }
            search.may_be_foreign = true;
        }
        search.finish(name).or_else(|| unbound(eval, place, name, false))
    }

    fn member_callee<'a>(
        &self,
        eval: &mut Eval<'a>,
        mut search: Search<'a>,
        object: Site,
        name: Name<'a>,
    ) -> Entity<'a> {
        let (object, place) = operand(eval, object);
        for space in [Space::METHOD, Space::VALUE, Space::TYPE] {
            let found = member_of(eval, object, name, space);
            if let Some(accepted) = search.offer(eval, found) {
                return accepted;
            }
        }
        let Some(place) = place else { return search.finish(name) };
        let receiver = match eval.value(object) {
            Ty::Null => Ty::Unknown,
            function @ Ty::Lambda(..) if name.text == eval.traits.call_operators[0] => {
                return Entity::Value(function);
            }
            receiver => receiver,
        };
        let found = self.extension(eval, place, receiver, name, Some(search.call));
        if let Some(accepted) = search.offer(eval, found) {
            return accepted;
        }
        // A variable that holds a function with a receiver is called like an extension.
        if search.nearest.is_missing() && self.dialect.prefers_own_names {
            for level in self.levels(eval, place, name) {
                let held = self.in_level(eval, place, level, name, Space::VALUE);
                if let Ty::Lambda(..) = eval.value_of(held) {
                    return held;
                }
            }
        }
        search.finish(name).or_else(|| {
            // Only a library can add a method that the project has nowhere.
            let is_library =
                !receiver.is_unknown() && unbound(eval, place, name, false).is_foreign();
            if is_library { Entity::Value(Ty::Unknown) } else { Entity::Missing }
        })
    }
}

impl<'a> Search<'a> {
    /// What the call names, if `found` accepts its arguments.
    fn offer(&mut self, eval: &mut Eval<'a>, found: Entity<'a>) -> Option<Entity<'a>> {
        self.may_be_foreign |= found.is_foreign();
        if found.is_missing() || found.is_foreign() {
            return None;
        }
        let Entity::Symbols(bounds) = found else { return self.offer_value(eval, found) };
        let (def, kind) = (bounds[0].def, eval.symbol(bounds[0].def).kind);
        if kind.is_function() {
            return self.offer_functions(eval, found).or_else(|| {
                // The arguments of a Scala method that takes none are for its result.
                let result = as_value(eval, found);
                let is_indexed =
                    eval.traits.calls_by_mention && matches!(result, Entity::Refined(..));
                is_indexed.then(|| self.offer_value(eval, result)).flatten()
            });
        }
        if is_object(eval, def) {
            return self.offer_operator(eval, Ty::Instance(def, &[]));
        }
        if !kind.is_type() && kind != SymbolKind::TypeAlias {
            return self.offer_value(eval, found);
        }
        let instance = eval.named_type(found, &[]);
        let (name, mut constructors) = (Name::new(eval.traits.constructor), Vec::new());
        eval.own_members(instance, instance, name, Space::METHOD, &mut constructors);
        let takes_none = eval.call_parts(self.call).is_some_and(|parts| parts.1.is_empty());
        let is_class = kind != SymbolKind::Interface && kind != SymbolKind::Trait;
        if constructors.is_empty() && takes_none && is_class
            || constructors.iter().any(|&it| self.accepts(eval, it))
        {
            return Some(found);
        }
        let factory = companion(eval, def).and_then(|it| self.offer_operator(eval, it));
        if constructors.iter().any(|&it| eval.takes_arguments(self.call, it)) {
            self.plausible = self.plausible.or_else(|| found);
        }
        self.nearest = self.nearest.or_else(|| found);
        factory
    }

    fn accepts(&self, eval: &mut Eval<'a>, function: Bound<'a>) -> bool {
        eval.takes_arguments(self.call, function) && eval.cost(self.call, function).is_some()
    }

    fn offer_functions(&mut self, eval: &mut Eval<'a>, found: Entity<'a>) -> Option<Entity<'a>> {
        let Entity::Symbols(bounds) = found else { return None };
        if bounds.iter().any(|&bound| self.accepts(eval, bound)) {
            return Some(self.without_defaults(eval, bounds).or_else(|| found));
        }
        if bounds.iter().any(|&bound| eval.takes_arguments(self.call, bound)) {
            self.plausible = self.plausible.or_else(|| found);
        }
        self.nearest = self.nearest.or_else(|| found);
        None
    }

    /// The overloads that accept the call without a default value, if that rules out another. They
    /// win in Scala, and in Kotlin where the other fits no better.
    fn without_defaults(&self, eval: &mut Eval<'a>, bounds: &[Bound<'a>]) -> Entity<'a> {
        let given = eval.call_parts(self.call).map_or(0, |parts| parts.1.len());
        let needs_defaults = |eval: &Eval<'a>, bound: Bound<'a>| {
            let facts = eval.facts(bound.def.file);
            let parameters =
                facts[bound.def.symbol].function.map_or(&[][..], |it| &facts[it].parameters);
            parameters.len() > given && parameters.iter().any(|it| it.default.is_some())
        };
        let (mut complete, mut defaulted) = (Vec::new(), Vec::new());
        for &bound in bounds.iter().filter(|_| bounds.len() > 1) {
            if self.accepts(eval, bound) {
                if needs_defaults(eval, bound) { &mut defaulted } else { &mut complete }
                    .push(bound);
            }
        }
        let mut least =
            |all: &[Bound<'a>]| all.iter().filter_map(|&it| eval.cost(self.call, it)).min();
        let fits_as_well = least(&complete) <= least(&defaulted);
        let wins = !defaulted.is_empty() && (fits_as_well || eval.traits.calls_by_mention);
        if wins { eval.symbols(&complete) } else { Entity::Missing }
    }

    fn offer_operator(&mut self, eval: &mut Eval<'a>, object: Ty<'a>) -> Option<Entity<'a>> {
        let operator = eval.member(object, Name::new(eval.traits.call_operators[0]), Space::METHOD);
        self.offer_functions(eval, operator)
    }

    /// Kotlin passes over a variable that cannot be called; Scala does not.
    fn offer_value(&mut self, eval: &mut Eval<'a>, found: Entity<'a>) -> Option<Entity<'a>> {
        let value = eval.value_of(found);
        let operator = eval.member(value, Name::new(eval.traits.call_operators[0]), Space::METHOD);
        let is_callable = matches!(value, Ty::Lambda(..) | Ty::Function(_))
            || matches!(found, Entity::Either(_))
            || operator.def().is_some();
        if is_callable || eval.traits.calls_by_mention {
            return Some(found);
        }
        if value.def().is_none() {
            self.nearest = self.nearest.or_else(|| found);
        }
        None
    }

    fn finish(self, name: Name<'a>) -> Entity<'a> {
        match self.plausible {
            Entity::Missing if self.may_be_foreign => Entity::foreign(name),
            plausible => plausible.or_else(|| self.nearest),
        }
    }
}

/// The instance that calling a library's class gives. Only its capital tells it from a function.
pub(super) fn library_instance<'a>(eval: &mut Eval<'a>, call: Site) -> Option<Ty<'a>> {
    let (callee, _) = eval.call_parts(call)?;
    let facts = eval.facts(call.file);
    let name = eval.name(call.file, facts.last_name(callee.id)?);
    let is_class =
        name.text.starts_with(char::is_uppercase) && matches!(facts[callee.id], Expr::Name { .. });
    let made = eval.callees(call).first().filter(|_| is_class)?.makes?;
    matches!(made, Ty::Foreign(..)).then_some(Ty::Foreign(name.key, &[]))
}
