//! Places in the text that may become edges.

use serde::{Deserialize, Serialize};

use crate::{ExprId, StrId, SymbolId};

/// One use of a name. In `a.b.c()` there are three: reads of `a` and `a.b`, and a call of `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// How the name is used.
    pub kind: ReferenceKind,
    /// For a call, the whole `Call` or `New`; otherwise the name, member or module.
    pub expr: ExprId,
    /// The name as written.
    pub name: StrId,
    /// The innermost symbol around it.
    pub owner: SymbolId,
    /// The line of the name, from 1.
    pub line: u32,
    /// Bytes from the start of that line to the name.
    pub column: u32,
}

/// How a name is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ReferenceKind {
    /// Called or instantiated; a JSX element and a macro invocation too.
    Call,
    /// Read as a value.
    Read,
    /// Assigned to.
    Write,
    /// Named as a type.
    Type,
    /// Imported or re-exported.
    Import,
    /// Extended or embedded by the owner.
    Inherit,
    /// Implemented by the owner.
    Implement,
    /// Applied to the owner as a decorator, annotation or derive, without arguments.
    Decorate,
    /// Thrown, or declared as thrown.
    Throw,
}
