//! How well an argument suits a parameter, in the order of the standard's conversion ranks.

use std::sync::LazyLock;

use codeweft_facts::{Def, Expr, Literal, Space, SymbolKind, name_key};

use super::bodies::{declared, parameters};
use super::signatures::says;
use crate::eval::{Eval, Site, Ty};
use crate::names::Name;

/// What passing an argument costs. The overload with the least sum wins.
pub(super) struct Rank;

impl Rank {
    pub(super) const EXACT: u32 = 0;
    /// Exact, by a pattern such as `vector<T>`.
    const MATCHED: u32 = 1;
    /// Exact, as the parameter takes any type.
    pub(super) const DEDUCED: u32 = 3;
    const PROMOTED: u32 = 20;
    /// Between numbers, or to a base; each further base adds one.
    const CONVERTED: u32 = 40;
    /// One of the types is a library's and may be anything.
    const UNSURE: u32 = 100;
    /// Through a constructor or a conversion operator.
    const CONSTRUCTED: u32 = 200;
    /// Nothing shows that it can be done, and nothing rules it out.
    const DOUBTFUL: u32 = 400;
    /// It is passed for C's `...`.
    pub(super) const ELLIPSIS: u32 = 2000;
}

/// The arithmetic types as the front end spells them. An operation gives the later of two.
const NUMBERS: [&str; 19] = [
    "bool",
    "char",
    "unsigned char",
    "char8_t",
    "short",
    "unsigned short",
    "char16_t",
    "wchar_t",
    "char32_t",
    "int",
    "unsigned int",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "__int128",
    "float",
    "double",
    "long double",
];

/// The position among the arithmetic types of the one whose name has a key.
pub(super) fn number(key: u32) -> Option<usize> {
    static KEYS: LazyLock<[u32; NUMBERS.len()]> = LazyLock::new(|| NUMBERS.map(name_key));
    KEYS.iter().position(|&it| it == key)
}

pub(super) fn named_number<'a>(name: &str) -> Ty<'a> {
    Ty::Foreign(name_key(name), &[])
}

fn spelling(ty: Ty<'_>) -> Option<&'static str> {
    if let Ty::Foreign(key, _) = ty { number(key).map(|it| NUMBERS[it]) } else { None }
}

/// The type of an argument. Only here do literals need theirs.
pub(super) fn argument_type<'a>(eval: &mut Eval<'a>, mut argument: Site) -> Ty<'a> {
    if let Expr::Either(options) = eval.expr(argument)
        && let all @ &[first, ..] = &eval.facts(argument.file)[options]
        && all.iter().all(|&it| matches!(eval.expr(argument.with(it)), Expr::Literal { .. }))
    {
        argument.id = first;
    }
    let Expr::Literal { kind, text } = eval.expr(argument) else {
        return match eval.value(argument) {
            Ty::This(&own) => own,
            // Neither a call of a `void` function nor an unknown library value says anything.
            Ty::Null | Ty::Foreign(0, _) => Ty::Unknown,
            ty => ty,
        };
    };
    let digits = &eval.facts(argument.file)[text];
    let suffix = &digits[digits.trim_end_matches(['u', 'U', 'l', 'L']).len()..];
    named_number(match (kind, suffix.contains(['u', 'U']), suffix.matches(['l', 'L']).count()) {
        (Literal::Null, ..) => return Ty::Null,
        (Literal::String, ..) => return Ty::Pointer(eval.alloc(named_number("char"))),
        (Literal::Bool, ..) => "bool",
        (Literal::Char, ..) => "char",
        (Literal::Float, ..) => "double",
        // `sizeof` is an integer without digits.
        _ if digits.is_empty() => "unsigned long",
        (_, false, 0) => "int",
        (_, true, 0) => "unsigned int",
        (_, false, 1) => "long",
        (_, true, 1) => "unsigned long",
        (_, false, _) => "long long",
        (_, true, _) => "unsigned long long",
    })
}

/// Whether a type is not known well enough to tell overloads apart.
pub(super) fn is_open(ty: Ty<'_>) -> bool {
    matches!(ty.bare(), Ty::Unknown | Ty::Param(_) | Ty::Union(_) | Ty::Tuple(_))
}

