//! Swift: modules by target, extensions, and calls that are told apart by their labels.

mod calls;
mod library_types;
mod manifest;
mod overloads;

use codeweft_facts::{
    Confidence, Def, Expr, Language, Literal, Package, ScopeId, ScopeKind, Space, SymbolKind,
    Visibility,
};
use rustc_hash::FxHashMap;

use super::rules::{keep_least, method_of_library};
use super::{Family, Rules, Traits};
use crate::eval::{Bound, Cost, Entity, Eval, Module, Site, Ty};
use crate::names::Name;
use crate::namespaces::{NamespaceId, Namespaces};
use crate::paths;
use crate::tree::{InFile, Tree, file_scope};
use manifest::Target;

pub(super) const FAMILY: Family = Family {
    name: "swift",
    languages: &["swift"],
    stub_language: Language::Swift,
    builds_on: None,
    is_manifest: |name| name == "Package.swift",
    rules: |tree, namespaces| Box::new(Swift::new(tree, namespaces)),
};

static TRAITS: Traits = Traits {
    sees_members: true,
    has_partial_imports: true,
    reopens_types: true,
    infers_from_context: true,
    ranks_overloads: true,
    inherits_overloads: true,
    inherits_constructors: true,
    labels_arguments: true,
    calls_variants: true,
    links_call_operators: true,
    constructor: "init",
    call_operators: ["callAsFunction", ""],
    array: "Swift:Array",
    dictionary: "Swift:Dictionary",
    iterables: &["Swift:Sequence", "Swift:AsyncSequence"],
    ..Traits::PLAIN
};

struct Swift<'t> {
    /// Its own members are the files that no target claims, such as those of an Xcode project.
    root: NamespaceId,
    standard: NamespaceId,
    packages: Vec<Package>,
    targets: Vec<Target<'t>>,
    modules: FxHashMap<&'t str, NamespaceId>,
    target_of: FxHashMap<u32, usize>,
}

impl<'t> Swift<'t> {
    fn new(tree: &'t Tree<'t>, namespaces: &mut Namespaces<'t>) -> Self {
        let (packages, targets): (Vec<_>, Vec<_>) =
            tree.manifests(FAMILY.is_manifest).map(manifest::read).unzip();
        let targets: Vec<Target<'t>> = targets.into_iter().flatten().collect();
        let folders = targets
            .iter()
            .enumerate()
            .rev()
            .flat_map(|(at, it)| it.folders.iter().map(move |folder| (folder.as_str(), at)));
        let folders: FxHashMap<&str, usize> = folders.collect();

        let root = namespaces.root(FAMILY.name);
        let mut target_of = FxHashMap::default();
        for file in tree.files_of(FAMILY.name) {
            let target =
                paths::folders_above(tree.path(file)).find_map(|it| folders.get(it).copied());
            target_of.extend(target.map(|target| (file, target)));
            let module = namespaces.below(root, target.map(|it| targets[it].name));
            namespaces.join(file_scope(file), module);
        }
        let standard = namespaces.below(root, ["Swift"]);
        tree.stubs_of(FAMILY.name).for_each(|stub| namespaces.join(file_scope(stub), standard));
        let modules =
            targets.iter().map(|it| (it.name, namespaces.below(root, [it.name]))).collect();
        Self { root, standard, packages, targets, modules, target_of }
    }

    /// The modules that a file's target depends on, directly or not. Any may be re-exported to it.
    fn dependencies(&self, file: u32) -> Vec<&'t str> {
        let mut names =
            self.target_of.get(&file).map_or(Vec::new(), |&it| vec![self.targets[it].name]);
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            next += 1;
            for dependency in
                self.targets.iter().filter(|it| it.name == name).flat_map(|it| &it.dependencies)
            {
                if !names.contains(dependency) {
                    names.push(dependency);
                }
            }
        }
        names
    }

    /// Whether the home could use a member: it is not another file's own, nor only the tests'.
    fn is_visible(&self, eval: &Eval<'_>, def: Def) -> bool {
        let is_test = |file| eval.tree.source(file).is_test || self.is_test_file(file);
        def.file == eval.home
            || eval.symbol(def).visibility != Visibility::Private
                && (is_test(eval.home) || !is_test(def.file))
    }
}

