//! The levels through which a bare name is searched.

use codeweft_facts::{
    Def, Expectation, Expr, ExprId, FileFacts, FunctionId, Meaning, ScopeId, ScopeKind, Space,
};

use super::Jvm;
use super::members::{self, as_value, companion, member};
use crate::eval::{Entity, Eval, Module, Site, Ty};
use crate::names::Name;
use crate::namespaces::NamespaceId;
use crate::tree::InFile;

/// The name of the innermost receiver, and of a function type's parameter for its receiver.
const THIS: &str = "this";

/// The parameter that a Kotlin lambda has if it declares none and its type has one.
const IT: &str = "it";

/// Where a name is used.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) scope: InFile<ScopeId>,
    pub(super) at: u32,
}

/// One place to search. It is evaluated only when the search gets there.
#[derive(Clone, Copy)]
pub(super) enum Level {
    /// The variables, functions and type parameters of a block or function.
    Locals(ScopeId),
    Receiver(Implied),
    /// The companion and the nested types of a class.
    Statics(Def),
    Import(ExprId),
    Wildcard(ExprId),
    Package(NamespaceId),
}

/// What gives the code inside it a receiver.
#[derive(Clone, Copy)]
pub(super) enum Implied {
    /// A class, or an extension.
    Own(Def),
    Lambda(FunctionId),
}

impl Jvm {
    /// The levels that may have a name, the nearest first.
    pub(super) fn levels(&self, eval: &Eval<'_>, place: Place, name: Name<'_>) -> Vec<Level> {
        let (file, facts) = (place.scope.file, eval.facts(place.scope.file));
        let mut levels = Vec::with_capacity(16);
        for scope in scopes_around(facts, place.scope.id) {
            let bindings = facts.bindings_named(scope, name.text, name.key);
            let in_force = bindings.iter().rev().filter(|it| it.from <= place.at);
            let defines = in_force.clone().any(|binding| {
                !matches!(binding.meaning, Meaning::Alias(_) | Meaning::Narrowed { .. })
            });
            let package = eval.program.namespaces.of_scope(place.scope.with(scope));
            let is_package_first = defines || self.dialect.prefers_own_names;
            if defines && matches!(facts[scope].kind, ScopeKind::Block | ScopeKind::Function(_)) {
                levels.push(Level::Locals(scope));
            }
            levels.extend(self.implied_by(facts, place.scope.with(scope)).map(Level::Receiver));
            if let ScopeKind::Members(symbol) = facts[scope].kind {
                levels.push(Level::Statics(Def { file, symbol }));
            }
            levels.extend(in_force.filter_map(|binding| match binding.meaning {
                Meaning::Alias(target) => Some(Level::Import(target)),
                _ => None,
            }));
            levels.extend(package.filter(|_| is_package_first).map(Level::Package));
            // An outer package clause is a wildcard of a bare module, and counts last.
            let is_clause = |source: &ExprId| matches!(facts[*source], Expr::Module(_));
            let sources = facts.globs_in(scope).iter().rev().map(|glob| glob.source);
            let sources = sources.filter(|&source| starts_before(facts, source, place.at));
            levels.extend(sources.clone().filter(|it| !is_clause(it)).map(Level::Wildcard));
            levels.extend(package.filter(|_| !is_package_first).map(Level::Package));
            levels.extend(sources.filter(is_clause).map(Level::Wildcard));
        }
        if self.dialect.prefers_own_names {
            levels.sort_by_key(|level| !matches!(level, Level::Locals(_)));
        }
        levels.extend(self.default_imports.iter().copied().map(Level::Package));
        levels
    }

    fn implied_by(&self, facts: &FileFacts, scope: InFile<ScopeId>) -> Option<Implied> {
        let own = |symbol| Implied::Own(Def { file: scope.file, symbol });
        match facts[scope.id].kind {
            ScopeKind::Members(symbol) => Some(own(symbol)),
            ScopeKind::Function(function) if self.dialect.prefers_own_names => {
                match facts[function].symbol {
                    Some(symbol) => facts[symbol].extends.map(|_| own(symbol)),
                    None => Some(Implied::Lambda(function)),
                }
            }
            _ => None,
        }
    }

