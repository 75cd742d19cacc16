//! Vue's options object, which makes the component a class with members.

use codeweft_facts::{
    Base, Language, Meaning, ScopeId, ScopeKind, Space, SymbolFlags, SymbolId, SymbolKind,
};
use oxc_ast::ast::{
    ExportDefaultDeclarationKind, Expression, ObjectExpression, ObjectProperty, ObjectPropertyKind,
};

use super::Component;
use super::vue::pascal_case;
use crate::javascript::Lowerer;
use crate::javascript::definitions::Header;
use crate::javascript::objects::Usage;

/// Where the options of one component go.
#[derive(Clone, Copy)]
struct Options {
    component: Component,
    /// What `this` and the markup can name.
    members: ScopeId,
    /// Hooks and watchers, which have the same `this` but which only Vue calls.
    hooks: ScopeId,
}

impl Lowerer<'_, '_> {
    /// Lowers a default export if it holds the options of this file's component.
    pub(in crate::javascript) fn component_options(
        &mut self,
        export: &ExportDefaultDeclarationKind<'_>,
    ) -> bool {
        let Some(component) = self.component else { return false };
        let is_vue = self.builder.facts().language == Language::Vue;
        let value = export.as_expression().filter(|_| is_vue).map(Expression::get_inner_expression);
        let (wrapper, value) = match value {
            Some(Expression::CallExpression(call)) if call.arguments.len() == 1 => {
                (Some(&call.callee), call.arguments[0].as_expression())
            }
            _ => (None, value),
        };
        let Some(Expression::ObjectExpression(object)) = value else {
            self.component = Some(Component { is_default_export: false, ..component });
            return false;
        };
        if let Some(wrapper) = wrapper {
            self.expression(wrapper);
        }
        let symbol = self.builder.symbol_mut(component.symbol);
        (symbol.kind, symbol.function) = (SymbolKind::Class, None);
        // The scope that is opened last becomes the symbol's members.
        let [hooks, members] = [(); 2].map(|()| {
            let scope = self.builder.open_scope(ScopeKind::Members(component.symbol));
            self.builder.close_scope();
            scope
        });
        let options = Options { component, members, hooks };
        self.each_property(object, |this, option| this.option(options, option));
        true
    }

    fn each_property(
        &mut self,
        object: &ObjectExpression<'_>,
        mut lower: impl FnMut(&mut Self, &ObjectProperty<'_>),
    ) {
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(property) => lower(self, property),
                ObjectPropertyKind::SpreadProperty(spread) => _ = self.expression(&spread.argument),
            }
        }
    }

    fn option(&mut self, options: Options, option: &ObjectProperty<'_>) {
        let Options { component, members, hooks } = options;
        let key = option.key.static_name().unwrap_or_default();
        match (&*key, &option.value) {
            ("name", Expression::StringLiteral(name)) if !name.value.is_empty() => {
                let name = self.builder.intern(&name.value);
                let symbol = self.builder.symbol_mut(component.symbol);
                symbol.name = name;
                symbol.flags.remove(SymbolFlags::ANONYMOUS);
            }
            ("methods" | "computed", Expression::ObjectExpression(group)) => {
                self.each_property(group, |this, it| {
                    this.option_member(options, it, key == "computed")
                });
            }
            ("watch", Expression::ObjectExpression(group)) => {
                self.each_property(group, |this, it| {
                    _ = this.property(hooks, it, Usage::default())
                });
            }
            ("components", Expression::ObjectExpression(group)) => {
                self.each_property(group, |this, it| this.local_component(component, it));
            }
            ("props", Expression::ObjectExpression(group)) => {
                self.each_property(group, |this, prop| {
                    let header = this.member_header(&prop.key, prop.span);
                    this.prop(options, header, Some(&prop.value));
                });
            }
            ("props", Expression::ArrayExpression(names)) => {
                for name in names.elements.iter().filter_map(|it| it.as_expression()) {
                    let Expression::StringLiteral(name) = name else { continue };
                    let header =
                        Header::new(self.builder.intern(&name.value), name.span, name.span);
                    self.prop(options, header, None);
                }
            }
            ("mixins", Expression::ArrayExpression(mixins)) => {
                let mixins = mixins.elements.iter().filter_map(|it| it.as_expression());
                mixins.for_each(|mixin| self.mixin(component.symbol, mixin));
            }
            ("extends", parent) => self.mixin(component.symbol, parent),
            _ => {
                let symbol = self.property(hooks, option, Usage::default());
                let function = symbol.and_then(|it| self.builder.facts()[it].function);
                let Some(function) = function.filter(|_| key == "data" || key == "setup") else {
                    return;
                };
                for state in self.builder.facts()[function].returned.clone() {
                    self.builder.glob(members, state);
                    self.builder.glob(component.template, state);
                }
            }
        }
    }

    fn option_member(&mut self, options: Options, member: &ObjectProperty<'_>, is_computed: bool) {
        let usage = Usage { is_named: true, ..Usage::default() };
        let Some(id) = self.property(options.members, member, usage) else { return };
        let symbol = self.builder.symbol_mut(id);
        if is_computed && symbol.kind == SymbolKind::Method {
            symbol.kind = SymbolKind::Property;
        }
        let name = symbol.name;
        self.bind_definition(options.component.template, name, id);
    }

    fn prop(&mut self, options: Options, header: Header, description: Option<&Expression<'_>>) {
        let symbol = self.open(SymbolKind::Field, header, header.name_span.end);
        if let Some(description) = description {
            self.expression(description);
        }
        self.builder.close_symbol(header.span.end);
        self.bind_definition(options.members, header.name, symbol);
        self.bind_definition(options.component.template, header.name, symbol);
    }

    /// An entry of `components`, which gives a tag its meaning.
    fn local_component(&mut self, component: Component, entry: &ObjectProperty<'_>) {
        let target = self.expression(&entry.value);
        if let Some(tag) = entry.key.static_name() {
            let name = self.builder.intern(&pascal_case(&tag));
            self.builder.bind_in(component.template, name, Space::VALUE, 0, Meaning::Alias(target));
        }
    }

    fn mixin(&mut self, component: SymbolId, mixin: &Expression<'_>) {
        let ty = self.expression(mixin);
        self.builder.symbol_mut(component).bases.push(Base { ty, implemented: false });
    }
}
