//! What operators and structured bindings give.

use codeweft_facts::{Def, Expr, Literal, Operator, Space, SymbolFlags, SymbolKind};

use super::conversions::{named_number, number};
use crate::eval::{Eval, Site, Ty};
use crate::names::Name;

/// What `*value` or `value->` reaches.
pub(super) fn dereferenced<'a>(eval: &mut Eval<'a>, ty: Ty<'a>) -> Ty<'a> {
    match ty {
        Ty::Pointer(&to) | Ty::Array(&to) => to,
        // Whatever else a library's template is, `*` gives what it holds.
        Ty::Foreign(_, &[held, ..]) => held,
        Ty::Foreign(..) => Ty::FOREIGN,
        Ty::Lambda(..) | Ty::Function(_) => ty,
        _ => {
            let next = eval.call_member(ty, "operator->").unwrap_or(Ty::Null);
            let reached = if next.is_vague() {
                Ty::Unknown
            } else {
                eval.step(Ty::Unknown, |it| dereferenced(it, next))
            };
            // A proxy that is nested in a template does not carry the template's arguments.
            match reached {
                Ty::Unknown | Ty::Param(_) => eval.call_member(ty, "operator*").unwrap_or(reached),
                _ => reached,
            }
        }
    }
}

pub(super) fn operation<'a>(
    eval: &mut Eval<'a>,
    operator: Operator,
    left: Ty<'a>,
    right: Ty<'a>,
) -> Ty<'a> {
    let is_address = |ty| matches!(ty, Ty::Pointer(_) | Ty::Array(_));
    let is_class = |ty: Ty<'a>| {
        !is_address(ty) && ty.def().is_some_and(|it| eval.symbol(it).kind != SymbolKind::Enum)
    };
    let rank = |ty| if let Ty::Foreign(key, _) = ty { number(key) } else { None };
    let is_alike = is_address(left) && is_address(right) || is_class(left) && left.is_same(right);
    let is_library = left.def().is_none_or(|it| eval.tree.is_stub(it.file));
    match operator {
        Operator::Subtract if is_alike && (is_library || is_address(left)) => {
            let is_duration = left.def().is_some_and(|it| eval.tree.name(it) == "duration");
            let is_time = left.def().is_some_and(|it| eval.tree.name(it) == "time_point");
            if is_duration || is_time { Ty::FOREIGN } else { named_number("long") }
        }
        _ if is_class(left) && !is_library => match eval.call_member(left, name_of(operator)) {
            Some(result) if !result.is_vague() => result,
            _ => left,
        },
        _ if operator == Operator::Shift || is_class(left) => left,
        _ if is_class(right) => right,
        _ if is_address(left) || left.is_unknown() => left,
        _ if is_address(right) || right.is_unknown() => right,
        _ => match (rank(left), rank(right)) {
            (None, None) => Ty::FOREIGN,
            (a, b) if a.max(b) < rank(named_number("int")) => named_number("int"),
            (a, b) if a < b => right,
            _ => left,
        },
    }
}

fn name_of(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "operator+",
        Operator::Subtract => "operator-",
        Operator::Multiply => "operator*",
        Operator::Divide => "operator/",
        Operator::Remainder => "operator%",
        Operator::And => "operator&",
        Operator::Or => "operator|",
        Operator::Xor => "operator^",
        Operator::Shift => "operator<<",
    }
}

/// One name of `auto [a, b] = whole`.
pub(super) fn part<'a>(eval: &mut Eval<'a>, whole: Ty<'a>, position: usize) -> Ty<'a> {
    let tree = eval.tree;
    let Some(class) = whole.def() else { return eval.element(whole) };
    if tree.is_stub(class.file) {
        return whole.argument(if tree.name(class) == "array" { 0 } else { position });
    }
    let is_field = |&it: &Def| {
        let symbol = tree.symbol(it);
        symbol.kind == SymbolKind::Field && !symbol.flags.contains(SymbolFlags::STATIC)
    };
    let mut fields: Vec<Def> = tree.members(class).filter(is_field).collect();
    fields.sort_unstable();
    let Some(&field) = fields.get(position) else { return Ty::Unknown };
    let field = eval.member(whole, Name::new(tree.name(field)), Space::FIELD);
    eval.value_of(field)
}

/// The result of `uint64_t(x)`, where the name is an alias of a type that is no class.
pub(super) fn converted<'a>(eval: &mut Eval<'a>, call: Site) -> Option<Ty<'a>> {
    let (callee, [_]) = eval.call_parts(call)? else { return None };
    let named = eval.entity(callee);
    named.def().filter(|&it| eval.symbol(it).kind == SymbolKind::TypeAlias)?;
    Some(eval.named_type(named, &[])).filter(|ty| matches!(ty, Ty::Foreign(_, []) | Ty::Pointer(_)))
}

/// The result of `std::get<1>(whole)`.
pub(super) fn numbered_part<'a>(eval: &mut Eval<'a>, call: Site) -> Option<Ty<'a>> {
    let facts = eval.facts(call.file);
    let (callee, &[whole]) = eval.call_parts(call)? else { return None };
    let Expr::Apply { base, arguments } = facts[callee.id] else { return None };
    let Expr::Literal { kind: Literal::Integer, text } = facts[*facts[arguments].first()?] else {
        return None;
    };
    let function = eval.entity(call.with(base)).def()?;
    let is_get = eval.tree.is_stub(function.file) && eval.tree.name(function) == "get";
    let position = facts[text].parse().ok().filter(|_| is_get)?;
    let whole = eval.value(call.with(whole));
    Some(part(eval, whole, position))
}
