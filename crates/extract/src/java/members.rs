//! Fields, methods, constructors and initializers.

use codeweft_facts::{
    Meaning, Parameter, ParameterKind, Receiver, ReferenceKind, Space, StrId, SymbolFlags,
    SymbolId, SymbolKind,
};

use super::classes::Component;
use super::modifiers::Modifiers;
use super::{CONSTRUCTOR, Parser};

impl Parser<'_, '_> {
    /// Reads one member of a class, or of a compact file. A record gives its `components`.
    pub(super) fn member(&mut self, components: Option<&[Component]>) {
        if self.cursor.eat(";") {
            return;
        }
        let modifiers = self.modifiers();
        if self.type_declaration(&modifiers) {
            return;
        }
        let mut start = modifiers.end;
        if self.cursor.is_at(start, "{") {
            self.cursor.position = start;
            return self.block();
        }
        if self.cursor.is_at(start, "<") {
            start = self.after_annotations(self.after_angles(start).unwrap_or(start));
        }
        if self.is_constructor(start, components.is_some()) {
            return self.method(SymbolKind::Constructor, start, &modifiers, components);
        }
        match self.after_type(start).filter(|&name| self.is_name(name)) {
            Some(name) if self.cursor.is_at(name + 1, "(") => {
                let is_free = self.builder.owner() == SymbolId::FILE;
                let kind = if is_free { SymbolKind::Function } else { SymbolKind::Method };
                self.method(kind, name, &modifiers, None);
            }
            Some(name) if start == modifiers.end => self.fields(name, &modifiers),
            _ => {
                self.cursor.position = modifiers.end;
                self.expected("a declaration");
                self.statement();
            }
        }
    }

    fn is_constructor(&self, name: usize, is_in_record: bool) -> bool {
        let facts = self.builder.facts();
        (self.cursor.is_at(name + 1, "(") || is_in_record && self.cursor.is_at(name + 1, "{"))
            && self.text_at(name) == &facts[facts[self.builder.owner()].name]
    }

    fn method(
        &mut self,
        kind: SymbolKind,
        name_index: usize,
        modifiers: &Modifiers,
        components: Option<&[Component]>,
    ) {
        let is_in_interface = self.is_in_interface();
        let name = *self.cursor.token_at(name_index);
        let id = self.declare(kind, name, modifiers);
        let is_constructor = kind == SymbolKind::Constructor;
        let text = if is_constructor { CONSTRUCTOR } else { self.cursor.text(name) };
        let bound_as = self.builder.intern(text);
        self.builder.bind(bound_as, Space::METHOD, 0, Meaning::Symbol(id));
        let receiver = match kind {
            SymbolKind::Function => Receiver::None,
            _ if modifiers.flags.contains(SymbolFlags::STATIC) => Receiver::Type,
            _ => Receiver::Instance,
        };
        let function = self.builder.open_function(Some(id), receiver);
        self.builder.function_mut(function).generics = self.type_parameters();
        let result = (!is_constructor).then(|| self.ty());
        self.cursor.position = self.cursor.position.max(name_index + 1);
        match components {
            Some(components) if self.cursor.at("{") => {
                for component in components {
                    self.builder.parameter(component.parameter);
                }
            }
            _ => self.list("(", Self::formal_parameter),
        }
        self.builder.function_mut(function).returns = result.map(|ty| self.dimensions(ty));
        self.throws();
        if self.cursor.eat("default") {
            self.initializer();
        }
        let header = self.span_from(self.cursor.token_at(modifiers.header).start);
        self.builder.set_signature(id, header);
        let has_body = self.cursor.at("{");
        let flags = &mut self.builder.symbol_mut(id).flags;
        flags.set(SymbolFlags::TEST_NAME, text.starts_with("test"));
        if is_in_interface && !has_body && receiver == Receiver::Instance {
            *flags |= SymbolFlags::ABSTRACT;
        }
        if has_body {
            self.body();
        } else {
            self.expect(";");
        }
        self.builder.close_function();
        self.builder.close_symbol(self.cursor.previous_end());
    }

    fn throws(&mut self) {
        let mut goes_on = self.cursor.eat("throws");
        while goes_on && let Some(class) = self.class_type(None) {
            self.builder.reference(ReferenceKind::Throw, class.bare, class.name.start);
            goes_on = self.cursor.eat(",");
        }
    }

    /// Reads a parameter of the current method or lambda. `Outer this` is none.
    pub(super) fn formal_parameter(&mut self) {
        let parameter = self.typed_parameter();
        if self.cursor.eat(".") || self.cursor.at("this") {
            self.expect("this");
        } else {
            self.builder.parameter(parameter);
        }
    }

    pub(super) fn typed_parameter(&mut self) -> Parameter {
        let declared = self.variable_type();
        self.local_modifiers();
        let is_rest = self.cursor.eat("...");
        let name = if self.cursor.at("this") { None } else { self.name() };
        Parameter {
            name: name.map_or(StrId::EMPTY, |name| self.intern(name)),
            kind: if is_rest { ParameterKind::Rest } else { ParameterKind::Positional },
            declared: declared.map(|ty| self.dimensions(ty)),
            default: None,
        }
    }

    /// Reads `int a = 1, b;`. The first name's symbol spans the modifiers and the type.
    fn fields(&mut self, name_index: usize, modifiers: &Modifiers) {
        let is_static = self.is_in_interface() || modifiers.flags.contains(SymbolFlags::STATIC);
        let kind = if is_static && (modifiers.is_final || self.is_in_interface()) {
            SymbolKind::Constant
        } else if self.builder.owner() == SymbolId::FILE {
            SymbolKind::Variable
        } else {
            SymbolKind::Field
        };
        let mut name = *self.cursor.token_at(name_index);
        let first = self.declare(kind, name, modifiers);
        self.builder.symbol_mut(first).flags.set(SymbolFlags::STATIC, is_static);
        let shared_type = self.ty();
        let prefix = self.span_from(self.cursor.token_at(modifiers.header).start);
        self.cursor.position = self.cursor.position.max(name_index + 1);
        let mut id = first;
        loop {
            self.builder.bind_symbol(id, Space::VALUE);
            let ty = self.dimensions(shared_type);
            let header = self.span_from(name.start);
            let value = self.cursor.eat("=").then(|| self.scoped(Self::initializer));
            if let Some(value) = value {
                self.builder.expect_type(value, ty);
            }
            let symbol = self.builder.symbol_mut(id);
            (symbol.ty, symbol.value) = (Some(ty), value);
            self.close_variable(self.builder.text(prefix), header);
            let Some(next) = self.cursor.eat(",").then(|| self.name()).flatten() else { break };
            name = next;
            let text = self.intern(name);
            id = self.builder.open_symbol(kind, text, name.start, name.start);
            let first = &self.builder.facts()[first];
            let shared = (first.visibility, first.flags, first.doc, first.summary);
            let symbol = self.builder.symbol_mut(id);
            (symbol.visibility, symbol.flags, symbol.doc, symbol.summary) = shared;
        }
        self.expect(";");
    }
}
