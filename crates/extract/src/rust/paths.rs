//! Paths, such as `a::B<C>::d` and `<T as Trait>::f`.

use codeweft_facts::{Expr, ExprId, ReferenceKind, Space};
use ra_ap_parser::SyntaxKind::*;

use super::Lowerer;
use super::tree::Node;

/// A lowered path. Its qualifiers have their references; its last name is left to the caller.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub(super) expr: ExprId,
    /// The index of the last name's token.
    pub(super) last: usize,
}

/// The last segment of a path.
pub(super) fn last_segment(path: Node<'_>) -> Node<'_> {
    path.child(PATH_SEGMENT).unwrap_or(Node::MISSING)
}

/// The segments of a path, from the left.
pub(super) fn segments(path: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    path.spine(|kind| kind == PATH).map(last_segment)
}

impl<'s> Lowerer<'_, 's> {
    /// The last name of a path.
    pub(super) fn last_word(&self, path: Node<'_>) -> &'s str {
        self.word(last_segment(path).nth(0))
    }

    /// The name that a path expression or path type consists of, if it is only that.
    pub(super) fn lone_name(&self, node: Node<'_>) -> Option<&'s str> {
        let is_lone = matches!(node.kind(), PATH_EXPR | PATH_TYPE)
            && node.span() == self.tokens.span(node.token());
        is_lone.then(|| self.word(node))
    }

    /// Lowers a path whose last name is looked up in `space`.
    pub(super) fn path(&mut self, node: Node<'_>, space: Space) -> Path {
        let mut path: Option<Path> = None;
        let mut segments = segments(node).peekable();
        while let Some(segment) = segments.next() {
            if let Some(qualifier) = path {
                self.refer(ReferenceKind::Type, qualifier);
            }
            let space = if segments.peek().is_some() { Space::TYPE } else { space };
            path = Some(self.segment(path.map(|it| it.expr), segment, space));
        }
        path.unwrap_or(Path { expr: ExprId::UNKNOWN, last: node.token() })
    }

    fn segment(&mut self, qualifier: Option<ExprId>, segment: Node<'_>, space: Space) -> Path {
        let name = segment.nth(0);
        let expr = match name.kind() {
            NAME_REF => {
                let is_global = segment.lead() == COLON2;
                let named = self.segment_name(qualifier, name.token(), is_global, space);
                self.with_type_arguments(named, segment)
            }
            TYPE_ANCHOR => {
                let ty = self.ty(name.nth(0));
                match name.children().nth(1).map(|node| self.ty(node)) {
                    Some(as_trait) => self.builder.expr(Expr::Qualified { ty, as_trait }),
                    None => ty,
                }
            }
            _ => ExprId::UNKNOWN,
        };
        Path { expr, last: name.token() }
    }

    /// What the name at `token` means after `qualifier`, or at the start of a path.
    pub(super) fn segment_name(
        &mut self,
        qualifier: Option<ExprId>,
        token: usize,
        is_global: bool,
        space: Space,
    ) -> ExprId {
        let (word, at) = (self.tokens.word(token), self.tokens.start(token));
        let scope = self.builder.scope();
        match (qualifier, self.tokens.kind(token)) {
            _ if is_metavariable(word) => self.macros.value_of(word),
            (Some(qualifier), _) => self.builder.member(qualifier, word, space),
            (None, _) if is_global => self.builder.module(word),
            (None, SELF_TYPE_KW) => self.builder.expr(Expr::SelfType(scope)),
            (None, SELF_KW) if space == Space::VALUE => {
                let this = self.builder.expr(Expr::This(scope));
                self.body.self_type.map_or(this, |ty| self.builder.cast(this, ty))
            }
            (None, SELF_KW | SUPER_KW | CRATE_KW) => self.builder.name(word, at, Space::TYPE),
            (None, _) => self.builder.name(word, at, space),
        }
    }

    /// Applies the `<..>` among the children of `node`, if there is one, to `base`.
    pub(super) fn with_type_arguments(&mut self, base: ExprId, node: Node<'_>) -> ExprId {
        let Some(arguments) = node.child(GENERIC_ARG_LIST) else { return base };
        self.gather(arguments.children(), Self::type_argument, |builder, arguments| {
            builder.apply(base, arguments)
        })
    }

    /// Records a use of the last name of a path, unless that is a keyword or a primitive type.
    pub(super) fn refer(&mut self, kind: ReferenceKind, path: Path) {
        let is_name = self.tokens.kind(path.last) == IDENT
            && !(kind == ReferenceKind::Type && is_primitive(self.tokens.text(path.last)));
        if is_name {
            self.builder.reference(kind, path.expr, self.tokens.start(path.last));
        }
    }

    /// Like [`Self::refer`], where a value is made: there `Self` counts as a use of its type.
    pub(super) fn refer_or_self(&mut self, kind: ReferenceKind, path: Path) {
        if self.tokens.kind(path.last) == SELF_TYPE_KW {
            self.builder.reference_as(kind, path.expr, "Self", self.tokens.start(path.last));
        }
        self.refer(kind, path);
    }

    /// An item of the standard library that a macro stands for, such as `thread::LocalKey`.
    pub(super) fn std_type(&mut self, module: &str, name: &str) -> ExprId {
        let std = self.builder.module("std");
        let module = self.builder.member(std, module, Space::TYPE);
        self.builder.member(module, name, Space::TYPE)
    }
}

/// Whether a word is a `$name` of a macro's definition.
pub(super) fn is_metavariable(word: &str) -> bool {
    word.starts_with('$')
}

pub(super) fn is_primitive(word: &str) -> bool {
    matches!(word, "bool" | "char" | "str" | "f32" | "f64")
        || matches!(word.strip_prefix(['i', 'u']), Some("8" | "16" | "32" | "64" | "128" | "size"))
}
