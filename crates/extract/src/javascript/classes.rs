//! Classes and their members.

use codeweft_facts::{
    Base, ExprId, FunctionId, Receiver, ScopeKind, Space, SymbolFlags, SymbolId, SymbolKind,
    Visibility,
};
use oxc_ast::ast::{
    Class, ClassElement, Decorator, Expression, FormalParameters, MethodDefinition,
    MethodDefinitionKind, PropertyKey, TSAccessibility, TSTypeAnnotation,
};

use super::definitions::{Header, Holder};
use super::functions::Callable;
use super::syntax::Dialect;
use super::variables::Variable;
use super::{Context, Lowerer};

/// What a property and an `accessor` have in common.
struct Field<'t, 'a> {
    span: oxc_span::Span,
    decorators: &'t [Decorator<'a>],
    key: &'t PropertyKey<'a>,
    annotation: Option<&'t TSTypeAnnotation<'a>>,
    value: Option<&'t Expression<'a>>,
    accessibility: Option<TSAccessibility>,
    is_static: bool,
    is_abstract: bool,
}

macro_rules! field_of {
    ($node:expr) => {
        Field {
            span: $node.span,
            decorators: &$node.decorators,
            key: &$node.key,
            annotation: $node.type_annotation.as_deref(),
            value: $node.value.as_ref(),
            accessibility: $node.accessibility,
            is_static: $node.r#static,
            is_abstract: $node.r#type.is_abstract(),
        }
    };
}

impl Lowerer<'_, '_> {
    pub(super) fn class_declaration(&mut self, header: Header, class: &Class<'_>) -> SymbolId {
        let symbol = self.open_class(header, class);
        self.builder.close_symbol(header.span.end);
        symbol
    }

    /// A class that nothing names. Its value is a name that is bound for the purpose.
    pub(super) fn class_expression(&mut self, class: &Class<'_>) -> ExprId {
        let name = class.id.as_ref().map_or("class", |id| id.name.as_str());
        let name_span = class.id.as_ref().map_or(class.span, |id| id.span);
        let header = Header::new(self.builder.intern(name), name_span, class.span);
        let symbol = self.class_declaration(header, class);
        self.flag(symbol, SymbolFlags::ANONYMOUS, class.id.is_none());
        self.in_block(true, |this| {
            this.declare(this.builder.scope(), symbol, false);
            this.builder.name(name, class.span.start, Space::VALUE)
        })
    }

