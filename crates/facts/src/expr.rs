//! Small expressions, for values and for types.
//!
//! An expression keeps only what decides which definition a name refers to. The same form can be
//! read as a value or as a type, and its place says which: `Tuple` is `(1, "a")` as an argument and
//! `(int, str)` as a declared type. Whatever has no form here is [`ExprId::UNKNOWN`].

use serde::{Deserialize, Serialize};

use crate::{ExprId, FunctionId, ScopeId, Space, StrId};

/// A run of expressions. Index the file's facts with it to get them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct List {
    /// Where it starts in [`FileFacts::lists`](crate::FileFacts::lists).
    pub start: u32,
    /// How many items it has.
    pub len: u32,
}

/// A value or a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expr {
    /// Something about which nothing is known; `any` as a type.
    Unknown,
    /// A bare name, primitive types included.
    Name {
        /// The name.
        name: StrId,
        /// Where look-up starts.
        scope: ScopeId,
        /// Its offset, which decides the bindings in force.
        at: u32,
        /// The name spaces to search.
        space: Space,
    },
    /// `a.b`, `a?.b`, `a->b`, `a::b`.
    Member {
        /// What comes before the dot.
        object: ExprId,
        /// What comes after it.
        name: StrId,
        /// The name spaces to search.
        space: Space,
    },
    /// A module, by the specifier of an import: `./util`, `..models`, `net/http`, `java.util`.
    Module(StrId),
    /// The receiver of the function around the scope.
    This(ScopeId),
    /// The receiver, seen as its parent type. Calling it calls the parent's constructor.
    Super(ScopeId),
    /// The type around the scope: `Self`, `cls`, `this` as a type.
    SelfType(ScopeId),
    /// The value that a function receives for one parameter.
    Parameter {
        /// The function.
        function: FunctionId,
        /// The position among its parameters.
        position: u32,
    },
    /// `f(x)`. Calling a type makes an instance of it.
    Call {
        /// What is called.
        callee: ExprId,
        /// The arguments.
        arguments: List,
    },
    /// `new T(x)`, `T { a: x }`.
    New {
        /// The type or variant.
        class: ExprId,
        /// The arguments; named fields are [`Expr::Keyword`]s.
        arguments: List,
    },
    /// A named argument, `name=x`, or an associated type among type arguments, `Item = T`. An
    /// argument with the empty name is a trailing lambda, which meets the last parameter.
    Keyword {
        /// The name.
        name: StrId,
        /// The value or type.
        value: ExprId,
    },
    /// An argument or item that stands for any number of them: `*xs`, `...xs`.
    Spread(ExprId),
    /// A type or function with type arguments: `List<T>`, `parse::<T>`.
    Apply {
        /// The generic type or function.
        base: ExprId,
        /// The type arguments.
        arguments: List,
    },
    /// `a[i]`. As a type, TypeScript's `T["key"]`.
    Index {
        /// The container.
        object: ExprId,
        /// The index; a slice is a [`Literal::Range`].
        index: ExprId,
    },
    /// What a loop over the value yields; in Go the second variable of `range`, or a receive.
    Element(ExprId),
    /// The first variable of Go's `range`.
    Key(ExprId),
    /// One part of a destructured tuple, sequence or list of results.
    Nth {
        /// The whole.
        of: ExprId,
        /// The position, from 0.
        position: u32,
    },
    /// A field of a variant that a pattern matched: `x` in `Some(x)` or `Shape::Circle { x }`.
    Payload {
        /// The value that is matched.
        of: ExprId,
        /// The variant or struct that the pattern names.
        variant: ExprId,
        /// The field's name, or its position in digits.
        field: StrId,
    },
    /// `await x`.
    Await(ExprId),
    /// `x?` in Rust.
    Try(ExprId),
    /// `&x`, or a pointer or reference type.
    Pointer(ExprId),
    /// `*x`.
    Deref(ExprId),
    /// A value known only by its type: a cast, an assertion, a typed literal, a caught exception.
    Cast {
        /// The value that is converted, if there is one.
        value: ExprId,
        /// The type.
        ty: ExprId,
    },
    /// A literal; as a type, a literal type.
    Literal {
        /// Its kind.
        kind: Literal,
        /// The content of a short string, or the digits of an integer; otherwise empty.
        text: StrId,
    },
    /// A string with holes: its literal parts and its values, in order.
    Template(List),
    /// A lambda, or a function type.
    Lambda(FunctionId),
    /// A list or array value, by its first few items; a comprehension has one.
    Sequence(List),
    /// A tuple value or type.
    Tuple(List),
    /// A dictionary value, by its first entry, or a map type that the language has syntax for.
    Map {
        /// A key, or the type of the keys.
        key: ExprId,
        /// A value, or the type of the values.
        value: ExprId,
    },
    /// An object literal, or a struct or interface type with no name, by the scope of its members.
    Object(ScopeId),
    /// One of several: a conditional value, `a ?? b`, a union type.
    Either(List),
    /// All of several types: an intersection, several bounds.
    Both(List),
    /// An operator's result.
    Binary {
        /// The operator.
        operator: Operator,
        /// The left operand.
        left: ExprId,
        /// The right operand.
        right: ExprId,
    },
    /// An array, slice or channel type, by the type of its items.
    ArrayOf(ExprId),
    /// The type of a value: `typeof x`.
    TypeOf(ExprId),
    /// The type whose values are the class itself and its subclasses: `type[T]`.
    ClassOf(ExprId),
    /// A type seen as one of its traits: `<T as Trait>`.
    Qualified {
        /// The type.
        ty: ExprId,
        /// The trait.
        as_trait: ExprId,
    },
    /// The type that a call expects of an argument that takes its own from there: `new()`, `.none`.
    Expected {
        /// The call, in which that argument is unknown; or a lambda, for the result expected of it.
        call: ExprId,
        /// The argument's position.
        position: u32,
    },
}