    /// What a level has of a name, in one name space.
    pub(super) fn in_level<'a>(
        &self,
        eval: &mut Eval<'a>,
        place: Place,
        level: Level,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        let file = place.scope.file;
        match level {
            Level::Locals(scope) => local(eval, place, scope, name, space),
            Level::Receiver(Implied::Own(def)) if space == Space::TYPE => {
                let is_class = eval.symbol(def).kind.is_type();
                let own = if is_class { eval.own_instance(def) } else { Ty::Unknown };
                eval.member(own, name, space)
            }
            Level::Receiver(_) if space == Space::TYPE => Entity::Missing,
            Level::Receiver(implied) => {
                let receiver = self.receiver(eval, place, implied);
                member(eval, receiver, name, space)
            }
            Level::Statics(_) if !self.dialect.prefers_own_names => Entity::Missing,
            Level::Statics(class) => {
                let lineage = if space == Space::TYPE { &[] } else { eval.lineage(class).types };
                let inherited = lineage.iter().skip(1).filter_map(|ty| ty.def());
                let mut found = std::iter::once(class).chain(inherited).filter_map(|class| {
                    let companion = companion(eval, class)?;
                    Some(eval.member(companion, name, space))
                });
                found.find(|it| !it.is_missing()).unwrap_or(Entity::Missing)
            }
            Level::Import(target) => eval.entity_in(place.scope.with(target), space),
            Level::Wildcard(source) => match eval.value(place.scope.with(source)) {
                Ty::Module(Module::Namespace(package)) => {
                    eval.namespace_definitions(package, file, name, space)
                }
                holder => member(eval, holder, name, space),
            },
            Level::Package(package) => eval.namespace_definitions(package, file, name, space),
        }
    }

    /// The type of an implied receiver; null for a lambda that has none.
    pub(super) fn receiver<'a>(
        &self,
        eval: &mut Eval<'a>,
        place: Place,
        implied: Implied,
    ) -> Ty<'a> {
        let declared = declared_receiver(eval, place.scope.file, implied);
        let (facts, this) = (eval.facts(place.scope.file), Name::new(THIS));
        // A test of `this` is about the innermost receiver around the test.
        let mut is_tested = false;
        for scope in scopes_around(facts, place.scope.id) {
            is_tested |= !facts.bindings_named(scope, this.text, this.key).is_empty();
            let Some(inner) = self.implied_by(facts, place.scope.with(scope)) else { continue };
            let is_same = match (inner, implied) {
                (Implied::Own(a), Implied::Own(b)) => a == b,
                (Implied::Lambda(a), Implied::Lambda(b)) => a == b,
                _ => false,
            };
            if is_same && is_tested && !declared.is_vague() {
                let narrowed =
                    eval.narrowed_at(Entity::Value(declared), place.scope, this, place.at);
                return eval.value_of(narrowed);
            } else if is_same {
                break;
            }
            is_tested = is_tested && declared_receiver(eval, place.scope.file, inner).is_vague();
        }
        declared
    }

    /// What a name or a member refers to, where it is not called.
    pub(super) fn named<'a>(
        &self,
        eval: &mut Eval<'a>,
        site: Site,
        space: Space,
    ) -> Option<Entity<'a>> {
        let (found, written) = match eval.expr(site) {
            Expr::Name { name, scope, at, space: written } => {
                let place = Place { scope: site.with(scope), at };
                (self.bare_name(eval, place, eval.name(site.file, name), space), written)
            }
            Expr::Member { object, name, space: written } => {
                let name = eval.name(site.file, name);
                (self.selected(eval, site.with(object), name, space), written)
            }
            _ => return None,
        };
        // An import or a callable reference means the definition itself, and searches every space.
        Some(if space.contains(Space::VALUE) && !written.is_all() {
            as_value(eval, found)
        } else {
            found
        })
    }

    fn bare_name<'a>(
        &self,
        eval: &mut Eval<'a>,
        place: Place,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        if let Some(label) = name.text.strip_prefix(THIS).filter(|it| is_label(it)) {
            return Entity::Value(self.this(eval, place, label.trim_start_matches('@')));
        }
        let mut may_be_foreign = false;
        for level in self.levels(eval, place, name) {
            let mut found = Entity::Missing;
            for space in members::spaces(space) {
                let here = self.in_level(eval, place, level, name, space);
                let is_vague = here.is_foreign() && !level.is_explicit();
                may_be_foreign |= is_vague;
                if !is_vague && !here.is_missing() {
                    found = here;
                    break;
                }
            }
            if let (Level::Receiver(implied), true) = (level, space.contains(Space::VALUE)) {
                found = found.or_else(|| {
                    let receiver = self.receiver(eval, place, implied);
                    self.extension(eval, place, receiver, name, None)
                });
            }
            match level {
                _ if found.is_missing() => {}
                Level::Locals(_) => return found,
                _ if space == Space::TYPE => return found,
                _ => return eval.narrowed_at(found, place.scope, name, place.at),
            }
        }
        let package = eval.program.namespaces.child(self.root, name.text);
        match package {
            Some(package) => Entity::namespace(package),
            None if space == Space::TYPE => Entity::foreign(name),
            None => unbound(eval, place, name, may_be_foreign),
        }
    }

    /// The type of `this`, or of the receiver that a class or function of some name gives.
    fn this<'a>(&self, eval: &mut Eval<'a>, place: Place, label: &str) -> Ty<'a> {
        let facts = eval.facts(place.scope.file);
        for scope in scopes_around(facts, place.scope.id) {
            let Some(implied) = self.implied_by(facts, place.scope.with(scope)) else { continue };
            let name = match implied {
                Implied::Own(def) => Some(facts[def.symbol].name),
                Implied::Lambda(function) => match facts[function].expectation {
                    Some(Expectation::Argument { call, .. }) => facts.last_name(call),
                    _ => None,
                },
            };
            if label.is_empty() || name.is_some_and(|name| &facts[name] == label) {
                let receiver = self.receiver(eval, place, implied);
                if !receiver.is_vague() || matches!(implied, Implied::Own(_)) {
                    return receiver;
                }
            }
        }
        Ty::Unknown
    }
}

