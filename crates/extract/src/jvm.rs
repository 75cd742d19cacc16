//! What the front ends of Kotlin and Scala lower alike, for the rules that they share in the linker.
//!
//! Types are bound in [`Space::TYPE`], variables and objects in [`Space::VALUE`], functions and
//! constructors in [`Space::METHOD`], and extensions in [`Space::EXTENSION`]. An object is a class
//! with [`SymbolFlags::STATIC`]. `this` is a bare name.

use codeweft_facts::{
    Expr, ExprId, Literal, Meaning, Parameter, ParameterKind, Receiver, ReferenceKind, ScopeKind,
    Space, StrId, SymbolFlags, SymbolId, SymbolKind, Visibility,
};

use crate::builder::Builder;
use crate::syntax::{Node, Tree};

/// The name under which constructors are bound.
pub(crate) const CONSTRUCTOR: &str = "<init>";

/// Where the name before a dot is looked up.
pub(crate) const QUALIFIER: Space = Space::VALUE.union(Space::TYPE);

/// An identifier without its backticks.
pub(crate) fn identifier(node: Node<'_>) -> &str {
    node.text().trim_matches('`')
}

/// `object.name` at an offset, where it may mean an extension. The operand is qualified by a bare
/// name, which carries the scope that extensions are searched from.
pub(crate) fn selection(
    builder: &mut Builder<'_>,
    object: ExprId,
    name: &str,
    at: u32,
    space: Space,
) -> ExprId {
    let place = builder.name(name, at, Space::EXTENSION);
    let operand = builder.expr(Expr::Qualified { ty: object, as_trait: place });
    builder.member(operand, name, space)
}

/// A call of a method that is written as an operator or between its operands, with its reference.
pub(crate) fn operator_call(
    builder: &mut Builder<'_>,
    object: ExprId,
    name: &str,
    at: u32,
    arguments: &[ExprId],
) -> ExprId {
    let callee = selection(builder, object, name, at, Space::METHOD);
    let call = builder.call(callee, arguments);
    builder.reference(ReferenceKind::Call, call, at);
    call
}

/// The value of a number, by its suffix.
pub(crate) fn number(builder: &mut Builder<'_>, node: Node<'_>, kind: Literal) -> ExprId {
    let ty = match (node.text().as_bytes().last(), kind) {
        (Some(b'l' | b'L'), _) => "Long",
        (Some(b'f' | b'F'), Literal::Float) => "Float",
        _ => return builder.literal(kind, node.text()),
    };
    let ty = builder.name(ty, node.start(), Space::TYPE);
    builder.cast(ExprId::UNKNOWN, ty)
}

/// Starts a named symbol with the doc comment above its declaration.
pub(crate) fn declare(
    builder: &mut Builder<'_>,
    tree: &Tree<'_>,
    kind: SymbolKind,
    declaration: Node<'_>,
    (name, at): (&str, u32),
) -> SymbolId {
    let name = builder.intern(name);
    let id = builder.open_symbol(kind, name, declaration.start(), at);
    if let Some(doc) = tree.comments_before(declaration.start()) {
        builder.set_doc(id, doc);
    }
    id
}

/// Notes an annotation of a symbol, and what it says about tests.
pub(crate) fn annotate(builder: &mut Builder<'_>, id: SymbolId, annotation: ExprId) {
    let facts = builder.facts();
    let flag = match facts.last_name(annotation).map_or("", |name| &facts[name]) {
        "Test" | "ParameterizedTest" | "RepeatedTest" | "TestFactory" => SymbolFlags::TEST,
        _ => SymbolFlags::empty(),
    };
    let symbol = builder.symbol_mut(id);
    symbol.flags |= flag;
    symbol.decorators.push(annotation);
}

/// Starts a class that has no name, in a block of its own. Returns its type.
pub(crate) fn open_anonymous_class(builder: &mut Builder<'_>, name: &str, start: u32) -> ExprId {
    const BOUND_AS: &str = "<anonymous>";
    builder.open_scope(ScopeKind::Block);
    let (name, bound_as) = (builder.intern(name), builder.intern(BOUND_AS));
    let id = builder.open_symbol(SymbolKind::Class, name, start, start);
    let symbol = builder.symbol_mut(id);
    (symbol.flags, symbol.visibility) = (SymbolFlags::ANONYMOUS, Visibility::Private);
    builder.bind(bound_as, Space::TYPE, 0, Meaning::Symbol(id));
    builder.name(BOUND_AS, start, Space::TYPE)
}

/// Binds a method that the compiler writes. It has no text that an edge could lead to, so it is
/// only a typed name.
pub(crate) fn imply_method(builder: &mut Builder<'_>, name: &str, result: ExprId) {
    let function = builder.open_function(None, Receiver::None);
    builder.function_mut(function).returns = Some(result);
    builder.close_function();
    let declared = Some(builder.expr(Expr::Lambda(function)));
    let name = builder.intern(name);
    builder.bind(name, Space::METHOD, 0, Meaning::Local { declared, value: None });
}

/// Binds a value that the compiler provides.
pub(crate) fn imply_value(builder: &mut Builder<'_>, name: &str, ty: ExprId) {
    let name = builder.intern(name);
    builder.bind_local(name, 0, Some(ty), None);
}

/// The kind of a function or variable that is declared in the current scope.
pub(crate) fn kind_here(builder: &Builder<'_>, member: SymbolKind, free: SymbolKind) -> SymbolKind {
    let is_member = matches!(builder.facts()[builder.scope()].kind, ScopeKind::Members(_));
    if is_member { member } else { free }
}

/// Whether what is declared in the current scope is local to a function or block.
pub(crate) fn is_local(builder: &Builder<'_>) -> bool {
    matches!(builder.facts()[builder.scope()].kind, ScopeKind::Block | ScopeKind::Function(_))
}

/// A parameter that has only a type, or only a name.
pub(crate) fn plain_parameter(name: StrId, declared: Option<ExprId>) -> Parameter {
    Parameter { name, kind: ParameterKind::Positional, declared, default: None }
}

#[cfg(test)]
pub(crate) mod trials {
    use codeweft_facts::Language;

    use crate::{STACK_BYTES, extract};

    /// Checks that a very deep nest and a very long chain after `opening` are reported.
    pub(crate) fn assert_bounded(language: Language, opening: &str) {
        let nest = format!("{}{}", "(b".repeat(100_000), ")".repeat(100_000));
        let trial = || {
            for rest in [nest, ".b()".repeat(100_000)] {
                assert!(extract(language, &format!("{opening}{rest}\n")).error.is_some());
            }
        };
        std::thread::scope(|scope| {
            let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
            worker.spawn_scoped(scope, trial).unwrap().join().unwrap();
        });
    }
}
