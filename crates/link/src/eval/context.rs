//! Types that flow inwards: what the place of a lambda or of a call expects of it.

use codeweft_facts::{
    Expectation, Expr, ExprId, FileFacts, FunctionId, Meaning, ScopeId, Space, StrId,
};
use rustc_hash::FxHashMap;

use super::generics::Inference;
use super::{Eval, Question, Site, Slot, Ty};
use crate::tree::InFile;

/// Where an expression stands, as far as that gives it a type.
#[derive(Clone, Copy)]
enum Place {
    /// As an argument, or under a written type.
    Direct(Expectation),
    /// As the result of a function that declares none.
    Result(FunctionId),
    /// As an item of a sequence.
    Item(ExprId),
    /// As a member of an object literal.
    Member(ExprId, StrId),
}

/// The places in the home.
#[derive(Default)]
pub(super) struct Contexts {
    /// Those of calls, sequences and object literals.
    values: FxHashMap<ExprId, Place>,
    functions: FxHashMap<FunctionId, Place>,
}

impl<'a> Eval<'a> {
    /// The type that a function's place gives one of its parameters.
    pub(super) fn expected_parameter(&mut self, id: InFile<FunctionId>, position: usize) -> Ty<'a> {
        let expected = self.expected_function(id);
        match expected {
            Ty::Foreign(..) => self.out_of_library(expected, &[]),
            // A closure with several parameters takes a single tuple apart.
            _ if self.traits.labels_arguments
                && self.facts(id.file)[id.id].parameters.len() > 1
                && self
                    .signature(expected)
                    .is_some_and(|(it, _)| self.facts(it.file)[it.id].parameters.len() == 1) =>
            {
                let whole = self.parameter_of(expected, 0);
                self.nth(whole, position)
            }
            _ => self.parameter_of(expected, position),
        }
    }

    /// The type that a function's place expects of it.
    pub(crate) fn expected_function(&mut self, id: InFile<FunctionId>) -> Ty<'a> {
        self.remembered(Question::Expected, id, |eval| {
            match eval.facts(id.file)[id.id].expectation {
                Some(expectation) => eval.expected(id.with(expectation)),
                None if id.file == eval.home && eval.traits.infers_from_context => {
                    let place = eval.contexts().functions.get(&id.id).copied();
                    eval.expected_at(place)
                }
                None => Ty::Unknown,
            }
        })
    }

    /// The type that the place of a call or of a literal in the home expects of it.
    pub(crate) fn expected_of(&mut self, site: Site) -> Ty<'a> {
        let place = if site.file == self.home {
            self.contexts().values.get(&site.id).copied()
        } else {
            None
        };
        self.expected_at(place)
    }

    fn contexts(&mut self) -> &Contexts {
        let facts = self.facts(self.home);
        self.contexts.get_or_insert_with(|| Contexts::of(facts))
    }

    fn expected_at(&mut self, place: Option<Place>) -> Ty<'a> {
        let Some(place) = place else { return Ty::Unknown };
        let home = self.home;
        self.step(Ty::Unknown, |eval| match place {
            Place::Direct(expectation) => eval.expected(InFile::new(home, expectation)),
            Place::Result(function) => {
                let expected = eval.expected_function(InFile::new(home, function));
                let Some((signature, env)) = eval.signature(expected) else { return Ty::Unknown };
                let result = eval.returns(signature);
                eval.substitute(result, env)
            }
            Place::Item(sequence) => {
                let expected = eval.expected_of(InFile::new(home, sequence));
                eval.element(expected)
            }
            Place::Member(literal, name) => {
                let expected = eval.expected_of(InFile::new(home, literal));
                let member = eval.member(expected, eval.name(home, name), Space::VALUE);
                eval.value_of(member)
            }
        })
    }

    /// The type of the parameter that an argument meets; a library's if the function is.
    pub(super) fn expected_argument(&mut self, call: Site, position: u32) -> Ty<'a> {
        if let Expr::Lambda(lambda) = self.expr(call) {
            let expected = self.expected_function(call.with(lambda));
            let Some((function, env)) = self.signature(expected) else { return Ty::Unknown };
            let result = self.returns(function);
            return self.substitute(result, env);
        }
        match self.callees(call).first().map(|callee| (callee.signature, callee.makes)) {
            Some((None, Some(library @ Ty::Foreign(..)))) => self.out_of_library(library, &[]),
            _ => self.expected(call.with(Expectation::Argument { call: call.id, position })),
        }
    }

    fn expected(&mut self, place: InFile<Expectation>) -> Ty<'a> {
        let (call, position) = match place.id {
            Expectation::Type(ty) => return self.ty(place.with(ty)),
            Expectation::Argument { call, position } => (place.with(call), position as usize),
        };
        let Some(&callee) = self.callees(call).first() else { return Ty::Unknown };
        if callee.signature.is_none() {
            return self.expected_field(call, callee.makes, position);
        }
        let mut declared = self.declared_for(call, callee, position);
        let mut slots = self.infer(call, callee, position);
        if let Some((function, _)) = callee.signature.filter(|_| callee.makes.is_none()) {
            let result = self.facts(function.file)[function.id].returns;
            let result = result.map_or(Ty::Unknown, |result| self.ty(function.with(result)));
            self.infer_from_context(call, result, &mut slots);
        }
        if let Ty::Param(param) = declared.pointee()
            && slots.iter().any(|slot| slot.0 == Slot::Param(param) && slot.1.is_unknown())
        {
            declared = self.declared_bound(param);
        }
        self.substitute(declared, self.slice(&slots))
    }

    /// The type of the field that a named argument of a struct literal sets.
    fn expected_field(&mut self, call: Site, instance: Option<Ty<'a>>, position: usize) -> Ty<'a> {
        let argument = self.call_parts(call).and_then(|(_, arguments)| arguments.get(position));
        let (Some(instance @ Ty::Instance(..)), Some(Expr::Keyword { name, .. })) =
            (instance, argument.map(|&argument| self.expr(call.with(argument))))
        else {
            return Ty::Unknown;
        };
        let field = self.member(instance, self.name(call.file, name), Space::all());
        self.value_of(field)
    }

    /// Fills the slots that a call's arguments left open from what is expected of its result.
    pub(super) fn infer_from_context(
        &mut self,
        call: Site,
        result: Ty<'a>,
        slots: &mut Inference<'a>,
    ) {
        let is_open = |ty| match ty {
            Ty::Param(param) => {
                slots.iter().any(|it| it.0 == Slot::Param(param) && it.1.is_unknown())
            }
            _ => false,
        };
        let is_wanted = result.has(&is_open) || matches!(result, Ty::Lambda(..));
        if self.traits.infers_from_context && call.file == self.home && is_wanted {
            let expected = self.expected_of(call);
            self.unify(result, expected, slots);
        }
    }
}

