//! The types that definitions have: variables, fields, parameters and results.

use codeweft_facts::{Def, FunctionId, Literal, ParameterKind, Space, SymbolFlags, SymbolKind};

use super::scopes::View;
use super::{Bound, Entity, Eval, Module, Question, Ty};
use crate::tree::InFile;

impl<'a> Eval<'a> {
    /// The type of a definition, or of its overloads, used as a value.
    pub(super) fn symbol_value(&mut self, bounds: &'a [Bound<'a>]) -> Ty<'a> {
        let is_setter = |it: &&Bound<'a>| self.symbol(it.def).flags.contains(SymbolFlags::SETTER);
        let bound = *bounds.iter().find(|it| !is_setter(it)).unwrap_or(&bounds[0]);
        let (def, symbol) = (bound.def, self.symbol(bound.def));
        match symbol.kind {
            SymbolKind::Module => self.module_of(def),
            SymbolKind::Variant if symbol.function.is_none() || !self.traits.calls_variants => {
                let owner = self.tree.parent(def).filter(|&it| self.symbol(it).kind.is_type());
                owner.map_or(Ty::FOREIGN, |owner| Ty::Instance(owner, &[]))
            }
            SymbolKind::Property if symbol.function.is_some() => {
                let getter = symbol.function.map(|function| InFile::new(def.file, function));
                let ty = getter.map_or(Ty::Unknown, |getter| self.returns(getter));
                self.substitute(ty, bound.env)
            }
            SymbolKind::Macro if symbol.function.is_none() => self.stored(def),
            kind if kind.is_data() || kind == SymbolKind::Property => {
                let stored = self.stored(def);
                let stored = self.substitute(stored, bound.env);
                self.rules.field_value(self, bound, stored)
            }
            kind if kind.is_type() || kind == SymbolKind::TypeAlias => {
                match self.named_type(Entity::Symbols(bounds), &[]) {
                    // Defaults stand in only where nothing is inferred.
                    Ty::Instance(def, _) if kind.is_type() => self.class_of(Ty::Instance(def, &[])),
                    instance => self.class_of(instance),
                }
            }
            _ => Ty::Function(bounds),
        }
    }

    /// The module that a module's symbol stands for.
    pub(crate) fn module_of(&mut self, def: Def) -> Ty<'a> {
        let own = self.symbol(def).members.map(|scope| InFile::new(def.file, scope));
        let Some(scope) = self.program.rules(def.file).module_body(def).or(own) else {
            return Ty::Unknown;
        };
        let shared = self.program.namespaces.of_scope(scope);
        Ty::Module(shared.map_or(Module::Scope(scope), Module::Namespace))
    }

    /// The type of a variable or field: as declared, or else of all that is stored in it.
    pub(crate) fn stored(&mut self, def: Def) -> Ty<'a> {
        self.remembered(Question::Stored, InFile::new(def.file, def.symbol), |eval| {
            let (facts, symbol) = (eval.facts(def.file), eval.symbol(def));
            if let Some(declared) = symbol.ty {
                return eval.ty(InFile::new(def.file, declared));
            }
            let name = eval.name(def.file, symbol.name);
            let scope = symbol.parent.and_then(|parent| facts[parent].members);
            let later = scope.map_or(&[][..], |it| facts.bindings_named(it, name.text, name.key));
            let inherited = match eval.tree.parent(def).filter(|_| symbol.kind == SymbolKind::Field)
            {
                Some(owner) if !eval.symbol(owner).bases.is_empty() => {
                    let instance = eval.own_instance(owner);
                    eval.member_above(instance, instance, name, Space::all())
                }
                _ => Entity::Missing,
            };
            // A parent's declaration binds the subclasses, whatever they store.
            let is_declared = inherited.def().is_some_and(|it| eval.symbol(it).ty.is_some());
            let declared = if is_declared && eval.traits.inherits_field_types {
                eval.value_of(inherited)
            } else {
                Ty::Unknown
            };
            declared.or_else(|| match eval.assigned(def.file, symbol.value, later, View::OUTSIDE) {
                vague if vague.is_vague() => eval.value_of(inherited).or_else(|| vague),
                assigned => assigned,
            })
        })
    }

    /// The type that a function's body sees for a parameter.
    pub(crate) fn parameter(&mut self, function: InFile<FunctionId>, position: u32) -> Ty<'a> {
        if let Some((_, ty)) = self.assumed.filter(|it| it.0 == function && position == 0) {
            return ty;
        }
        let parameters = &self.facts(function.file)[function.id].parameters;
        let Some(parameter) = parameters.get(position as usize) else { return Ty::Unknown };
        let item = match parameter.declared {
            Some(declared) => self.ty(function.with(declared)),
            None if parameter.kind != ParameterKind::Positional && parameter.default.is_none() => {
                Ty::Unknown
            }
            None => self
                .expected_parameter(function, position as usize)
                .or_else(|| self.rules.untyped_parameter(self, function, position as usize))
                .or_else(|| {
                    let default = parameter.default.map(|it| self.value(function.with(it)));
                    default.filter(|ty| !ty.is_vague()).unwrap_or(Ty::Unknown)
                }),
        };
        match parameter.kind {
            ParameterKind::Rest => self.sequence(item),
            ParameterKind::KeywordRest => {
                let key = self.literal(Literal::String);
                self.dictionary(key, item)
            }
            ParameterKind::Positional | ParameterKind::Keyword => item,
        }
    }

    /// The type of a function's result, when its first parameter has a type that it does not declare.
    pub(crate) fn returns_given(&mut self, id: InFile<FunctionId>, first: Ty<'a>) -> Ty<'a> {
        self.step(Ty::Unknown, |eval| {
            // What follows from the assumption must not be remembered beyond it.
            let (assumed, depth, fuel) = (Some((id, first)), eval.depth, eval.fuel);
            let mut inner =
                Self { assumed, depth, fuel, ..Self::new(eval.program, eval.arena, eval.home) };
            let result = inner.returns(id);
            eval.fuel = inner.fuel;
            result
        })
    }

    /// The type of a function's result, in terms of its own type parameters.
    pub(crate) fn returns(&mut self, id: InFile<FunctionId>) -> Ty<'a> {
        self.remembered(Question::Returns, id, |eval| {
            let function = &eval.facts(id.file)[id.id];
            let rules = eval.program.rules(id.file);
            let values = |eval: &mut Self, exprs: &[_]| {
                let options = eval.map(exprs, |eval, expr| eval.value(id.with(expr)));
                rules.common_type(eval, options)
            };
            let result = match function.returns {
                Some(declared) => eval.ty(id.with(declared)),
                None if !function.yielded.is_empty() => {
                    let item = values(eval, &function.yielded);
                    let generator = rules.traits().generators[usize::from(function.is_async)];
                    eval.builtin_instance(generator, &[item])
                }
                None if function.returned.is_empty() => Ty::Null,
                None => values(eval, &function.returned),
            };
            let is_wrapped = function.returns.is_none() || rules.traits().wraps_declared_results;
            let result = if function.is_async && is_wrapped && function.yielded.is_empty() {
                rules.future(eval, result)
            } else {
                result
            };
            rules.decorated_result(eval, id, result)
        })
    }
}
