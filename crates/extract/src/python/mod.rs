//! The Python front end, on ruff's parser.
//!
//! Python declares nothing ahead, so the lowering remembers which names each scope has bound so far:
//! the first assignment of a name introduces it, and later ones add values to it.

mod annotations;
mod assignments;
mod definitions;
mod expressions;
mod generics;
mod imports;
mod names;
mod narrowing;
mod nesting;
mod parse;
mod repair;
mod statements;
mod syntax;
#[cfg(test)]
mod tests;

use codeweft_facts::{ExprId, GenericId, ScopeId, Space, StrId, SymbolId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::builder::Builder;
use assignments::Assignment;
use names::Bound;

/// Python keeps values, types and members in one name space.
const SPACE: Space = Space::all();

type Exprs = SmallVec<[ExprId; 8]>;

pub(crate) fn lower(builder: &mut Builder<'_>) {
    let parsed = parse::parse(builder);
    let names = FxHashMap::with_capacity_and_hasher(parsed.tokens().len() / 16, Default::default());
    let mut lowering = Lowering {
        out: builder,
        frame: Frame { scope: ScopeId::FILE, kind: FrameKind::Module, receiver: None },
        names,
        deferred: FxHashMap::default(),
        overloads: FxHashMap::default(),
        origins: FxHashMap::default(),
        implied_generics: None,
        self_variable: None,
    };
    lowering.body(SymbolId::FILE, parsed.suite());
    lowering.bind_deferred();
    lowering.bind_unimplemented_overloads();
}

/// The state of the walk over one file.
struct Lowering<'b, 's> {
    out: &'b mut Builder<'s>,
    frame: Frame,
    /// What each scope has bound so far.
    names: FxHashMap<(ScopeId, StrId), Bound>,
    /// Assignments that functions make to a class or to the module. They wait for the end of its
    /// body, which may yet define the same names.
    deferred: FxHashMap<ScopeId, Vec<Assignment>>,
    /// `@overload` signatures that wait for their implementation.
    overloads: FxHashMap<(ScopeId, StrId), Vec<SymbolId>>,
    /// For a name imported from `typing` or its kin, what it is called there. `None` marks a name
    /// that looks like one of theirs and is not.
    origins: FxHashMap<&'s str, Option<&'s str>>,
    /// While a header is lowered, the type parameters that it has shown so far.
    implied_generics: Option<Vec<GenericId>>,
    /// While a header is lowered, the type variable that annotates its receiver.
    self_variable: Option<StrId>,
}

/// The module, class or function whose body is being lowered.
#[derive(Clone, Copy)]
struct Frame {
    /// Where its statements bind names.
    scope: ScopeId,
    kind: FrameKind,
    /// The first parameter of the method around it.
    receiver: Option<ReceiverName>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FrameKind {
    Module,
    Class(SymbolId),
    Function,
}

/// `self` or `cls`.
#[derive(Clone, Copy)]
struct ReceiverName {
    name: StrId,
    /// The scope of its class's members.
    members: ScopeId,
}
