//! Classes, interfaces, enums and records, with the members that the language implies.

use codeweft_facts::{
    Base, Expr, ExprId, Id, Meaning, Parameter, ParameterKind, Receiver, ReferenceKind, ScopeKind,
    Space, Span, StrId, SymbolFlags, SymbolId, SymbolKind, Visibility,
};

use super::modifiers::Modifiers;
use super::{CONSTRUCTOR, Parser};

/// A component of a record.
pub(super) struct Component {
    field: SymbolId,
    name_at: u32,
    pub(super) parameter: Parameter,
}

impl Parser<'_, '_> {
    /// Reads the declaration of a type, if one follows `modifiers`.
    pub(super) fn type_declaration(&mut self, modifiers: &Modifiers) -> bool {
        let keyword = modifiers.end + usize::from(self.cursor.is_at(modifiers.end, "@"));
        let kind = match self.text_at(keyword) {
            "class" => SymbolKind::Class,
            "interface" => SymbolKind::Interface,
            "enum" => SymbolKind::Enum,
            "record" if matches!(self.text_at(keyword + 2), "(" | "<") => SymbolKind::Class,
            _ => return false,
        };
        if !self.is_name(keyword + 1) {
            return false;
        }
        self.own_scope();
        let outer = self.builder.scope();
        let id = self.declare(kind, *self.cursor.token_at(keyword + 1), modifiers);
        self.builder.bind_symbol(id, Space::TYPE);
        self.cursor.position = keyword + 2;
        if self.cursor.at("<") {
            self.builder.open_scope(ScopeKind::Block);
            self.builder.symbol_mut(id).generics = self.type_parameters();
        }
        let header_scope = self.builder.scope();
        let members = self.builder.open_scope(ScopeKind::Members(id));
        let components = self.cursor.is_at(keyword, "record").then(|| self.components());
        let components_end = self.cursor.previous_end();
        self.builder.switch_scope(header_scope);
        self.supertypes();
        let header = self.span_from(self.cursor.token_at(modifiers.header).start);
        self.builder.set_signature(id, header);
        self.builder.switch_scope(members);
        self.inside("{", |parser| {
            if kind == SymbolKind::Enum {
                parser.enum_constants(id);
            }
            parser.repeat(|parser| parser.member(components.as_deref()));
        });
        if let Some(components) = components {
            let header = Span::new(self.cursor.token_at(keyword + 1).start, components_end);
            self.imply_record_members(id, &components, header);
        }
        self.builder.switch_scope(outer);
        self.builder.close_symbol(self.cursor.previous_end());
        true
    }

    fn supertypes(&mut self) {
        while let keyword @ ("extends" | "implements" | "permits") = self.text() {
            self.cursor.bump();
            while let Some(class) = self.class_type(None) {
                if keyword == "permits" {
                    self.builder.reference(ReferenceKind::Type, class.bare, class.name.start);
                } else {
                    self.builder.add_base(class.ty, keyword == "implements", class.name.start);
                }
                if !self.cursor.eat(",") {
                    break;
                }
            }
        }
    }

    /// Reads the body of a class that has no name, and extends or implements `base`.
    pub(super) fn anonymous_class(&mut self, base: ExprId, start: u32, name_at: u32) {
        let name = self.builder.facts().last_name(base).unwrap_or(StrId::EMPTY);
        let id = self.builder.open_symbol(SymbolKind::Class, name, start, name_at);
        let symbol = self.builder.symbol_mut(id);
        symbol.flags = SymbolFlags::ANONYMOUS;
        symbol.visibility = Visibility::Private;
        symbol.bases.push(Base { ty: base, implemented: false });
        self.builder.set_signature(id, self.span_from(start));
        self.builder.open_scope(ScopeKind::Members(id));
        self.inside("{", |parser| parser.repeat(|parser| parser.member(None)));
        self.builder.close_scope();
        self.builder.close_symbol(self.cursor.previous_end());
    }

    fn enum_constants(&mut self, owner: SymbolId) {
        let own_type = self.builder.expr(Expr::SelfType(self.builder.scope()));
        let all = self.builder.expr(Expr::ArrayOf(own_type));
        self.imply_enum_method("values", all);
        self.imply_enum_method("valueOf", own_type);
        loop {
            let modifiers = self.modifiers();
            if !self.is_name(modifiers.end)
                || !matches!(self.text_at(modifiers.end + 1), "," | ";" | "(" | "{" | "")
            {
                self.cursor.eat(",");
                return;
            }
            let name = *self.cursor.token_at(modifiers.end);
            let id = self.declare(SymbolKind::Variant, name, &modifiers);
            self.builder.bind_symbol(id, Space::VALUE);
            self.cursor.bump();
            let has_arguments = self.cursor.at("(");
            let mark = if has_arguments { self.push_arguments() } else { self.stack.len() };
            let value = self.pop(mark, |builder, it| builder.construct(own_type, it));
            if has_arguments {
                let text = self.cursor.text(name);
                self.builder.reference_as(ReferenceKind::Call, value, text, name.start);
            }
            let symbol = self.builder.symbol_mut(id);
            symbol.value = Some(value);
            symbol.visibility = Visibility::Public;
            self.builder.set_signature(id, self.span_from(name.start));
            if self.cursor.at("{") {
                let base = self.builder.expr(Expr::Name {
                    name: self.builder.facts()[owner].name,
                    scope: self.builder.scope(),
                    at: name.start,
                    space: Space::TYPE,
                });
                self.anonymous_class(base, name.start, name.start);
            }
            self.builder.close_symbol(self.cursor.previous_end());
            if !self.cursor.eat(",") {
                return;
            }
        }
    }

