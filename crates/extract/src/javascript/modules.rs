//! Imports and exports.

use codeweft_facts::{
    Expr, ExprId, Meaning, ReferenceKind, ScopeId, Space, StrId, SymbolFlags, SymbolId, Visibility,
};
use oxc_ast::ast::{
    BindingIdentifier, ExportAllDeclaration, ExportDefaultDeclaration,
    ExportDefaultDeclarationKind, ExportSpecifier, Expression, ImportDeclaration,
    ImportDeclarationSpecifier, ModuleDeclaration, ObjectPropertyKind, StringLiteral,
    TSImportEqualsDeclaration, TSModuleReference,
};
use oxc_span::GetSpan;

use super::definitions::{Header, Holder, is_path};
use super::objects::is_name;
use super::variables::Variable;
use super::{Lowerer, VALUE_AND_TYPE};

pub(super) const DEFAULT: &str = "default";

/// The name under which the value of `module.exports` is exported.
pub(super) const WHOLE_MODULE: &str = "export=";

impl Lowerer<'_, '_> {
    pub(super) fn module_declaration(&mut self, declaration: &ModuleDeclaration<'_>) {
        let exports = self.exports();
        self.is_es_module = true;
        match declaration {
            ModuleDeclaration::ImportDeclaration(import) => self.import(import),
            ModuleDeclaration::ExportDeclaration(export) => {
                self.declaration(&export.declaration, export.span.start, true);
            }
            ModuleDeclaration::ExportNamedDeclaration(export) => {
                export.specifiers.iter().for_each(|it| self.export_specifier(it, None));
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                let module = self.imported_module(&export.source);
                export.specifiers.iter().for_each(|it| self.export_specifier(it, Some(module)));
            }
            ModuleDeclaration::ExportAllDeclaration(export) => self.export_all(exports, export),
            ModuleDeclaration::ExportDefaultDeclaration(export) => self.export_default(export),
            ModuleDeclaration::TSExportAssignment(export) => {
                let header = self.keyword_header("exports", export.span, "export");
                self.export_value(WHOLE_MODULE, header, &export.expression);
            }
            ModuleDeclaration::TSNamespaceExportDeclaration(_) => {}
        }
    }

    /// The scope that takes exports. Outside a namespace, asking for it makes the file a module.
    pub(super) fn exports(&mut self) -> ScopeId {
        self.context.namespace.unwrap_or_else(|| self.builder.exports())
    }

    /// A module, with the reference that imports it.
    pub(super) fn imported_module(&mut self, source: &StringLiteral<'_>) -> ExprId {
        let module = self.builder.module(&source.value);
        self.builder.reference(ReferenceKind::Import, module, source.span.start);
        module
    }

    /// `require("source")`, which makes the file a module.
    pub(super) fn required_module(&mut self, source: &StringLiteral<'_>) -> ExprId {
        self.exports();
        self.imported_module(source)
    }

