//! Scala. Its basic types are aliases of Java's; its collections have stubs of their own.

mod sbt;

use codeweft_facts::{Expr, Language, Space};

use super::jvm::{self, Dialect, Jvm, SHARED_TRAITS};
use super::{Family, Traits};
use crate::eval::{Eval, Site, Ty};
use crate::names::Name;

pub(super) const FAMILY: Family = Family {
    name: "scala",
    languages: &["scala"],
    stub_language: Language::Scala,
    builds_on: Some("java"),
    is_manifest: |name| name == "build.sbt",
    rules: |tree, namespaces| Box::new(Jvm::new(&DIALECT, tree, namespaces)),
};

static DIALECT: Dialect = Dialect {
    family: "scala",
    traits: Traits {
        nests_namespaces: true,
        calls_by_mention: true,
        call_operators: ["apply", ""],
        array: "scala:Array",
        tuple: "scala:Product",
        iterables: &["scala:Iterable", "java.lang:Iterable"],
        ..SHARED_TRAITS
    },
    default_imports: &["scala", "java.lang"],
    prefers_own_names: false,
    packages: |tree| tree.manifests(FAMILY.is_manifest).map(sbt::describe).collect(),
    element,
    nth: |_, _, _| Ty::Unknown,
    special_result: extracted,
};

/// The member whose call stands for a pattern: the front end lowers `case C(a, b)` to
/// `C.<match>(value)`.
const MATCH: &str = "<match>";

/// What a generator binds: whatever the value's `map` or `foreach` passes on.
fn element<'a>(eval: &mut Eval<'a>, ty: Ty<'a>) -> Ty<'a> {
    let mut passed = ["map", "foreach"].into_iter().map(|name| {
        let method = eval.member(ty, Name::new(name), Space::METHOD);
        let method = eval.value_of(method);
        let callback = eval.parameter_of(method, 0);
        eval.parameter_of(callback, 0)
    });
    passed.find(|ty| !ty.is_unknown()).unwrap_or(Ty::Unknown)
}

/// The parts that a pattern takes out of a value, as a tuple.
fn extracted<'a>(eval: &mut Eval<'a>, call: Site) -> Option<Ty<'a>> {
    let (callee, &[matched]) = eval.call_parts(call)? else { return None };
    let Expr::Member { object, name, .. } = eval.expr(callee) else { return None };
    if &eval.facts(call.file)[name] != MATCH {
        return None;
    }
    let (pattern, matched) = (call.with(object), eval.value(call.with(matched)));
    let extractor = eval.value(pattern);
    if let Some(option) = eval.call_member(extractor, "unapply") {
        let parts = option.argument(0);
        let is_tuple = matches!(parts, Ty::Tuple(_));
        return Some(if is_tuple { parts } else { Ty::Tuple(eval.slice(&[parts])) });
    }
    if eval.call_member(extractor, "unapplySeq").is_some() {
        let item = eval.element(matched);
        return Some(Ty::Tuple(eval.slice(&[item; 8])));
    }
    let Some(class) = eval.ty(pattern).def() else { return Some(Ty::Unknown) };
    let (own, mut slots) = (eval.own_instance(class), eval.env_of(class, &[], &[]).to_vec());
    // The type arguments come from the nearest supertype that the value is known to have.
    for &ancestor in eval.lineage(class).types {
        eval.unify(ancestor, matched, &mut slots);
    }
    let instance = eval.substitute(own, eval.slice(&slots));
    Some(Ty::Tuple(jvm::constructor_parameters(eval, instance)))
}