    /// Such a method has no text that an edge could lead to, so it is only a typed name.
    fn imply_enum_method(&mut self, name: &str, result: ExprId) {
        let function = self.builder.open_function(None, Receiver::None);
        self.builder.function_mut(function).returns = Some(result);
        self.builder.close_function();
        let declared = Some(self.builder.expr(Expr::Lambda(function)));
        let name = self.builder.intern(name);
        self.builder.bind(name, Space::METHOD, 0, Meaning::Local { declared, value: None });
    }

    fn components(&mut self) -> Vec<Component> {
        let mut components = Vec::new();
        self.list("(", |parser| components.extend(parser.component()));
        components
    }

    fn component(&mut self) -> Option<Component> {
        let modifiers = self.modifiers();
        let after_type = self.after_annotations(self.after_type(modifiers.end)?);
        let name_index = after_type + usize::from(self.cursor.is_at(after_type, "..."));
        let name = *self.cursor.token_at(name_index);
        let field = self.declare(SymbolKind::Field, name, &modifiers);
        self.builder.bind_symbol(field, Space::VALUE);
        let parameter = self.typed_parameter();
        let ty = parameter.declared.map(|ty| match parameter.kind {
            ParameterKind::Rest => self.builder.expr(Expr::ArrayOf(ty)),
            _ => ty,
        });
        let symbol = self.builder.symbol_mut(field);
        symbol.ty = ty;
        symbol.visibility = Visibility::Private;
        self.close_variable("", self.span_from(self.cursor.token_at(modifiers.header).start));
        Some(Component { field, name_at: name.start, parameter })
    }

    /// Adds the accessors and the canonical constructor that the record does not write out.
    fn imply_record_members(&mut self, record: SymbolId, components: &[Component], header: Span) {
        let facts = self.builder.facts();
        let type_name = |it: &Parameter| it.declared.and_then(|ty| facts.last_name(ty));
        let mut has_constructor = false;
        let mut accessors = Vec::new();
        for member in &facts.symbols.items()[record.index()..] {
            let Some(function) = member.function.filter(|_| member.parent == Some(record)) else {
                continue;
            };
            let parameters = &facts[function].parameters;
            if member.kind == SymbolKind::Constructor {
                let canonical = components.iter().map(|it| type_name(&it.parameter));
                has_constructor |= parameters.iter().map(type_name).eq(canonical);
            } else if parameters.is_empty() {
                accessors.push(member.name);
            }
        }
        accessors.sort_unstable();
        for component in components {
            let field = &self.builder.facts()[component.field];
            let (name, span, ty) = (field.name, field.span, field.ty);
            if accessors.binary_search(&name).is_err() {
                let id = self.builder.open_symbol(
                    SymbolKind::Method,
                    name,
                    span.start,
                    component.name_at,
                );
                let field = &self.builder.facts()[component.field];
                let signature = format!("{}()", &self.builder.facts()[field.signature]);
                self.builder.set_signature_text(id, &signature, span.end);
                self.close_implied(name, &[], ty, span.end);
            }
        }
        if !has_constructor {
            let name = self.builder.facts()[record].name;
            let id =
                self.builder.open_symbol(SymbolKind::Constructor, name, header.start, header.start);
            self.builder.set_signature(id, header);
            let bound_as = self.builder.intern(CONSTRUCTOR);
            self.close_implied(bound_as, components, None, header.end);
        }
    }

    fn close_implied(&mut self, name: StrId, takes: &[Component], gives: Option<ExprId>, end: u32) {
        let id = self.builder.owner();
        self.builder.symbol_mut(id).flags = SymbolFlags::IMPLICIT;
        self.builder.bind(name, Space::METHOD, 0, Meaning::Symbol(id));
        let function = self.builder.open_function(Some(id), Receiver::Instance);
        let function = self.builder.function_mut(function);
        function.parameters = takes.iter().map(|it| it.parameter).collect();
        function.returns = gives;
        self.builder.close_function();
        self.builder.close_symbol(end);
    }
}
