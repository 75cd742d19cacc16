//! Classes, modules and constants.

use codeweft_facts::{
    Base, Expr, ExprId, Meaning, ReferenceKind, ScopeKind, Space, SymbolFlags, SymbolId,
    SymbolKind, Visibility,
};

use super::{Context, EXTENDED, Ruby, SINGLETON, arguments_of, is_constant, last_name};
use crate::syntax::Node;

impl<'t> Ruby<'t, '_> {
    /// `A`, `A::B` or `::A`, with a reference of some kind to its last name.
    pub(super) fn constant(&mut self, node: Node<'t>, kind: ReferenceKind) -> ExprId {
        let name = last_name(node);
        let constant = match self.qualifier(node) {
            Some(holder) => self.builder.member(holder, name.text(), Space::TYPE),
            None => self.builder.name(name.text(), name.start(), Space::TYPE),
        };
        self.builder.reference(kind, constant, name.start());
        constant
    }

    /// What stands before `::`. The top level is the module `::`.
    fn qualifier(&mut self, node: Node<'t>) -> Option<ExprId> {
        let is_qualified = node.kind() == "scope_resolution";
        is_qualified
            .then(|| self.lower_field(node, "scope").unwrap_or_else(|| self.builder.module("::")))
    }

    pub(super) fn class(&mut self, node: Node<'t>, kind: SymbolKind) {
        let Some(path) = node.field("name") else { return };
        let (name, superclass) = (last_name(path), node.field("superclass"));
        let id =
            self.declare(kind, name.text(), node, name.start(), superclass.unwrap_or(path).end());
        let qualifier = self.qualifier(path);
        self.builder.symbol_mut(id).extends = qualifier;
        let outer = self.builder.scope();
        let home = match qualifier {
            Some(_) => self.builder.open_scope(ScopeKind::Object),
            None => self.context.constants,
        };
        let text = self.builder.facts()[id].name;
        self.builder.bind_in(home, text, Space::TYPE, 0, Meaning::Symbol(id));
        self.builder.open_scope(ScopeKind::Block);
        self.builder.symbol_mut(id).generics = self.generics(node);
        let parent = superclass.and_then(|it| it.named_children().next());
        self.class_body(id, parent, node.field("body"), false);
        self.builder.switch_scope(outer);
        self.builder.close_symbol(node.end());
    }

    /// Reads the superclass, which may be a call such as `Struct.new(:a)`, and the members.
    pub(super) fn class_body(
        &mut self,
        id: SymbolId,
        parent: Option<Node<'t>>,
        body: Option<Node<'t>>,
        is_block: bool,
    ) {
        let factory = parent.and_then(|call| Some((call, factory_of(call)?)));
        let parent = match factory {
            Some((call, ("Class", _))) => arguments_of(call).next(),
            Some((_, ("Module", _))) => None,
            Some((call, _)) => call.field("receiver"),
            None => parent,
        };
        if let Some(parent) = parent {
            self.inherit(parent);
        }
        let members = self.builder.open_scope(ScopeKind::Members(id));
        let context = Context {
            class: Some(id),
            receiver: Some(self.builder.expr(Expr::SelfType(members))),
            constants: if is_block { self.context.constants } else { members },
            methods: members,
            side: Space::METHOD,
            visibility: Visibility::Public,
            method: None,
        };
        self.enter(context, is_block, |ruby| {
            if let Some((call, (maker @ ("Struct" | "Data"), _))) = factory {
                ruby.attributes(call, true, maker == "Struct");
            }
            body.map(|body| ruby.lower(body));
        });
        self.builder.close_scope();
    }

    /// Puts a type before the other supertypes of the current symbol.
    pub(super) fn inherit(&mut self, node: Node<'t>) {
        let ty = if is_constant(node) {
            self.constant(node, ReferenceKind::Inherit)
        } else {
            self.lower(node)
        };
        let class = self.builder.owner();
        let facts = self.builder.facts();
        // The type parameters of a class are handed on to what it includes.
        let names: Vec<_> = facts[class].generics.iter().map(|&it| facts[it].name).collect();
        let (scope, at) = (self.builder.scope(), node.start());
        let name = |name| self.builder.expr(Expr::Name { name, scope, at, space: Space::TYPE });
        let arguments: Vec<ExprId> = names.into_iter().map(name).collect();
        let ty = self.builder.apply(ty, &arguments);
        self.builder.symbol_mut(class).bases.insert(0, Base { ty, implemented: false });
    }

    /// `include`, `prepend` and `extend`. Of several modules, the first is searched first.
    pub(super) fn mix_in(&mut self, call: Node<'t>, is_extension: bool) {
        let modules: Vec<Node<'t>> = arguments_of(call).collect();
        let is_in_class = self.context.class == Some(self.builder.owner());
        for module in modules.into_iter().rev() {
            if is_in_class && !is_extension && self.context.side != SINGLETON {
                self.inherit(module);
                continue;
            }
            let ty = self.lower(module);
            if is_in_class {
                self.builder.reclassify(ty, ReferenceKind::Inherit);
                let name = self.builder.intern(EXTENDED);
                let (scope, from) = (self.context.methods, module.start());
                self.builder.bind_in(scope, name, Space::TYPE, from, Meaning::Alias(ty));
            } else if self.context.receiver.is_none() {
                let instance = self.builder.cast(ExprId::UNKNOWN, ty);
                self.builder.glob(self.context.methods, instance);
            }
        }
    }

    /// `class << self`. The methods of any other single object are known only to each other.
    pub(super) fn singleton_class(&mut self, node: Node<'t>) {
        let (outer, mut context) = (self.builder.scope(), self.context);
        self.lower_field(node, "value");
        if node.field("value").is_some_and(|it| self.is_own_class(it)) {
            (context.side, context.visibility) = (SINGLETON, Visibility::Public);
        } else {
            (context.methods, context.receiver) = (self.builder.open_scope(ScopeKind::Block), None);
        }
        self.enter(context, false, |ruby| ruby.lower_field(node, "body"));
        self.builder.switch_scope(outer);
    }

    /// Whether an expression is `self` in the body of a class, or that class's name.
    pub(super) fn is_own_class(&self, node: Node<'t>) -> bool {
        let facts = self.builder.facts();
        let class = self.context.class.filter(|_| self.context.method.is_none());
        class.is_some_and(|class| {
            node.kind() == "self" || last_name(node).text() == &facts[facts[class].name]
        })
    }

    /// `NAME = value`, which defines a class if the value makes one.
    pub(super) fn constant_definition(&mut self, node: Node<'t>, name: Node<'t>, value: Node<'t>) {
        let kind = factory_of(value).map_or(SymbolKind::Constant, |it| it.1);
        let first_line = node.text().lines().next().map_or(0, str::len) as u32;
        let end = value
            .field("block")
            .filter(|_| kind.is_type())
            .map_or(node.start() + first_line, Node::start);
        let id = self.declare(kind, name.text(), node, name.start(), end);
        let text = self.builder.facts()[id].name;
        self.builder.bind_in(self.context.constants, text, Space::TYPE, 0, Meaning::Symbol(id));
        if kind.is_type() {
            self.class_body(
                id,
                Some(value),
                value.field("block").and_then(|it| it.field("body")),
                true,
            );
        } else {
            self.builder.symbol_mut(id).value = Some(self.lower(value));
        }
        self.builder.close_symbol(node.end());
    }

    /// The class that `Class.new(Parent) { }` and its like make, if `call` is one of them.
    pub(super) fn anonymous_class(&mut self, call: Node<'t>) -> Option<ExprId> {
        let ((_, kind), block) = (factory_of(call)?, call.field("block"));
        let id = self.declare(kind, "", call, call.start(), block.map_or(call.end(), Node::start));
        self.builder.symbol_mut(id).flags |= SymbolFlags::ANONYMOUS;
        self.builder.open_scope(ScopeKind::Block);
        let keyword = self.builder.intern("class");
        self.builder.bind(keyword, Space::TYPE, 0, Meaning::Symbol(id));
        let class = self.builder.name("class", call.start(), Space::TYPE);
        self.class_body(id, Some(call), block.and_then(|it| it.field("body")), true);
        self.builder.close_scope();
        self.builder.close_symbol(call.end());
        Some(class)
    }
}

/// The receiver of a call that makes a class or a module, and which it makes.
fn factory_of(call: Node<'_>) -> Option<(&str, SymbolKind)> {
    match (call.field("receiver")?.text().trim_start_matches(':'), call.field("method")?.text()) {
        (maker @ ("Class" | "Struct"), "new") | (maker @ "Data", "define") => {
            Some((maker, SymbolKind::Class))
        }
        (maker @ "Module", "new") => Some((maker, SymbolKind::Trait)),
        _ => None,
    }
}