    /// Lowers a whole class, and leaves its symbol open.
    pub(super) fn open_class(&mut self, header: Header, class: &Class<'_>) -> SymbolId {
        let header = header.with_decorators(&class.decorators);
        let symbol = self.open(SymbolKind::Class, header, class.body.span.start);
        self.flag(symbol, SymbolFlags::ABSTRACT, class.r#abstract);
        self.decorate(&class.decorators);
        let own_name = class.id.as_ref().filter(|_| class.is_expression());
        let doc = self.builder.facts()[symbol].doc;
        let has_scope = class.type_parameters.is_some() || own_name.is_some() || self.is_typed(doc);
        self.in_block(has_scope, |this| {
            if let Some(own_name) = own_name {
                let name = this.builder.intern(&own_name.name);
                this.bind_definition(this.builder.scope(), name, symbol);
            }
            let mut generics = this.generics(class.type_parameters.as_deref());
            generics.extend(this.documented_generics(doc));
            this.builder.symbol_mut(symbol).generics = generics;
            this.bases(symbol, class);
            this.class_body(symbol, &class.body.body);
        });
        symbol
    }

    fn bases(&mut self, symbol: SymbolId, class: &Class<'_>) {
        if let Some(heritage) = &class.heritage {
            let parent = self.operand(&heritage.expression);
            let ty = self.apply(parent.value, heritage.type_arguments.as_deref());
            match parent.name_at {
                Some(at) => self.builder.add_base(ty, false, at),
                None => self.builder.symbol_mut(symbol).bases.push(Base { ty, implemented: false }),
            }
        }
        for contract in &class.implements {
            self.base(&contract.expression, contract.type_arguments.as_deref(), true);
        }
    }

    fn class_body(&mut self, class: SymbolId, elements: &[ClassElement<'_>]) {
        let outer = self.context;
        let members = self.builder.open_scope(ScopeKind::Members(class));
        self.context = Context { this_type: None, this_members: Some(members), ..outer };
        // Known beforehand, so that `this.x = v` can tell a new field from one declared further on.
        for element in elements.iter().filter(|element| !element.r#static()) {
            let Some(key) = element.property_key() else { continue };
            self.note_member_key(key);
            let is_untyped = matches!(element, ClassElement::PropertyDefinition(field)
                if field.type_annotation.is_none()
                    && !field.value.as_ref().is_some_and(Expression::is_function));
            if is_untyped || self.dialect == Dialect::JavaScript {
                let name = self.key_name(key);
                self.variables.insert((members, name), Variable { is_untyped, ..Variable::FIXED });
            }
        }
        for element in elements {
            match element {
                ClassElement::MethodDefinition(method) => self.method(method),
                ClassElement::PropertyDefinition(field) => self.field(&field_of!(field)),
                ClassElement::AccessorProperty(field) => self.field(&field_of!(field)),
                ClassElement::TSIndexSignature(signature) => self.index_signature(signature),
                ClassElement::StaticBlock(block) => {
                    self.in_initializer(Receiver::Type, |this| {
                        this.statements(&block.body, block.span.end)
                    });
                }
            }
        }
        self.builder.close_scope();
        self.context = outer;
    }

    pub(super) fn note_member_key(&mut self, key: &PropertyKey<'_>) {
        if let PropertyKey::Identifier(constant) = key {
            self.member_keys.insert(self.text(constant.span));
        }
    }

    fn method(&mut self, method: &MethodDefinition<'_>) {
        let header = self.member_header(&method.key, method.span);
        let kind = match method.kind {
            MethodDefinitionKind::Constructor => SymbolKind::Constructor,
            MethodDefinitionKind::Method => SymbolKind::Method,
            MethodDefinitionKind::Get | MethodDefinitionKind::Set => SymbolKind::Property,
        };
        let callable = Callable::of_function(&method.value);
        let symbol =
            self.open(kind, header.with_decorators(&method.decorators), callable.body_start);
        let is_abstract = method.r#type.is_abstract();
        self.flag(symbol, SymbolFlags::ABSTRACT, is_abstract);
        self.flag(symbol, SymbolFlags::DECLARATION, !is_abstract && method.value.body.is_none());
        self.flag(symbol, SymbolFlags::STATIC, method.r#static);
        self.flag(symbol, SymbolFlags::SETTER, method.kind.is_set());
        self.builder.symbol_mut(symbol).visibility = visibility(&method.key, method.accessibility);
        self.decorate(&method.decorators);
        let receiver = if method.r#static { Receiver::Type } else { Receiver::Instance };
        let function = self.function(Some(symbol), &callable, receiver);
        self.builder.close_symbol(method.span.end);
        self.builder.bind_symbol(symbol, Space::VALUE);
        if kind == SymbolKind::Constructor {
            self.parameter_properties(function, &method.value.params);
        }
    }

    fn parameter_properties(&mut self, constructor: FunctionId, parameters: &FormalParameters<'_>) {
        for (position, parameter) in parameters.items.iter().enumerate() {
            let Some(id) = parameter.pattern.get_binding_identifier() else { continue };
            if !parameter.has_modifier() {
                continue;
            }
            let header = self.header(id, parameter.span).with_decorators(&parameter.decorators);
            let end = parameter.type_annotation.as_ref().map_or(id.span.end, |it| it.span.end);
            let symbol = self.open(SymbolKind::Field, header, end);
            let lowered = self.builder.facts()[constructor].parameters[position];
            let field = self.builder.symbol_mut(symbol);
            field.ty = lowered.declared;
            field.value = lowered.default.filter(|&value| value != ExprId::UNKNOWN);
            field.visibility = access(parameter.accessibility);
            self.builder.close_symbol(parameter.span.end);
            self.builder.bind_symbol(symbol, Space::VALUE);
        }
    }

    fn field(&mut self, field: &Field<'_, '_>) {
        let header = self.member_header(field.key, field.span).with_decorators(field.decorators);
        let holder = if field.is_static { Holder::StaticField } else { Holder::Field };
        let annotation = field.annotation.map(|it| &it.type_annotation);
        let symbol = self.open_value(header, holder, annotation, field.value);
        self.decorate(field.decorators);
        self.flag(symbol, SymbolFlags::STATIC, field.is_static);
        self.flag(symbol, SymbolFlags::ABSTRACT, field.is_abstract);
        self.builder.symbol_mut(symbol).visibility = visibility(field.key, field.accessibility);
        self.builder.close_symbol(field.span.end);
        self.builder.bind_symbol(symbol, Space::VALUE);
    }
}

fn visibility(key: &PropertyKey<'_>, accessibility: Option<TSAccessibility>) -> Visibility {
    if key.is_private_identifier() { Visibility::Private } else { access(accessibility) }
}

fn access(accessibility: Option<TSAccessibility>) -> Visibility {
    match accessibility {
        Some(TSAccessibility::Private) => Visibility::Private,
        Some(TSAccessibility::Protected) => Visibility::Protected,
        Some(TSAccessibility::Public) | None => Visibility::Public,
    }
}