/// The cost of passing `given` for `wanted`; none if it cannot be done.
pub(super) fn rank<'a>(eval: &mut Eval<'a>, wanted: Ty<'a>, given: Ty<'a>) -> Option<u32> {
    standard(eval, wanted, given).or_else(|| {
        let is_class = |ty| matches!(ty, Ty::Instance(..));
        let made = wanted.def().filter(|_| is_class(wanted));
        let converted = given.def().filter(|_| is_class(given));
        made.and_then(|class| constructed(eval, class, wanted, given))
            .or_else(|| has_conversions(eval, converted?).then_some(Rank::DOUBTFUL))
    })
}

/// The cost of the conversions that are built into the language.
fn standard<'a>(eval: &mut Eval<'a>, wanted: Ty<'a>, given: Ty<'a>) -> Option<u32> {
    let is_enum =
        |ty| matches!(ty, Ty::Instance(it, _) if eval.symbol(it).kind == SymbolKind::Enum);
    match (wanted, given) {
        (_, Ty::Unknown | Ty::Union(_)) => Some(Rank::EXACT),
        (Ty::Param(_), Ty::Tuple(_)) => Some(Rank::DOUBTFUL),
        (_, Ty::Param(_) | Ty::Tuple(_)) => Some(Rank::EXACT),
        (Ty::Param(_), _) => Some(Rank::DEDUCED),
        (Ty::Unknown | Ty::Foreign(0, _), _) => Some(Rank::UNSURE),
        (Ty::Pointer(Ty::Lambda(..)) | Ty::Lambda(..), _) => callable(eval, wanted, given),
        (Ty::Pointer(_) | Ty::Array(_), Ty::Null) => Some(Rank::CONVERTED),
        (Ty::Pointer(&to) | Ty::Array(&to), Ty::Pointer(&from) | Ty::Array(&from)) => {
            pointer(eval, to, from)
        }
        (Ty::Foreign(a, _), Ty::Foreign(b, _)) if a == b => Some(Rank::EXACT),
        _ if let Some(to) = spelling(wanted) => match (to, spelling(given)) {
            ("int", Some("bool" | "char" | "unsigned char" | "short" | "unsigned short"))
            | ("double", Some("float")) => Some(Rank::PROMOTED),
            ("int", None) if is_enum(given) => Some(Rank::PROMOTED),
            (_, Some(_)) => Some(Rank::CONVERTED),
            (_, None) if is_enum(given) => Some(Rank::CONVERTED),
            ("bool", None) if matches!(given, Ty::Pointer(_) | Ty::Array(_)) => {
                Some(Rank::CONVERTED + Rank::PROMOTED)
            }
            _ => matches!(given, Ty::Foreign(..)).then_some(Rank::UNSURE),
        },
        (Ty::Instance(..) | Ty::Foreign(..), Ty::Instance(..)) => {
            let is_foreign = matches!(wanted, Ty::Foreign(..));
            derived(eval, wanted, given).or(is_foreign.then_some(Rank::DOUBTFUL))
        }
        (Ty::Foreign(..), _) => Some(Rank::UNSURE),
        (Ty::Pointer(Ty::Foreign(..)), Ty::Foreign(..)) if spelling(given).is_none() => {
            Some(Rank::UNSURE)
        }
        (_, Ty::Foreign(..)) if spelling(given).is_none() => Some(Rank::DOUBTFUL),
        _ => None,
    }
}

fn pointer<'a>(eval: &mut Eval<'a>, to: Ty<'a>, from: Ty<'a>) -> Option<u32> {
    let from = if let Ty::This(&own) = from { own } else { from };
    match (to, from) {
        (Ty::Null, Ty::Null) => Some(Rank::EXACT),
        (Ty::Null, _) => Some(Rank::CONVERTED + Rank::PROMOTED / 2),
        (Ty::Instance(..) | Ty::Foreign(..), Ty::Instance(..)) => derived(eval, to, from),
        _ => identical(to, from, MATCHED_LEVELS),
    }
}

/// Type arguments are compared to this depth.
const MATCHED_LEVELS: u32 = 4;