impl Rules for Swift<'_> {
    fn traits(&self) -> &'static Traits {
        &TRAITS
    }

    fn packages(&self) -> Vec<Package> {
        self.packages.clone()
    }

    fn is_test_file(&self, file: u32) -> bool {
        self.target_of.get(&file).is_some_and(|&it| self.targets[it].is_test)
    }

    fn import<'a>(&self, _: &mut Eval<'a>, _: u32, specifier: &'a str) -> Entity<'a> {
        // A target's name may have hyphens, which its module's has not.
        let is_meant = |it: &&Target<'_>| it.name.replace('-', "_") == specifier;
        let module =
            self.targets.iter().find(is_meant).and_then(|it| self.modules.get(it.name).copied());
        module.map_or(Entity::foreign(Name::new(specifier)), Entity::namespace)
    }

    fn outer_name<'a>(
        &self,
        eval: &mut Eval<'a>,
        file: u32,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        let namespaces = &eval.program.namespaces;
        let dependencies =
            self.dependencies(file).into_iter().filter_map(|it| self.modules.get(it).copied());
        let mut found = [self.standard]
            .into_iter()
            .chain(dependencies)
            .map(|it| eval.namespace_definitions(it, file, name, space));
        let found = found.find(|it| !it.is_missing());
        found.unwrap_or_else(|| match namespaces.child(self.root, name.text) {
            Some(module) if space.contains(Space::TYPE) => Entity::namespace(module),
            _ => Entity::foreign(name),
        })
    }

    fn scope_fallback<'a>(
        &self,
        eval: &mut Eval<'a>,
        scope: InFile<ScopeId>,
        name: Name<'a>,
        _: u32,
        space: Space,
    ) -> Entity<'a> {
        let kind = eval.facts(scope.file)[scope.id].kind;
        let ScopeKind::Members(symbol) = kind else {
            let module =
                eval.program.namespaces.of_scope(scope).filter(|_| space.contains(Space::VALUE));
            return module.map_or(Entity::Missing, |it| {
                eval.namespace_definitions(it, scope.file, name, Space::METHOD)
            });
        };
        let own = eval.own_instance(Def { file: scope.file, symbol });
        library_types::extension_member(eval, own, name, space)
            .or_else(|| function_as_value(eval, own, name, space))
    }

    fn module_fallback<'a>(
        &self,
        _: &mut Eval<'a>,
        module: Module,
        name: Name<'a>,
        _: Space,
    ) -> Entity<'a> {
        if module == Module::Namespace(self.standard) {
            Entity::foreign(name)
        } else {
            Entity::Missing
        }
    }

    fn choose_members<'a>(&self, eval: &mut Eval<'a>, members: &mut Vec<Bound<'a>>) {
        keep_least(members, |it| !self.is_visible(eval, it.def));
        members.sort_by_cached_key(|&it| overloads::unmet_constraints(eval, it));
    }

    fn literal(&self, kind: Literal) -> &'static str {
        match kind {
            Literal::Bool => "Swift:Bool",
            Literal::Integer => "Swift:Int",
            Literal::Float => "Swift:Double",
            Literal::Range => "Swift:IntegerRange",
            _ => "Swift:String",
        }
    }

    fn special_type<'a>(
        &self,
        eval: &mut Eval<'a>,
        named: Entity<'a>,
        arguments: &'a [Ty<'a>],
    ) -> Option<Ty<'a>> {
        let is_optional =
            named.def().is_some_and(|def| Some(def) == eval.builtin("Swift:Optional"));
        arguments.first().copied().filter(|it| is_optional && !matches!(it, Ty::Param(_)))
    }

    fn conversion<'a>(
        &self,
        eval: &mut Eval<'a>,
        wanted: Ty<'a>,
        given: Ty<'a>,
    ) -> Option<Option<u32>> {
        if let (Ty::Foreign(key, _), Some(def)) = (given, wanted.def())
            && eval.symbol(def).kind == SymbolKind::Interface
        {
            let conforms = library_types::conformances(eval, key)
                .into_iter()
                .any(|it| eval.as_ancestor(it, def).is_some());
            return Some(Some(if conforms { Cost::STEP } else { Cost::PLAUSIBLE + Cost::ANY }));
        }
        if let Ty::Lambda(closure, _) = given
            && overloads::loses_result(eval, wanted, closure)
        {
            return Some(Some(Cost::CONVERTED));
        }
        let is_literal = [Literal::Integer, Literal::Float, Literal::String]
            .into_iter()
            .any(|it| eval.literal(it).def() == given.def());
        let is_collection =
            [TRAITS.array, TRAITS.dictionary].into_iter().any(|it| eval.builtin(it) == given.def());
        (is_literal || is_collection).then(|| {
            eval.fit_plainly(wanted, given)
                .or_else(|| takes_literal(eval, wanted, given).then_some(Cost::CONVERTED))
        })
    }

    fn extension_member<'a>(
        &self,
        eval: &mut Eval<'a>,
        receiver: Ty<'a>,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        if matches!(receiver, Ty::Module(_)) {
            return Entity::Missing;
        }
        let instance = if let Ty::Class(&instance) = receiver { instance } else { receiver };
        library_types::extension_member(eval, instance, name, space)
            .or_else(|| function_as_value(eval, instance, name, space))
            .or_else(|| optional_member(eval, receiver, name, space))
            .or_else(|| library_types::likely_member(eval, instance, name, space))
            .or_else(|| method_of_library(instance, space))
    }

    fn element<'a>(&self, eval: &mut Eval<'a>, ty: Ty<'a>) -> Ty<'a> {
        // A project's sequence leaves its element to be inferred from its members.
        let iterated = |eval: &mut Eval<'a>| {
            let iterator = eval.call_member(ty, "makeIterator").filter(|it| it.def().is_some());
            let iterator = iterator.unwrap_or(ty);
            let next = eval.call_member(iterator, "next");
            eval.argument_as(iterator, TRAITS.iterables).or_else(|| next.unwrap_or(Ty::Unknown))
        };
        (eval.argument_as(ty, TRAITS.iterables))
            .or_else(|| iterated(eval))
            .or_else(|| self.item(eval, ty))
            .or_else(|| literal_item(eval, ty))
    }

    fn item<'a>(&self, eval: &mut Eval<'a>, ty: Ty<'a>) -> Ty<'a> {
        let subscript = eval.member(ty, Name::new("subscript"), Space::METHOD);
        eval.value_of(subscript)
    }

    fn nth<'a>(&self, eval: &mut Eval<'a>, whole: Ty<'a>, position: usize) -> Ty<'a> {
        match whole {
            Ty::Both([Ty::Tuple(items), _]) => items.get(position).copied().unwrap_or(Ty::Unknown),
            Ty::Foreign(..) => eval.out_of_library(whole, &[]),
            _ => Ty::Unknown,
        }
    }

    fn called<'a>(&self, eval: &mut Eval<'a>, call: Site, callee: Site) -> Entity<'a> {
        let named = eval.entity(callee);
        calls::called(eval, call, named)
    }

    fn redirect<'a>(
        &self,
        eval: &mut Eval<'a>,
        call: Site,
        named: &'a [Bound<'a>],
    ) -> Option<&'a [Bound<'a>]> {
        Some(self.candidates(eval, call, named))
    }

    fn overloads<'a>(
        &self,
        eval: &mut Eval<'a>,
        _: Site,
        all: &'a [Bound<'a>],
    ) -> Option<(&'a [Bound<'a>], Confidence)> {
        overloads::are_undecidable(eval, all).then_some((all, Confidence::Guess))
    }

    fn special_result<'a>(&self, eval: &mut Eval<'a>, call: Site) -> Option<Ty<'a>> {
        let (callee, arguments) = eval.call_parts(call)?;
        if let (Expr::Name { name, space: Space::MACRO, .. }, [unwrapped, ..]) =
            (eval.expr(callee), arguments)
            && eval.name(call.file, name).text == "require"
        {
            return Some(eval.value(call.with(*unwrapped)));
        }
        library_types::instantiated(eval, call)
    }
}