    fn import(&mut self, import: &ImportDeclaration<'_>) {
        let module = self.imported_module(&import.source);
        for specifier in import.specifiers.iter().flatten() {
            let local = specifier.local();
            let target = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    self.imported_member(module, &named.imported.name(), named.span.start)
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                    let member = self.builder.member(module, DEFAULT, VALUE_AND_TYPE);
                    let at = local.span.start;
                    self.builder.reference_as(ReferenceKind::Import, member, &local.name, at);
                    member
                }
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => module,
            };
            self.bind_import(local, target);
        }
    }

    fn imported_member(&mut self, module: ExprId, name: &str, at: u32) -> ExprId {
        let member = self.builder.member(module, name, VALUE_AND_TYPE);
        self.builder.reference(ReferenceKind::Import, member, at);
        member
    }

    fn bind_import(&mut self, local: &BindingIdentifier<'_>, target: ExprId) -> StrId {
        let name = self.builder.intern(&local.name);
        self.builder.bind(name, VALUE_AND_TYPE, 0, Meaning::Alias(target));
        self.variables.insert((self.builder.scope(), name), Variable::FIXED);
        name
    }

    /// `import a = require("m")` and `import a = b.c`.
    pub(super) fn import_equals(&mut self, import: &TSImportEqualsDeclaration<'_>, exported: bool) {
        let target = match &import.module_reference {
            TSModuleReference::ExternalModuleReference(module) => {
                self.required_module(&module.expression)
            }
            TSModuleReference::IdentifierReference(id) => {
                let name = self.builder.name(&id.name, id.span.start, VALUE_AND_TYPE);
                self.builder.reference(ReferenceKind::Import, name, id.span.start);
                name
            }
            TSModuleReference::QualifiedName(path) => {
                let namespace = self.type_name(&path.left, VALUE_AND_TYPE);
                let namespace = self.refer(namespace, ReferenceKind::Read);
                self.imported_member(namespace, &path.right.name, path.right.span.start)
            }
        };
        let name = self.bind_import(&import.id, target);
        if exported && self.context.namespace.is_none() {
            self.export_alias(name, target);
        }
    }

    fn export_specifier(&mut self, specifier: &ExportSpecifier<'_>, module: Option<ExprId>) {
        let (local, at) = (specifier.local.name(), specifier.local.span().start);
        let exported = specifier.exported.name();
        let target = match module {
            Some(module) => self.builder.member(module, &local, VALUE_AND_TYPE),
            None => self.builder.name(&local, at, VALUE_AND_TYPE),
        };
        self.builder.reference(ReferenceKind::Import, target, at);
        // A namespace has one scope for what it declares and what it exports.
        if module.is_some() || local != exported || self.context.namespace.is_none() {
            let name = self.builder.intern(&exported);
            self.export_alias(name, target);
        }
    }

    fn export_all(&mut self, exports: ScopeId, export: &ExportAllDeclaration<'_>) {
        let module = self.imported_module(&export.source);
        match &export.exported {
            Some(name) => {
                let name = self.builder.intern(&name.name());
                self.export_alias(name, module);
            }
            None => self.builder.glob(exports, module),
        }
    }

    pub(super) fn export_alias(&mut self, name: StrId, target: ExprId) {
        if let Expr::Name { name: local, .. } = self.builder.facts()[target] {
            self.exported_names.insert(local);
        }
        let exports = self.exports();
        self.builder.bind_in(exports, name, VALUE_AND_TYPE, 0, Meaning::Alias(target));
    }

    pub(super) fn export_symbol(&mut self, name: &str, symbol: SymbolId) {
        let (exports, name) = (self.exports(), self.builder.intern(name));
        self.bind_definition(exports, name, symbol);
    }

    fn export_default(&mut self, export: &ExportDefaultDeclaration<'_>) {
        if self.component_options(&export.declaration) {
            return;
        }
        let anonymous = self.keyword_header(DEFAULT, export.span, "export default");
        let mut header_of = |id: &Option<BindingIdentifier<'_>>| {
            id.as_ref().map_or(anonymous, |id| self.header(id, export.span))
        };
        let symbol = match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                let header = header_of(&function.id);
                self.function_declaration(header, function)
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) => {
                let header = header_of(&class.id);
                self.class_declaration(header, class)
            }
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => {
                self.interface(interface, export.span)
            }
            value => {
                if let Some(value) = value.as_expression() {
                    self.export_value(DEFAULT, anonymous, value);
                }
                return;
            }
        };
        let name = self.builder.facts()[symbol].name;
        if name == anonymous.name {
            self.flag(symbol, SymbolFlags::ANONYMOUS, true);
        } else {
            self.bind_definition(self.builder.scope(), name, symbol);
            self.note_definition(self.builder.scope(), symbol);
        }
        self.export_symbol(DEFAULT, symbol);
    }

    /// The header of a definition that has only `keywords` in the place of a name.
    fn keyword_header(&mut self, name: &str, span: oxc_span::Span, keywords: &str) -> Header {
        let name_end = span.end.min(span.start + keywords.len() as u32);
        Header::new(self.builder.intern(name), oxc_span::Span::new(span.start, name_end), span)
    }

    /// Exports a value as `name`: as an alias if it names something, otherwise as a new symbol.
    pub(super) fn export_value(
        &mut self,
        name: &str,
        mut header: Header,
        value: &Expression<'_>,
    ) -> ExprId {
        if is_path(value) && !value.is_undefined() || is_import(value) {
            let mut operand = self.operand(value);
            if let Expression::Identifier(id) = value {
                operand.value = self.builder.name(&id.name, id.span.start, VALUE_AND_TYPE);
            }
            let target = self.refer(operand, ReferenceKind::Import);
            let name = self.builder.intern(name);
            self.export_alias(name, target);
            return target;
        }
        let own_name = match value {
            Expression::FunctionExpression(function) => function.id.as_ref(),
            Expression::ClassExpression(class) => class.id.as_ref(),
            _ => None,
        };
        let is_whole = matches!(name, DEFAULT | WHOLE_MODULE);
        if let Some(id) = own_name.filter(|_| is_whole) {
            header = self.header(id, header.span);
        }
        if let Expression::ObjectExpression(object) = value {
            let values = object.properties.iter().filter_map(ObjectPropertyKind::as_property);
            for property in values.filter(|it| is_name(&it.value)) {
                let local = self.builder.intern(self.text(property.value.span()));
                self.exported_names.insert(local);
            }
        }
        let symbol = self.define(header, Holder::Constant, None, Some(value));
        self.flag(symbol, SymbolFlags::ANONYMOUS, is_whole && own_name.is_none());
        self.export_symbol(name, symbol);
        self.export_named(name, header.span.end)
    }

    /// One of the file's own exports, as a value.
    pub(super) fn export_named(&mut self, name: &str, at: u32) -> ExprId {
        let (scope, name) = (self.exports(), self.builder.intern(name));
        self.builder.expr(Expr::Name { name, scope, at, space: Space::VALUE })
    }

    /// In a module, what is not exported is private; in a script it is global.
    pub(super) fn hide_unexported(&mut self) {
        if self.builder.facts().exports.is_none() {
            return;
        }
        for &id in &self.unexported {
            let symbol = self.builder.symbol_mut(id);
            if !self.exported_names.contains(&symbol.name) {
                symbol.visibility = Visibility::Private;
            }
        }
    }
}

/// Whether a value is a module or a member of one: `require("m").a`, `await import("m")`.
pub(super) fn is_import(mut value: &Expression<'_>) -> bool {
    loop {
        value = match value {
            Expression::StaticMemberExpression(member) => &member.object,
            Expression::CallExpression(call) => return call.common_js_require().is_some(),
            Expression::AwaitExpression(wait) => {
                return matches!(&wait.argument, Expression::ImportExpression(import)
                    if matches!(import.source, Expression::StringLiteral(_)));
            }
            _ => return false,
        };
    }
}