/// The cost where no conversion is allowed: among type arguments, or behind a pointer.
fn identical<'a>(wanted: Ty<'a>, given: Ty<'a>, levels: u32) -> Option<u32> {
    let is_opaque = |ty| matches!(ty, Ty::Foreign(..)) && spelling(ty).is_none();
    let is_same_head = match (wanted, given) {
        (_, Ty::This(&own)) => return identical(wanted, own, levels),
        (Ty::Param(a), Ty::Param(b)) if a == b => return Some(Rank::EXACT),
        (Ty::Param(_), _) => return Some(Rank::MATCHED),
        (Ty::Unknown, _) | (_, Ty::Unknown | Ty::Param(_)) => return Some(Rank::MATCHED),
        (Ty::Instance(a, _), Ty::Instance(b, _)) => a == b,
        (Ty::Foreign(a, _), Ty::Foreign(b, _)) => a == b,
        (Ty::Pointer(_) | Ty::Array(_), Ty::Pointer(_) | Ty::Array(_)) => true,
        _ => std::mem::discriminant(&wanted) == std::mem::discriminant(&given),
    };
    if !is_same_head {
        return (is_opaque(wanted) || is_opaque(given)).then_some(Rank::UNSURE);
    }
    let mut parts = wanted.parts().iter().zip(given.parts()).take_while(|_| levels > 0);
    parts.try_fold(Rank::EXACT, |worst, (&a, &b)| Some(worst.max(identical(a, b, levels - 1)?)))
}

/// The cost of seeing an object as one of its own class or of a base.
fn derived<'a>(eval: &mut Eval<'a>, wanted: Ty<'a>, given: Ty<'a>) -> Option<u32> {
    let lineage = eval.lineage(given.def()?);
    let steps = lineage.types.iter().position(|&ancestor| match (ancestor, wanted) {
        (Ty::Instance(a, _), Ty::Instance(b, _)) => a == b,
        (Ty::Foreign(a, _), Ty::Foreign(b, _)) => a == b,
        _ => false,
    });
    let Some(steps) = steps else { return lineage.has_unknown.then_some(Rank::DOUBTFUL) };
    let seen = wanted.def().and_then(|base| eval.as_ancestor(given, base));
    let arguments = seen.map_or(Some(Rank::EXACT), |it| identical(wanted, it, MATCHED_LEVELS))?;
    Some(arguments + if steps == 0 { Rank::EXACT } else { Rank::CONVERTED + steps as u32 })
}

/// The cost of passing something for a pointer to a function, or for a `std::function`.
fn callable<'a>(eval: &mut Eval<'a>, wanted: Ty<'a>, given: Ty<'a>) -> Option<u32> {
    if matches!(given, Ty::Null | Ty::Foreign(..)) {
        return spelling(given).is_none().then_some(Rank::UNSURE);
    }
    let mut count = |ty| {
        let (function, _) = eval.signature(ty)?;
        Some(eval.facts(function.file)[function.id].parameters.len())
    };
    Some(if count(wanted) == Some(count(given)?) { Rank::CONVERTED } else { Rank::DOUBTFUL })
}

/// The cost of making a class's object of one argument, by a constructor that is not explicit.
fn constructed<'a>(eval: &mut Eval<'a>, class: Def, wanted: Ty<'a>, given: Ty<'a>) -> Option<u32> {
    let (tree, mut constructors) = (eval.tree, Vec::new());
    let name = Name::new(eval.traits.constructor);
    eval.own_members(wanted, wanted, name, Space::VALUE, &mut constructors);
    if constructors.is_empty() && tree.is_stub(class.file) {
        let is_pointer =
            matches!(given, Ty::Null) || given.def().is_some_and(|it| tree.is_stub(it.file));
        let is_wrapper = matches!(tree.name(class), "optional" | "variant" | "expected" | "span");
        return (is_wrapper || is_pointer).then_some(Rank::DOUBTFUL);
    }
    let costs = constructors.iter().filter_map(|constructor| {
        let (def, (first, others)) =
            (constructor.def, parameters(tree, constructor.def).split_first()?);
        let is_usable = tree.symbol(def).extends.is_none()
            && others.iter().all(|it| it.default.is_some())
            && !says(tree, def, &["explicit", "delete"]);
        let parameter = is_usable.then(|| declared(eval, def, first))?;
        // A constructor that takes any type is nearly always limited by a condition.
        let takes_anything = matches!(parameter, Ty::Param(_));
        let parameter = eval.substitute(parameter, constructor.env);
        let cost = standard(eval, parameter, given)?;
        let is_sure = cost < Rank::UNSURE && !(takes_anything && matches!(parameter, Ty::Param(_)));
        Some(if is_sure { Rank::CONSTRUCTED } else { Rank::DOUBTFUL })
    });
    costs.min()
}

fn has_conversions(eval: &mut Eval<'_>, class: Def) -> bool {
    let tree = eval.tree;
    let classes = eval.lineage(class).types.iter().filter_map(|it| it.def());
    classes.flat_map(|it| tree.members(it)).any(|member| {
        tree.name(member).starts_with("operator ")
            && !says(tree, member, &["explicit", "new", "delete"])
    })
}
