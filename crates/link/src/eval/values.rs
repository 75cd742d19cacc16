//! Expressions read as values.

use codeweft_facts::{Expr, Literal, Receiver, ScopeId, ScopeKind, Space, StrId, SymbolKind};

use super::types::MAX_PARTS;
use super::{Entity, Eval, Question, Site, Ty};
use crate::tree::InFile;

impl<'a> Eval<'a> {
    /// The type of an expression's value.
    pub(crate) fn value(&mut self, site: Site) -> Ty<'a> {
        match self.expr(site) {
            Expr::Unknown => Ty::Unknown,
            Expr::Lambda(function) => Ty::Lambda(site.with(function), &[]),
            Expr::Object(scope) => Ty::Object(site.with(scope), &[]),
            Expr::Literal { kind, .. } => self.literal(kind),
            Expr::Template(_) => self.literal(Literal::String),
            Expr::Name { .. } | Expr::Member { .. } | Expr::Module(_) => {
                let entity = self.entity(site);
                match (self.value_of(entity), self.expr(site)) {
                    // A library's constant is not of a type that bears its name.
                    (Ty::Foreign(_, []), Expr::Member { name, .. })
                        if entity.is_foreign()
                            && !self.facts(site.file)[name].contains(char::is_lowercase) =>
                    {
                        Ty::FOREIGN
                    }
                    (ty, _) => ty,
                }
            }
            _ => self.remembered(Question::Value, site, |eval| eval.computed(site)),
        }
    }

    fn computed(&mut self, site: Site) -> Ty<'a> {
        let facts = self.facts(site.file);
        let each = |eval: &mut Self, list| {
            let items: &[_] = &facts[list];
            eval.map(&items[..items.len().min(MAX_PARTS)], |eval, it| eval.value(site.with(it)))
        };
        let of = |eval: &mut Self, inner, then: fn(&mut Self, Ty<'a>) -> Ty<'a>| {
            let inner = eval.value(site.with(inner));
            then(eval, inner)
        };
        match self.expr(site) {
            Expr::This(scope) => self.this(site.with(scope)),
            Expr::Super(scope) => self.parent_type(site.with(scope)),
            Expr::Parameter { function, position } => self.parameter(site.with(function), position),
            Expr::Call { .. } | Expr::New { .. } => self.result(site),
            Expr::Keyword { value, .. } => self.value(site.with(value)),
            Expr::Spread(inner) | Expr::Element(inner) => of(self, inner, Self::element),
            Expr::Key(inner) => of(self, inner, Self::key),
            Expr::Await(inner) => of(self, inner, Self::awaited),
            Expr::Try(inner) => of(self, inner, |eval, ty| eval.rules.unwrapped(eval, ty)),
            Expr::Pointer(inner) => of(self, inner, |eval, ty| eval.pointer(ty)),
            Expr::Deref(inner) if matches!(facts[inner], Expr::This(_)) => {
                of(self, inner, |_, ty| ty)
            }
            Expr::Deref(inner) => of(self, inner, |eval, ty| match ty {
                Ty::Pointer(&to) | Ty::Array(&to) => to,
                _ => eval.rules.dereferenced(eval, ty),
            }),
            Expr::Index { object, index } => match self.value(site.with(object)) {
                Ty::Class(&Ty::Instance(def, _)) if !self.symbol(def).generics.is_empty() => {
                    let argument = self.ty(site.with(index));
                    let arguments =
                        if let Ty::Tuple(all) = argument { all } else { self.slice(&[argument]) };
                    self.class_of(Ty::Instance(def, arguments))
                }
                container => self.indexed(container, Some(site.with(index))),
            },
            Expr::Nth { of, position } => {
                let whole = self.value(site.with(of));
                self.nth(whole, position as usize)
            }
            Expr::Payload { of, variant, field } => {
                self.payload(site.with(of), site.with(variant), field)
            }
            Expr::Cast { value, ty } => {
                let ty = self.ty(site.with(ty));
                if !self.traits.completes_declared_types || !ty.has(&Ty::is_unknown) {
                    return ty;
                }
                let value = self.value(site.with(value));
                self.completed(ty, value)
            }
            Expr::Sequence(items) => {
                let items = each(self, items);
                let item = self.union(items);
                self.sequence(item)
            }
            Expr::Tuple(items) => Ty::Tuple(each(self, items)),
            Expr::Map { key, value } => {
                let (key, value) = (self.value(site.with(key)), self.value(site.with(value)));
                self.dictionary(key, value)
            }
            Expr::Either(options) => {
                let options = each(self, options);
                self.rules.common_type(self, options)
            }
            Expr::Binary { operator, left, right } => {
                let (left, right) = (self.value(site.with(left)), self.value(site.with(right)));
                self.rules.operation(self, operator, left, right)
            }
            Expr::Apply { base, .. } => match self.value(site.with(base)) {
                Ty::Class(_) | Ty::Foreign(..) => self.type_as_value(site),
                function => function,
            },
            _ => self.type_as_value(site),
        }
    }

    fn type_as_value(&mut self, site: Site) -> Ty<'a> {
        let instance = self.ty(site);
        self.class_of(instance)
    }

    pub(crate) fn literal(&mut self, kind: Literal) -> Ty<'a> {
        match kind {
            Literal::Null => Ty::Null,
            _ => self.builtin_instance(self.rules.literal(kind), &[]),
        }
    }

    fn this(&mut self, start: InFile<ScopeId>) -> Ty<'a> {
        let facts = self.facts(start.file);
        let instance = self.self_type(start);
        let mut scopes = std::iter::successors(Some(start.id), |&scope| facts[scope].parent);
        let receiver = scopes.find_map(|scope| match facts[scope].kind {
            ScopeKind::Function(it) => Some(facts[it].receiver).filter(|&it| it != Receiver::None),
            ScopeKind::Members(_) => Some(Receiver::Instance),
            _ => None,
        });
        if receiver == Some(Receiver::Type) { self.class_of(instance) } else { instance }
    }

    /// The type of a field of the variant or struct that a pattern matched.
    fn payload(&mut self, matched: Site, variant: Site, field: StrId) -> Ty<'a> {
        let name = self.name(matched.file, field);
        let matched = self.value(matched).pointee();
        let entity = self.entity(variant);
        let Some(def) = entity.def().filter(|&def| self.symbol(def).kind == SymbolKind::Variant)
        else {
            let named = self.named_type(entity, &[]);
            let whole = if named.def() == matched.def() { matched } else { named };
            let member = self.member(whole, name, Space::FIELD | Space::VALUE);
            return self.value_of(member);
        };
        let symbol = self.symbol(def);
        let parameters = symbol.function.map_or(&[][..], |it| &self.facts(def.file)[it].parameters);
        let positional = name.text.parse().ok().and_then(|at: usize| parameters.get(at)?.declared);
        let declared = match (positional, symbol.members) {
            (Some(declared), _) => self.ty(InFile::new(def.file, declared)),
            (None, Some(members)) => {
                let field = self.bound_in(InFile::new(def.file, members), name, Space::all());
                self.value_of(field)
            }
            (None, None) => return Ty::Unknown,
        };
        let Some(owner) = self.tree.parent(def) else { return declared };
        if let Ty::Foreign(..) = matched
            && !self.symbol(owner).generics.is_empty()
        {
            return self.out_of_library(matched, &[]);
        }
        let matched = if let Ty::Union(options) = matched { options[0] } else { matched };
        let arguments = if matched.def() == Some(owner) { matched.bare().parts() } else { &[] };
        let env = self.env_of(owner, arguments, &[]);
        self.substitute(declared, env)
    }

    /// A declared type with its holes filled from a value of it.
    pub(crate) fn completed(&mut self, declared: Ty<'a>, value: Ty<'a>) -> Ty<'a> {
        match (declared, value.pointee()) {
            (Ty::Unknown, _) => value,
            (Ty::Instance(def, holes), Ty::Instance(other, known)) if def == other => {
                let positions: Vec<usize> = (0..holes.len().max(known.len())).collect();
                let filled = self.map(&positions, |eval, at| {
                    let (hole, known) = (declared.argument(at), value.argument(at));
                    eval.step(hole, |eval| eval.completed(hole, known))
                });
                Ty::Instance(def, filled)
            }
            _ => declared,
        }
    }

    /// The type of what a library gives, when it was given these values. It is the library's own,
    /// unless something of the project went in and may come out again.
    pub(crate) fn out_of_library(&mut self, source: Ty<'a>, inputs: &[Ty<'a>]) -> Ty<'a> {
        let is_dynamic = self.traits.is_dynamic;
        let may_be_ours = |ty: Ty<'a>| match ty {
            Ty::Instance(def, _) => !self.tree.is_stub(def.file),
            Ty::Function(_) | Ty::Lambda(..) | Ty::Object(..) | Ty::Param(_) => true,
            Ty::Unknown => is_dynamic,
            _ => false,
        };
        let inputs = if self.traits.libraries_pass_values_on { inputs } else { &[] };
        if source.parts().iter().chain(inputs).any(|input| input.has(&may_be_ours)) {
            Ty::Unknown
        } else {
            Ty::FOREIGN
        }
    }

    /// The type of the value that an entity has.
    pub(crate) fn value_of(&mut self, entity: Entity<'a>) -> Ty<'a> {
        match entity {
            Entity::Missing => Ty::Unknown,
            Entity::Value(ty) | Entity::Refined(_, &ty) => ty,
            Entity::Symbols(bounds) => self.symbol_value(bounds),
            Entity::Either(options) => self.union_of(options, Self::value_of),
        }
    }
}
