//! What all symbols share: a header, a doc comment, decorators, and a value that decides the kind.

use codeweft_facts::{
    ExprId, Meaning, Receiver, ReferenceKind, ScopeId, ScopeKind, Space, Span, StrId, SymbolFlags,
    SymbolId, SymbolKind, Visibility,
};
use oxc_ast::ast::{BindingIdentifier, Decorator, Expression, PropertyKey, TSType};
use oxc_span::GetSpan;

use super::functions::Callable;
use super::{Lowerer, VALUE_AND_TYPE};

/// Comments that speak to tools rather than readers.
const PRAGMAS: [&str; 7] =
    ["@ts-", "eslint-", "prettier-", "biome-", "istanbul ", "tslint:", "/ <reference"];

/// The name and extent of a definition.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) name: StrId,
    pub(super) name_span: oxc_span::Span,
    /// From its first decorator or keyword to its last token.
    pub(super) span: oxc_span::Span,
    /// After its decorators.
    pub(super) signature_start: u32,
}

impl Header {
    pub(super) fn new(name: StrId, name_span: oxc_span::Span, span: oxc_span::Span) -> Self {
        Self { name, name_span, span, signature_start: span.start }
    }

    pub(super) fn with_decorators(mut self, decorators: &[Decorator<'_>]) -> Self {
        if let (Some(first), Some(last)) = (decorators.first(), decorators.last()) {
            self.span.start = self.span.start.min(first.span.start);
            self.signature_start = last.span.end;
        }
        self
    }
}

/// What holds a value, which decides the kind of its symbol and the meaning of `this` in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Variable,
    Constant,
    /// A field in the body of a class.
    Field,
    StaticField,
    /// A property of an object literal, or one that is assigned.
    Property,
    /// A property that is assigned to a class or function itself.
    StaticProperty,
}

impl Holder {
    fn function_kind(self) -> SymbolKind {
        match self {
            Self::Variable | Self::Constant => SymbolKind::Function,
            _ => SymbolKind::Method,
        }
    }

    fn data_kind(self) -> SymbolKind {
        match self {
            Self::Variable => SymbolKind::Variable,
            Self::Constant => SymbolKind::Constant,
            _ => SymbolKind::Field,
        }
    }

