//! Choosing among functions of one name by the arguments of a call.

use codeweft_facts::{
    Confidence, Def, Expr, Function, FunctionId, Literal, ParameterKind, SymbolFlags, SymbolKind,
};

use super::{Bound, Eval, Site, Ty};
use crate::tree::InFile;

/// How far an argument is from its parameter's type. The overload with the least sum wins.
pub(crate) struct Cost;

impl Cost {
    /// One step up a hierarchy, or between numeric types.
    pub(crate) const STEP: u32 = 1;
    /// It may fit, for all that is known.
    pub(crate) const PLAUSIBLE: u32 = 200;
    /// The parameter takes anything.
    pub(crate) const ANY: u32 = 300;
    /// It fits after boxing or a conversion that the program defines.
    pub(crate) const CONVERTED: u32 = 10_000;
    /// It is packed into a rest parameter.
    const PACKED: u32 = 1_000_000;
}

/// More equal candidates than this say nothing.
const MAX_TIES: usize = 6;

impl<'a> Eval<'a> {
    /// The overloads that a call may mean: one, unless that is a guess.
    pub(super) fn select(
        &mut self,
        call: Site,
        all: &'a [Bound<'a>],
    ) -> (&'a [Bound<'a>], Confidence) {
        if let Some(chosen) = self.rules.overloads(self, call, all) {
            return chosen;
        }
        if all.len() == 1 {
            return (all, Confidence::Exact);
        }
        let is_declaration =
            |it: &Bound<'a>| self.symbol(it.def).flags.contains(SymbolFlags::DECLARATION);
        let mut candidates = all.to_vec();
        // Callers see only the signatures of a function that has one body for all of them.
        if !self.traits.ranks_overloads && candidates.iter().any(is_declaration) {
            candidates.retain(is_declaration);
        }
        let fallback = self.slice(&candidates[..1]);
        candidates.retain(|&bound| self.takes_arguments(call, bound));
        match candidates[..] {
            [] => {
                return (
                    fallback,
                    if self.traits.ranks_overloads {
                        Confidence::Inferred
                    } else {
                        Confidence::Exact
                    },
                );
            }
            [_] => return (self.slice(&candidates), Confidence::Exact),
            _ => {}
        }
        if !self.traits.ranks_overloads {
            let first = candidates.iter().find(|&&bound| self.cost(call, bound).is_some());
            return (self.slice(&[*first.unwrap_or(&candidates[0])]), Confidence::Exact);
        }
        let costs = self.map(&candidates, |eval, bound| eval.cost(call, bound));
        let least = costs.iter().flatten().min();
        let mut ties: Vec<Bound<'a>> = Vec::new();
        for (&bound, _) in candidates.iter().zip(costs).filter(|(_, cost)| cost.as_ref() == least) {
            // An override, or a second declaration, is the same choice.
            if !ties.iter().any(|&earlier| self.has_same_parameters(earlier, bound)) {
                ties.push(bound);
            }
        }
        if ties.len() > 1 && least.is_some() && !self.has_unknown_argument(call) {
            let all = ties.clone();
            let best =
                all.iter().find(|&&it| all.iter().all(|&other| self.is_as_specific(it, other)));
            // Types whose supertypes are not known tie for want of knowledge, not of a rule.
            let is_open = self.traits.inherits_overloads
                && least.is_some_and(|cost| cost % Cost::CONVERTED >= Cost::PLAUSIBLE + Cost::ANY);
            if !is_open {
                ties = vec![*best.unwrap_or(&all[0])];
            }
        }
        let confidence = if ties.len() == 1 { Confidence::Inferred } else { Confidence::Guess };
        (self.slice(&ties[..ties.len().min(MAX_TIES)]), confidence)
    }

    fn function_of(&self, def: Def) -> Option<(InFile<FunctionId>, &'a Function)> {
        let id = self.symbol(def).function?;
        Some((InFile::new(def.file, id), &self.facts(def.file)[id]))
    }

    fn has_unknown_argument(&mut self, call: Site) -> bool {
        let arguments = self.call_parts(call).map_or(&[][..], |parts| parts.1);
        let is_unknown = |ty| matches!(ty, Ty::Unknown | Ty::Foreign(0, _));
        arguments.iter().any(|&argument| is_unknown(self.value(call.with(argument))))
    }

    /// Whether the number and the names of the arguments suit a function.
    pub(crate) fn takes_arguments(&self, call: Site, bound: Bound<'a>) -> bool {
        let (Some((id, function)), Some((_, arguments))) =
            (self.function_of(bound.def), self.call_parts(call))
        else {
            return false;
        };
        if arguments.iter().any(|&it| matches!(self.expr(call.with(it)), Expr::Spread(_))) {
            return true;
        }
        let takes_receiver = self.takes_receiver(bound);
        let mut met = 0_u64;
        for position in usize::from(takes_receiver)..arguments.len() {
            let Some(at) = self.parameter_for(call, id, takes_receiver, position) else {
                return false;
            };
            met |= 1 << at.min(63);
        }
        function.parameters.iter().enumerate().all(|(at, parameter)| {
            met & 1 << at.min(63) != 0
                || parameter.default.is_some()
                || matches!(parameter.kind, ParameterKind::Rest | ParameterKind::KeywordRest)
        })
    }

    /// How far the arguments are from a function's parameters; none if one cannot be passed.
    /// Whether the types of all arguments are known, and are those of a function's parameters.
    pub(crate) fn surely_fits(&mut self, call: Site, bound: Bound<'a>) -> bool {
        !self.has_unknown_argument(call)
            && self.cost(call, bound).is_some_and(|cost| cost < Cost::PLAUSIBLE)
    }

    pub(crate) fn cost(&mut self, call: Site, bound: Bound<'a>) -> Option<u32> {
        let ((id, function), (_, arguments)) =
            (self.function_of(bound.def)?, self.call_parts(call)?);
        let takes_receiver = self.takes_receiver(bound);
        let mut is_packed = function.parameters.iter().any(|it| it.kind == ParameterKind::Rest);
        let mut total = 0_u32;
        for (position, &argument) in arguments.iter().enumerate() {
            let Some(at) = self.parameter_for(call, id, takes_receiver, position) else { continue };
            let parameter = function.parameters[at];
            let (argument, declared) =
                (call.with(argument), parameter.declared.map(|it| id.with(it)));
            if declared.is_some_and(|declared| self.are_other_literals(declared, argument)) {
                return None;
            }
            let declared = declared.map_or(Ty::Unknown, |declared| self.ty(declared));
            let declared = self.substitute(declared, bound.env);
            let given = self.value(argument);
            let whole = match given {
                Ty::Array(&item)
                    if parameter.kind == ParameterKind::Rest && arguments.len() == at + 1 =>
                {
                    self.fit(declared, item)
                }
                _ => None,
            };
            is_packed &= whole.is_none();
            total = total.saturating_add(whole.or_else(|| self.fit(declared, given))?);
        }
        Some(total.saturating_add(if is_packed { Cost::PACKED } else { 0 }))
    }

    fn are_other_literals(&self, declared: Site, mut argument: Site) -> bool {
        if let Expr::Keyword { value, .. } = self.expr(argument) {
            argument.id = value;
        }
        match (self.expr(declared), self.expr(argument)) {
            (Expr::Literal { kind, text: wanted }, Expr::Literal { text: given, .. }) => {
                kind != Literal::Null
                    && self.facts(declared.file)[wanted] != self.facts(argument.file)[given]
            }
            _ => false,
        }
    }

    /// The cost of passing a value of one type for a parameter of another; none if it cannot be.
    pub(crate) fn fit(&mut self, wanted: Ty<'a>, given: Ty<'a>) -> Option<u32> {
        self.step(Some(Cost::PLAUSIBLE), |eval| {
            let (wanted, given) = (wanted.bare(), given.bare());
            eval.rules
                .conversion(eval, wanted, given)
                .unwrap_or_else(|| eval.fit_plainly(wanted, given))
        })
    }

    /// Like [`Self::fit`], without the language's own conversions.
    pub(crate) fn fit_plainly(&mut self, wanted: Ty<'a>, given: Ty<'a>) -> Option<u32> {
        let is_root = wanted.def().is_some() && wanted.def() == self.builtin(self.traits.root);
        match (wanted, given) {
            (_, Ty::Unknown | Ty::Null) => Some(0),
            (Ty::Param(a), Ty::Param(b)) if a == b => Some(0),
            (Ty::Unknown | Ty::Projection(_), _) => Some(Cost::ANY),
            (_, Ty::Foreign(0, _)) if is_root => Some(Cost::PLAUSIBLE),
            _ if is_root => Some(if given.def() == wanted.def() { 0 } else { Cost::ANY }),
            (Ty::Param(param), _) => match self.declared_bound(param) {
                Ty::Unknown => Some(Cost::ANY),
                bound => Some(self.fit(bound, given)? + Cost::STEP),
            },
            (Ty::Union(options), _) => options.iter().filter_map(|&it| self.fit(it, given)).min(),
            (Ty::Both(parts), _) => self.fit(*parts.first()?, given),
            (_, Ty::Union(parts) | Ty::Both(parts)) => {
                parts.iter().filter_map(|&part| self.fit(wanted, part)).min()
            }
            (_, Ty::Param(_) | Ty::Projection(_)) => match self.upper_bound(given) {
                Ty::Unknown => self.traits.is_dynamic.then_some(Cost::PLAUSIBLE),
                bound => self.fit(wanted, bound),
            },
            (Ty::Foreign(a, _), Ty::Foreign(b, _)) => {
                Some(if a == b && a != 0 { 0 } else { Cost::PLAUSIBLE })
            }
            (Ty::Instance(def, _), Ty::Foreign(key, _)) => {
                let is_possible = self.tree.is_stub(def.file) || self.is_structural(wanted);
                is_possible.then_some(Cost::PLAUSIBLE + if key == 0 { 0 } else { Cost::ANY })
            }
            (_, Ty::Foreign(..)) => Some(Cost::PLAUSIBLE + Cost::ANY),
            (_, Ty::Lambda(..) | Ty::Function(_)) => self.fit_function(wanted, given),
            (_, Ty::Instance(def, _)) => self.fit_instance(wanted, def, given),
            (Ty::Array(&a), Ty::Array(&b)) => self.fit(a, b).filter(|&cost| cost < Cost::CONVERTED),
            (Ty::Class(&a), Ty::Class(&b)) => self.fit(a, b),
            (Ty::Instance(def, _), Ty::Tuple(_)) => {
                self.as_ancestor(given, def).map(|_| Cost::STEP)
            }
            _ if std::mem::discriminant(&wanted) == std::mem::discriminant(&given) => Some(0),
            (Ty::Foreign(..), _) | (Ty::Lambda(..), Ty::Class(_)) => {
                Some(Cost::PLAUSIBLE + Cost::ANY)
            }
            _ => self.is_structural(wanted).then_some(Cost::PLAUSIBLE),
        }
    }

    /// Whether values have a type by their shape, whatever they declare.
    fn is_structural(&self, ty: Ty<'a>) -> bool {
        let is_interface = ty.def().is_some_and(|it| self.symbol(it).kind == SymbolKind::Interface);
        self.traits.is_dynamic && (is_interface || matches!(ty, Ty::Object(..)))
    }

    fn fit_instance(&mut self, wanted: Ty<'a>, def: Def, given: Ty<'a>) -> Option<u32> {
        let lineage = self.lineage(def);
        let distance = lineage.types.iter().position(|&ancestor| match (ancestor, wanted) {
            (Ty::Instance(a, _), Ty::Instance(b, _)) => a == b,
            (Ty::Foreign(a, _), Ty::Foreign(b, _)) => a == b,
            _ => false,
        });
        if let Some(distance) = distance {
            let clashes =
                |(a, b): (&Ty<'a>, &Ty<'a>)| a.def().zip(b.def()).is_some_and(|(a, b)| a != b);
            let is_other = distance == 0 && wanted.parts().iter().zip(given.parts()).any(clashes);
            return Some(distance as u32 * Cost::STEP + if is_other { Cost::PLAUSIBLE } else { 0 });
        }
        let is_primitive = [Literal::String, Literal::Integer, Literal::Bool]
            .into_iter()
            .any(|kind| self.literal(kind).def() == Some(def));
        let is_library =
            wanted.def().map_or(matches!(wanted, Ty::Foreign(..)), |it| self.tree.is_stub(it.file));
        let is_unlisted = matches!(wanted, Ty::Foreign(..)) && self.tree.is_stub(def.file);
        let is_possible = lineage.has_unknown
            || is_library && lineage.has_foreign
            || !is_primitive && (is_unlisted || self.is_structural(wanted))
            || matches!(wanted, Ty::Lambda(..)) && self.signature(given).is_some();
        is_possible.then_some(Cost::PLAUSIBLE + Cost::ANY)
    }

    fn fit_function(&mut self, wanted: Ty<'a>, given: Ty<'a>) -> Option<u32> {
        let Some((expected, _)) = self.signature(wanted) else {
            return matches!(wanted, Ty::Foreign(..)).then_some(Cost::PLAUSIBLE);
        };
        let Ty::Lambda(lambda, _) = given else { return Some(0) };
        let (expected, lambda) =
            (&self.facts(expected.file)[expected.id], &self.facts(lambda.file)[lambda.id]);
        if expected.guards.is_some() && lambda.guards.is_none() {
            return None;
        }
        let is_same_length = expected.parameters.len() == lambda.parameters.len();
        Some(if is_same_length { 0 } else { Cost::CONVERTED })
    }

    fn parameter_types(&mut self, bound: Bound<'a>) -> &'a [Ty<'a>] {
        let Some((id, function)) = self.function_of(bound.def) else { return &[] };
        self.map(&function.parameters, |eval, parameter| {
            let declared = parameter.declared.map_or(Ty::Unknown, |it| eval.ty(id.with(it)));
            let declared = eval.substitute(declared, bound.env);
            if parameter.kind == ParameterKind::Rest {
                Ty::Array(eval.alloc(declared))
            } else {
                declared
            }
        })
    }

    /// Whether two functions take the same types, so that one overrides or defines the other.
    pub(crate) fn has_same_parameters(&mut self, first: Bound<'a>, second: Bound<'a>) -> bool {
        let labels = |bound: Bound<'a>| {
            let (facts, function) = (self.facts(bound.def.file), self.function_of(bound.def));
            function.into_iter().flat_map(|it| &it.1.parameters).map(move |it| &facts[it.name])
        };
        if self.traits.labels_arguments && !labels(first).eq(labels(second)) {
            return false;
        }
        let (ours, theirs) = (self.parameter_types(first), self.parameter_types(second));
        ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(&a, &b)| is_same_erased(a, b))
    }

    fn is_as_specific(&mut self, first: Bound<'a>, second: Bound<'a>) -> bool {
        let (ours, theirs) = (self.parameter_types(first), self.parameter_types(second));
        let fits = |cost: u32| cost <= Cost::ANY;
        ours.iter().zip(theirs).all(|(&ours, &theirs)| self.fit(theirs, ours).is_some_and(fits))
    }

    /// The definition that a declaration stands for, among the functions of its name.
    pub(crate) fn definition_among(&mut self, def: Def, all: &[Bound<'a>]) -> Def {
        let tree = self.tree;
        let is_declaration = |def| tree.symbol(def).flags.contains(SymbolFlags::DECLARATION);
        if !is_declaration(def) {
            return def;
        }
        if let Some(definition) = self.rules.definition(self, def) {
            return definition;
        }
        let kind = self.symbol(def).kind;
        let mut bodies: Vec<Def> = all.iter().map(|bound| bound.def).collect();
        bodies.retain(|&it| {
            !is_declaration(it) && self.symbol(it).kind.is_function() == kind.is_function()
        });
        if self.traits.ranks_overloads && kind.is_function() && all.len() > 2 {
            bodies.retain(|&it| self.has_same_parameters(Bound::plain(def), Bound::plain(it)));
        }
        bodies.first().copied().unwrap_or(def)
    }
}

/// Whether two parameter types are the same but for type arguments and the names of parameters.
fn is_same_erased<'a>(first: Ty<'a>, second: Ty<'a>) -> bool {
    match (first, second) {
        (Ty::Instance(a, _), Ty::Instance(b, _)) => a == b,
        (Ty::Foreign(a, _), Ty::Foreign(b, _)) => a == b,
        (Ty::Array(&a), Ty::Array(&b)) | (Ty::Pointer(&a), Ty::Pointer(&b)) => is_same_erased(a, b),
        (Ty::Unknown, _) | (_, Ty::Unknown) => true,
        _ => std::mem::discriminant(&first) == std::mem::discriminant(&second),
    }
}
