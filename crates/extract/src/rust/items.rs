//! Items: modules, functions, traits, `impl` blocks, constants and aliases.

use codeweft_facts::{
    Receiver, ScopeKind, Space, Span, StrId, SymbolFlags, SymbolId, SymbolKind, Visibility,
};
use ra_ap_parser::SyntaxKind::*;

use super::paths::{is_metavariable, last_segment};
use super::tree::Node;
use super::types::{parameter, traits_in};
use super::{Body, Lowerer};
use crate::builder::Nesting;

/// The longest text that names the `impl` block of a type without a name, such as `[T]`.
const MAX_IMPL_NAME_BYTES: usize = 40;

/// Where an item stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Module,
    Block,
    Trait,
    InherentImpl,
    TraitImpl,
    Extern,
}

impl Place {
    fn is_member(self) -> bool {
        matches!(self, Self::Trait | Self::InherentImpl | Self::TraitImpl)
    }

    /// The visibility of an item that states none.
    fn visibility(self) -> Visibility {
        match self {
            Self::Trait | Self::TraitImpl => Visibility::Public,
            _ => Visibility::Private,
        }
    }
}

/// What every definition starts with.
pub(super) struct Header<'s> {
    pub(super) kind: SymbolKind,
    pub(super) name: &'s str,
    pub(super) name_at: u32,
    /// The index of its first token after the attributes.
    pub(super) first: usize,
    pub(super) signature_end: u32,
    pub(super) end: u32,
    /// Its visibility if it states none.
    pub(super) visibility: Visibility,
}

