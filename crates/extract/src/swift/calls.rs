//! Chains of names, members, calls and subscripts.

use codeweft_facts::{Expr, ExprId, Literal, ParameterKind, Receiver, ReferenceKind, Space, StrId};

use super::expressions::without_suffixes;
use super::source::UNIT;
use super::{Lowering, OPERAND, word};
use crate::builder::{Builder, Nesting};
use crate::syntax::Node;

/// How many brackets deep an argument is searched for a `.member` that needs the expected type.
const MAX_IMPLICIT_DEPTH: u32 = 4;

/// The suffixes that hold the arguments of one call.
type Arguments<'t> = [Option<Node<'t>>; 2];

fn is_subscript(suffix: Node<'_>) -> bool {
    suffix.text().starts_with('[')
}

/// Takes the next suffix if it is the arguments of a call, not the labels of `f(a:b:)`.
fn take_arguments<'t>(suffixes: &mut Vec<Node<'t>>) -> Option<Arguments<'t>> {
    let first = suffixes
        .pop_if(|it| it.kind() == "call_suffix" && !is_subscript(*it) && !is_labels(*it))?;
    Some(with_trailing_closure(Some(first), suffixes))
}

/// The grammar often takes a trailing closure for a second call.
fn with_trailing_closure<'t>(
    first: Option<Node<'t>>,
    suffixes: &mut Vec<Node<'t>>,
) -> Arguments<'t> {
    [first, suffixes.pop_if(|it| it.text().starts_with('{'))]
}

fn is_labels(suffix: Node<'_>) -> bool {
    let first = suffix.child("value_arguments").and_then(|list| list.child("value_argument"));
    first.is_some_and(|it| it.field("reference_specifier").is_some())
}

/// Whether an expression starts with a dot, or is made of one that does.
fn takes_expected_type(node: Node<'_>, depth: u32) -> bool {
    let head = without_suffixes(node, &mut Vec::new());
    let inner = |it| depth < MAX_IMPLICIT_DEPTH && takes_expected_type(it, depth + 1);
    match head.kind() {
        "prefix_expression" => head.child(".").is_some(),
        "additive_expression" | "multiplicative_expression" => {
            head.named_children().take(1).any(inner)
        }
        "ternary_expression" => head.named_children().skip(1).any(inner),
        "array_literal" | "dictionary_literal" | "tuple_expression" | "try_expression" => {
            head.named_children().take(2).any(inner)
        }
        _ => false,
    }
}

