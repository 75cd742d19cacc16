//! Imports, types, extensions, and what precedes any declaration's name.

use codeweft_facts::{
    Base, ExprId, ReferenceKind, ScopeId, ScopeKind, Space, Span, SymbolFlags, SymbolId,
    SymbolKind, Visibility,
};

use super::types::{constraints, is_type};
use super::{Lowering, between_commas, word};
use crate::builder::Nesting;
use crate::syntax::Node;

/// Where a type is bound: it is called to make an instance.
const TYPE_NAME: Space = Space::TYPE.union(Space::METHOD);

/// A declaration's attributes and modifiers, which only some have a node around.
fn modifiers(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let own =
        node.children().filter(|it| it.kind() == "attribute" || it.kind().ends_with("_modifier"));
    node.child("modifiers").into_iter().flat_map(Node::children).chain(own)
}

fn has_modifier(node: Node<'_>, modifier: &str) -> bool {
    modifiers(node).any(|it| it.text() == modifier)
}

pub(super) fn is_static(node: Node<'_>) -> bool {
    has_modifier(node, "static")
        || has_modifier(node, "class")
        || node.kind() != "class_declaration" && node.child("class").is_some()
}

/// The offset of a declaration's first word after its attributes.
pub(super) fn header_start(node: Node<'_>) -> u32 {
    let own = node.children().filter(|it| it.kind() != "modifiers");
    modifiers(node).chain(own).find(|it| it.kind() != "attribute").unwrap_or(node).start()
}

impl Lowering<'_, '_> {
    pub(super) fn import(&mut self, node: Node<'_>) {
        let mut path = node.child("identifier").into_iter().flat_map(Node::named_children);
        let Some(first) = path.next() else { return };
        let module = self.builder.module(word(first));
        self.builder.reference(ReferenceKind::Import, module, first.start());
        self.builder.glob(ScopeId::FILE, module);
    }

    /// Opens the symbol of a declaration, with all that its header says.
    pub(super) fn declare(
        &mut self,
        kind: SymbolKind,
        node: Node<'_>,
        name: &str,
        name_at: u32,
    ) -> SymbolId {
        let owner = &self.builder.facts()[self.builder.owner()];
        let is_requirement = owner.kind == SymbolKind::Interface;
        let has = |modifier| has_modifier(node, modifier);
        let visibility = match owner.kind {
            _ if has("public") || has("open") => Visibility::Public,
            _ if has("private") || has("fileprivate") || self.is_local() => Visibility::Private,
            SymbolKind::Impl | SymbolKind::Interface => owner.visibility,
            _ if kind == SymbolKind::Variant => owner.visibility,
            _ => Visibility::Package,
        };
        let name = self.builder.intern(name);
        let id = self.builder.open_symbol(kind, name, node.start(), name_at);
        let symbol = self.builder.symbol_mut(id);
        symbol.visibility = visibility;
        symbol.flags.set(SymbolFlags::STATIC, is_static(node) || kind == SymbolKind::Variant);
        symbol.flags.set(SymbolFlags::ABSTRACT, is_requirement);

        let body = node.field("body").or(node.child("computed_property"));
        self.builder
            .set_signature(id, Span::new(header_start(node), body.map_or(node.end(), Node::start)));
        if let Some(comments) = self.tree.comments_before(node.start()) {
            let text = self.builder.text(comments);
            if let Some(first) = text.find("///").or_else(|| text.find("/**")) {
                self.builder.set_doc(id, Span::new(comments.start + first as u32, comments.end));
            }
        }
        modifiers(node).filter(|it| it.kind() == "attribute").for_each(|it| self.attribute(id, it));
        id
    }

    fn attribute(&mut self, id: SymbolId, node: Node<'_>) {
        let Some(name) = node.child("user_type") else { return };
        // The compiler's own attributes are in lower case, and their arguments are no expressions.
        if !name.text().starts_with(char::is_uppercase) {
            let decorator = self.builder.name(name.text(), name.start(), Space::TYPE);
            return self.builder.symbol_mut(id).decorators.push(decorator);
        }
        let decorator = self.type_name(name, ReferenceKind::Decorate);
        let inside = node.children().skip_while(|it| it.kind() != "(");
        let inside: Vec<Node<'_>> = inside.filter(|it| !matches!(it.kind(), "(" | ")")).collect();
        let written = between_commas(&inside).filter_map(|run| match *run {
            [label, colon, value, ..] if colon.kind() == ":" => Some((Some(word(label)), value)),
            [value, ..] => value.is_named().then_some((None, value)),
            [] => None,
        });
        // The arguments are those of a property wrapper's initializer, or of a macro.
        self.with_values(written.collect(), |builder, it| builder.construct(decorator, it));
        let symbol = self.builder.symbol_mut(id);
        symbol.decorators.push(decorator);
        match name.text() {
            "Test" => symbol.flags |= SymbolFlags::TEST,
            "Suite" => symbol.flags |= SymbolFlags::TEST_SUPPORT,
            _ => {}
        }
    }

