//! Types that flow inwards: what the place of a lambda or of a call expects of it.

use codeweft_facts::{Expectation, Expr, ExprId, FileFacts, FunctionId, Meaning, Space, SymbolId};
use rustc_hash::FxHashMap;

use super::generics::Inference;
use super::{Eval, Question, Site, Slot, Ty};
use crate::tree::InFile;

/// What is known of the places of a file's expressions.
#[derive(Default)]
pub(super) struct Contexts {
    /// The place of each call and object literal that has a type.
    places: FxHashMap<ExprId, Expectation>,
    /// The object literal that holds each symbol.
    holders: FxHashMap<SymbolId, ExprId>,
}

impl<'a> Eval<'a> {
    /// The type that a lambda's place gives one of its parameters.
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
                None => eval.expected_member(id),
            }
        })
    }

    /// The type that the place of an object literal gives one of its functions.
    fn expected_member(&mut self, id: InFile<FunctionId>) -> Ty<'a> {
        let facts = self.facts(id.file);
        let symbol =
            facts[id.id].symbol.filter(|_| self.traits.infers_from_context && id.file == self.home);
        let Some(symbol) = symbol else { return Ty::Unknown };
        let Some(&literal) = self.contexts().holders.get(&symbol) else { return Ty::Unknown };
        let expected = self.expected_of(id.with(literal));
        let member = self.member(expected, self.name(id.file, facts[symbol].name), Space::VALUE);
        self.value_of(member)
    }

    fn contexts(&mut self) -> &Contexts {
        let facts = self.facts(self.home);
        self.contexts.get_or_insert_with(|| contexts_of(facts))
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

    /// The type that the place of a call or of an object literal in the home expects of it.
    pub(crate) fn expected_of(&mut self, site: Site) -> Ty<'a> {
        let place =
            if site.file == self.home { self.contexts().places.get(&site.id) } else { None };
        let Some(&place) = place else { return Ty::Unknown };
        self.step(Ty::Unknown, |eval| eval.expected(site.with(place)))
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

fn contexts_of(facts: &FileFacts) -> Contexts {
    let Contexts { mut places, mut holders } = Contexts::default();
    let mut note = |mut expr: ExprId, place| {
        while let Expr::Keyword { value, .. } = facts[expr] {
            expr = value;
        }
        if matches!(facts[expr], Expr::Call { .. } | Expr::New { .. } | Expr::Object(_)) {
            places.insert(expr, place);
        }
    };
    for (id, &expr) in facts.exprs.iter() {
        match expr {
            Expr::Call { arguments, .. } | Expr::New { arguments, .. } => {
                for (position, &argument) in (0..).zip(&facts[arguments]) {
                    note(argument, Expectation::Argument { call: id, position });
                }
            }
            Expr::Cast { value, ty } => note(value, Expectation::Type(ty)),
            Expr::Object(scope) => {
                for binding in facts.bindings_in(scope) {
                    if let Meaning::Symbol(symbol) = binding.meaning {
                        holders.insert(symbol, id);
                    }
                }
            }
            _ => {}
        }
    }
    let locals = facts.bindings.iter().filter_map(|binding| match binding.meaning {
        Meaning::Local { declared, value } => value.zip(declared),
        _ => None,
    });
    let globals = facts.symbols.items().iter().filter_map(|symbol| symbol.value.zip(symbol.ty));
    locals.chain(globals).for_each(|(value, ty)| note(value, Expectation::Type(ty)));
    Contexts { places, holders }
}
