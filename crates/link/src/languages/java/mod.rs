//! Java: packages, primitives and functional interfaces.

mod builds;
mod primitives;

use codeweft_facts::{Language, Literal, Operator, Package, Space, Symbol, SymbolKind};

use super::jvm::from_java;
use super::rules::functional_method;
use super::{Family, Rules, Traits};
use crate::eval::{Entity, Eval, Module, Site, Ty};
use crate::names::Name;
use crate::namespaces::{NamespaceId, Namespaces};
use crate::paths;
use crate::tree::{Tree, file_scope};

pub(super) const FAMILY: Family = Family {
    name: "java",
    languages: &["java"],
    stub_language: Language::Java,
    builds_on: None,
    is_manifest: |name| matches!(name, "pom.xml" | "build.gradle" | "build.gradle.kts"),
    rules: |tree, namespaces| Box::new(Java::new(tree, namespaces)),
};

static TRAITS: Traits = Traits {
    sees_members: true,
    has_partial_imports: true,
    infers_from_context: true,
    ranks_overloads: true,
    inherits_overloads: true,
    root: "java.lang:Object",
    iterables: &["java.lang:Iterable"],
    ..Traits::PLAIN
};

struct Java<'t> {
    tree: &'t Tree<'t>,
    root: NamespaceId,
    java_lang: NamespaceId,
}

impl<'t> Java<'t> {
    fn new(tree: &'t Tree<'t>, namespaces: &mut Namespaces<'t>) -> Self {
        let root = namespaces.root("jvm");
        for file in tree.files_of(FAMILY.name).chain(tree.stubs_of(FAMILY.name)) {
            let package = namespaces.below(root, tree.package(file).split('.'));
            namespaces.join(file_scope(file), package);
        }
        Self { tree, root, java_lang: namespaces.below(root, ["java", "lang"]) }
    }
}

/// The package of a name within another, or else something of a library.
fn subpackage<'a>(eval: &Eval<'a>, parent: NamespaceId, name: Name<'a>) -> Entity<'a> {
    eval.program
        .namespaces
        .child(parent, name.text)
        .map_or(Entity::foreign(name), Entity::namespace)
}

impl Rules for Java<'_> {
    fn traits(&self) -> &'static Traits {
        &TRAITS
    }

    fn packages(&self) -> Vec<Package> {
        self.tree.manifests(FAMILY.is_manifest).map(builds::describe).collect()
    }

    fn module_name(&self, tree: &Tree<'_>, file: u32) -> String {
        let stem = paths::file_name(paths::without_extension(tree.path(file)));
        format!("{}.{stem}", tree.package(file)).trim_start_matches('.').to_owned()
    }

    fn outside_package(&self, parts: &[&str], _: usize) -> Option<String> {
        let package = parts.iter().take(2).take_while(|part| part.starts_with(char::is_lowercase));
        let package: Vec<&str> = package.copied().collect();
        (package.len() < parts.len()).then(|| package.join("."))
    }

    fn import<'a>(&self, eval: &mut Eval<'a>, _: u32, specifier: &'a str) -> Entity<'a> {
        self.module_fallback(eval, Module::Namespace(self.root), Name::new(specifier), Space::TYPE)
    }

    fn outer_name<'a>(
        &self,
        eval: &mut Eval<'a>,
        file: u32,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        if let Some(primitive) = primitives::named(name.text).and_then(|it| eval.builtin(it)) {
            return eval.single(primitive);
        }
        eval.namespace_definitions(self.java_lang, file, name, space).or_else(|| {
            if from_java::is_facade(name) {
                eval.program
                    .namespaces
                    .of_scope(file_scope(file))
                    .map_or(Entity::Missing, Entity::namespace)
            } else if space.contains(Space::TYPE) {
                subpackage(eval, self.root, name)
            } else {
                Entity::Missing
            }
        })
    }

    fn module_fallback<'a>(
        &self,
        eval: &mut Eval<'a>,
        module: Module,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        let Module::Namespace(parent) = module else { return Entity::Missing };
        from_java::package_member(eval, parent, name, space)
            .or_else(|| subpackage(eval, parent, name))
    }

    fn extension_member<'a>(
        &self,
        eval: &mut Eval<'a>,
        receiver: Ty<'a>,
        name: Name<'a>,
        space: Space,
    ) -> Entity<'a> {
        from_java::accessed_property(eval, receiver, name, space)
    }

    fn special_result<'a>(&self, eval: &mut Eval<'a>, call: Site) -> Option<Ty<'a>> {
        from_java::accessor_result(eval, call)
    }

    fn implied_base(&self, symbol: &Symbol) -> &'static str {
        if symbol.kind == SymbolKind::Enum { "java.lang:Enum" } else { TRAITS.root }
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
        let Ty::Union(options) = eval.union(options) else { return eval.union(options) };
        if let Some(widest) = primitives::widest(eval, options) {
            return widest;
        }
        let lineage = options[0].def().map_or(&[][..], |def| eval.lineage(def).types);
        let shared = lineage.iter().filter_map(|ancestor| ancestor.def()).find_map(|ancestor| {
            let seen: Option<Vec<Ty<'a>>> =
                options.iter().map(|&it| eval.as_ancestor(it, ancestor)).collect();
            Some(seen?[0])
        });
        shared.unwrap_or(Ty::Union(options))
    }

    fn operation<'a>(
        &self,
        eval: &mut Eval<'a>,
        operator: Operator,
        left: Ty<'a>,
        right: Ty<'a>,
    ) -> Ty<'a> {
        let string = eval.literal(Literal::String);
        if operator == Operator::Add && [left, right].iter().any(|it| it.def() == string.def()) {
            return string;
        }
        let right = if operator == Operator::Shift { left } else { right };
        let int = eval.literal(Literal::Integer);
        let is_logical = left.def() == eval.literal(Literal::Bool).def();
        if is_logical {
            left
        } else {
            primitives::widest(eval, &[left, right, int]).unwrap_or(Ty::FOREIGN)
        }
    }

    fn conversion<'a>(
        &self,
        eval: &mut Eval<'a>,
        wanted: Ty<'a>,
        given: Ty<'a>,
    ) -> Option<Option<u32>> {
        primitives::conversion(eval, wanted, given)
    }

    fn array_member<'a>(&self, eval: &mut Eval<'a>, _: Ty<'a>, name: Name<'a>) -> Entity<'a> {
        if name.text == "length" {
            Entity::Value(eval.literal(Literal::Integer))
        } else {
            Entity::FOREIGN
        }
    }

    fn callable<'a>(&self, eval: &mut Eval<'a>, ty: Ty<'a>) -> Option<Ty<'a>> {
        functional_method(eval, ty)
    }
}