/// A method that is named without being called, where no data has its name.
fn function_as_value<'a>(
    eval: &mut Eval<'a>,
    holder: Ty<'a>,
    name: Name<'a>,
    space: Space,
) -> Entity<'a> {
    if !space.contains(Space::VALUE) || holder.def().is_none_or(|def| eval.tree.is_stub(def.file)) {
        return Entity::Missing;
    }
    let found = eval.member(holder, name, Space::METHOD);
    if found.def().is_some_and(|def| !eval.tree.is_stub(def.file)) {
        found
    } else {
        Entity::Missing
    }
}

/// A member of the optional that a value may be wrapped in, since the facts leave `?` out.
fn optional_member<'a>(
    eval: &mut Eval<'a>,
    receiver: Ty<'a>,
    name: Name<'a>,
    space: Space,
) -> Entity<'a> {
    let mut found = Vec::new();
    if !matches!(receiver, Ty::Class(_) | Ty::Foreign(_, [_, ..])) {
        let optional = eval.builtin_instance("Swift:Optional", &[receiver]);
        eval.own_members(optional, optional, name, space, &mut found);
    }
    eval.symbols(&found)
}

/// What the items of an array literal are when it stands for a `ty`.
fn literal_item<'a>(eval: &mut Eval<'a>, ty: Ty<'a>) -> Ty<'a> {
    let Entity::Symbols(all) = eval.member(ty, Name::new(TRAITS.constructor), Space::METHOD) else {
        return Ty::Unknown;
    };
    let takes_items = |it: &&[Bound<'a>]| {
        let facts = eval.facts(it[0].def.file);
        let first = eval.symbol(it[0].def).function.and_then(|it| facts[it].parameters.first());
        first.is_some_and(|it| &facts[it.name] == "arrayLiteral")
    };
    all.chunks(1).find(takes_items).map_or(Ty::Unknown, |it| eval.parameter_of(Ty::Function(it), 0))
}

/// Whether a literal of the default type `given` can be a `wanted` too.
fn takes_literal<'a>(eval: &mut Eval<'a>, wanted: Ty<'a>, given: Ty<'a>) -> bool {
    let Some(def) = wanted.def() else { return matches!(wanted, Ty::Foreign(..)) };
    let (ours, theirs) =
        (given.def().map_or(&[][..], |it| eval.lineage(it).types), eval.lineage(def).types);
    let mut protocols = ours
        .iter()
        .filter_map(|it| it.def())
        .filter(|&it| eval.tree.name(it).starts_with("ExpressibleBy"));
    protocols.any(|protocol| theirs.iter().any(|it| it.def() == Some(protocol)))
}
