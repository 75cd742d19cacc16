//! Kotlin. Its stubs make its basic types aliases of Java's, and its library extensions of those.

use codeweft_facts::{Language, Space};

use super::jvm::{self, Dialect, Jvm, SHARED_TRAITS};
use super::{Family, Traits};
use crate::eval::{Eval, Ty};
use crate::names::Name;

pub(super) const FAMILY: Family = Family {
    name: "kotlin",
    languages: &["kotlin"],
    stub_language: Language::Kotlin,
    builds_on: Some("java"),
    is_manifest: |_| false,
    rules: |tree, namespaces| Box::new(Jvm::new(&DIALECT, tree, namespaces)),
};

static DIALECT: Dialect = Dialect {
    family: "kotlin",
    traits: Traits {
        call_operators: ["invoke", ""],
        iterables: &["java.lang:Iterable", "java.util:Iterator"],
        ..SHARED_TRAITS
    },
    default_imports: &["kotlin", "kotlin.collections", "kotlin.text", "java.lang"],
    prefers_own_names: true,
    packages: |_| Vec::new(),
    element,
    nth,
    special_result: |_, _| None,
};

fn element<'a>(eval: &mut Eval<'a>, ty: Ty<'a>) -> Ty<'a> {
    if let Some(map) = eval.builtin("java.util:Map").and_then(|map| eval.as_ancestor(ty, map)) {
        return eval.builtin_instance("java.util:Map.Entry", map.parts());
    }
    let iterator = eval.call_member(ty, "iterator");
    iterator.and_then(|it| eval.call_member(it, "next")).unwrap_or(Ty::Unknown)
}

fn nth<'a>(eval: &mut Eval<'a>, whole: Ty<'a>, position: usize) -> Ty<'a> {
    const COMPONENTS: [&str; 5] =
        ["component1", "component2", "component3", "component4", "component5"];
    if let Some(&component) = COMPONENTS.get(position)
        && jvm::member(eval, whole, Name::new(component), Space::METHOD).def().is_some()
    {
        return eval.call_member(whole, component).unwrap_or(Ty::Unknown);
    }
    let entry = eval.builtin("java.util:Map.Entry").and_then(|it| eval.as_ancestor(whole, it));
    if let Some(entry) = entry {
        return entry.argument(position);
    }
    let property = jvm::constructor_parameters(eval, whole).get(position).copied();
    let is_list =
        eval.builtin("java.util:List").is_some_and(|it| eval.as_ancestor(whole, it).is_some());
    property.filter(|_| !is_list).unwrap_or_else(|| eval.element(whole))
}
