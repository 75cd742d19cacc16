//! What Kotlin and Scala share: Java's packages and types, objects, and extensions.
//!
//! Both search for a name through a series of *levels*, from the innermost outwards: local
//! variables, the receivers that are implied there, imports and packages. A call takes the first
//! level that has something which accepts its arguments.

mod calls;
pub(super) mod from_java;
mod levels;
mod members;

use codeweft_facts::{
    Def, Language, Literal, Operator, Package, Space, Symbol, SymbolKind, Visibility,
};

use super::rules::{distance, keep_least};
use super::{Rules, Traits};
use crate::eval::{Entity, Eval, Module, Site, Ty};
use crate::names::Name;
use crate::namespaces::{NamespaceId, Namespaces};
use crate::paths;
use crate::tree::Tree;

pub(super) use members::{constructor_parameters, member};

/// The traits that both languages have.
pub(super) const SHARED_TRAITS: Traits = Traits {
    has_partial_imports: true,
    infers_from_context: true,
    ranks_overloads: true,
    inherits_overloads: true,
    links_call_operators: true,
    scopes_extensions: true,
    overrides_fields: true,
    root: "java.lang:Object",
    ..Traits::PLAIN
};

/// What tells one of the languages from the other.
pub(super) struct Dialect {
    pub(super) family: &'static str,
    pub(super) traits: Traits,
    /// The packages that every file imports, the first hiding the later.
    pub(super) default_imports: &'static [&'static str],
    /// Whether a local variable hides the members of receivers that are nearer than itself, and the
    /// file's package hides what wildcards import.
    pub(super) prefers_own_names: bool,
    /// The packages that the language's own manifests declare.
    pub(super) packages: fn(&Tree<'_>) -> Vec<Package>,
    /// The type of the items that a loop over a value yields.
    pub(super) element: for<'a> fn(&mut Eval<'a>, Ty<'a>) -> Ty<'a>,
    /// One part of a value that is taken apart.
    pub(super) nth: for<'a> fn(&mut Eval<'a>, Ty<'a>, usize) -> Ty<'a>,
    /// The result of a call that no stub can describe.
    pub(super) special_result: for<'a> fn(&mut Eval<'a>, Site) -> Option<Ty<'a>>,
}

/// The rules of one of the languages.
pub(super) struct Jvm {
    dialect: &'static Dialect,
    packages: Vec<Package>,
    root: NamespaceId,
    default_imports: Vec<NamespaceId>,
    /// A file that follows Java's rules. There is one whenever this language is in use.
    java_file: u32,
}

impl Jvm {
    pub(super) fn new<'t>(
        dialect: &'static Dialect,
        tree: &'t Tree<'t>,
        namespaces: &mut Namespaces<'t>,
    ) -> Self {
        let root = namespaces.root("jvm");
        for file in tree.files_of(dialect.family).chain(tree.stubs_of(dialect.family)) {
            let package = namespaces.below(root, tree.package(file).split('.'));
            namespaces.join_with_modules(tree, file, package);
        }
        let imported = dialect.default_imports.iter();
        let default_imports =
            imported.map(|name| namespaces.below(root, name.split('.'))).collect();
        let java_file = tree.stubs_of("java").next().unwrap_or(0);
        Self { dialect, packages: (dialect.packages)(tree), root, default_imports, java_file }
    }

    fn java<'a>(&self, eval: &Eval<'a>) -> &'a dyn Rules {
        eval.program.rules(self.java_file)
    }
}

/// The platform of a file's source set, such as `native` for `src/nativeMain`.
fn platform(path: &str) -> &str {
    let set = path.split('/').skip_while(|&folder| folder != "src").nth(1).unwrap_or("");
    let named = set.strip_suffix("Main").or_else(|| set.strip_suffix("Test"));
    named.filter(|name| !name.starts_with("android")).unwrap_or("jvm")
}

fn is_java(eval: &Eval<'_>, def: Def) -> bool {
    eval.facts(def.file).language == Language::Java
}

