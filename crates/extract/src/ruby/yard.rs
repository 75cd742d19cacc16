//! Types in doc comments, as YARD writes them: `@param item [Array<Item>, nil]`.

use codeweft_facts::{Expr, ExprId, GenericId, Literal, Space};

use super::Ruby;
use crate::syntax::Node;
use crate::type_text::{MAX_TYPE_BYTES, offset_in, split};

impl<'t> Ruby<'t, '_> {
    /// The rest of the line after each tag with a name in the comments above a node.
    fn tags(&self, node: Node<'t>, tag: &'static str) -> Vec<&'t str> {
        let doc = self.tree.comments_before(node.start()).map_or("", |it| self.builder.text(it));
        let tagged =
            doc.split('@').skip(1).filter_map(|it| it.strip_prefix(tag)?.strip_prefix(' '));
        tagged.filter_map(|rest| rest.lines().next()).map(str::trim).collect()
    }

    /// Binds the type parameters that `@generic` tags declare.
    pub(super) fn generics(&mut self, node: Node<'t>) -> Vec<GenericId> {
        let generics = self.tags(node, "generic").into_iter().map(|name| {
            let name = self.builder.intern(name);
            self.builder.bind_generic(name)
        });
        generics.collect()
    }

    /// The type in the first tag that is about `name`, or about anything if that is empty.
    pub(super) fn documented(
        &mut self,
        node: Node<'t>,
        tag: &'static str,
        name: &str,
    ) -> Option<ExprId> {
        self.documented_all(node, tag, name).into_iter().find(|&ty| ty != ExprId::UNKNOWN)
    }

    pub(super) fn documented_all(
        &mut self,
        node: Node<'t>,
        tag: &'static str,
        name: &str,
    ) -> Vec<ExprId> {
        let types = self.tags(node, tag).into_iter().filter_map(|tag| {
            let (before, rest) = tag.split_once('[')?;
            let (types, after) = rest.split_once(']')?;
            let subject = before.split_whitespace().chain(after.split_whitespace()).next();
            let is_wanted = name.is_empty() || subject == Some(name);
            (is_wanted && types.len() <= MAX_TYPE_BYTES).then(|| self.one_of(types))
        });
        types.collect()
    }

    fn one_of(&mut self, types: &str) -> ExprId {
        let options = self.each_type(types);
        self.builder.either(&options)
    }

    fn each_type(&mut self, types: &str) -> Vec<ExprId> {
        split(types, b',').into_iter().map(|it| self.spelled_type(it)).collect()
    }

    fn spelled_type(&mut self, text: &str) -> ExprId {
        let (name, rest) = text.split_at(text.find(['<', '(', '{']).unwrap_or(text.len()));
        let within = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
        if let Some(items) = within('(', ')') {
            let items = self.each_type(items);
            return self.builder.tuple(&items);
        }
        let arguments =
            match (name, within('<', '>'), within('{', '}').and_then(|it| it.split_once("=>"))) {
                ("Class", Some(instance), _) => {
                    let instance = self.one_of(instance);
                    return self.builder.expr(Expr::ClassOf(instance));
                }
                ("Hash", Some(pair), _) => self.each_type(pair),
                (_, Some(items), _) => vec![self.one_of(items)],
                (_, _, Some((key, value))) => vec![self.one_of(key), self.one_of(value)],
                _ => Vec::new(),
            };
        let base = self.type_named(name.trim_end(), offset_in(self.builder.source(), name));
        self.builder.apply(base, &arguments)
    }

    /// The type that a name at an offset spells.
    pub(super) fn type_named(&mut self, name: &str, at: u32) -> ExprId {
        match name {
            "self" => return self.builder.expr(Expr::SelfType(self.builder.scope())),
            "nil" | "void" | "NilClass" => return self.builder.literal(Literal::Null, ""),
            "Boolean" | "true" | "false" => return self.builder.literal(Literal::Bool, ""),
            "Object" | "Class" | "Module" | "BasicObject" => return ExprId::UNKNOWN,
            _ if !name.starts_with(|it: char| it.is_uppercase() || it == ':') => {
                return ExprId::UNKNOWN;
            }
            _ => {}
        }
        let mut parts = name.split("::");
        let first = match parts.next() {
            Some("") | None => self.builder.module("::"),
            Some(first) => self.builder.name(first, at, Space::TYPE),
        };
        parts.fold(first, |holder, part| self.builder.member(holder, part, Space::TYPE))
    }
}
