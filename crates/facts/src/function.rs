//! Parameters, results and type parameters.

use serde::{Deserialize, Serialize};

use crate::{ExprId, GenericId, StrId, SymbolId};

/// The callable side of a function, a lambda or a function type.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// The symbol that it belongs to, if any.
    pub symbol: Option<SymbolId>,
    /// What it is called on. The receiver is not among the parameters.
    pub receiver: Receiver,
    /// Its own type parameters.
    pub generics: Vec<GenericId>,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// The result type as written, a tuple for several results. An `async` function's is whatever
    /// the source says: `Promise<T>` in TypeScript, `T` in Python and Rust.
    pub returns: Option<ExprId>,
    /// The first few values that it returns, kept when no result type is written.
    pub returned: Vec<ExprId>,
    /// The first few values that it yields; not empty for any generator.
    pub yielded: Vec<ExprId>,
    /// For a predicate such as `x is T`, the type that a true result gives its first parameter.
    pub guards: Option<ExprId>,
    /// Whether it is declared `async`.
    pub is_async: bool,
    /// Where a lambda's untyped parameters get their types.
    pub expectation: Option<Expectation>,
}

/// What a function is called on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Receiver {
    /// Nothing: a free function or a lambda. `this` inside it is that of the code around it.
    #[default]
    None,
    /// An instance of its type, or the object literal that holds it.
    Instance,
    /// The type itself: a class method, or a static method in which `this` is the class.
    Type,
    /// Whatever the caller supplies, as with a plain JavaScript `function`.
    Dynamic,
}

/// One parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// Its name; empty for a pattern or in a function type.
    pub name: StrId,
    /// How arguments reach it.
    pub kind: ParameterKind,
    /// Its type as written. For a rest parameter it is the type of one item.
    pub declared: Option<ExprId>,
    /// Its default value. An optional parameter without one has [`ExprId::UNKNOWN`].
    pub default: Option<ExprId>,
}

/// How arguments reach a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ParameterKind {
    /// By position, or by name where the language allows it.
    Positional,
    /// By name only.
    Keyword,
    /// It takes all further positional arguments.
    Rest,
    /// It takes all further named arguments.
    KeywordRest,
}

/// The place that tells a lambda what function type it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expectation {
    /// It is an argument of a call.
    Argument {
        /// The call.
        call: ExprId,
        /// Its position among the arguments.
        position: u32,
    },
    /// It is stored in, cast to or returned as this type.
    Type(ExprId),
}

/// A type parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Generic {
    /// Its name.
    pub name: StrId,
    /// What it must extend or implement; several bounds are an [`Expr::Both`](crate::Expr::Both).
    pub bound: Option<ExprId>,
    /// The type that it has when none is given.
    pub default: Option<ExprId>,
}