impl Rules for Jvm {
    fn traits(&self) -> &'static Traits {
        &self.dialect.traits
    }

    fn packages(&self) -> Vec<Package> {
        self.packages.clone()
    }

    fn module_name(&self, tree: &Tree<'_>, file: u32) -> String {
        let stem = paths::file_name(paths::without_extension(tree.path(file)));
        format!("{}.{stem}", tree.package(file)).trim_start_matches('.').to_owned()
    }

    fn outside_package(&self, parts: &[&str], _: usize) -> Option<String> {
        let package = parts.iter().take(2).take_while(|part| part.starts_with(char::is_lowercase));
        let package: Vec<&str> = package.copied().collect();
        (!package.is_empty()).then(|| package.join("."))
    }

    fn import<'a>(&self, eval: &mut Eval<'a>, _: u32, specifier: &'a str) -> Entity<'a> {
        let mut parts = specifier.split('.').filter(|part| !part.is_empty());
        let package = parts.try_fold(self.root, |it, name| eval.program.namespaces.child(it, name));
        package.map_or(Entity::foreign(Name::new(specifier)), Entity::namespace)
    }

    fn outer_name<'a>(
        &self,
        eval: &mut Eval<'a>,
        _: u32,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        self.module_fallback(eval, Module::Namespace(self.root), name, space)
    }

    fn module_fallback<'a>(
        &self,
        eval: &mut Eval<'a>,
        module: Module,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        self.java(eval).module_fallback(eval, module, name, space)
    }

    fn look_up<'a>(&self, eval: &mut Eval<'a>, site: Site, space: Space) -> Option<Entity<'a>> {
        self.named(eval, site, space)
    }

    fn called<'a>(&self, eval: &mut Eval<'a>, call: Site, callee: Site) -> Entity<'a> {
        self.search(eval, call).unwrap_or_else(|| eval.entity(callee))
    }

    fn choose(&self, eval: &mut Eval<'_>, from: u32, defs: &mut Vec<Def>) {
        let tree = eval.tree;
        let is_private = |it: &Symbol| it.visibility == Visibility::Private;
        defs.retain(|&it| it.file == from || !is_private(tree.symbol(it)));
        // Of a multiplatform declaration, the home means its own platform's, or else the common one.
        let own = platform(tree.path(eval.home));
        let rank = |def: Def| {
            let other = platform(tree.path(def.file));
            let is_elsewhere = other != own && !is_private(tree.symbol(def));
            (
                tree.is_stub(def.file),
                is_elsewhere,
                is_elsewhere && other != "common",
                distance(tree, from, def.file),
            )
        };
        let is_overload = |it: &Symbol| it.kind.is_function() || it.extends.is_some();
        if defs.iter().all(|&it| is_overload(tree.symbol(it))) {
            defs.sort_by_key(|&def| rank(def));
        } else {
            keep_least(defs, rank);
        }
    }

    fn implied_base(&self, symbol: &Symbol) -> &'static str {
        let is_enum = symbol.kind == SymbolKind::Enum;
        if is_enum { "java.lang:Enum" } else { SHARED_TRAITS.root }
    }

    fn literal(&self, kind: Literal) -> &'static str {
        match kind {
            Literal::Bool => "primitives:Boolean",
            Literal::Integer => "primitives:Int",
            Literal::Float => "primitives:Double",
            Literal::Char => "primitives:Char",
            _ => "java.lang:String",
        }
    }

    fn common_type<'a>(&self, eval: &mut Eval<'a>, options: &[Ty<'a>]) -> Ty<'a> {
        let mut known = options.to_vec();
        // An empty list or option says nothing of the items that the other branches have.
        known.sort_by_key(|option| option.has(&Ty::is_vague));
        self.java(eval).common_type(eval, &known)
    }

    fn operation<'a>(
        &self,
        eval: &mut Eval<'a>,
        operator: Operator,
        left: Ty<'a>,
        right: Ty<'a>,
    ) -> Ty<'a> {
        self.java(eval).operation(eval, operator, left, right)
    }

    fn conversion<'a>(
        &self,
        eval: &mut Eval<'a>,
        wanted: Ty<'a>,
        given: Ty<'a>,
    ) -> Option<Option<u32>> {
        self.java(eval).conversion(eval, wanted, given)
    }

    fn element<'a>(&self, eval: &mut Eval<'a>, ty: Ty<'a>) -> Ty<'a> {
        (self.dialect.element)(eval, ty)
    }

    fn nth<'a>(&self, eval: &mut Eval<'a>, whole: Ty<'a>, position: usize) -> Ty<'a> {
        (self.dialect.nth)(eval, whole, position)
    }

    fn callable<'a>(&self, eval: &mut Eval<'a>, ty: Ty<'a>) -> Option<Ty<'a>> {
        self.java(eval).callable(eval, ty)
    }

    fn special_result<'a>(&self, eval: &mut Eval<'a>, call: Site) -> Option<Ty<'a>> {
        (self.dialect.special_result)(eval, call).or_else(|| calls::library_instance(eval, call))
    }
}