impl Level {
    /// Whether it is a lambda that is passed to a function which no stub describes.
    pub(super) fn is_given_to_library(self, eval: &mut Eval<'_>, file: u32) -> bool {
        let Self::Receiver(Implied::Lambda(function)) = self else { return false };
        let Some(Expectation::Argument { call, .. }) = eval.facts(file)[function].expectation
        else {
            return false;
        };
        let callee = eval.callees(InFile::new(file, call)).first();
        callee.is_some_and(|callee| matches!(callee.makes, Some(Ty::Foreign(..))))
    }

    /// Whether it spells out the name, so that a library's thing found there is what is meant.
    pub(super) fn is_explicit(self) -> bool {
        matches!(self, Self::Locals(_) | Self::Import(_))
    }
}

/// What a name is that no level has.
pub(super) fn unbound<'a>(
    eval: &Eval<'a>,
    place: Place,
    name: Name<'a>,
    may_be_foreign: bool,
) -> Entity<'a> {
    let namesake = eval.program.definitions(place.scope.file, name).next();
    let may_be_ours = namesake.is_some_and(|def| !eval.tree.is_stub(def.file));
    if may_be_ours && !may_be_foreign { Entity::Missing } else { Entity::foreign(name) }
}

fn is_label(suffix: &str) -> bool {
    suffix.is_empty() || suffix.starts_with('@')
}

fn scopes_around(facts: &FileFacts, start: ScopeId) -> impl Iterator<Item = ScopeId> {
    std::iter::successors(Some(start), |&scope| facts[scope].parent)
}

/// Whether an import's path is written before an offset, or counts everywhere.
fn starts_before(facts: &FileFacts, mut path: ExprId, offset: u32) -> bool {
    loop {
        match facts[path] {
            Expr::Member { object: inner, .. } | Expr::Cast { ty: inner, .. } => path = inner,
            Expr::Name { at, .. } => return at < offset,
            _ => return true,
        }
    }
}

fn local<'a>(
    eval: &mut Eval<'a>,
    place: Place,
    scope: ScopeId,
    name: Name<'a>,
    space: Space,
) -> Entity<'a> {
    let facts = eval.facts(place.scope.file);
    let bindings = facts.bindings_named(scope, name.text, name.key);
    let is_variable = |meaning| !matches!(meaning, Meaning::Narrowed { .. });
    if !bindings.iter().any(|it| it.space.intersects(space) && is_variable(it.meaning)) {
        return Entity::Missing;
    }
    if let (ScopeKind::Function(function), IT) = (facts[scope].kind, name.text)
        && facts[function].parameters.first().is_some_and(|it| it.default.is_some())
    {
        let expected = eval.expected_function(place.scope.with(function));
        if let Some((wanted, _)) = eval.signature(expected) {
            let facts = eval.facts(wanted.file);
            if facts[wanted.id].parameters.iter().all(|it| &facts[it.name] == THIS) {
                return Entity::Missing;
            }
        }
        let value = Entity::Value(eval.parameter(place.scope.with(function), 0));
        return eval.narrowed_at(value, place.scope, name, place.at);
    }
    let found = eval.name_in_scopes(place.scope.with(scope), name, place.at, space);
    eval.narrowed_at(found, place.scope, name, place.at)
}

fn declared_receiver<'a>(eval: &mut Eval<'a>, file: u32, implied: Implied) -> Ty<'a> {
    match implied {
        Implied::Own(def) if eval.symbol(def).kind.is_type() => {
            let own = eval.own_instance(def);
            Ty::This(eval.alloc(own))
        }
        Implied::Own(extension) => eval.own_instance(extension),
        Implied::Lambda(function) => {
            let expected = eval.expected_function(InFile::new(file, function));
            let Some((wanted, _)) = eval.signature(expected) else { return Ty::Null };
            let facts = eval.facts(wanted.file);
            let at = facts[wanted.id].parameters.iter().position(|it| &facts[it.name] == THIS);
            at.map_or(Ty::Null, |at| eval.parameter_of(expected, at))
        }
    }
}
