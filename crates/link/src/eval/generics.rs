//! Type parameters: replacing them, inferring them, and the associated types that hang on them.

use codeweft_facts::{Def, GenericId, Space, SymbolFlags};

use super::{Bound, Entity, Env, Eval, Named, Slot, Ty};
use crate::names::Name;
use crate::tree::InFile;

/// Nested closures pile up entries that no longer matter.
const MAX_ENV: usize = 32;

/// Slots whose types are being inferred. One that is still [`Ty::Unknown`] is open.
pub(crate) type Inference<'a> = Vec<(Slot, Ty<'a>)>;

impl<'a> Eval<'a> {
    /// The type parameters of a definition with these arguments, before an outer environment.
    pub(crate) fn env_of(&self, def: Def, arguments: &[Ty<'a>], outer: Env<'a>) -> Env<'a> {
        let generics = &self.symbol(def).generics;
        if generics.is_empty() {
            return outer;
        }
        self.arena.alloc_slice_fill_with(generics.len() + outer.len(), |at| {
            match generics.get(at) {
                Some(&generic) => {
                    let given = arguments.get(at).filter(|it| !matches!(it, Ty::Associated(_)));
                    (Slot::Param(InFile::new(def.file, generic)), *given.unwrap_or(&Ty::Unknown))
                }
                None => outer[at - generics.len()],
            }
        })
    }

    /// The type parameters of an extension as they are for `ty`; none if it does not apply to it.
    pub(crate) fn extension_env(&mut self, extension: Def, ty: Ty<'a>) -> Option<Env<'a>> {
        let subject = self.own_instance(extension).pointee();
        if subject.parts().is_empty() && !matches!(subject, Ty::Param(_)) {
            return Some(&[]);
        }
        let differ = |(wanted, given): (&Ty<'a>, &Ty<'a>)| match (wanted.def(), given.def()) {
            (Some(wanted), Some(given)) => wanted != given,
            _ => false,
        };
        if subject.parts().iter().zip(ty.bare().parts()).any(differ) {
            return None;
        }
        let shared = subject.def().filter(|_| self.traits.reopens_types);
        let shared = shared.map_or(&[][..], |def| self.env_of(def, ty.bare().parts(), &[]));
        let mut inference = self.env_of(extension, &[], shared).to_vec();
        self.unify(subject, ty, &mut inference);
        Some(self.slice(&inference))
    }

    /// A type with its slots replaced.
    pub(crate) fn substitute(&mut self, ty: Ty<'a>, env: Env<'a>) -> Ty<'a> {
        let get = |slot| env.iter().find(|entry| entry.0 == slot).map(|entry| entry.1);
        match ty {
            _ if env.is_empty() => ty,
            Ty::Unknown | Ty::Null | Ty::Module(_) | Ty::Instance(_, []) | Ty::Foreign(_, []) => ty,
            Ty::Param(param) => get(Slot::Param(param)).unwrap_or(ty),
            Ty::This(_) if let Some(this) = get(Slot::This) => this,
            _ => self.step(Ty::Unknown, |eval| eval.substitute_parts(ty, env)),
        }
    }