    pub(super) fn type_declaration(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return self.statements(node) };
        let kind = match node.field("declaration_kind").map_or("", Node::text) {
            "extension" => return self.extension(node, name),
            "protocol" => SymbolKind::Interface,
            "struct" => SymbolKind::Struct,
            "enum" => SymbolKind::Enum,
            _ => SymbolKind::Class,
        };
        let outer = self.builder.scope();
        let id = self.declare(kind, node, word(name), name.start());
        self.builder.bind_symbol(id, TYPE_NAME);
        self.builder.open_scope(ScopeKind::Block);
        let generics = self.type_parameters(node);
        let raw_type = self.supertypes(kind, node);
        self.builder.open_scope(ScopeKind::Members(id));
        self.bind_generics_again(&generics);
        self.builder.symbol_mut(id).generics = generics;
        if raw_type.is_some() {
            let name = self.builder.intern("rawValue");
            self.builder.bind_local(name, 0, raw_type, None);
        }
        self.members(node);
        if kind == SymbolKind::Struct {
            self.memberwise_initializer(id);
        }
        self.builder.switch_scope(outer);
        self.builder.close_symbol(node.end());
    }

    fn members(&mut self, node: Node<'_>) {
        let broken = node.children().filter(|it| it.kind() == "ERROR");
        broken.chain(node.field("body")).for_each(|it| self.statements(it));
    }

    /// Adds the current symbol's supertypes, and gives the type of an enumeration's raw values.
    fn supertypes(&mut self, kind: SymbolKind, node: Node<'_>) -> Option<ExprId> {
        let mut raw_type = None;
        let specifiers = node.children().filter(|it| it.kind() == "inheritance_specifier");
        for (position, name) in specifiers.filter_map(|it| it.child("user_type")).enumerate() {
            let is_raw = matches!(
                name.text().trim_end_matches(char::is_numeric),
                "String" | "Character" | "Int" | "UInt" | "Double" | "Float"
            );
            if kind == SymbolKind::Enum && is_raw {
                raw_type = Some(self.ty(name));
                continue;
            }
            // Nothing in the text says whether the first of a class's is a protocol.
            let is_parent =
                kind == SymbolKind::Interface || kind == SymbolKind::Class && position == 0;
            let ty = self.type_name(
                name,
                if is_parent { ReferenceKind::Inherit } else { ReferenceKind::Implement },
            );
            self.builder
                .symbol_mut(self.builder.owner())
                .bases
                .push(Base { ty, implemented: !is_parent });
        }
        raw_type
    }

    fn extension(&mut self, node: Node<'_>, subject: Node<'_>) {
        let last = subject.children().filter(|it| it.kind() == "type_identifier").last();
        let outer = self.builder.scope();
        let id =
            self.declare(SymbolKind::Impl, node, word(last.unwrap_or(subject)), subject.start());
        self.builder.open_scope(ScopeKind::Block);
        let extended = self.ty(subject);
        self.builder.symbol_mut(id).extends = Some(extended);
        let mut own_types = Vec::new();
        for (name, constraint) in constraints(node) {
            let Some(limit) = constraint.children().filter(is_type).last() else { continue };
            let limit = self.ty(limit);
            if name == "Self" {
                own_types.push(self.builder.cast(ExprId::UNKNOWN, limit));
            } else if !name.contains('.') {
                self.constrain(id, name, limit);
            }
        }
        self.supertypes(SymbolKind::Impl, node);
        // Code under `where Self: Other` sees the members of `Other` too.
        let around = self.builder.open_scope(ScopeKind::Block);
        own_types.into_iter().for_each(|it| self.builder.glob(around, it));
        self.builder.open_scope(ScopeKind::Members(id));
        self.members(node);
        self.builder.switch_scope(outer);
        self.builder.close_symbol(node.end());
    }

    /// Gives an extension a type parameter of its own, to stand for its type's of that name.
    fn constrain(&mut self, extension: SymbolId, name: &str, bound: ExprId) {
        let name = self.builder.intern(name);
        let facts = self.builder.facts();
        let earlier = facts[extension].generics.iter().copied().find(|&it| facts[it].name == name);
        let generic = earlier.unwrap_or_else(|| {
            let generic = self.builder.bind_generic(name);
            self.builder.symbol_mut(extension).generics.push(generic);
            generic
        });
        let bounds: Vec<ExprId> =
            self.builder.facts()[generic].bound.into_iter().chain([bound]).collect();
        self.builder.generic_mut(generic).bound = Some(self.builder.both(&bounds));
    }

    /// Lowers a `typealias`, or an `associatedtype`, which stands for its bound.
    pub(super) fn alias(&mut self, node: Node<'_>) {
        let Some(name) = node.child("type_identifier") else { return };
        let id = self.declare(SymbolKind::TypeAlias, node, word(name), name.start());
        self.builder.bind_symbol(id, TYPE_NAME);
        let meant = node.children().find(is_type);
        let (generics, ty) =
            self.scoped(|it| (it.type_parameters(node), meant.map(|ty| it.ty(ty))));
        let symbol = self.builder.symbol_mut(id);
        (symbol.generics, symbol.ty) = (generics, ty);
        self.builder.close_symbol(node.end());
    }
}