impl Contexts {
    fn of(facts: &FileFacts) -> Self {
        let mut contexts = Self::default();
        let written = |ty| Place::Direct(Expectation::Type(ty));
        for (id, function) in facts.functions.iter() {
            function.returned.iter().for_each(|&it| contexts.note(facts, it, Place::Result(id)));
        }
        let locals = facts.bindings.iter().filter_map(|binding| match binding.meaning {
            Meaning::Local { declared, value } => value.zip(declared),
            _ => None,
        });
        let globals = facts.symbols.items().iter().filter_map(|symbol| symbol.value.zip(symbol.ty));
        locals.chain(globals).for_each(|(value, ty)| contexts.note(facts, value, written(ty)));

        // Backwards, so that a wrapper has its place before it hands that on to what it wraps.
        for (id, &expr) in facts.exprs.iter().rev() {
            let own = contexts.values.get(&id).copied();
            match (expr, own) {
                (Expr::Call { arguments, .. } | Expr::New { arguments, .. }, _) => {
                    for (position, &argument) in (0..).zip(&facts[arguments]) {
                        contexts.note(
                            facts,
                            argument,
                            Place::Direct(Expectation::Argument { call: id, position }),
                        );
                    }
                }
                (Expr::Cast { value, ty }, _) => contexts.note(facts, value, written(ty)),
                (Expr::Keyword { value, .. }, Some(own)) => contexts.note(facts, value, own),
                (Expr::Either(options), Some(own)) => {
                    facts[options].iter().for_each(|&it| contexts.note(facts, it, own))
                }
                (Expr::Sequence(items), Some(_)) => {
                    facts[items].iter().for_each(|&it| contexts.note(facts, it, Place::Item(id)));
                }
                (Expr::Object(scope), Some(_)) => contexts.note_members(facts, id, scope),
                _ => {}
            }
        }
        contexts
    }

    fn note_members(&mut self, facts: &FileFacts, literal: ExprId, scope: ScopeId) {
        for binding in facts.bindings_in(scope) {
            let place = Place::Member(literal, binding.name);
            let value = match binding.meaning {
                Meaning::Local { value, .. } => value,
                Meaning::Symbol(symbol) => {
                    self.functions.extend(facts[symbol].function.map(|function| (function, place)));
                    facts[symbol].value
                }
                _ => None,
            };
            value.into_iter().for_each(|value| self.note(facts, value, place));
        }
    }

    fn note(&mut self, facts: &FileFacts, expr: ExprId, place: Place) {
        match facts[expr] {
            Expr::Lambda(function) => self.functions.insert(function, place),
            Expr::Name { .. } | Expr::Member { .. } | Expr::Literal { .. } | Expr::Unknown => None,
            _ => self.values.insert(expr, place),
        };
    }
}
