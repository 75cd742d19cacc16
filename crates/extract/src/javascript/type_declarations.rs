//! Interfaces, type aliases, enums and namespaces.

use codeweft_facts::{Receiver, ScopeKind, Space, SymbolFlags, SymbolId, SymbolKind};
use oxc_ast::ast::{
    TSEnumDeclaration, TSIndexSignature, TSInterfaceDeclaration, TSMethodSignatureKind,
    TSModuleBlock, TSNamespaceDeclaration, TSNamespaceDeclarationBody, TSSignature, TSType,
    TSTypeAliasDeclaration, TSTypeName, TSTypeParameterInstantiation,
};
use oxc_span::{GetSpan, Span};

use super::definitions::{Header, Holder};
use super::functions::Callable;
use super::{Context, Lowerer};
use crate::builder::Nesting;

pub(super) const INDEX_SIGNATURE: &str = "[]";
const CALL_SIGNATURE: &str = "()";
const CONSTRUCT_SIGNATURE: &str = "new()";

impl Lowerer<'_, '_> {
    pub(super) fn interface(&mut self, node: &TSInterfaceDeclaration<'_>, span: Span) -> SymbolId {
        let header = self.header(&node.id, span);
        let symbol = self.open(SymbolKind::Interface, header, node.body.span.start);
        self.in_block(node.type_parameters.is_some(), |this| {
            this.builder.symbol_mut(symbol).generics =
                this.generics(node.type_parameters.as_deref());
            for parent in &node.extends {
                this.base(&parent.type_name, parent.type_arguments.as_deref(), false);
            }
            this.builder.open_scope(ScopeKind::Members(symbol));
            this.signatures(&node.body.body);
        });
        self.builder.close_symbol(span.end);
        symbol
    }

    /// Gives the current symbol a supertype.
    pub(super) fn base(
        &mut self,
        name: &TSTypeName<'_>,
        arguments: Option<&TSTypeParameterInstantiation<'_>>,
        is_implemented: bool,
    ) {
        let base = self.type_name(name, Space::TYPE);
        let ty = self.apply(base.value, arguments);
        self.builder.add_base(ty, is_implemented, base.name_at.unwrap_or(name.span().start));
    }

