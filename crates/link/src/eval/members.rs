//! Finding a member of a value or of a type.

use codeweft_facts::{Def, ScopeId, Space, SymbolFlags, SymbolKind};

use super::{Bound, Entity, Env, Eval, Slot, Ty};
use crate::extensions::Subject;
use crate::names::Name;
use crate::tree::InFile;

/// How many smart pointers may lie between a value and its member.
const MAX_DEREFS: usize = 8;

impl<'a> Eval<'a> {
    /// What `receiver.name` refers to. A member of a library's value is foreign.
    pub(crate) fn member(&mut self, receiver: Ty<'a>, name: Name<'a>, space: Space) -> Entity<'a> {
        if receiver.is_vague() {
            return Entity::Missing;
        }
        self.step(Entity::Missing, |eval| eval.member_through_derefs(receiver, name, space))
    }

    fn member_through_derefs(
        &mut self,
        mut receiver: Ty<'a>,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        let mut fallback = Entity::Missing;
        let mut passed_over = Entity::Missing;
        for _ in 0..MAX_DEREFS {
            receiver = receiver.pointee();
            let mut found = self.direct_member(receiver, receiver, name, space);
            if found.is_missing() || found.is_foreign() {
                found = self.rules.extension_member(self, receiver, name, space).or_else(|| found);
            }
            if found.is_missing() || found.is_foreign() {
                fallback = found;
            } else if self.rules.prefers_pointee(self, receiver, found) {
                passed_over = passed_over.or_else(|| found);
            } else {
                return found;
            }
            let is_type = matches!(receiver, Ty::Class(_) | Ty::Module(_));
            match if is_type { None } else { self.rules.deref(self, receiver) } {
                Some(Ty::Unknown) => return Entity::Missing,
                Some(target) => receiver = target,
                None => break,
            }
        }
        passed_over.or_else(|| fallback)
    }

    /// A member of `ty` itself, for a receiver that is `this`.
    fn direct_member(
        &mut self,
        ty: Ty<'a>,
        this: Ty<'a>,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        let within = |eval: &mut Self, inner: Ty<'a>| {
            eval.step(Entity::Missing, |eval| eval.direct_member(inner, this, name, space))
        };
        match ty {
            Ty::Unknown | Ty::Null | Ty::Associated(_) => Entity::Missing,
            Ty::Module(module) => self.module_member(module, name, space),
            Ty::Instance(..) => self.instance_member(ty, this, 0, name, space),
            Ty::This(&inner) | Ty::Pointer(&inner) => within(self, inner),
            Ty::Class(&instance) => self.static_member(instance, name, space),
            Ty::Param(_) | Ty::Projection(_) => {
                let bound = self.upper_bound(ty);
                within(self, bound)
            }
            Ty::Foreign(key, _) => {
                let mut found = Vec::new();
                self.extension_members(Subject::Foreign(key), ty, this, name, space, &mut found);
                match self.symbols(&found) {
                    Entity::Missing if ty.parts().is_empty() => Entity::foreign(name),
                    // A library's wrapper may hand out the members of what it holds.
                    Entity::Missing if self.out_of_library(ty, &[]).is_unknown() => Entity::Missing,
                    entity => entity.or_else(|| Entity::foreign(name)),
                }
            }
            Ty::Object(scope, env) => self.object_member(scope, env, name, space),
            Ty::Tuple(items) => match name.text.parse::<usize>() {
                Ok(at) => items.get(at).map_or(Entity::Missing, |&item| Entity::Value(item)),
                Err(_) => {
                    let tuple = self.tuple_instance(items);
                    within(self, tuple)
                }
            },
            Ty::Union(options) => {
                let mut found = self.map(options, |it, ty| it.member(ty, name, space)).to_vec();
                found.retain(|entity| !entity.is_missing());
                match found[..] {
                    [] => Entity::Missing,
                    [only] => only,
                    _ => Entity::Either(self.slice(&found)),
                }
            }
            Ty::Both(parts) => {
                let mut fallback = Entity::Missing;
                for &part in parts {
                    match within(self, part) {
                        Entity::Missing => {}
                        found if found.is_foreign() => fallback = found,
                        found => return found,
                    }
                }
                fallback
            }
            Ty::Function(_) | Ty::Lambda(..) => self.rules.function_member(self, ty, name, space),
            Ty::Array(_) | Ty::Map(_) => self.rules.array_member(self, ty, name),
        }
    }

    fn static_member(&mut self, instance: Ty<'a>, name: Name<'a>, space: Space) -> Entity<'a> {
        let found = match instance.bare() {
            _ if self.traits.has_metaclasses => Entity::Missing,
            Ty::Instance(..) => self.find_in_lineage(instance.bare(), instance, 0, name, space),
            _ => self.step(Entity::Missing, |it| it.direct_member(instance, instance, name, space)),
        };
        let found = match found {
            Entity::Missing | Entity::Value(Ty::Foreign(..)) => {
                self.rules.class_member(self, instance, name, space).or_else(|| found)
            }
            _ => found,
        };
        let Entity::Symbols(bounds) = self.of_one_side(found, true) else { return found };
        Entity::Symbols(self.map(bounds, |_, bound| Bound { through_type: true, ..bound }))
    }

    fn instance_member(
        &mut self,
        ty: Ty<'a>,
        this: Ty<'a>,
        skipped: usize,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        let found = self.find_in_lineage(ty, this, skipped, name, space);
        if !found.is_missing() && !found.is_foreign() {
            return self.of_one_side(found, false);
        }
        if let Some(def) = ty.def()
            && let Some(scope) = self.symbol(def).members
            && self.traits.is_dynamic
            && !self.facts(def.file).globs_in(scope).is_empty()
        {
            return self
                .object_member(InFile::new(def.file, scope), &[], name, space)
                .or_else(|| found);
        }
        match self.underlying(ty) {
            source if source.is_same(ty) => found,
            source => self.step(found, |eval| eval.direct_member(source, this, name, space)),
        }
    }

    /// Where a type and its instances have members of one name, those of one of them.
    fn of_one_side(&mut self, found: Entity<'a>, is_static: bool) -> Entity<'a> {
        let Entity::Symbols(bounds @ [_, _, ..]) = found else { return found };
        if self.traits.ranks_overloads && self.symbol(bounds[0].def).kind.is_function() {
            return found;
        }
        let mut kept = bounds.to_vec();
        kept.retain(|it| self.symbol(it.def).flags.contains(SymbolFlags::STATIC) == is_static);
        self.symbols(&kept).or_else(|| found)
    }

    /// A member that the supertypes of `ty` have.
    pub(crate) fn member_above(
        &mut self,
        ty: Ty<'a>,
        this: Ty<'a>,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        self.find_in_lineage(ty.bare(), this, 1, name, space)
    }

    /// What `super.name` refers to in a scope.
    pub(super) fn inherited_member(
        &mut self,
        scope: InFile<ScopeId>,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        let this = self.self_type(scope);
        self.member_above(this, this, name, space)
    }

    /// The first supertype of the type around a scope.
    pub(super) fn parent_type(&mut self, scope: InFile<ScopeId>) -> Ty<'a> {
        let Some(def) = self.self_type(scope).def() else { return Ty::Unknown };
        self.lineage(def).types.get(1).copied().unwrap_or(Ty::Unknown)
    }

    /// A member that code inside a type uses by its bare name.
    pub(crate) fn bare_member(&mut self, owner: Def, name: Name<'a>, space: Space) -> Entity<'a> {
        let instance = self.own_instance(owner);
        let this = Ty::This(self.alloc(instance));
        self.find_in_lineage(instance.bare(), this, 0, name, space)
    }

    fn find_in_lineage(
        &mut self,
        ty: Ty<'a>,
        this: Ty<'a>,
        skipped: usize,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        let Ty::Instance(def, arguments) = ty else {
            return if let Ty::Foreign(..) = ty { Entity::foreign(name) } else { Entity::Missing };
        };
        let mut found = Vec::new();
        if skipped == 0 {
            let other = self.own_members(ty, this, name, space, &mut found);
            if !other.is_missing() || self.is_whole(&found) {
                return self.symbols(&found).or_else(|| other);
            }
        }
        let lineage = self.lineage(def);
        let mut is_library = self.tree.is_stub(def.file);
        for &ancestor in &lineage.types[1..] {
            if let Some(above) = ancestor.def().filter(|it| self.tree.is_stub(it.file)) {
                is_library |= self.symbol(above).kind == SymbolKind::Class
                    && self.builtin(self.traits.root) != Some(above);
            }
            if !self.may_have(ancestor, name) {
                continue;
            }
            let env = self.env_of(def, arguments, &[]);
            let other = match self.substitute(ancestor, env) {
                Ty::Object(scope, env) => self.object_member(scope, env, name, space),
                ancestor => self.own_members(ancestor, this, name, space, &mut found),
            };
            if !other.is_missing() || self.is_whole(&found) {
                return self.symbols(&found).or_else(|| other);
            }
        }
        match self.symbols(&found) {
            Entity::Missing if lineage.has_unknown => Entity::Missing,
            Entity::Missing if is_library || lineage.has_foreign => Entity::foreign(name),
            entity => entity,
        }
    }

    /// Whether no supertype can add overloads to these members.
    fn is_whole(&self, found: &[Bound<'a>]) -> bool {
        let inherits = |it: &Bound<'a>| {
            self.traits.inherits_overloads && self.symbol(it.def).kind == SymbolKind::Method
        };
        found.first().is_some_and(|first| !inherits(first))
    }

    /// A cheap test that spares working out the type arguments of most supertypes.
    fn may_have(&self, ancestor: Ty<'a>, name: Name<'a>) -> bool {
        let Ty::Instance(def, _) = ancestor else { return matches!(ancestor, Ty::Object(..)) };
        let extensions = &self.program.extensions;
        let binds = |&def: &Def| {
            let (facts, members) = (self.facts(def.file), self.symbol(def).members);
            members.is_some_and(|it| !facts.bindings_named(it, name.text, name.key).is_empty())
        };
        binds(&def)
            || !extensions.members(Subject::Type(def), name).is_empty()
            || extensions.blocks(Subject::Type(def)).iter().any(binds)
    }

    /// Adds the members of a name that a type or its extensions define. One that is no definition
    /// is returned instead.
    pub(crate) fn own_members(
        &mut self,
        ty: Ty<'a>,
        this: Ty<'a>,
        name: Name<'a>,
        space: Space,
        found: &mut Vec<Bound<'a>>,
    ) -> Entity<'a> {
        let Ty::Instance(def, arguments) = ty else { return Entity::Missing };
        if let Some(scope) = self.symbol(def).members {
            let entity = self.bound_in(InFile::new(def.file, scope), name, space);
            if !entity.is_missing() {
                let env = self.env_of(def, arguments, self.slice(&[(Slot::This, this)]));
                match self.with_env(entity, env) {
                    Entity::Symbols(bounds) => found.extend(bounds),
                    other => return other,
                }
            }
        }
        self.extension_members(Subject::Type(def), ty, this, name, space, found);
        Entity::Missing
    }

    /// Adds the members of a name that extensions give a subject, where they apply to `ty`.
    pub(crate) fn extension_members(
        &mut self,
        subject: Subject,
        ty: Ty<'a>,
        this: Ty<'a>,
        name: Name<'a>,
        space: Space,
        found: &mut Vec<Bound<'a>>,
    ) {
        let extensions = &self.program.extensions;
        let start = found.len();
        let with_this = |eval: &mut Self, extension| {
            let env = eval.extension_env(extension, ty)?;
            Some(eval.slice(&[env, &[(Slot::This, this)]].concat()))
        };
        // Single members are bound in no scope, and are never types.
        let wants_type = (Space::TYPE | Space::TAG).contains(space);
        for &def in extensions.members(subject, name).iter().filter(|_| !wants_type) {
            if let Some(env) = with_this(self, def) {
                found.push(Bound { def, env, through_type: false });
            }
        }
        for &block in extensions.blocks(subject) {
            let Some(scope) = self.symbol(block).members else { continue };
            if let Entity::Symbols(bounds) =
                self.bound_in(InFile::new(block.file, scope), name, space)
                && let Some(env) = with_this(self, block)
            {
                found.extend(bounds.iter().map(|&bound| Bound { env, ..bound }));
            }
        }
        if found.len() > start + 1 {
            let mut added = found.split_off(start);
            self.rules.choose_members(self, &mut added);
            found.append(&mut added);
        }
    }

    fn object_member(
        &mut self,
        scope: InFile<ScopeId>,
        env: Env<'a>,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        let mut found = self.bound_in(scope, name, space);
        for glob in self.facts(scope.file).globs_in(scope.id).iter().rev() {
            found = found.or_else(|| {
                let spread = self.value(scope.with(glob.source));
                let spread = if let Ty::Class(&embedded) = spread { embedded } else { spread };
                self.member(spread, name, space)
            });
        }
        self.with_env(found, env)
    }

    /// An entity as seen with further type arguments.
    fn with_env(&mut self, entity: Entity<'a>, env: Env<'a>) -> Entity<'a> {
        match entity {
            _ if env.is_empty() => entity,
            Entity::Symbols(bounds) => Entity::Symbols(self.rebound(bounds, env)),
            Entity::Value(ty) => Entity::Value(self.substitute(ty, env)),
            _ => entity,
        }
    }

    /// The function that the name of another means from outside, in its type or its module.
    pub(crate) fn namesake_in_force(&mut self, function: Def) -> Option<Def> {
        let parent = self.tree.parent(function)?;
        let name = Name::new(self.tree.name(function));
        let found = match self.symbol(parent) {
            module if module.kind == SymbolKind::Module => {
                self.bound_in(InFile::new(parent.file, module.members?), name, Space::VALUE)
            }
            block if block.kind == SymbolKind::Impl && !block.bases.is_empty() => return None,
            _ => {
                let own = self.own_instance(parent);
                self.member(own, name, Space::VALUE)
            }
        };
        found.def().filter(|&def| self.symbol(def).kind == self.symbol(function).kind)
    }

    /// The result of calling a method, as the language does for a loop or an operator.
    pub(crate) fn call_member(&mut self, receiver: Ty<'a>, name: &'a str) -> Option<Ty<'a>> {
        let Entity::Symbols(bounds) = self.member(receiver, Name::new(name), Space::all()) else {
            return None;
        };
        let method = self.symbol_value(bounds);
        let (function, env) = self.signature(method)?;
        let result = self.returns(function);
        Some(self.substitute(result, env))
    }
}
