//! Go's interfaces, which a type satisfies by having their methods.

use codeweft_facts::{Confidence, Def, EdgeKind, Space, SymbolKind};

use super::FileLinker;
use crate::eval::{Bound, Entity, Ty};
use crate::names::Name;
use crate::tree::InFile;

/// A method name that more interfaces share, such as `Close`, says little about any of them.
const MAX_INTERFACES_A_NAME: usize = 200;

impl<'a> FileLinker<'_, 'a> {
    /// Links a concrete type and its methods to the project's interfaces that it satisfies.
    pub(super) fn link_satisfiers(&mut self, ty: Def) {
        let (tree, program) = (self.eval.tree, self.eval.program);
        if tree.symbol(ty).kind == SymbolKind::Interface {
            return;
        }
        let mut interfaces = Vec::new();
        for ancestor in self.eval.lineage(ty).types.iter().filter_map(|ancestor| ancestor.def()) {
            for &method in program.extensions.all_members(ancestor) {
                let namesakes = program.definitions(ty.file, Name::new(tree.name(method)));
                let owners =
                    namesakes.filter_map(|it| tree.parent(it)).filter(|it| !tree.is_stub(it.file));
                let owners = owners.filter(|&it| tree.symbol(it).kind == SymbolKind::Interface);
                interfaces.extend(owners.take(MAX_INTERFACES_A_NAME));
            }
        }
        interfaces.sort_unstable();
        interfaces.dedup();
        for interface in interfaces {
            self.eval.refuel();
            let Some(pairs) = self.implementations(ty, interface) else { continue };
            self.relate(ty, interface, EdgeKind::Implement, Confidence::Inferred);
            for (method, required) in pairs {
                self.relate(method, required, EdgeKind::Override, Confidence::Inferred);
            }
        }
    }

    /// Each method of an interface with the type's own, if it has them all.
    fn implementations(&mut self, ty: Def, interface: Def) -> Option<Vec<(Def, Def)>> {
        let (tree, own) = (self.eval.tree, self.eval.own_instance(ty));
        let mut pairs = Vec::new();
        for part in self.eval.lineage(interface).types.iter().filter_map(|part| part.def()) {
            for required in
                tree.members(part).filter(|&it| tree.symbol(it).kind == SymbolKind::Method)
            {
                match self.eval.member(own, Name::new(tree.name(required)), Space::all()) {
                    Entity::Symbols(&[method, ..]) if self.has_same_signature(method, required) => {
                        pairs.push((method.def, required));
                    }
                    // Only an embedded library type could supply it, and most do not.
                    _ => return None,
                }
            }
        }
        Some(pairs)
    }

    fn has_same_signature(&mut self, method: Bound<'a>, required: Def) -> bool {
        let result = |linker: &mut Self, def: Def| {
            Some(linker.eval.returns(InFile::new(def.file, linker.eval.symbol(def).function?)))
        };
        let (Some(given), Some(wanted)) = (result(self, method.def), result(self, required)) else {
            return false;
        };
        let is_open = |ty: Ty<'a>| {
            ty.has(&|part| {
                matches!(part, Ty::Param(_) | Ty::Unknown | Ty::Lambda(..) | Ty::Object(..))
            })
        };
        let has_generics = self
            .eval
            .tree
            .parent(required)
            .is_some_and(|it| !self.eval.symbol(it).generics.is_empty());
        (given.is_same(wanted) || is_open(given) || is_open(wanted))
            && (has_generics || self.eval.has_same_parameters(method, Bound::plain(required)))
    }
}
