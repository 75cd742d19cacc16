//! Matching arguments to parameters where labels are part of a function's name, as in Swift.
//!
//! Arguments come in the order of their parameters, and may skip any. A trailing closure has an
//! empty label, whatever its parameter's is.

use codeweft_facts::{Expr, ExprId, FileFacts, Parameter, ParameterKind};

/// Only a variadic parameter takes arguments beyond so many.
const MAX_MATCHED: usize = 64;

/// The position of the parameter that the argument at `position` meets.
pub(super) fn parameter_for(
    (caller, arguments): (&FileFacts, &[ExprId]),
    (callee, parameters): (&FileFacts, &[Parameter]),
    position: usize,
) -> Option<usize> {
    if position > MAX_MATCHED && label(caller, arguments.get(position)).is_none() {
        return parameters.iter().position(|it| it.kind == ParameterKind::Rest);
    }
    let mut met: Option<usize> = None;
    for (at, argument) in arguments.get(..=position)?.iter().enumerate() {
        let next = met.map_or(0, |met| met + 1);
        let rest = &parameters[next..];
        let labelled = |wanted| rest.iter().position(|it| &callee[it.name] == wanted);
        let offset = match label(caller, Some(argument)) {
            None if met.is_some_and(|met| parameters[met].kind == ParameterKind::Rest) => continue,
            Some("") => {
                let end = label(caller, arguments.get(at + 1)).and_then(labelled);
                closure_parameter(callee, &rest[..end.unwrap_or(rest.len())])?
            }
            written => labelled(written.unwrap_or(""))?,
        };
        met = Some(next + offset);
    }
    met
}

fn label<'f>(facts: &'f FileFacts, argument: Option<&ExprId>) -> Option<&'f str> {
    match facts[*argument?] {
        Expr::Keyword { name, .. } => Some(&facts[name]),
        _ => None,
    }
}

/// A trailing closure goes to the last parameter that needs a value, or else to a function.
fn closure_parameter(facts: &FileFacts, open: &[Parameter]) -> Option<usize> {
    let is_required = |it: &Parameter| it.default.is_none() && it.kind != ParameterKind::Rest;
    let is_function =
        |it: &Parameter| it.declared.is_some_and(|ty| matches!(facts[ty], Expr::Lambda(_)));
    open.iter()
        .rposition(is_required)
        .or_else(|| open.iter().position(is_function))
        .or(open.len().checked_sub(1))
}
