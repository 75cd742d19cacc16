//! How Java sees what Kotlin and Scala compile to: accessors for properties, and a class for the
//! top level of each Kotlin file.

use codeweft_facts::{Def, Space};

use super::is_java;
use crate::eval::{Entity, Eval, Site, Ty};
use crate::names::Name;
use crate::namespaces::NamespaceId;

/// Whether a name is that of a Kotlin file's class. Its whole package stands in for it.
pub(crate) fn is_facade(name: Name<'_>) -> bool {
    name.text.ends_with("Kt")
}

/// What Java finds in a package only because of Kotlin: a file's class, or an extension.
pub(crate) fn package_member<'a>(
    eval: &mut Eval<'a>,
    package: NamespaceId,
    name: Name<'a>,
    space: Space,
) -> Entity<'a> {
    if is_facade(name) && space.contains(Space::TYPE) {
        Entity::namespace(package)
    } else if space.contains(Space::METHOD) {
        eval.namespace_definitions(package, eval.home, name, Space::EXTENSION)
    } else {
        Entity::Missing
    }
}

/// The property behind `getName`, `setName` or, as Scala has it, `name`.
pub(crate) fn accessed_property<'a>(
    eval: &mut Eval<'a>,
    receiver: Ty<'a>,
    name: Name<'a>,
    space: Space,
) -> Entity<'a> {
    if space != Space::METHOD || receiver.def().is_none_or(|class| is_java(eval, class)) {
        return Entity::Missing;
    }
    let mut text = name.text.as_bytes().to_vec();
    if let [b'g' | b's', b'e', b't', first @ b'A'..=b'Z', ..] = text[..] {
        text.splice(..4, [first.to_ascii_lowercase()]);
    }
    let property = Name::new(str::from_utf8(eval.slice(&text)).unwrap_or(""));
    let found = eval.member(receiver, property, Space::VALUE);
    if found.def().is_some_and(|def| is_property(eval, def)) { found } else { Entity::Missing }
}

/// What a call gives, if it calls the accessor of a property.
pub(crate) fn accessor_result<'a>(eval: &mut Eval<'a>, call: Site) -> Option<Ty<'a>> {
    let target = eval.callees(call).first()?.target?;
    let (callee, _) = eval.call_parts(call).filter(|_| is_property(eval, target))?;
    Some(eval.value(callee))
}

fn is_property(eval: &Eval<'_>, def: Def) -> bool {
    let kind = eval.symbol(def).kind;
    !is_java(eval, def) && !kind.is_function() && !kind.is_type()
}
