//! Expressions.

use codeweft_facts::{
    Expr, ExprId, Literal, Parameter, ParameterKind, Receiver, ReferenceKind, Space, SymbolFlags,
};

use super::{CONSTRUCTOR, Parser, QUALIFIER, is_primitive};
use crate::builder::Flow;
use crate::tokens::Kind;

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> ExprId {
        self.nested(Self::assignment).unwrap_or(ExprId::UNKNOWN)
    }

    fn assignment(&mut self) -> ExprId {
        if self.is_lambda() {
            return self.lambda();
        }
        let target = self.conditional();
        if self.eat_assignment() {
            self.builder.reclassify(target, ReferenceKind::Write);
            let value = self.expression();
            if matches!(self.builder.facts()[value], Expr::Lambda(_)) {
                let ty = self.builder.expr(Expr::TypeOf(target));
                self.builder.expect_type(value, ty);
            }
        }
        target
    }

    /// Reads an expression that is neither a lambda nor an assignment.
    pub(super) fn conditional(&mut self) -> ExprId {
        let condition = self.binary();
        if !self.cursor.eat("?") {
            return condition;
        }
        self.flow(Flow::Branch, |parser| {
            let then = parser.expression();
            parser.expect(":");
            let otherwise = parser.expression();
            parser.builder.either(&[then, otherwise])
        })
    }

    fn is_lambda(&self) -> bool {
        (self.cursor.kind() == Kind::Word || self.cursor.at("("))
            && self.cursor.is_at(self.cursor.after(self.cursor.position), "->")
    }

    fn lambda(&mut self) -> ExprId {
        let function = self.builder.open_function(None, Receiver::None);
        if self.cursor.at("(") {
            self.list("(", |parser| match parser.text_at(parser.cursor.position + 1) {
                "," | "" => parser.untyped_parameter(),
                _ => parser.formal_parameter(),
            });
        } else {
            self.untyped_parameter();
        }
        self.cursor.bump();
        if self.cursor.at("{") {
            self.body();
        } else {
            let result = self.expression();
            self.builder.returned(result);
        }
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }

    fn untyped_parameter(&mut self) {
        let name = self.cursor.peek(0);
        let name = self.intern(name);
        self.cursor.skip();
        let kind = ParameterKind::Positional;
        self.builder.parameter(Parameter { name, kind, declared: None, default: None });
    }

    pub(super) fn operand(&mut self) -> ExprId {
        let value = self.unary();
        if !self.cursor.eat("instanceof") {
            return value;
        }
        self.pattern(value);
        self.boolean()
    }

    fn unary(&mut self) -> ExprId {
        match self.text() {
            operator @ ("!" | "-" | "+" | "~" | "++" | "--") => {
                self.cursor.bump();
                let value = self.nested(Self::unary).unwrap_or(ExprId::UNKNOWN);
                if operator.len() == 2 {
                    self.builder.reclassify(value, ReferenceKind::Write);
                }
                if operator == "!" { self.boolean() } else { value }
            }
            "(" if self.is_cast() => {
                let ty = self.inside("(", Self::intersection).unwrap_or(ExprId::UNKNOWN);
                let read = if self.is_lambda() { Self::lambda } else { Self::unary };
                let value = self.nested(read).unwrap_or(ExprId::UNKNOWN);
                self.builder.cast(value, ty)
            }
            _ => {
                let value = self.primary();
                self.postfix(value)
            }
        }
    }

    fn is_cast(&self) -> bool {
        let first = self.cursor.position + 1;
        let mut end = self.after_type(first);
        while let Some(and) = end.filter(|&it| self.cursor.is_at(it, "&")) {
            end = self.after_type(and + 1);
        }
        let Some(close) = end.filter(|&it| self.cursor.is_at(it, ")")) else { return false };
        is_primitive(self.text_at(first))
            || match self.cursor.token_at(close + 1).kind {
                Kind::Word => !self.cursor.is_at(close + 1, "instanceof"),
                Kind::Number | Kind::String | Kind::Char => true,
                _ => matches!(self.text_at(close + 1), "(" | "!" | "~"),
            }
    }

    fn primary(&mut self) -> ExprId {
        match self.cursor.kind() {
            Kind::Number => return self.number(),
            Kind::String | Kind::Char => return self.literal(),
            _ if self.is_name(self.cursor.position) => return self.named(None),
            _ => {}
        }
        match self.text() {
            "(" => self.inside("(", Self::expression).unwrap_or(ExprId::UNKNOWN),
            "new" => self.instantiation(None),
            "switch" => self.switch_expression(),
            "this" | "super" => self.receiver(),
            "<" if self.after_angles(self.cursor.position).is_some() => {
                let mark = self.push_type_arguments();
                self.stack.truncate(mark);
                self.receiver()
            }
            word @ ("true" | "false" | "null") => {
                self.cursor.bump();
                self.builder.literal(if word == "null" { Literal::Null } else { Literal::Bool }, "")
            }
            word if is_primitive(word) => self.ty(),
            _ => {
                self.expected("an expression");
                ExprId::UNKNOWN
            }
        }
    }

    fn number(&mut self) -> ExprId {
        let (text, at) = (self.text(), self.cursor.offset());
        let value = self.literal();
        let is_float =
            matches!(self.builder.facts()[value], Expr::Literal { kind: Literal::Float, .. });
        let width = match text.as_bytes().last() {
            Some(b'l' | b'L') => "long",
            Some(b'f' | b'F') if is_float => "float",
            _ => return value,
        };
        let ty = self.builder.name(width, at, Space::TYPE);
        self.builder.cast(value, ty)
    }

    /// Reads `this` or `super`, or a call of a constructor through it.
    fn receiver(&mut self) -> ExprId {
        let (keyword, at, scope) = (self.text(), self.cursor.offset(), self.builder.scope());
        let receiver = match keyword {
            "this" => Expr::This(scope),
            "super" => Expr::Super(scope),
            _ => {
                self.expected("`this` or `super`");
                return ExprId::UNKNOWN;
            }
        };
        self.cursor.bump();
        let receiver = self.builder.expr(receiver);
        if !self.cursor.at("(") {
            return receiver;
        }
        let mark = self.push_arguments();
        let call = self.pop(mark, |builder, arguments| builder.call(receiver, arguments));
        self.builder.reference_as(ReferenceKind::Call, call, keyword, at);
        call
    }

    pub(super) fn push_arguments(&mut self) -> usize {
        self.push_list("(", Self::expression)
    }

    /// Reads a variable or a call, as a member of `object` if there is one.
    fn named(&mut self, object: Option<ExprId>) -> ExprId {
        let type_arguments = self.push_type_arguments();
        let Some(name) = self.name() else {
            self.stack.truncate(type_arguments);
            return ExprId::UNKNOWN;
        };
        let space = match self.text() {
            "(" => Space::METHOD,
            "." | "::" => QUALIFIER,
            "[" | "<" if self.continues_type() => Space::TYPE,
            _ => Space::VALUE,
        };
        let text = self.cursor.text(name);
        let named = match object {
            Some(object) => self.builder.member(object, text, space),
            None => self.builder.name(text, name.start, space),
        };
        let named = self.pop(type_arguments, |builder, it| builder.apply(named, it));
        if space == Space::METHOD {
            let mark = self.push_arguments();
            let call = self.pop(mark, |builder, arguments| builder.call(named, arguments));
            self.builder.reference(ReferenceKind::Call, call, name.start);
            call
        } else if space == Space::TYPE {
            self.builder.reference(ReferenceKind::Type, named, name.start);
            let ty = self.applied(named);
            self.dimensions(ty)
        } else {
            self.builder.reference(ReferenceKind::Read, named, name.start);
            named
        }
    }

    /// Whether the `[` or `<` here is that of a type, as in `T[].class` and `List<T>::new`.
    fn continues_type(&self) -> bool {
        if self.cursor.at("[") {
            return self.cursor.ahead(1, "]");
        }
        let end = self.after_angles(self.cursor.position);
        end.is_some_and(|end| matches!(self.text_at(end), "::" | "[" | "."))
    }

    fn postfix(&mut self, mut value: ExprId) -> ExprId {
        loop {
            value = match self.text() {
                "." => {
                    self.cursor.bump();
                    self.selection(value)
                }
                "::" => self.method_reference(value),
                "[" => {
                    let index = self.inside("[", Self::expression).unwrap_or(ExprId::UNKNOWN);
                    self.builder.expr(Expr::Index { object: value, index })
                }
                "++" | "--" => {
                    self.cursor.bump();
                    self.builder.reclassify(value, ReferenceKind::Write);
                    value
                }
                _ => return value,
            };
        }
    }

    /// Reads what follows the dot after `object`.
    fn selection(&mut self, object: ExprId) -> ExprId {
        match self.text() {
            "new" => self.instantiation(Some(object)),
            "super" if self.cursor.ahead(1, "(") => self.receiver(),
            keyword @ ("this" | "super" | "class") => {
                let at = self.cursor.bump().start;
                self.builder.reclassify(object, ReferenceKind::Type);
                let ty = match keyword {
                    "class" => {
                        let class = self.builder.name("Class", at, Space::TYPE);
                        self.builder.apply(class, &[object])
                    }
                    "super" => return self.qualified_super(object),
                    _ => object,
                };
                self.builder.cast(ExprId::UNKNOWN, ty)
            }
            _ => self.named(Some(object)),
        }
    }

    /// `X.super` is the parent of `X` if that is a class around it, or else the interface `X`.
    fn qualified_super(&mut self, qualifier: ExprId) -> ExprId {
        let facts = self.builder.facts();
        let name = facts.last_name(qualifier);
        let around = std::iter::successors(Some(self.builder.owner()), |&id| facts[id].parent);
        let members = around.map(|id| &facts[id]).find_map(|symbol| {
            let is_named = !symbol.flags.contains(SymbolFlags::ANONYMOUS);
            symbol.members.filter(|_| is_named && Some(symbol.name) == name)
        });
        match members {
            Some(scope) => self.builder.expr(Expr::Super(scope)),
            None => self.builder.cast(ExprId::UNKNOWN, qualifier),
        }
    }

    fn method_reference(&mut self, object: ExprId) -> ExprId {
        self.cursor.bump();
        let type_arguments = self.push_type_arguments();
        self.stack.truncate(type_arguments);
        let name = if self.cursor.at("new") { Some(self.cursor.bump()) } else { self.name() };
        let Some(name) = name else { return ExprId::UNKNOWN };
        let text = self.cursor.text(name);
        let bound_as = if text == "new" { CONSTRUCTOR } else { text };
        let method = self.builder.member(object, bound_as, Space::METHOD);
        self.builder.reference_as(ReferenceKind::Read, method, text, name.start);
        method
    }

    /// Reads `new ...`, of an inner class of `outer` if there is one.
    fn instantiation(&mut self, outer: Option<ExprId>) -> ExprId {
        let start = self.cursor.bump().start;
        let type_arguments = self.push_type_arguments();
        self.stack.truncate(type_arguments);
        if is_primitive(self.text_at(self.after_annotations(self.cursor.position))) {
            let item = self.item_type();
            return self.new_array(item);
        }
        let Some(class) = self.class_type(outer) else { return ExprId::UNKNOWN };
        let at = class.name.start;
        if !self.cursor.at("(") {
            self.builder.reference(ReferenceKind::Type, class.bare, at);
            return self.new_array(class.ty);
        }
        let mark = self.push_arguments();
        let instance = self.pop(mark, |builder, arguments| builder.construct(class.ty, arguments));
        self.builder.reference(ReferenceKind::Call, instance, at);
        if self.cursor.at("{") {
            self.anonymous_class(class.ty, start, at);
        }
        self.state.last_instantiated = at;
        instance
    }

    fn new_array(&mut self, mut ty: ExprId) -> ExprId {
        self.local_modifiers();
        if !self.cursor.at("[") {
            self.expected("`(` or `[`");
        }
        while self.cursor.at("[") {
            self.inside("[", |parser| (!parser.cursor.at_end()).then(|| parser.expression()));
            ty = self.builder.expr(Expr::ArrayOf(ty));
            self.local_modifiers();
        }
        if self.cursor.at("{") {
            self.initializer();
        }
        self.builder.cast(ExprId::UNKNOWN, ty)
    }
}
