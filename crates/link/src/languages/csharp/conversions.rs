//! The predefined types, and the implicit conversions that decide among overloads.

use codeweft_facts::{FunctionId, Literal, Operator, Space};

use super::TRAITS;
use crate::eval::{Cost, Entity, Eval, Ty};
use crate::names::Name;
use crate::tree::InFile;

/// Each keyword with its type, the numeric ones first and from the narrowest to the widest.
const PREDEFINED: [(&str, &str); 15] = [
    ("sbyte", "System:SByte"),
    ("byte", "System:Byte"),
    ("short", "System:Int16"),
    ("char", "System:Char"),
    ("ushort", "System:UInt16"),
    ("int", "System:Int32"),
    ("uint", "System:UInt32"),
    ("long", "System:Int64"),
    ("ulong", "System:UInt64"),
    ("float", "System:Single"),
    ("double", "System:Double"),
    ("decimal", "System:Decimal"),
    ("bool", "System:Boolean"),
    ("string", "System:String"),
    ("object", "System:Object"),
];
const NUMBERS: usize = 12;
const INT: usize = 5;

pub(super) fn predefined(keyword: &str) -> Option<&'static str> {
    PREDEFINED.iter().find(|it| it.0 == keyword).map(|it| it.1)
}

/// The position of a numeric type in [`PREDEFINED`].
fn width(eval: &Eval<'_>, ty: Ty<'_>) -> Option<usize> {
    let name = eval.tree.name(ty.def().filter(|def| eval.tree.is_stub(def.file))?);
    PREDEFINED[..NUMBERS].iter().position(|it| it.1.strip_prefix("System:") == Some(name))
}

fn widening(from: usize, to: usize) -> Option<u32> {
    match (PREDEFINED[from].0, PREDEFINED[to].0) {
        _ if from == to => Some(0),
        (_, "char") | ("float" | "double", "decimal") => None,
        // Only a constant converts so, and the facts do not say what is one.
        ("int", "sbyte" | "byte" | "short" | "ushort" | "uint" | "ulong") => {
            Some(Cost::ANY + Cost::STEP)
        }
        ("sbyte" | "short" | "long", "byte" | "ushort" | "uint" | "ulong") => None,
        _ => to.checked_sub(from).map(|steps| steps as u32 * Cost::STEP),
    }
}

pub(super) fn operation<'a>(
    eval: &mut Eval<'a>,
    operator: Operator,
    left: Ty<'a>,
    right: Ty<'a>,
) -> Ty<'a> {
    let string = eval.literal(Literal::String);
    let name = match operator {
        Operator::Add if [left, right].iter().any(|it| it.def() == string.def()) => return string,
        Operator::Add => "operator+",
        Operator::Subtract => "operator-",
        Operator::Multiply => "operator*",
        Operator::Divide => "operator/",
        Operator::Remainder => "operator%",
        Operator::And => "operator&",
        Operator::Or => "operator|",
        Operator::Xor => "operator^",
        Operator::Shift => return left,
    };
    if let Some((ours, theirs)) = width(eval, left).zip(width(eval, right)) {
        return eval.builtin_instance(PREDEFINED[ours.max(theirs).max(INT)].1, &[]);
    }
    for holder in [left, right] {
        let Entity::Symbols(all) = eval.member(holder, Name::new(name), Space::METHOD) else {
            continue;
        };
        for one in all.chunks(1).map(Ty::Function) {
            let takes = |(position, given)| {
                let wanted = eval.parameter_of(one, position);
                !wanted.is_unknown() && eval.fit(wanted, given).is_some()
            };
            if [left, right].into_iter().enumerate().all(takes)
                && let Some((function, env)) = eval.signature(one)
            {
                let result = eval.returns(function);
                return eval.substitute(result, env);
            }
        }
    }
    if width(eval, left).is_some() { right } else { left }
}

