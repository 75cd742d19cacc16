//! Properties and variables, with their accessors and observers.

use codeweft_facts::{Expr, ExprId, Receiver, ScopeKind, Space, Span, SymbolFlags, SymbolKind};

use super::declarations::{header_start, is_static};
use super::patterns::Match;
use super::{Lowering, after, between_commas, word};
use crate::builder::Nesting;
use crate::syntax::Node;

fn find<'t>(run: &[Node<'t>], kind: &str) -> Option<Node<'t>> {
    run.iter().copied().find(|it| it.kind() == kind)
}

impl Lowering<'_, '_> {
    /// Lowers `let a = 1, b: Int`.
    pub(super) fn properties(&mut self, node: Node<'_>) {
        let children: Vec<Node<'_>> = node.children().collect();
        let runs: Vec<&[Node<'_>]> = between_commas(&children).collect();
        // In `let a, b: Int` the last annotation serves both.
        let last_annotation = runs.last().and_then(|run| find(run, "type_annotation"));
        for (position, &run) in runs.iter().enumerate() {
            let Some(pattern) = find(run, "pattern") else { continue };
            let annotation = find(run, "type_annotation")
                .or(last_annotation.filter(|_| find(run, "=").is_none()));
            match pattern.child("simple_identifier").filter(|_| !self.is_local()) {
                Some(name) => {
                    self.property(node, (position > 0).then_some(name), name, run, annotation)
                }
                None => {
                    let (declared, value) = self.initial_value(run, annotation);
                    let subject = match declared {
                        Some(ty) => self.builder.cast(value.unwrap_or(ExprId::UNKNOWN), ty),
                        None => value.unwrap_or(ExprId::UNKNOWN),
                    };
                    let from = run[run.len() - 1].end();
                    self.pattern(&[pattern], Match { subject, binds: true, from });
                    self.computed(run, Receiver::None, declared);
                }
            }
        }
    }

    /// Only the first of a declaration's symbols spans its modifiers; another starts at `start`.
    fn property(
        &mut self,
        node: Node<'_>,
        start: Option<Node<'_>>,
        name: Node<'_>,
        run: &[Node<'_>],
        annotation: Option<Node<'_>>,
    ) {
        let keyword = node.child("value_binding_pattern").map_or("var", Node::text);
        let is_member = matches!(self.scope_kind(), ScopeKind::Members(_));
        let is_computed = find(run, "computed_property").is_some()
            || node.kind() == "protocol_property_declaration";
        let kind = match (is_member, keyword) {
            (true, _) if is_computed => SymbolKind::Property,
            (_, "let") if !is_member || is_static(node) => SymbolKind::Constant,
            (true, _) => SymbolKind::Field,
            (false, _) => SymbolKind::Variable,
        };
        let receiver = self.receiver(node);
        let id = self.declare(kind, start.unwrap_or(node), word(name), name.start());
        self.builder.symbol_mut(id).flags.set(SymbolFlags::STATIC, is_static(node));
        self.builder.bind_symbol(id, Space::VALUE);
        let end = find(run, "type_annotation").unwrap_or(name).end();
        match start {
            None => self.builder.set_signature(id, Span::new(header_start(node), end)),
            Some(_) => {
                let written = self.builder.text(Span::new(name.start(), end));
                self.builder.set_signature_text(id, &format!("{keyword} {written}"), end);
            }
        }
        let (ty, value) = self.initial_value(run, annotation);
        let symbol = self.builder.symbol_mut(id);
        (symbol.ty, symbol.value) = (ty, value);
        let ty = ty.or_else(|| value.map(|it| self.builder.expr(Expr::TypeOf(it))));
        self.computed(run, receiver, ty);
        self.builder.close_symbol(run[run.len() - 1].end());
    }

    fn initial_value(
        &mut self,
        run: &[Node<'_>],
        annotation: Option<Node<'_>>,
    ) -> (Option<ExprId>, Option<ExprId>) {
        let ty = annotation.and_then(|it| self.declared_type(it));
        (ty, after(run.iter().copied(), "=").map(|it| self.expression_as(it, ty)))
    }

    fn computed(&mut self, run: &[Node<'_>], receiver: Receiver, ty: Option<ExprId>) {
        if let Some(braces) = find(run, "computed_property").or(find(run, "willset_didset_block")) {
            let function = self.builder.open_function(None, receiver);
            self.builder.function_mut(function).returns = ty;
            self.accessors(braces, ty);
            self.builder.close_function();
        }
    }

    /// Lowers the braces after a property or subscript of type `ty`, within its function.
    pub(super) fn accessors(&mut self, braces: Node<'_>, ty: Option<ExprId>) {
        self.body(braces);
        for accessor in braces.named_children() {
            let implied = match accessor.kind() {
                "computed_setter" | "willset_clause" => "newValue",
                "didset_clause" => "oldValue",
                "computed_getter" | "computed_modify" => "_",
                _ => continue,
            };
            self.scoped(|it| {
                let name =
                    it.builder.intern(accessor.child("simple_identifier").map_or(implied, word));
                it.builder.bind_local(name, 0, ty, None);
                it.body(accessor);
            });
        }
    }
}
