//! Classes, interfaces, traits and enumerations, with their properties and constants.

use codeweft_facts::{
    Base, Expr, ExprId, Meaning, Receiver, ReferenceKind, ScopeKind, Space, Span, StrId,
    SymbolFlags, SymbolId, SymbolKind,
};

use super::docs::{Doc, leading_name, leading_type};
use super::names::{is_name, last_part};
use super::{Class, Php};
use crate::syntax::Node;
use crate::type_text::split;

const BASE_TAGS: &[&str] =
    &["extends", "implements", "use", "template-extends", "template-implements", "template-use"];

impl<'t> Php<'t, '_> {
    pub(super) fn class_declaration(&mut self, node: Node<'t>, kind: SymbolKind) {
        let Some(name) = node.field("name") else { return };
        let id = self.declare(kind, node, name);
        let text = self.builder.facts()[id].name;
        self.builder.bind_in(self.globals, text, Space::TYPE, 0, Meaning::Symbol(id));
        // In a trait, `self` is the class that uses it.
        let own = (kind != SymbolKind::Trait).then(|| self.path(name.text(), Space::TYPE));
        self.class_body(id, node, own);
    }

    /// Declares the class of `new class { }`, and gives an expression that names it.
    pub(super) fn anonymous_class(&mut self, node: Node<'t>) -> ExprId {
        self.builder.open_scope(ScopeKind::Block);
        let at = node.start();
        let id = self.builder.open_symbol(SymbolKind::Class, StrId::EMPTY, at, at);
        self.describe(id, node);
        self.builder.symbol_mut(id).flags |= SymbolFlags::ANONYMOUS;
        let keyword = self.builder.intern("class");
        self.builder.bind(keyword, Space::TYPE, 0, Meaning::Symbol(id));
        let class = self.builder.name("class", at, Space::TYPE);
        self.class_body(id, node, Some(class));
        self.builder.close_scope();
        class
    }

    fn class_body(&mut self, id: SymbolId, node: Node<'t>, own: Option<ExprId>) {
        let doc = self.doc_before(node);
        self.doc_aliases =
            doc.tags(&["type", "import-type"]).into_iter().map(leading_name).collect();
        self.builder.open_scope(ScopeKind::Block);
        self.builder.symbol_mut(id).generics = self.templates(doc);
        let members = self.builder.open_scope(ScopeKind::Members(id));
        let own = own.unwrap_or_else(|| self.builder.expr(Expr::SelfType(members)));
        let outer = self.class.replace(Class { members, own, parent: ExprId::UNKNOWN });
        let body = node.fields("body").flat_map(Node::named_children).collect::<Vec<_>>();
        // The methods of a trait take precedence over inherited ones.
        for &used in body.iter().filter(|it| it.kind() == "use_declaration") {
            self.bases(used, self.doc_before(used), false);
            self.trait_adaptations(used);
        }
        if let Some(clause) = node.child("base_clause") {
            let parent = self.bases(clause, doc, false);
            self.class = Some(Class { members, own, parent });
        }
        if let Some(clause) = node.child("class_interface_clause") {
            self.bases(clause, doc, true);
        }
        self.magic_members(doc, node.field("name").unwrap_or(node).start());
        for member in body.into_iter().filter(|it| it.kind() != "use_declaration") {
            self.lower(member);
        }
        self.class = outer;
        self.builder.close_scope();
        self.builder.close_scope();
        self.builder.close_symbol(node.end());
    }

    /// Adds the types of a clause as supertypes, with the arguments that tags give. Gives the last.
    fn bases(&mut self, clause: Node<'t>, doc: Doc<'t>, implemented: bool) -> ExprId {
        let (tags, mut class) = (doc.tags(BASE_TAGS), ExprId::UNKNOWN);
        for name in clause.named_children().filter(|&it| is_name(it)).map(Node::text) {
            let arguments = tags.iter().find_map(|tag| {
                let (base, arguments) = leading_type(tag).0.strip_suffix('>')?.split_once('<')?;
                (last_part(base) == last_part(name)).then(|| split(arguments, b','))
            });
            let arguments = self.spelled_types(&arguments.unwrap_or_default());
            let kind = if implemented { ReferenceKind::Implement } else { ReferenceKind::Inherit };
            class = self.class_named(name, kind);
            let ty = self.builder.apply(class, &arguments);
            self.builder.symbol_mut(self.builder.owner()).bases.push(Base { ty, implemented });
        }
        class
    }

    /// `A::run insteadof B` and `run as walk` say which method a name means.
    fn trait_adaptations(&mut self, used: Node<'t>) {
        for rule in used.child("use_list").into_iter().flat_map(Node::named_children) {
            let mut parts = rule.named_children();
            let Some(source) = parts.next() else { continue };
            let method = source.named_children().last().unwrap_or(source);
            let holder = match source.named_children().next() {
                Some(holder) => self.class_operand(holder),
                None => self.builder.expr(Expr::Super(self.builder.scope())),
            };
            let target = self.builder.member(holder, method.text(), Space::METHOD);
            self.builder.reference(ReferenceKind::Read, target, method.start());
            let is_alias = rule.kind() == "use_as_clause";
            let alias = if is_alias { parts.find(|it| it.kind() == "name") } else { Some(method) };
            if let Some(alias) = alias {
                let alias = self.builder.intern(alias.text());
                self.builder.bind(alias, Space::METHOD, 0, Meaning::Alias(target));
            }
        }
    }

    /// The members that only `@property` and `@method` declare. They stand at the class's name.
    fn magic_members(&mut self, doc: Doc<'t>, at: u32) {
        for (ty, name) in doc.variables(&["property", "property-read", "property-write"]) {
            let Some(bare) = name.strip_prefix('$') else { continue };
            let id = self.magic_member(SymbolKind::Field, bare, &format!("{ty} {name}"), at);
            self.builder.symbol_mut(id).ty = Some(self.spelled_type(ty));
            self.builder.bind_symbol(id, Space::FIELD);
            self.builder.close_symbol(at);
        }
        for tag in doc.tags(&["method"]) {
            let line = tag.lines().next().unwrap_or(tag).trim_end_matches(['*', '/', ' ']);
            let (mut result, mut rest) = leading_type(line);
            let is_static = result == "static" && !leading_type(rest).0.ends_with(')');
            if is_static {
                (result, rest) = leading_type(rest);
            } else if result.ends_with(')') {
                (result, rest) = ("", result);
            }
            let name = leading_name(rest);
            if name.is_empty() || !rest[name.len()..].starts_with('(') {
                continue;
            }
            let id = self.magic_member(SymbolKind::Method, name, line, at);
            self.builder.symbol_mut(id).flags.set(SymbolFlags::STATIC, is_static);
            self.builder.bind_symbol(id, Space::METHOD);
            let function = self.builder.open_function(Some(id), Receiver::Instance);
            self.builder.function_mut(function).returns = Some(self.spelled_type(result));
            self.builder.close_function();
            self.builder.close_symbol(at);
        }
    }

    fn magic_member(&mut self, kind: SymbolKind, name: &str, signature: &str, at: u32) -> SymbolId {
        let name = self.builder.intern(name);
        let id = self.builder.open_symbol(kind, name, at, at);
        self.builder.set_signature_text(id, signature, at);
        self.builder.symbol_mut(id).flags |= SymbolFlags::IMPLICIT;
        id
    }

    /// Declares each property or constant of a declaration.
    pub(super) fn data(&mut self, node: Node<'t>, kind: SymbolKind) {
        let doc = self.doc_before(node).variables(&["var"]).first().map(|it| it.0);
        let elements = node.named_children().filter(|it| it.kind().ends_with("_element"));
        let mut first: Option<SymbolId> = None;
        for element in elements {
            let mut parts = element.named_children();
            let Some(name) = parts.next() else { continue };
            let whole = if first.is_none() { node } else { element };
            let id = self.declare(kind, whole, name);
            let (ty, visibility, flags) = match first {
                Some(first) => {
                    let first = &self.builder.facts()[first];
                    (first.ty, first.visibility, first.flags)
                }
                None => {
                    let ty = self.declared(node.field("type"), doc);
                    (ty, self.builder.facts()[id].visibility, self.builder.facts()[id].flags)
                }
            };
            // What is stored in an array tells more than the word `array`.
            let ty = ty.filter(|&ty| !self.is_bare_array(ty));
            let value = parts.next().map(|value| self.lower(value));
            let symbol = self.builder.symbol_mut(id);
            (symbol.ty, symbol.value, symbol.visibility, symbol.flags) =
                (ty, value, visibility, flags);
            let space = if kind == SymbolKind::Field { Space::FIELD } else { Space::VALUE };
            self.builder.bind_symbol(id, space);
            let hooks = whole.child("property_hook_list");
            if let Some(hooks) = hooks {
                self.builder.set_signature(id, Span::new(node.start(), hooks.start()));
                hooks.named_children().for_each(|hook| _ = self.closure(hook));
            }
            self.builder.close_symbol(hooks.unwrap_or(element).end());
            first = first.or(Some(id));
        }
    }

    pub(super) fn enum_case(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let id = self.declare(SymbolKind::Variant, node, name);
        self.builder.bind_symbol(id, Space::VALUE);
        self.lower_field(node, "value");
        self.builder.close_symbol(node.end());
    }
}
