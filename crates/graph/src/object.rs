//! What a site names a member of, which limits the overrides that it can run.

use codeweft_facts::{Expr, ExprId, FileFacts, Meaning, SymbolKind, name_key};
use serde::{Deserialize, Serialize};

/// The object whose member a site uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)]
pub enum Object {
    /// Any value, or none.
    Other,
    /// The receiver of the method around the site, named or implied.
    Own,
    /// That receiver as its parent type, so no override runs.
    Parent,
}

impl Object {
    /// Whether a symbol of this kind can be overridden.
    pub(crate) fn matters_for(target: SymbolKind) -> bool {
        matches!(target, SymbolKind::Method | SymbolKind::Constructor | SymbolKind::Property)
    }

    /// The object of the reference at a place, if that names a method.
    pub fn at(facts: &FileFacts, line: u32, column: u32) -> Self {
        let place = (line, column);
        let position = facts.references.binary_search_by_key(&place, |it| (it.line, it.column));
        let Ok(position) = position else { return Self::Other };
        let mut expr = facts.references[position].expr;
        while let Expr::Call { callee: inner, .. } | Expr::Apply { base: inner, .. } = facts[expr] {
            expr = inner;
        }
        match facts[expr] {
            Expr::Name { .. } => Self::Own,
            Expr::Super(_) => Self::Parent,
            Expr::Member { object, .. } => match facts[first_value(facts, object)] {
                Expr::This(_) | Expr::SelfType(_) => Self::Own,
                Expr::Super(_) => Self::Parent,
                _ => Self::Other,
            },
            _ => Self::Other,
        }
    }
}

/// What a local variable, such as `self`, starts as. Any other expression stands for itself.
fn first_value(facts: &FileFacts, expr: ExprId) -> ExprId {
    let Expr::Name { name, scope, .. } = facts[expr] else { return expr };
    let (name, key) = (&facts[name], name_key(&facts[name]));
    let mut scopes = std::iter::successors(Some(scope), |&scope| facts[scope].parent);
    let nearest = scopes.find_map(|scope| match facts.bindings_named(scope, name, key) {
        [] => None,
        bindings => Some(bindings),
    });
    match nearest {
        Some([only]) if let Meaning::Local { value: Some(value), .. } = only.meaning => value,
        _ => expr,
    }
}