pub(super) fn conversion<'a>(
    eval: &mut Eval<'a>,
    wanted: Ty<'a>,
    given: Ty<'a>,
) -> Option<Option<u32>> {
    if let Some((to, from)) = width(eval, wanted).zip(width(eval, given)) {
        return Some(widening(from, to));
    }
    let plain = match (wanted, given) {
        // A type argument is inferred to be exactly what is given.
        (Ty::Param(param), _)
            if !given.is_vague()
                && !wanted.is_same(given)
                && eval.declared_bound(param).is_unknown() =>
        {
            return Some(Some(Cost::STEP));
        }
        (_, Ty::Lambda(lambda, _)) if let Some(cost) = as_delegate(eval, wanted, lambda) => {
            return Some(cost);
        }
        (Ty::Instance(..), Ty::Array(&item)) => {
            let array = eval.builtin_instance("System:Array`1", &[item]);
            eval.fit(wanted, array)
        }
        (Ty::Instance(..), _) | (_, Ty::Instance(..)) => eval.fit_plainly(wanted, given),
        _ => return None,
    };
    let is_covariant = |eval: &mut Eval<'a>| {
        let seen = wanted.def().and_then(|def| eval.as_ancestor(given, def));
        let mut pairs = wanted.parts().iter().zip(seen.map_or(&[][..], Ty::parts));
        pairs.all(|(&a, &b)| {
            a.def().zip(b.def()).is_none() || eval.fit(a, b).or_else(|| eval.fit(b, a)).is_some()
        })
    };
    let plain = plain.filter(|_| is_covariant(eval));
    Some(plain.or_else(|| has_implicit_operator(eval, wanted, given).then_some(Cost::CONVERTED)))
}

fn has_implicit_operator<'a>(eval: &mut Eval<'a>, wanted: Ty<'a>, given: Ty<'a>) -> bool {
    let mut operators = Vec::new();
    for holder in [wanted, given] {
        eval.own_members(holder, holder, Name::new("<implicit>"), Space::METHOD, &mut operators);
    }
    eval.slice(&operators).chunks(1).map(Ty::Function).any(|operator| {
        let Some((function, _)) = eval.signature(operator) else { return false };
        let (from, to) = (eval.parameter_of(operator, 0), eval.returns(function));
        to.def() == wanted.def() && eval.fit_plainly(from, given).is_some()
    })
}

/// The cost of a lambda for a type, if that is a delegate.
fn as_delegate<'a>(
    eval: &mut Eval<'a>,
    wanted: Ty<'a>,
    id: InFile<FunctionId>,
) -> Option<Option<u32>> {
    let (delegate, env) = eval.signature(wanted)?;
    let lambda = &eval.facts(id.file)[id.id];
    if eval.facts(delegate.file)[delegate.id].parameters.len() != lambda.parameters.len() {
        return Some(None);
    }
    for (position, parameter) in lambda.parameters.iter().enumerate() {
        let Some(declared) = parameter.declared.map(|it| eval.ty(id.with(it))) else { continue };
        let passed = eval.parameter_of(wanted, position);
        if passed.def().zip(declared.def()).is_some_and(|(a, b)| a != b) {
            return Some(None);
        }
    }
    let result = eval.returns(delegate);
    let result = eval.substitute(result, env);
    let task = eval.builtin("System.Threading.Tasks:Task");
    let is_task = task.is_some_and(|it| eval.as_ancestor(result, it).is_some())
        || TRAITS.awaitables.iter().any(|&it| eval.builtin(it) == result.def());
    // The results of a lambda with untyped parameters depend on the overload that is being chosen.
    let is_settled = !lambda.is_async && lambda.parameters.iter().all(|it| it.declared.is_some());
    let gives = if is_settled { eval.returns(id) } else { Ty::Unknown };
    let gives_nothing = lambda.returned.is_empty() || matches!(gives, Ty::Null);
    let takes_nothing = matches!(result, Ty::Null) || lambda.is_async && result.def() == task;
    Some(match () {
        () if gives_nothing != takes_nothing => Some(Cost::PLAUSIBLE),
        () if !gives.is_vague() => {
            eval.fit(result, gives).map(|cost| cost.min(Cost::PLAUSIBLE - 1))
        }
        () if is_task != lambda.is_async => Some(Cost::STEP * 2),
        () => Some(0),
    })
}