    /// Lowers the members of an interface or type literal into the current scope.
    pub(super) fn signatures(&mut self, signatures: &[TSSignature<'_>]) {
        macro_rules! callable {
            ($node:expr) => {{
                let (generics, returns) = (&$node.type_parameters, &$node.return_type);
                Callable::signature(generics.as_deref(), &$node.params, returns.as_deref())
            }};
        }
        for signature in signatures {
            match signature {
                TSSignature::TSPropertySignature(field) => {
                    self.note_member_key(&field.key);
                    let header = self.member_header(&field.key, field.span);
                    let ty = field.type_annotation.as_ref().map(|it| &it.type_annotation);
                    let symbol = self.define(header, Holder::Field, ty, None);
                    self.builder.bind_symbol(symbol, Space::VALUE);
                }
                TSSignature::TSMethodSignature(method) => {
                    self.note_member_key(&method.key);
                    let header = self.member_header(&method.key, method.span);
                    self.method_signature(header, method.kind, &callable!(method));
                }
                TSSignature::TSCallSignatureDeclaration(call) => {
                    let header = self.unnamed_header(CALL_SIGNATURE, call.span);
                    self.method_signature(header, TSMethodSignatureKind::Method, &callable!(call));
                }
                TSSignature::TSConstructSignatureDeclaration(new) => {
                    let header = self.unnamed_header(CONSTRUCT_SIGNATURE, new.span);
                    self.method_signature(header, TSMethodSignatureKind::Method, &callable!(new));
                }
                TSSignature::TSIndexSignature(index) => self.index_signature(index),
            }
        }
    }

    fn unnamed_header(&mut self, name: &str, span: Span) -> Header {
        Header::new(self.builder.intern(name), span, span)
    }

    fn method_signature(
        &mut self,
        header: Header,
        form: TSMethodSignatureKind,
        callable: &Callable<'_, '_>,
    ) {
        let is_method = form == TSMethodSignatureKind::Method;
        let kind = if is_method { SymbolKind::Method } else { SymbolKind::Property };
        let symbol = self.open(kind, header, callable.body_start);
        self.flag(symbol, SymbolFlags::ABSTRACT, true);
        self.flag(symbol, SymbolFlags::SETTER, form == TSMethodSignatureKind::Set);
        self.function(Some(symbol), callable, Receiver::Instance);
        self.builder.close_symbol(header.span.end);
        self.builder.bind_symbol(symbol, Space::VALUE);
    }

    /// `[key: K]: V` is a field whose type is `V`.
    pub(super) fn index_signature(&mut self, signature: &TSIndexSignature<'_>) {
        self.ty(&signature.parameter.type_annotation.type_annotation);
        let header = self.unnamed_header(INDEX_SIGNATURE, signature.span);
        let ty = &signature.type_annotation.type_annotation;
        let symbol = self.define(header, Holder::Field, Some(ty), None);
        self.builder.bind_symbol(symbol, Space::VALUE);
    }

    pub(super) fn type_alias(&mut self, node: &TSTypeAliasDeclaration<'_>, span: Span) -> SymbolId {
        let header = self.header(&node.id, span);
        let is_object = matches!(node.type_annotation, TSType::TSTypeLiteral(_));
        let name_end = node.type_parameters.as_ref().map_or(node.id.span.end, |it| it.span.end);
        let symbol =
            self.open(SymbolKind::TypeAlias, header, if is_object { name_end } else { span.end });
        self.in_block(node.type_parameters.is_some(), |this| {
            this.builder.symbol_mut(symbol).generics =
                this.generics(node.type_parameters.as_deref());
            this.builder.symbol_mut(symbol).ty = Some(this.ty(&node.type_annotation));
        });
        self.builder.close_symbol(span.end);
        symbol
    }

    pub(super) fn enumeration(&mut self, node: &TSEnumDeclaration<'_>, span: Span) -> SymbolId {
        let header = self.header(&node.id, span);
        let symbol = self.open(SymbolKind::Enum, header, node.body.span.start);
        let members = self.builder.open_scope(ScopeKind::Members(symbol));
        for member in &node.body.members {
            let name = self.builder.intern(&member.id.static_name());
            let header = Header::new(name, member.id.span(), member.span);
            let variant = self.open(SymbolKind::Variant, header, header.name_span.end);
            self.builder.symbol_mut(variant).value =
                member.initializer.as_ref().map(|value| self.expression(value));
            self.builder.close_symbol(member.span.end);
            self.bind_definition(members, name, variant);
        }
        self.builder.close_scope();
        self.builder.close_symbol(span.end);
        symbol
    }

    pub(super) fn namespace(&mut self, node: &TSNamespaceDeclaration<'_>, span: Span) -> SymbolId {
        let header = self.header(&node.id, span);
        self.module_symbol(header, |this| match &node.body {
            TSNamespaceDeclarationBody::TSModuleBlock(block) => {
                this.statements(&block.body, block.span.end);
            }
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                let symbol = this.nested(inner.span.start, |it| it.namespace(inner, inner.span));
                symbol.into_iter().for_each(|it| this.declare(this.builder.scope(), it, true));
            }
        })
    }

    /// `declare module "name"` or `declare global`. In a script it defines the module, which is bound
    /// as a type so that it hides no variable; in a module it only adds to another.
    pub(super) fn ambient_module(
        &mut self,
        name: &str,
        name_span: Span,
        span: Span,
        block: Option<&TSModuleBlock<'_>>,
    ) {
        let header = Header::new(self.builder.intern(name), name_span, span);
        let symbol = self.module_symbol(header, |this| {
            block.into_iter().for_each(|block| this.statements(&block.body, block.span.end));
        });
        self.flag(symbol, SymbolFlags::DECLARATION, true);
        if self.builder.facts().exports.is_none() {
            self.builder.bind_symbol(symbol, Space::TYPE);
        }
    }

    fn module_symbol(&mut self, header: Header, lower_body: impl FnOnce(&mut Self)) -> SymbolId {
        let outer = self.context;
        let symbol = self.open(SymbolKind::Module, header, header.name_span.end);
        let members = self.builder.open_scope(ScopeKind::Module(symbol));
        self.context = Context { var_scope: members, namespace: Some(members), ..outer };
        lower_body(self);
        self.context = outer;
        self.builder.close_scope();
        self.builder.close_symbol(header.span.end);
        symbol
    }
}
