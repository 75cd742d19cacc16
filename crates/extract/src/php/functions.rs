//! Functions, methods and closures.

use codeweft_facts::{
    Expr, ExprId, FunctionId, Meaning, Parameter, ParameterKind, Receiver, ReferenceKind, Space,
    SymbolFlags, SymbolId, SymbolKind,
};

use super::Php;
use super::docs::{Doc, leading_type};
use crate::syntax::Node;
use crate::type_text::split;

impl<'t> Php<'t, '_> {
    pub(super) fn function(&mut self, node: Node<'t>) {
        let Some(name) = node.field("name") else { return };
        let class = self.class.filter(|_| node.kind() == "method_declaration");
        let kind = match class {
            None => SymbolKind::Function,
            Some(_) if name.text() == "__construct" => SymbolKind::Constructor,
            Some(_) => SymbolKind::Method,
        };
        let (id, doc) = (self.declare(kind, node, name), self.doc_before(node));
        let (scope, text) =
            (class.map_or(self.globals, |it| it.members), self.builder.facts()[id].name);
        self.builder.bind_in(scope, text, Space::METHOD, 0, Meaning::Symbol(id));
        let receiver = match class {
            None => Receiver::None,
            Some(_) if node.child("static_modifier").is_some() => Receiver::Type,
            Some(_) => Receiver::Instance,
        };
        if kind == SymbolKind::Method {
            self.mark_method(id, node, doc);
        }
        let outer = std::mem::take(&mut self.variables);
        let function = self.builder.open_function(Some(id), receiver);
        self.signature_and_body(function, node, doc);
        self.builder.close_function();
        self.variables = outer;
        self.builder.close_symbol(node.end());
        if kind == SymbolKind::Constructor {
            self.promoted_properties(function, node);
        }
    }

    fn mark_method(&mut self, id: SymbolId, node: Node<'t>, doc: Doc<'t>) {
        let facts = self.builder.facts();
        let mut attributes = facts[id].decorators.iter().filter_map(|&it| facts.last_name(it));
        let is_test = attributes.any(|it| &facts[it] == "Test") || !doc.tags(&["test"]).is_empty();
        let is_named_as_test = facts[facts[id].name].starts_with("test");
        let flags = &mut self.builder.symbol_mut(id).flags;
        flags.set(SymbolFlags::TEST, is_test);
        flags.set(SymbolFlags::TEST_NAME, is_named_as_test);
        flags.set(SymbolFlags::ABSTRACT, node.field("body").is_none());
    }

    /// A closure, an arrow function or the hook of a property.
    pub(super) fn closure(&mut self, node: Node<'t>) -> ExprId {
        let function = self.builder.open_function(None, Receiver::None);
        self.variables.open_closure();
        self.signature_and_body(function, node, Doc(""));
        self.variables.close_closure();
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }

    fn signature_and_body(&mut self, function: FunctionId, node: Node<'t>, doc: Doc<'t>) {
        self.builder.function_mut(function).generics = self.templates(doc);
        let documented = doc.variables(&["param"]);
        for parameter in parameters(node) {
            let name = parameter.field("name").map_or("", |it| it.text().trim_start_matches('&'));
            let own = self.doc_before(parameter).variables(&["var"]);
            let doc = documented.iter().find(|it| it.1 == name).or(own.first());
            self.parameter(parameter, name, doc.map(|it| it.0));
        }
        let body = node.field("body");
        let result = self.declared(node.field("return_type"), doc.type_of("return"));
        // What a body returns tells more than the word `array`.
        self.builder.function_mut(function).returns = match body {
            Some(_) => result.filter(|&ty| !self.is_bare_array(ty)),
            None => result.or(Some(ExprId::UNKNOWN)),
        };
        for tag in doc.tags(&["throws"]) {
            for class in split(leading_type(tag).0, b'|') {
                self.class_named(class, ReferenceKind::Throw);
            }
        }
        match body {
            Some(body) if body.kind() == "compound_statement" => _ = self.lower(body),
            Some(body) => {
                let value = self.lower(body);
                self.builder.returned(value);
            }
            None => {}
        }
    }

    fn parameter(&mut self, node: Node<'t>, name: &'t str, doc: Option<&str>) {
        self.attributes(node);
        let is_rest = node.kind() == "variadic_parameter";
        let doc = doc.map(|it| if is_rest { it.trim_end_matches("[]") } else { it });
        let parameter = Parameter {
            name: self.builder.intern(name),
            kind: if is_rest { ParameterKind::Rest } else { ParameterKind::Positional },
            declared: self.declared(node.field("type"), doc),
            default: self.lower_field(node, "default_value"),
        };
        self.builder.parameter(parameter);
        self.variables.introduce(name, false);
    }

    fn promoted_properties(&mut self, constructor: FunctionId, node: Node<'t>) {
        for (position, parameter) in parameters(node).enumerate() {
            let is_promoted = parameter.kind() == "property_promotion_parameter";
            let Some(name) = parameter.field("name").filter(|_| is_promoted) else { continue };
            let id = self.declare(SymbolKind::Field, parameter, name);
            self.builder.symbol_mut(id).ty =
                self.builder.facts()[constructor].parameters[position].declared;
            self.builder.bind_symbol(id, Space::FIELD);
            for hook in
                parameter.child("property_hook_list").into_iter().flat_map(Node::named_children)
            {
                self.closure(hook);
            }
            self.builder.close_symbol(parameter.end());
        }
    }

    /// Opens the symbol of a test in the style of Pest, `it('works', function () { })`, if it is one.
    pub(super) fn open_test(&mut self, call: Node<'t>, callee: &str) -> bool {
        let arguments = call.fields("arguments").flat_map(Node::named_children);
        let mut arguments = arguments.filter_map(|it| it.named_children().next());
        let (true, Some(title), Some(body)) =
            (matches!(callee, "it" | "test" | "describe"), arguments.next(), arguments.next())
        else {
            return false;
        };
        if !title.kind().ends_with("string") || !body.kind().ends_with("_function") {
            return false;
        }
        let name = self.builder.intern(title.text().trim_matches(['\'', '"']));
        let id = self.builder.open_symbol(SymbolKind::Test, name, call.start(), title.start());
        self.builder.set_signature_text(id, &format!("{callee}({})", title.text()), title.end());
        self.builder.symbol_mut(id).flags |= SymbolFlags::TEST;
        true
    }
}

fn parameters(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    function.fields("parameters").flat_map(Node::named_children)
}