    fn receiver(self, is_arrow: bool) -> Receiver {
        match self {
            Self::Field => Receiver::Instance,
            Self::StaticField => Receiver::Type,
            _ if is_arrow => Receiver::None,
            Self::Property => Receiver::Instance,
            Self::StaticProperty => Receiver::Type,
            Self::Variable | Self::Constant => Receiver::Dynamic,
        }
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn header(&mut self, id: &BindingIdentifier<'_>, span: oxc_span::Span) -> Header {
        Header::new(self.builder.intern(&id.name), id.span, span)
    }

    /// The header of a member. A computed key is named by its text: `[Symbol.iterator]`.
    pub(super) fn member_header(&mut self, key: &PropertyKey<'_>, span: oxc_span::Span) -> Header {
        if let Some(computed) = key.as_expression().filter(|it| !it.is_literal()) {
            self.expression(computed);
        }
        Header::new(self.key_name(key), key.span(), span)
    }

    pub(super) fn key_name(&mut self, key: &PropertyKey<'_>) -> StrId {
        match key {
            PropertyKey::StaticIdentifier(name) => self.builder.intern(&name.name),
            PropertyKey::StringLiteral(name) => self.builder.intern(&name.value),
            PropertyKey::PrivateIdentifier(_) | PropertyKey::NumericLiteral(_) => {
                self.builder.intern(self.text(key.span()))
            }
            _ if key.as_expression().is_some_and(is_path) => {
                self.builder.intern(&format!("[{}]", self.text(key.span())))
            }
            _ => self.builder.intern("[computed]"),
        }
    }

    /// Starts a symbol, with its signature and doc comment.
    pub(super) fn open(&mut self, kind: SymbolKind, header: Header, body_start: u32) -> SymbolId {
        let Header { name, name_span, span, signature_start } = header;
        let symbol = self.builder.open_symbol(kind, name, span.start, name_span.start);
        let text = self.builder.text(Span::new(signature_start, body_start));
        let trimmed = text.trim_end_matches([' ', '\t', '\r', '\n', '(']);
        let signature = trimmed.strip_suffix("=>").unwrap_or(trimmed);
        self.builder.set_signature_text(symbol, signature, body_start);
        if let Some(doc) = self.doc_before(span.start) {
            self.builder.set_doc(symbol, doc);
        }
        symbol
    }

    /// The block comment, or run of line comments, that stands on the lines just above `start`.
    pub(super) fn doc_before(&self, mut start: u32) -> Option<Span> {
        let before = &self.comments[..self.comments.partition_point(|it| it.end <= start)];
        let mut doc: Option<Span> = None;
        for &comment in before.iter().rev() {
            let gap = self.builder.text(Span::new(comment.end, start));
            if !gap.bytes().rev().all(|byte| byte.is_ascii_whitespace()) {
                break;
            }
            let text = self.builder.text(comment);
            let breaks = gap.bytes().filter(|&byte| byte == b'\n').count();
            if text.starts_with("/**") && doc.is_none() {
                let is_about_file = breaks > 1 && comment == self.comments[0];
                return (!is_about_file).then_some(comment);
            }
            let line = self.builder.text(Span::new(0, comment.start));
            let is_alone =
                line.bytes().rev().find(|it| !matches!(it, b' ' | b'\t')).unwrap_or(b'\n') == b'\n';
            if breaks != 1 || !is_alone || doc.is_some() && text.starts_with("/*") {
                break;
            }
            let words = text.get(2..).unwrap_or("").trim_start();
            if !PRAGMAS.iter().any(|pragma| words.starts_with(pragma)) {
                doc = Some(Span::new(comment.start, doc.map_or(comment.end, |doc| doc.end)));
            }
            start = comment.start;
        }
        doc
    }

    /// Lowers the decorators of the current symbol.
    pub(super) fn decorate(&mut self, decorators: &[Decorator<'_>]) {
        for decorator in decorators {
            let operand = self.operand(&decorator.expression);
            let value = self.refer(operand, ReferenceKind::Decorate);
            let owner = self.builder.owner();
            self.builder.symbol_mut(owner).decorators.push(value);
        }
    }

    /// Defines a name by its value: as a function, a class or data. The symbol is left unbound.
    pub(super) fn define(
        &mut self,
        header: Header,
        holder: Holder,
        annotation: Option<&TSType<'_>>,
        value: Option<&Expression<'_>>,
    ) -> SymbolId {
        let symbol = self.open_value(header, holder, annotation, value);
        self.builder.close_symbol(header.span.end);
        symbol
    }

    /// Like [`Self::define`], but leaves the symbol open.
    pub(super) fn open_value(
        &mut self,
        header: Header,
        holder: Holder,
        annotation: Option<&TSType<'_>>,
        value: Option<&Expression<'_>>,
    ) -> SymbolId {
        if let Some(Expression::ClassExpression(class)) = value {
            return self.open_class(header, class);
        }
        let callable = value.and_then(Callable::of_expression);
        let symbol = match &callable {
            Some(callable) => self.open(holder.function_kind(), header, callable.body_start),
            None => {
                let signature_end = annotation.map_or(header.name_span.end, |it| it.span().end);
                self.open(holder.data_kind(), header, signature_end)
            }
        };
        let doc = self.builder.facts()[symbol].doc;
        let ty = annotation.map(|it| self.ty(it)).or_else(|| self.documented_type(doc));
        self.builder.symbol_mut(symbol).ty = ty;
        if let Some(callable) = callable {
            let function = self.function_of(symbol, &callable, holder.receiver(callable.is_arrow));
            self.expect_function(function, ty);
        } else if let Some(value) = value {
            let value = self.initial_value(value, holder, ty);
            self.builder.symbol_mut(symbol).value = Some(value);
        }
        symbol
    }

    fn initial_value(
        &mut self,
        value: &Expression<'_>,
        holder: Holder,
        ty: Option<ExprId>,
    ) -> ExprId {
        match holder {
            Holder::Variable | Holder::Constant => self.named_value(value, ty),
            Holder::Field | Holder::StaticField if !value.is_literal() => {
                self.in_initializer(holder.receiver(false), |this| this.expected_value(value, ty))
            }
            _ => self.expected_value(value, ty),
        }
    }

    /// Binds a definition to its name, in the spaces that its kind occupies.
    pub(super) fn bind_definition(&mut self, scope: ScopeId, name: StrId, symbol: SymbolId) {
        let space = match self.builder.facts()[symbol].kind {
            SymbolKind::Class | SymbolKind::Enum | SymbolKind::Variant | SymbolKind::Module => {
                VALUE_AND_TYPE
            }
            SymbolKind::Interface | SymbolKind::TypeAlias => Space::TYPE,
            _ => Space::VALUE,
        };
        self.builder.bind_in(scope, name, space, 0, Meaning::Symbol(symbol));
    }

    /// Binds a declared symbol in `scope`, and exports it or settles who else may use it.
    pub(super) fn declare(&mut self, scope: ScopeId, symbol: SymbolId, is_exported: bool) {
        let name = self.builder.facts()[symbol].name;
        self.bind_definition(scope, name, symbol);
        self.note_definition(scope, symbol);
        if is_exported {
            if self.context.namespace.is_none() {
                let exports = self.builder.exports();
                self.bind_definition(exports, name, symbol);
            }
        } else if scope == ScopeId::FILE {
            self.unexported.push(symbol);
        } else if !self.is_module_scope(scope) {
            self.builder.symbol_mut(symbol).visibility = Visibility::Private;
        }
    }

    /// Whether the variables of a scope are symbols: those of the file or of a namespace.
    pub(super) fn is_module_scope(&self, scope: ScopeId) -> bool {
        matches!(self.builder.facts()[scope].kind, ScopeKind::Module(_))
    }

    pub(super) fn flag(&mut self, symbol: SymbolId, flag: SymbolFlags, is_set: bool) {
        if is_set {
            self.builder.symbol_mut(symbol).flags |= flag;
        }
    }
}

/// Whether an expression is only names and dots.
pub(super) fn is_path(mut expression: &Expression<'_>) -> bool {
    while let Expression::StaticMemberExpression(member) = expression {
        expression = &member.object;
    }
    expression.is_identifier_reference()
}