impl Expr {
    /// The expressions that it is made of: up to two single ones, and a list.
    pub fn operands_mut(&mut self) -> ([Option<&mut ExprId>; 2], Option<&mut List>) {
        match self {
            Self::Unknown
            | Self::Name { .. }
            | Self::Module(_)
            | Self::This(_)
            | Self::Super(_)
            | Self::SelfType(_)
            | Self::Parameter { .. }
            | Self::Literal { .. }
            | Self::Lambda(_)
            | Self::Object(_) => ([None, None], None),
            Self::Member { object: only, .. }
            | Self::Keyword { value: only, .. }
            | Self::Nth { of: only, .. }
            | Self::Expected { call: only, .. }
            | Self::Spread(only)
            | Self::Element(only)
            | Self::Key(only)
            | Self::Await(only)
            | Self::Try(only)
            | Self::Pointer(only)
            | Self::Deref(only)
            | Self::ArrayOf(only)
            | Self::TypeOf(only)
            | Self::ClassOf(only) => ([Some(only), None], None),
            Self::Index { object: first, index: second }
            | Self::Payload { of: first, variant: second, .. }
            | Self::Cast { value: first, ty: second }
            | Self::Map { key: first, value: second }
            | Self::Binary { left: first, right: second, .. }
            | Self::Qualified { ty: first, as_trait: second } => {
                ([Some(first), Some(second)], None)
            }
            Self::Call { callee: head, arguments }
            | Self::New { class: head, arguments }
            | Self::Apply { base: head, arguments } => ([Some(head), None], Some(arguments)),
            Self::Template(list)
            | Self::Sequence(list)
            | Self::Tuple(list)
            | Self::Either(list)
            | Self::Both(list) => ([None, None], Some(list)),
        }
    }
}

/// The kind of a literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Literal {
    /// `null`, `None`, `nil`, `undefined`; as a type also `void` and `never`.
    Null,
    /// A truth value; a comparison is lowered to one.
    Bool,
    /// An integer of the default width.
    Integer,
    /// A floating-point number of the default width.
    Float,
    /// A character.
    Char,
    /// A string.
    String,
    /// A byte string.
    Bytes,
    /// A regular expression.
    Regex,
    /// A range or the bounds of a slice.
    Range,
}

/// An operator whose result depends on its operands' types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    /// `+`, which also joins strings.
    Add,
    /// `-`.
    Subtract,
    /// `*`.
    Multiply,
    /// `/`.
    Divide,
    /// `%`.
    Remainder,
    /// `&`.
    And,
    /// `|`.
    Or,
    /// `^`.
    Xor,
    /// A shift, whose result has the type of the left operand.
    Shift,
}
