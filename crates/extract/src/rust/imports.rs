//! `use` and `extern crate`.

use codeweft_facts::{ExprId, Meaning, ReferenceKind, Space};
use ra_ap_parser::SyntaxKind::*;

use super::Lowerer;
use super::paths::{self, Path};
use super::tree::Node;
use crate::builder::Nesting;

impl Lowerer<'_, '_> {
    pub(super) fn extern_crate(&mut self, node: Node<'_>) {
        let Some(name) = node.child(NAME_REF) else { return };
        let expr = match name.lead() {
            SELF_KW => self.builder.name("crate", name.start(), Space::TYPE),
            _ => self.builder.module(self.word(name)),
        };
        let target = Path { expr, last: name.token() };
        self.refer(ReferenceKind::Import, target);
        self.alias(node, target, Space::TYPE);
    }

    /// Lowers one tree of a `use`, which stands inside the braces after `prefix` if there is one.
    pub(super) fn use_tree(&mut self, tree: Node<'_>, prefix: Option<Path>) {
        let list = tree.child(USE_TREE_LIST);
        let is_leaf = list.is_none() && tree.lead() == EOF;
        let mut segments = tree.child(PATH).into_iter().flat_map(paths::segments).peekable();
        let (mut module, mut target) = (None, prefix);
        while let Some(segment) = segments.next() {
            let Some(name) = segment.child(NAME_REF) else { return };
            if let (SELF_KW, Some(target)) = (name.lead(), target) {
                return self.alias(tree, target, Space::TYPE);
            }
            let is_imported = is_leaf && segments.peek().is_none();
            let space = if is_imported { Space::all() } else { Space::TYPE };
            let is_global = segment.lead() == COLON2;
            let expr = self.segment_name(target.map(|it| it.expr), name.token(), is_global, space);
            // The prefix has its reference already.
            module = target.filter(|it| prefix.is_none_or(|prefix| prefix.last != it.last));
            target = Some(Path { expr, last: name.token() });
        }
        if let Some(module) = module.filter(|_| is_leaf) {
            self.refer(ReferenceKind::Import, module);
        }
        if let Some(target) = target.filter(|_| tree.child(PATH).is_some()) {
            self.refer(ReferenceKind::Import, target);
        }
        match (list, target) {
            (Some(list), _) => {
                for inner in list.children().filter(|inner| inner.kind() == USE_TREE) {
                    self.nested(inner.start(), |this| this.use_tree(inner, target));
                }
            }
            (None, Some(target)) if is_leaf => self.alias(tree, target, Space::all()),
            (None, Some(target)) if self.builder.text(tree.span()).ends_with('*') => {
                self.builder.glob(self.builder.scope(), target.expr);
            }
            _ => {}
        }
    }

    /// Binds `target` under its last name, or under the name that `node` gives it with `as`.
    fn alias(&mut self, node: Node<'_>, target: Path, space: Space) {
        if target.expr == ExprId::UNKNOWN {
            return;
        }
        let token = node.child(RENAME).map_or(target.last, |rename| rename.token() + 1);
        let name = self.builder.intern(self.tokens.word(token));
        self.builder.bind(name, space, 0, Meaning::Alias(target.expr));
    }
}