    fn substitute_parts(&mut self, ty: Ty<'a>, env: Env<'a>) -> Ty<'a> {
        let parts = self.map(ty.parts(), |eval, part| eval.substitute(part, env));
        match ty {
            Ty::Foreign(key, _) => Ty::Foreign(key, parts),
            Ty::Instance(def, _) => Ty::Instance(def, parts),
            Ty::Tuple(_) => Ty::Tuple(parts),
            Ty::Both(_) => Ty::Both(parts),
            Ty::Union(_) => self.union(parts),
            Ty::Class(_) => self.class_of(parts[0]),
            Ty::This(_) => Ty::This(&parts[0]),
            Ty::Pointer(_) => self.pointer(parts[0]),
            Ty::Array(_) => Ty::Array(&parts[0]),
            Ty::Map(_) => Ty::Map(self.alloc([parts[0], parts[1]])),
            Ty::Projection(named) => self.projection(parts[0], named.name),
            Ty::Associated(named) => Ty::Associated(self.alloc(Named { ty: parts[0], ..*named })),
            Ty::Function(bounds) => Ty::Function(self.rebound(bounds, env)),
            Ty::Lambda(function, inner) => Ty::Lambda(function, self.compose(inner, env)),
            Ty::Object(scope, inner) => Ty::Object(scope, self.compose(inner, env)),
            Ty::Unknown | Ty::Null | Ty::Module(_) | Ty::Param(_) => ty,
        }
    }

    pub(super) fn rebound(&mut self, bounds: &[Bound<'a>], env: Env<'a>) -> &'a [Bound<'a>] {
        self.map(bounds, |eval, bound| Bound { env: eval.compose(bound.env, env), ..bound })
    }

    /// The environment that applies `inner` and then `outer`.
    fn compose(&mut self, inner: Env<'a>, outer: Env<'a>) -> Env<'a> {
        if inner.is_empty() {
            return outer;
        }
        let mut all =
            self.map(inner, |eval, (slot, ty)| (slot, eval.substitute(ty, outer))).to_vec();
        all.extend(outer.iter().filter(|it| !inner.iter().any(|own| own.0 == it.0)));
        self.slice(&all[..all.len().min(MAX_ENV)])
    }

    pub(crate) fn declared_bound(&mut self, param: InFile<GenericId>) -> Ty<'a> {
        let bound = self.facts(param.file)[param.id].bound;
        bound.map_or(Ty::Unknown, |bound| self.ty(param.with(bound)))
    }

    /// What is known of the values of a type parameter or of an associated type.
    pub(crate) fn upper_bound(&mut self, ty: Ty<'a>) -> Ty<'a> {
        match ty {
            Ty::Param(param) => self.declared_bound(param),
            Ty::Projection(&Named { name, ty: of }) => {
                let member = self.member(of, name, self.projected_space());
                self.projected(member)
            }
            _ => ty,
        }
    }

    fn projected_space(&self) -> Space {
        if self.traits.has_associated_types { Space::TYPE } else { Space::VALUE }
    }

    fn projected(&mut self, member: Entity<'a>) -> Ty<'a> {
        if self.traits.has_associated_types {
            self.named_type(member, &[])
        } else {
            self.value_of(member)
        }
    }

    /// The associated type of a name, or in TypeScript the type of that member.
    pub(crate) fn projection(&mut self, of: Ty<'a>, name: Name<'a>) -> Ty<'a> {
        if let Some(given) = self.step(None, |eval| eval.stated_association(of, name)) {
            return given;
        }
        let pending = Ty::Projection(self.alloc(Named { name, ty: of }));
        match of.pointee() {
            Ty::Unknown | Ty::Null => Ty::Unknown,
            Ty::Param(_) | Ty::Projection(_) | Ty::This(_) => pending,
            Ty::Foreign(..) => self.out_of_library(of.pointee(), &[]),
            _ => {
                let member = self.member(of, name, self.projected_space());
                let is_open = |def| self.symbol(def).flags.contains(SymbolFlags::ABSTRACT);
                match member {
                    _ if member.def().is_some_and(is_open) => pending,
                    Entity::Value(Ty::Foreign(..)) => self.out_of_library(of.bare(), &[]),
                    _ => self.projected(member),
                }
            }
        }
    }

    /// The value that `Name = T` among a type's arguments, or its bounds', gives.
    fn stated_association(&mut self, of: Ty<'a>, name: Name<'a>) -> Option<Ty<'a>> {
        if !self.traits.has_associated_types {
            return None;
        }
        let stated = |ty: Ty<'a>| {
            ty.parts().iter().find_map(|argument| match argument {
                Ty::Associated(named) if named.name == name => Some(named.ty),
                _ => None,
            })
        };
        match of.bare() {
            Ty::Foreign(..) => stated(of.bare()),
            Ty::Instance(def, arguments) => stated(of.bare()).or_else(|| {
                let inherited = self.lineage(def).types.iter().find_map(|&it| stated(it))?;
                let env = self.env_of(def, arguments, &[]);
                Some(self.substitute(inherited, env))
            }),
            Ty::Both(parts) => parts
                .iter()
                .find_map(|&it| self.step(None, |eval| eval.stated_association(it, name))),
            Ty::Param(_) | Ty::Projection(_) => {
                let bound = self.upper_bound(of.bare());
                self.step(None, |eval| eval.stated_association(bound, name))
            }
            _ => None,
        }
    }

    /// Fills the open slots that occur in `pattern` from the corresponding parts of `actual`.
    pub(crate) fn unify(&mut self, pattern: Ty<'a>, actual: Ty<'a>, slots: &mut Inference<'a>) {
        if !actual.is_vague() && slots.iter().any(|slot| slot.1.is_unknown()) {
            self.step((), |eval| eval.unify_known(pattern, actual, slots));
        }
    }

    fn unify_known(&mut self, pattern: Ty<'a>, actual: Ty<'a>, slots: &mut Inference<'a>) {
        match (pattern, actual) {
            (Ty::Param(param), _) => {
                let slot = slots.iter_mut().find(|slot| slot.0 == Slot::Param(param));
                if let Some(slot) = slot.filter(|slot| slot.1.is_unknown()) {
                    slot.1 = actual;
                    let bound = self.declared_bound(param);
                    self.unify(bound, actual, slots);
                }
            }
            (Ty::Pointer(&inner), Ty::Pointer(&given)) => self.unify(inner, given, slots),
            (Ty::Pointer(&inner), _) => self.unify(inner, actual, slots),
            (Ty::Both(parts), _) => parts.iter().for_each(|&it| self.unify(it, actual, slots)),
            (Ty::Union(options), _) => {
                // `T | Promise<T>` takes a promise apart before it takes it whole.
                for is_bare in [false, true] {
                    for &option in options.iter().filter(|it| matches!(it, Ty::Param(_)) == is_bare)
                    {
                        self.unify(option, actual, slots);
                    }
                }
            }
            (_, Ty::Pointer(&given) | Ty::This(&given)) => self.unify(pattern, given, slots),
            (_, Ty::Union(options)) => {
                options.iter().for_each(|&it| self.unify(pattern, it, slots))
            }
            (Ty::Lambda(..), _) => self.unify_functions(pattern, actual, slots),
            (Ty::Instance(..), Ty::Lambda(..) | Ty::Function(_) | Ty::Class(_)) => {
                self.unify_functions(pattern, actual, slots);
            }
            (Ty::Instance(_, []), _) => {}
            (Ty::Instance(def, parts), _) => self.unify_instance(def, parts, actual, slots),
            (Ty::Array(_) | Ty::Map(_), Ty::Instance(..) | Ty::Param(_)) => {
                let source = self.upper_bound(actual);
                let source = self.underlying(source);
                if source.def().is_none() {
                    self.unify(pattern, source, slots);
                }
            }
            (Ty::Object(scope, env), _) => {
                for binding in self.tree.bindings(scope).iter().take(MAX_ENV) {
                    let name = self.name(scope.file, binding.name);
                    let [wanted, given] = [Ty::Object(scope, env), actual].map(|holder| {
                        let member = self.member(holder, name, Space::VALUE);
                        self.value_of(member)
                    });
                    self.unify(wanted, given, slots);
                }
            }
            _ if std::mem::discriminant(&pattern) == std::mem::discriminant(&actual) => {
                for (&part, &given) in pattern.parts().iter().zip(actual.parts()) {
                    self.unify(part, given, slots);
                }
            }
            _ => {}
        }
    }

    fn unify_instance(
        &mut self,
        def: Def,
        parts: &'a [Ty<'a>],
        actual: Ty<'a>,
        slots: &mut Inference<'a>,
    ) {
        let seen = self.as_ancestor(actual, def);
        let is_iterable = self.traits.iterables.iter().any(|&it| self.builtin(it) == Some(def));
        for (position, &part) in parts.iter().enumerate() {
            let (part, given) = match (part, seen) {
                (Ty::Associated(named), _) => (named.ty, self.projection(actual, named.name)),
                (_, Some(seen)) => (part, seen.argument(position)),
                (_, None) if is_iterable && position == 0 => (part, self.element(actual)),
                (_, None) => continue,
            };
            self.unify(part, given, slots);
        }
    }

    fn unify_functions(&mut self, pattern: Ty<'a>, actual: Ty<'a>, slots: &mut Inference<'a>) {
        let Some((wanted, wanted_env)) = self.signature(pattern) else { return };
        let result = self.returns(wanted);
        let result = self.substitute(result, wanted_env);
        if let Ty::Class(&instance) = actual {
            return self.unify(result, instance, slots);
        }
        let Some((given, given_env)) = self.signature(actual) else { return };
        let (ours, theirs) =
            (&self.facts(wanted.file)[wanted.id], &self.facts(given.file)[given.id]);
        // The given function's own type parameters follow from what it will be called with.
        let mut own: Inference<'a> =
            theirs.generics.iter().map(|&it| (Slot::Param(given.with(it)), Ty::Unknown)).collect();
        own.extend(given_env);
        for (parameter, other) in ours.parameters.iter().zip(&theirs.parameters) {
            let (Some(parameter), Some(other)) = (parameter.declared, other.declared) else {
                continue;
            };
            let (parameter, other) = (self.ty(wanted.with(parameter)), self.ty(given.with(other)));
            let parameter = self.substitute(parameter, wanted_env);
            let passed = self.substitute(parameter, self.slice(slots));
            self.unify(other, passed, &mut own);
            let other = self.substitute(other, self.slice(&own));
            self.unify(parameter, other, slots);
        }
        let is_open = |ty| match ty {
            Ty::Param(param) => {
                slots.iter().any(|it| it.0 == Slot::Param(param) && it.1.is_unknown())
            }
            _ => matches!(ty, Ty::Lambda(..) | Ty::Object(..)),
        };
        if result.has(&is_open) {
            let returned = self.result_of_signature(actual, given);
            let returned = self.substitute(returned, self.slice(&own));
            self.unify(result, returned, slots);
        }
    }
}
