//! What a project's extensions add to library types that no stub describes.

use codeweft_facts::{Def, Expr, Space, SymbolKind};

use crate::eval::{Bound, Entity, Eval, Site, Ty};
use crate::extensions::Subject;
use crate::incremental::recorder;
use crate::names::Name;
use crate::tree::InFile;

/// The protocols that extensions make a library's type conform to.
pub(super) fn conformances<'a>(eval: &mut Eval<'a>, key: u32) -> Vec<Ty<'a>> {
    recorder::note_key(key);
    let tree = eval.tree;
    let blocks = eval.program.extensions.blocks(Subject::Foreign(key)).iter();
    let bases = blocks.flat_map(|&block| {
        tree.symbol(block).bases.iter().map(move |it| InFile::new(block.file, it.ty))
    });
    bases.map(|base| eval.ty(base)).filter(|it| it.def().is_some()).collect()
}

/// A member that extensions give a library's type, or the library's types that a type extends.
pub(super) fn extension_member<'a>(
    eval: &mut Eval<'a>,
    receiver: Ty<'a>,
    name: Name<'a>,
    space: Space,
) -> Entity<'a> {
    let own = [receiver.bare()];
    let types = receiver.def().map_or(&own[..], |def| eval.lineage(def).types);
    let mut found = Vec::new();
    for &ty in types {
        let Ty::Foreign(key @ 1.., _) = ty else { continue };
        recorder::note_key(name.key);
        eval.extension_members(Subject::Foreign(key), ty, receiver, name, space, &mut found);
        for protocol in conformances(eval, key).into_iter().filter_map(Ty::def) {
            for &ancestor in eval.lineage(protocol).types {
                eval.own_members(ancestor, receiver, name, space, &mut found);
            }
        }
    }
    found.retain(|it| !eval.tree.is_stub(it.def.file));
    eval.symbols(&found)
}

/// The members of a name that the project adds to just one library type, for a receiver that may be
/// of that type or a subtype for all that is known. The name must be none of the standard library's.
pub(super) fn likely_member<'a>(
    eval: &mut Eval<'a>,
    receiver: Ty<'a>,
    name: Name<'a>,
    space: Space,
) -> Entity<'a> {
    let (tree, program) = (eval.tree, eval.program);
    let is_nameless = matches!(receiver, Ty::Foreign(0, []));
    if !is_nameless
        && !matches!(receiver, Ty::Foreign(1.., _))
        && !receiver.def().is_some_and(|def| eval.lineage(def).has_foreign)
    {
        return Entity::Missing;
    }
    let (mut only, mut found) = (None, Vec::new());
    for def in program.definitions(eval.home, name) {
        if tree.is_stub(def.file) {
            return Entity::Missing;
        }
        let is_wanted = tree.symbol(def).kind.is_function() == (space == Space::METHOD)
            && !tree.symbol(def).kind.is_type();
        let subject = match subject_of(eval, def).filter(|_| is_wanted) {
            Some(subject @ Subject::Foreign(_)) => subject,
            Some(subject @ Subject::Type(ty)) if is_nameless && tree.is_stub(ty.file) => subject,
            _ => continue,
        };
        if *only.get_or_insert(subject) != subject {
            return Entity::Missing;
        }
        found.push(Bound::plain(def));
    }
    eval.symbols(&found)
}

fn subject_of(eval: &Eval<'_>, member: Def) -> Option<Subject> {
    let block = eval.tree.parent(member).filter(|&it| eval.symbol(it).kind == SymbolKind::Impl)?;
    Some(eval.program.extensions.subject(block)?.0)
}

/// The library type that a call makes, which only the capital of its name tells from a function.
pub(super) fn instantiated<'a>(eval: &mut Eval<'a>, call: Site) -> Option<Ty<'a>> {
    let (callee, _) = eval.call_parts(call)?;
    let is_type = match eval.expr(callee) {
        Expr::Name { name, .. } | Expr::Member { name, .. } => {
            eval.name(call.file, name).text.starts_with(char::is_uppercase)
        }
        Expr::Cast { .. } => true,
        _ => false,
    };
    is_type.then(|| eval.value(callee)).filter(|ty| matches!(ty, Ty::Foreign(1.., _)))
}
