//! Expressions read as types.

use codeweft_facts::{
    Def, Expr, Id, Literal, Receiver, Scope, ScopeId, ScopeKind, Space, SymbolId, SymbolKind,
};

use super::{Bound, Entity, Eval, Named, Question, Site, Ty};
use crate::tree::InFile;

/// Parts beyond these are dropped, which keeps the comparison of types cheap.
pub(super) const MAX_PARTS: usize = 16;

impl<'a> Eval<'a> {
    /// The type that an expression spells.
    pub(crate) fn ty(&mut self, site: Site) -> Ty<'a> {
        self.remembered(Question::Type, site, |eval| eval.spelled(site))
    }

    fn spelled(&mut self, site: Site) -> Ty<'a> {
        let facts = self.facts(site.file);
        let each = |eval: &mut Self, list| {
            let items: &[_] = &facts[list];
            eval.map(&items[..items.len().min(MAX_PARTS)], |eval, it| eval.ty(site.with(it)))
        };
        match self.expr(site) {
            Expr::Name { .. } | Expr::Member { .. } | Expr::Module(_) => self.applied(site, &[]),
            Expr::Apply { base, arguments } => {
                let arguments = each(self, arguments);
                self.applied(site.with(base), arguments)
            }
            Expr::Index { object, index } => self.indexed_type(site.with(object), site.with(index)),
            Expr::SelfType(scope) | Expr::This(scope) => self.self_type(site.with(scope)),
            Expr::Keyword { name, value } => {
                let ty = self.ty(site.with(value));
                Ty::Associated(self.alloc(Named { name: self.name(site.file, name), ty }))
            }
            Expr::Pointer(inner) => {
                let inner = self.ty(site.with(inner));
                self.pointer(inner)
            }
            Expr::ArrayOf(item) => {
                let item = self.ty(site.with(item));
                self.array(item)
            }
            Expr::Map { key, value } => {
                let (key, value) = (self.ty(site.with(key)), self.ty(site.with(value)));
                self.dictionary(key, value)
            }
            Expr::Tuple(items) => Ty::Tuple(each(self, items)),
            Expr::Either(options) => {
                let options = each(self, options);
                self.union(options)
            }
            Expr::Both(parts) => Ty::Both(each(self, parts)),
            Expr::Literal { kind, .. } => self.literal(kind),
            Expr::Template(_) => self.literal(Literal::String),
            Expr::Lambda(function) => Ty::Lambda(site.with(function), &[]),
            Expr::Object(scope) => Ty::Object(site.with(scope), &[]),
            Expr::TypeOf(value) => self.value(site.with(value)),
            Expr::ClassOf(instance) => {
                let instance = self.ty(site.with(instance));
                self.class_of(instance)
            }
            Expr::Qualified { ty, as_trait } => {
                let (ty, as_trait) = (self.ty(site.with(ty)), self.ty(site.with(as_trait)));
                if ty.def().is_some() { ty } else { Ty::Both(self.slice(&[as_trait, ty])) }
            }
            Expr::Expected { call, position } => self.expected_argument(site.with(call), position),
            Expr::Await(inner) => {
                let inner = self.ty(site.with(inner));
                self.awaited(inner)
            }
            Expr::Element(inner) | Expr::Spread(inner) => {
                let inner = self.ty(site.with(inner));
                self.element(inner)
            }
            // A base class that a function makes, or a type that a call stands for.
            Expr::Call { .. } | Expr::Parameter { .. } => {
                let value = self.value(site);
                self.named_type(Entity::Value(value), &[])
            }
            _ => Ty::Unknown,
        }
    }

    fn applied(&mut self, site: Site, arguments: &'a [Ty<'a>]) -> Ty<'a> {
        if let Expr::Member { object, name, .. } = self.expr(site)
            && self.traits.has_associated_types
            && let Ty::Class(&of) = self.value(site.with(object))
            && of.def().is_none_or(|def| self.symbol(def).kind != SymbolKind::Enum)
        {
            return self.projection(of, self.name(site.file, name));
        }
        let entity = self.entity_in(site, Space::TYPE | Space::TAG);
        let ty = self.named_type(entity, arguments);
        self.program.rules(site.file).special_type(self, entity, arguments).unwrap_or(ty)
    }

    fn indexed_type(&mut self, object: Site, index: Site) -> Ty<'a> {
        let whole = self.ty(object);
        if let Expr::Literal { kind: Literal::String, text } = self.expr(index) {
            return self.projection(whole, self.name(index.file, text));
        }
        self.indexed(whole, Some(index)).or_else(|| {
            // With a key that is not known, it is the type of any member.
            let scope = match whole {
                Ty::Object(scope, _) => Some(scope),
                _ => whole
                    .def()
                    .and_then(|def| Some(InFile::new(def.file, self.symbol(def).members?))),
            };
            let Some(scope) = scope else { return Ty::Unknown };
            let members = self.tree.bindings(scope);
            self.union_of(&members[..members.len().min(MAX_PARTS * 4)], |eval, member| {
                eval.projection(whole, eval.name(scope.file, member.name))
            })
        })
    }

    /// The type that an entity names, with these type arguments.
    pub(crate) fn named_type(&mut self, entity: Entity<'a>, arguments: &'a [Ty<'a>]) -> Ty<'a> {
        match entity {
            Entity::Symbols(bounds) => {
                // Types of one name may differ in the number of their parameters.
                let takes = |it: &&Bound<'a>| self.symbol(it.def).generics.len() == arguments.len();
                let fitting =
                    bounds.iter().filter(|it| !self.symbol(it.def).kind.is_data()).find(takes);
                self.type_of_symbol(*fitting.unwrap_or(&bounds[0]), arguments)
            }
            Entity::Refined(def, _) => self.type_of_symbol(Bound::plain(def), arguments),
            Entity::Value(Ty::Class(&Ty::Instance(def, _))) if !arguments.is_empty() => {
                Ty::Instance(def, arguments)
            }
            Entity::Value(Ty::Class(&instance)) => instance,
            Entity::Value(Ty::Foreign(key, _)) => Ty::Foreign(key, arguments),
            Entity::Value(Ty::Function(bounds)) => self.type_of_symbol(bounds[0], arguments),
            Entity::Value(Ty::Module(module)) => {
                let value = self.rules.module_value(self, module);
                self.step(Ty::Unknown, |eval| eval.named_type(value, arguments))
            }
            Entity::Value(Ty::Union(options)) => {
                self.union_of(options, |eval, it| eval.named_type(Entity::Value(it), arguments))
            }
            Entity::Either(options) => {
                self.union_of(options, |eval, option| eval.named_type(option, arguments))
            }
            Entity::Value(_) | Entity::Missing => Ty::Unknown,
        }
    }

    fn type_of_symbol(&mut self, bound: Bound<'a>, arguments: &'a [Ty<'a>]) -> Ty<'a> {
        let (def, symbol) = (bound.def, self.symbol(bound.def));
        let meant = match symbol.kind {
            SymbolKind::TypeAlias => symbol.ty,
            SymbolKind::Variant => {
                return self.tree.parent(def).map_or(Ty::Unknown, |it| Ty::Instance(it, arguments));
            }
            SymbolKind::Macro => symbol.value,
            kind if kind.is_data() => symbol.value.filter(|_| self.traits.is_dynamic),
            SymbolKind::Module if !self.traits.is_dynamic => return Ty::Unknown,
            _ => return self.instance(self.program.extensions.main(def), arguments),
        };
        let Some(meant) = meant else { return Ty::Unknown };
        let meant = self.ty(InFile::new(def.file, meant));
        match meant {
            Ty::Instance(class, []) if symbol.generics.is_empty() => Ty::Instance(class, arguments),
            _ => {
                let arguments = self.with_defaults(def, arguments);
                let env = self.env_of(def, arguments, bound.env);
                self.substitute(meant, env)
            }
        }
    }

    fn instance(&mut self, def: Def, arguments: &'a [Ty<'a>]) -> Ty<'a> {
        Ty::Instance(def, self.with_defaults(def, arguments))
    }

    fn with_defaults(&mut self, def: Def, given: &'a [Ty<'a>]) -> &'a [Ty<'a>] {
        let (facts, generics) = (self.facts(def.file), &self.symbol(def).generics);
        let count = given.iter().take_while(|it| !matches!(it, Ty::Associated(_))).count();
        if generics.get(count).is_none_or(|&next| facts[next].default.is_none()) {
            return given;
        }
        let mut arguments = given[..count].to_vec();
        for default in generics[count..].iter().map_while(|&generic| facts[generic].default) {
            let default = self.ty(InFile::new(def.file, default));
            let earlier = self.env_of(def, &arguments, &[]);
            arguments.push(self.substitute(default, earlier));
        }
        arguments.extend(&given[count..]);
        self.slice(&arguments)
    }

    /// The class whose instances have a type.
    pub(crate) fn class_of(&mut self, instance: Ty<'a>) -> Ty<'a> {
        match instance {
            Ty::Unknown | Ty::Foreign(..) => instance,
            Ty::Union(options) => self.union_of(options, Self::class_of),
            _ => Ty::Class(self.alloc(instance)),
        }
    }

    pub(super) fn pointer(&self, to: Ty<'a>) -> Ty<'a> {
        if to.is_unknown() { to } else { Ty::Pointer(self.alloc(to)) }
    }

    /// An instance of a type as its own code sees it, with its parameters as arguments.
    pub(crate) fn own_instance(&mut self, def: Def) -> Ty<'a> {
        let symbol = self.symbol(def);
        if let Some(extended) = symbol.extends.filter(|_| !symbol.kind.is_type()) {
            return match self.ty(InFile::new(def.file, extended)) {
                Ty::Instance(subject, []) if self.traits.reopens_types => {
                    self.as_extended_by(subject, def)
                }
                subject => subject,
            };
        }
        let parameters = self.map(&symbol.generics, |_, it| Ty::Param(InFile::new(def.file, it)));
        Ty::Instance(self.program.extensions.main(def), parameters)
    }

    /// A type with its parameters as arguments, or an extension's own where that has a namesake.
    fn as_extended_by(&mut self, subject: Def, extension: Def) -> Ty<'a> {
        let (ours, theirs) = (self.facts(extension.file), self.facts(subject.file));
        let own = &self.symbol(extension).generics;
        let arguments =
            self.map(&self.symbol(subject).generics, |_, generic| {
                let namesake =
                    own.iter().find(|&&it| ours[ours[it].name] == theirs[theirs[generic].name]);
                Ty::Param(namesake.map_or(InFile::new(subject.file, generic), |&it| {
                    InFile::new(extension.file, it)
                }))
            });
        Ty::Instance(subject, arguments)
    }

    /// The type that the code in a scope belongs to.
    pub(crate) fn self_type(&mut self, start: InFile<ScopeId>) -> Ty<'a> {
        let facts = self.facts(start.file);
        for scope in std::iter::successors(Some(start.id), |&scope| facts[scope].parent) {
            let owner = match facts[scope].kind {
                ScopeKind::Members(owner) => owner,
                ScopeKind::Function(function) => {
                    let function = &facts[function];
                    let has_instances = |&it: &SymbolId| {
                        facts[it].members.is_some() && facts[it].kind.is_function()
                    };
                    match function.symbol {
                        Some(symbol) if facts[symbol].extends.is_some() => symbol,
                        Some(symbol) if has_instances(&symbol) => symbol,
                        _ if function.receiver == Receiver::Dynamic => return Ty::Unknown,
                        _ if function.receiver == Receiver::None => continue,
                        _ => match facts[scope].parent {
                            Some(outer) if facts[outer].kind == ScopeKind::Object => {
                                return Ty::Object(start.with(outer), &[]);
                            }
                            _ => continue,
                        },
                    }
                }
                // The bounds and supertypes of a generic type or block are written around its members.
                ScopeKind::Block if self.traits.has_associated_types => {
                    let next = facts.scopes.items().get(scope.index() + 1);
                    match next.filter(|next| next.parent == Some(scope) && scope == start.id) {
                        Some(&Scope { kind: ScopeKind::Members(owner), .. }) => owner,
                        _ => continue,
                    }
                }
                _ => continue,
            };
            let instance = self.own_instance(Def { file: start.file, symbol: owner });
            let is_final = facts[owner].kind == SymbolKind::Impl && !self.traits.reopens_types
                || instance.def().is_none();
            return if is_final { instance } else { Ty::This(self.alloc(instance)) };
        }
        Ty::Unknown
    }
}