impl<'s> Lowerer<'_, 's> {
    pub(super) fn items(&mut self, list: Node<'_>, place: Place) {
        for node in list.children() {
            if !self.item(node, place) {
                self.statement(node);
            }
        }
    }

    /// Lowers `node` if it is an item, and says whether it is.
    pub(super) fn item(&mut self, node: Node<'_>, place: Place) -> bool {
        let lower: fn(&mut Self, Node<'_>, Place) = match node.kind() {
            FN => Self::function,
            STRUCT | UNION => Self::structure,
            ENUM => Self::enumeration,
            TRAIT => Self::trait_definition,
            IMPL => Self::impl_block,
            MODULE => Self::module,
            CONST | STATIC => Self::constant,
            TYPE_ALIAS => Self::type_alias,
            MACRO_RULES | MACRO_DEF => Self::macro_definition,
            MACRO_CALL => |this, node, place| _ = this.macro_call(node, place),
            USE => {
                |this, node, _| this.use_tree(node.child(USE_TREE).unwrap_or(Node::MISSING), None)
            }
            EXTERN_CRATE => |this, node, _| this.extern_crate(node),
            EXTERN_BLOCK => |this, node, _| {
                this.items(node.child(EXTERN_ITEM_LIST).unwrap_or(Node::MISSING), Place::Extern);
            },
            _ => return false,
        };
        self.nested(node.start(), |this| lower(this, node, place));
        true
    }

    /// The header of a node whose signature ends where `body` starts. Broken text may lack the name.
    pub(super) fn header(
        &self,
        node: Node<'_>,
        kind: SymbolKind,
        body: Option<Node<'_>>,
        place: Place,
    ) -> Header<'s> {
        let name = node.child(NAME);
        Header {
            kind,
            name: name.map_or("_", |name| self.word(name)),
            name_at: name.unwrap_or(node).start(),
            first: node.token(),
            signature_end: body.map_or(node.end(), Node::start),
            end: node.end(),
            visibility: place.visibility(),
        }
    }

    /// Makes a symbol, binds it in `space`, and runs `lower` while it is the current one.
    pub(super) fn define(
        &mut self,
        header: Header<'_>,
        space: Space,
        lower: impl FnOnce(&mut Self, SymbolId),
    ) {
        let attributes = self.attributes_before(header.first);
        let (span, signature) = self.macros.locate(
            Span::new(self.tokens.start(attributes.start), header.end),
            Span::new(self.tokens.start(header.first), header.signature_end),
            header.name_at,
        );
        let name = self.builder.intern(header.name);
        let id = self.builder.open_symbol(header.kind, name, span.start, header.name_at);
        self.builder.set_signature(id, signature);
        self.builder.symbol_mut(id).visibility =
            self.visibility(header.first).unwrap_or(header.visibility);
        if header.name == "_" || is_metavariable(header.name) {
            self.flag(id, SymbolFlags::ANONYMOUS);
        } else if !space.is_empty() {
            self.builder.bind_symbol(id, space);
        }
        self.outer_attributes(id, attributes);
        lower(self, id);
        self.builder.close_symbol(span.end);
    }

    fn visibility(&self, first: usize) -> Option<Visibility> {
        let kind = |distance| self.tokens.kind(first + distance);
        (kind(0) == PUB_KW).then(|| match (kind(1), kind(2), kind(3)) {
            (L_PAREN, SELF_KW, R_PAREN) => Visibility::Private,
            (L_PAREN, CRATE_KW | SUPER_KW, R_PAREN) | (L_PAREN, IN_KW, _) => Visibility::Package,
            _ => Visibility::Public,
        })
    }

    pub(super) fn flag(&mut self, symbol: SymbolId, flags: SymbolFlags) {
        self.builder.symbol_mut(symbol).flags |= flags;
    }

    /// Marks an item that has no body or value, where that leaves it to be defined elsewhere.
    fn flag_bodiless(&mut self, symbol: SymbolId, place: Place) {
        match place {
            Place::Trait => self.flag(symbol, SymbolFlags::ABSTRACT),
            Place::Extern => self.flag(symbol, SymbolFlags::DECLARATION),
            _ => {}
        }
    }

    fn module(&mut self, node: Node<'_>, place: Place) {
        let body = node.child(ITEM_LIST);
        self.define(self.header(node, SymbolKind::Module, body, place), Space::TYPE, |this, id| {
            let Some(body) = body else { return this.flag(id, SymbolFlags::DECLARATION) };
            this.builder.open_scope(ScopeKind::Module(id));
            this.inner_attributes(id, this.tokens.inside(body.token()));
            this.items(body, Place::Module);
            this.builder.close_scope();
        });
    }

    fn function(&mut self, node: Node<'_>, place: Place) {
        let body = node.child(BLOCK_EXPR);
        let receiver = node.list(PARAM_LIST).next().filter(|first| first.kind() == SELF_PARAM);
        let kind = if place.is_member() { SymbolKind::Method } else { SymbolKind::Function };
        let space = if receiver.is_some() { Space::VALUE | Space::METHOD } else { Space::VALUE };
        self.define(self.header(node, kind, body, place), space, |this, symbol| {
            if place.is_member() && receiver.is_none() {
                this.flag(symbol, SymbolFlags::STATIC);
            }
            let called_on = if receiver.is_some() { Receiver::Instance } else { Receiver::None };
            let id = this.builder.open_function(Some(symbol), called_on);
            let outer_generics = this.generics.len();
            let generics = this.declare_generics(node);
            let self_type = receiver.and_then(|receiver| this.ty_in(receiver));
            let outer_body =
                std::mem::replace(&mut this.body, Body { self_type, ..Body::default() });
            this.signature(node);
            this.builder.function_mut(id).generics = generics;
            match body {
                Some(body) => {
                    let value = this.statements(body.nth(0));
                    this.returned(value);
                }
                None => this.flag_bodiless(symbol, place),
            }
            this.body = outer_body;
            this.generics.truncate(outer_generics);
            this.builder.close_function();
        });
    }

    /// Gives the current function the parameters, result and `async` of a function or closure.
    pub(super) fn signature(&mut self, node: Node<'_>) {
        for node in node.list(PARAM_LIST).filter(|node| node.kind() == PARAM) {
            let declared = self.ty_in(node);
            let pattern = node.nth(0);
            let name = self.plain_variable(pattern);
            let value = self.builder.parameter(parameter(name.unwrap_or(StrId::EMPTY), declared));
            if name.is_none() {
                self.pattern(pattern, value, Some(0));
            }
        }
        let returns = self.result_type(node);
        let parameters = node.child(PARAM_LIST).unwrap_or(node);
        let is_async =
            (node.token()..parameters.token()).any(|it| self.tokens.kind(it) == ASYNC_KW);
        if let Some(id) = self.builder.function() {
            let function = self.builder.function_mut(id);
            (function.returns, function.is_async) = (returns, is_async);
        }
    }

    fn trait_definition(&mut self, node: Node<'_>, place: Place) {
        let body = node.child(ASSOC_ITEM_LIST);
        self.define(self.header(node, SymbolKind::Trait, body, place), Space::TYPE, |this, id| {
            this.with_generics(id, node, |this| {
                // Opened first, since `Self` in a supertrait's arguments means this trait.
                this.builder.open_scope(ScopeKind::Members(id));
                traits_in(node).for_each(|base| this.base(base, false));
                this.items(body.unwrap_or(Node::MISSING), Place::Trait);
                this.builder.close_scope();
            });
        });
    }

    fn base(&mut self, node: Node<'_>, implemented: bool) {
        let is_plain = node.kind() == PATH_TYPE
            && last_segment(node.nth(0)).child(PARENTHESIZED_ARG_LIST).is_none();
        if is_plain {
            let path = self.path(node.nth(0), Space::TYPE);
            self.builder.add_base(path.expr, implemented, self.tokens.start(path.last));
        } else {
            let ty = self.ty(node);
            self.builder.add_base(ty, implemented, node.start());
        }
    }

    fn impl_block(&mut self, node: Node<'_>, place: Place) {
        let body = node.child(ASSOC_ITEM_LIST);
        let mut types = node.children().filter(|child| child.is_type());
        let (implemented, subject) = match (types.next(), types.next()) {
            (implemented, Some(subject)) => (implemented, subject),
            (subject, None) => (None, subject.unwrap_or(Node::MISSING)),
        };
        let mut header = self.header(node, SymbolKind::Impl, body, place);
        header.name = self.type_name(subject);
        header.visibility = Visibility::Public;
        self.define(header, Space::empty(), |this, id| {
            this.with_generics(id, node, |this| {
                this.builder.symbol_mut(id).extends = Some(this.ty(subject));
                match implemented {
                    Some(it) if this.tokens.kind_before(it.token(), 1) == BANG => _ = this.ty(it),
                    Some(it) => this.base(it, true),
                    None => {}
                }
                let place =
                    if implemented.is_some() { Place::TraitImpl } else { Place::InherentImpl };
                this.builder.open_scope(ScopeKind::Members(id));
                this.items(body.unwrap_or(Node::MISSING), place);
                this.builder.close_scope();
            });
        });
    }

    /// The name by which people know a type: `Mutex` for `&sync::Mutex<T>`.
    fn type_name(&self, mut ty: Node<'_>) -> &'s str {
        loop {
            let inner = match ty.kind() {
                PATH_TYPE => return self.last_word(ty.nth(0)),
                REF_TYPE | PTR_TYPE | PAREN_TYPE => ty.ty(),
                DYN_TRAIT_TYPE => traits_in(ty).next(),
                _ => None,
            };
            let Some(inner) = inner else { break };
            ty = inner;
        }
        let text = self.builder.text(ty.span());
        let is_short = (1..=MAX_IMPL_NAME_BYTES).contains(&text.len()) && !text.contains('\n');
        if is_short { text } else { "_" }
    }

    fn constant(&mut self, node: Node<'_>, place: Place) {
        let kind = if node.kind() == CONST { SymbolKind::Constant } else { SymbolKind::Variable };
        let mut header = self.header(node, kind, None, place);
        header.signature_end = node.ty().unwrap_or(node).end();
        let is_value = |it: &Node<'_>| self.tokens.kind_before(it.token(), 1) == EQ;
        let value = node.children().find(is_value);
        self.define(header, Space::VALUE, |this, id| {
            let ty = this.ty_in(node);
            let value = value.map(|value| this.expr(value));
            match (value, ty) {
                (Some(value), Some(ty)) => this.builder.expect_type(value, ty),
                (None, _) => this.flag_bodiless(id, place),
                _ => {}
            }
            if place.is_member() {
                this.flag(id, SymbolFlags::STATIC);
            }
            let symbol = this.builder.symbol_mut(id);
            (symbol.ty, symbol.value) = (ty, value);
        });
    }

    fn type_alias(&mut self, node: Node<'_>, place: Place) {
        self.define(
            self.header(node, SymbolKind::TypeAlias, None, place),
            Space::TYPE,
            |this, id| {
                this.with_generics(id, node, |this| {
                    let bound = this.bounds_in(node);
                    let target = this.ty_in(node);
                    if target.is_none() {
                        this.flag_bodiless(id, place);
                    }
                    this.builder.symbol_mut(id).ty = target.or(bound);
                });
            },
        );
    }
}