impl Lowering<'_, '_> {
    /// Lowers the start of a chain and then its suffixes, of which the first is the last in the stack.
    pub(super) fn chain<'t>(
        &mut self,
        head: Node<'t>,
        mut suffixes: Vec<Node<'t>>,
        expected: Option<ExprId>,
    ) -> ExprId {
        let start = match head.kind() {
            "key_path_expression" => return self.key_path(head, suffixes),
            "simple_identifier" => self.identifier(head, &mut suffixes),
            "prefix_expression" => {
                let class = self.metatype_value(expected.unwrap_or(ExprId::UNKNOWN));
                match head.named_children().last() {
                    Some(name) => self.implicit_member(class, name, &mut suffixes),
                    None => ExprId::UNKNOWN,
                }
            }
            // A closure that is called on the spot returns what its place expects.
            "lambda_literal" if suffixes.len() == 1 && suffixes[0].text() == UNIT => {
                self.closure(head, expected)
            }
            "constructor_expression" => self.instantiation(head, &mut suffixes),
            "macro_invocation" => {
                let Some(name) = head.child("simple_identifier") else { return ExprId::UNKNOWN };
                let callee = self.builder.name(word(name), name.start(), Space::MACRO);
                self.named_call(
                    callee,
                    with_trailing_closure(
                        head.child("call_suffix")
                            .or_else(|| suffixes.pop_if(|it| it.kind() == "call_suffix")),
                        &mut suffixes,
                    ),
                    word(name),
                    name.start(),
                )
            }
            // `[Item]()` and `[Key: Value]()`, whose brackets are read as a literal.
            "array_literal" | "dictionary_literal"
                if let Some(arguments) = take_arguments(&mut suffixes) =>
            {
                let class = self.literal_as_type(head);
                self.with_arguments(arguments, |builder, it| builder.construct(class, it))
            }
            _ => self.primary(
                head,
                expected.filter(|_| suffixes.is_empty() || head.kind() == "tuple_expression"),
            ),
        };
        self.suffixed(start, suffixes)
    }

    fn suffixed(&mut self, mut value: ExprId, mut suffixes: Vec<Node<'_>>) -> ExprId {
        while let Some(suffix) = suffixes.pop() {
            value = match suffix.field("suffix") {
                Some(name) => self.member(value, name, &mut suffixes),
                None if is_labels(suffix) => value,
                None if is_subscript(suffix) => {
                    let list =
                        suffix.child("value_arguments").into_iter().flat_map(Node::named_children);
                    let index = list.map(|it| self.expression(it)).reduce(|first, _| first);
                    self.builder.expr(Expr::Index {
                        object: value,
                        index: index.unwrap_or(ExprId::UNKNOWN),
                    })
                }
                None => {
                    let arguments = with_trailing_closure(Some(suffix), &mut suffixes);
                    self.with_arguments(arguments, |builder, it| builder.call(value, it))
                }
            };
        }
        value
    }

    /// The grammar may take suffixes for part of the name after a leading dot.
    fn implicit_member<'t>(
        &mut self,
        class: ExprId,
        name: Node<'t>,
        suffixes: &mut Vec<Node<'t>>,
    ) -> ExprId {
        let name = without_suffixes(name, suffixes);
        match name.kind() {
            "simple_identifier" => self.member(class, name, suffixes),
            _ => self.expression(name),
        }
    }

    fn identifier(&mut self, name: Node<'_>, suffixes: &mut Vec<Node<'_>>) -> ExprId {
        let (text, at) = (word(name), name.start());
        if let Some(position) = text.strip_prefix('$').and_then(|digits| digits.parse().ok()) {
            return self.shorthand(position);
        }
        match text {
            "_" => ExprId::UNKNOWN,
            UNIT => self.builder.literal(Literal::Null, ""),
            "defer" if let Some(body) = take_arguments(suffixes) => {
                let statements = body
                    .into_iter()
                    .flatten()
                    .flat_map(Node::named_children)
                    .flat_map(Node::children);
                self.scoped(|it| it.block(statements, None));
                self.builder.literal(Literal::Null, "")
            }
            "Self" => {
                let own = self.builder.expr(Expr::SelfType(self.builder.scope()));
                let class = self.metatype_value(own);
                take_arguments(suffixes).map_or(class, |it| self.named_call(class, it, text, at))
            }
            _ => self.use_name(name, suffixes, |builder, space| builder.name(text, at, space)),
        }
    }

    fn member(&mut self, object: ExprId, name: Node<'_>, suffixes: &mut Vec<Node<'_>>) -> ExprId {
        match name.text() {
            "self" => object,
            "init" if let Some(arguments) = take_arguments(suffixes) => {
                // `Type.init(x)` is `Type(x)`, whatever the type was looked up as.
                let callee = match self.builder.facts()[object] {
                    Expr::This(_) | Expr::Super(_) => object,
                    _ => {
                        let ty = self.builder.expr(Expr::TypeOf(object));
                        self.builder.cast(ExprId::UNKNOWN, ty)
                    }
                };
                self.named_call(callee, arguments, "init", name.start())
            }
            _ if name.kind() == "integer_literal" => {
                self.builder.member(object, name.text(), Space::VALUE)
            }
            _ => self.use_name(name, suffixes, |builder, space| {
                builder.member(object, word(name), space)
            }),
        }
    }

    /// Reads a name, or calls it if arguments follow.
    fn use_name(
        &mut self,
        name: Node<'_>,
        suffixes: &mut Vec<Node<'_>>,
        make: impl FnOnce(&mut Builder<'_>, Space) -> ExprId,
    ) -> ExprId {
        if let Some(arguments) = take_arguments(suffixes) {
            let callee = make(self.builder, Space::METHOD);
            return self.named_call(callee, arguments, word(name), name.start());
        }
        let is_function = suffixes.last().is_some_and(|&it| is_labels(it));
        let value = make(self.builder, if is_function { Space::METHOD } else { OPERAND });
        self.builder.reference(ReferenceKind::Read, value, name.start());
        value
    }

    fn named_call(
        &mut self,
        callee: ExprId,
        arguments: Arguments<'_>,
        name: &str,
        at: u32,
    ) -> ExprId {
        let call = self.with_arguments(arguments, |builder, it| builder.call(callee, it));
        self.builder.reference_as(ReferenceKind::Call, call, name, at);
        call
    }

    /// Lowers `Box<Item>(x)`.
    fn instantiation<'t>(&mut self, node: Node<'t>, suffixes: &mut Vec<Node<'t>>) -> ExprId {
        let Some(written) = node.field("constructed_type") else { return ExprId::UNKNOWN };
        let class = self.ty(written);
        let arguments = with_trailing_closure(node.child("constructor_suffix"), suffixes);
        let call = self.with_arguments(arguments, |builder, it| builder.construct(class, it));
        if let Some(name) = written.children().filter(|it| it.kind() == "type_identifier").last() {
            self.builder.reference_as(ReferenceKind::Call, call, word(name), name.start());
        }
        call
    }

    fn literal_as_type(&mut self, node: Node<'_>) -> ExprId {
        let part = |part: Node<'_>| match part.kind() {
            "array_literal" | "dictionary_literal" => {
                self.nested(part.start(), |it| it.literal_as_type(part)).unwrap_or(ExprId::UNKNOWN)
            }
            _ => self.expression(part),
        };
        match node.named_children().map(part).collect::<Vec<_>>()[..] {
            [item] => self.builder.expr(Expr::ArrayOf(item)),
            [key, value] => self.builder.expr(Expr::Map { key, value }),
            _ => ExprId::UNKNOWN,
        }
    }

    /// A key path is lowered to the closure that it can stand for.
    fn key_path(&mut self, head: Node<'_>, suffixes: Vec<Node<'_>>) -> ExprId {
        let function = self.builder.open_function(None, Receiver::None);
        let root = head.child("type_identifier").map(|name| {
            let ty = self.builder.name(word(name), name.start(), Space::TYPE);
            self.builder.reference(ReferenceKind::Type, ty, name.start());
            ty
        });
        let mut value = self.add_parameter(StrId::EMPTY, ParameterKind::Positional, root, None);
        for name in head.children().filter(|it| it.kind() == "simple_identifier") {
            value = self.member(value, name, &mut Vec::new());
        }
        value = self.suffixed(value, suffixes);
        self.builder.returned(value);
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }

    fn with_arguments(
        &mut self,
        suffixes: Arguments<'_>,
        make: impl FnOnce(&mut Builder<'_>, &[ExprId]) -> ExprId,
    ) -> ExprId {
        let mut written = Vec::new();
        let mut trailing_label = "";
        for part in suffixes.into_iter().flatten().flat_map(Node::named_children) {
            match part.kind() {
                "value_arguments" => written.extend(part.named_children().map(|it| {
                    (it.child("value_argument_label").map(word), it.field("value").unwrap_or(it))
                })),
                "simple_identifier" => trailing_label = word(part),
                _ => written.push((Some(trailing_label), part)),
            }
        }
        self.with_values(written, make)
    }

    /// Lowers arguments with their labels, and makes a call of them. Those that need the type of
    /// their parameter, such as `.none`, are unknown to the call and are lowered after it.
    pub(super) fn with_values(
        &mut self,
        written: Vec<(Option<&str>, Node<'_>)>,
        make: impl FnOnce(&mut Builder<'_>, &[ExprId]) -> ExprId,
    ) -> ExprId {
        let (mut arguments, mut waiting) = (Vec::new(), Vec::new());
        for (position, (label, node)) in (0..).zip(written) {
            let value = if takes_expected_type(node, 0) {
                waiting.push((position, node));
                // Its first name tells which overloads can take it.
                let head = without_suffixes(node, &mut Vec::new());
                let name = head.child("simple_identifier").filter(|_| head.child(".").is_some());
                name.map_or(ExprId::UNKNOWN, |it| {
                    self.builder.member(ExprId::UNKNOWN, word(it), OPERAND | Space::METHOD)
                })
            } else {
                self.expression(node)
            };
            let name = label.map(|label| self.builder.intern(label));
            arguments
                .push(name.map_or(value, |name| self.builder.expr(Expr::Keyword { name, value })));
        }
        let call = make(self.builder, &arguments);
        for (position, node) in waiting {
            let expected = self.builder.expr(Expr::Expected { call, position });
            self.expression_as(node, Some(expected));
        }
        call
    }
}
