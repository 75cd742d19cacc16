//! What decides among functions with fitting labels, besides the types of the arguments.

use codeweft_facts::{Expr, ExprId, FunctionId, GenericId, SymbolKind};

use crate::eval::{Bound, Cost, Eval, Site, Ty};
use crate::languages::rules::keep_least;
use crate::tree::InFile;

/// Drops the overloads that a call's leading dots, its omitted arguments or its place rule out.
pub(super) fn narrow<'a>(eval: &mut Eval<'a>, call: Site, all: &mut Vec<Bound<'a>>) {
    let Some((_, arguments)) = eval.call_parts(call).filter(|_| all.len() > 1) else { return };
    keep_least(all, |bound| (eval.cost(call, bound).is_none(), unmet_constraints(eval, bound)));
    for (position, &argument) in arguments.iter().enumerate() {
        let value = match eval.expr(call.with(argument)) {
            Expr::Keyword { value, .. } => value,
            _ => argument,
        };
        if let Expr::Member { object: ExprId::UNKNOWN, name, space } = eval.expr(call.with(value)) {
            keep_least(all, |bound| {
                let wanted = parameter_type(eval, call, bound, position);
                let class = eval.class_of(wanted);
                let member = eval.member(class, eval.name(call.file, name), space);
                (member.def().is_none(), member.is_missing())
            });
        }
    }

    // Of two that take the arguments alike, a plain one beats a generic one, and then the one with
    // fewer default values to fill in wins.
    let count = |eval: &Eval<'a>, it| {
        let function = function_of(eval, it).map(|id| &eval.facts(id.file)[id.id]);
        function.map(|it| (!it.generics.is_empty(), it.parameters.len()))
    };
    let rivals = all.clone();
    all.retain(|&bound| {
        !rivals.iter().any(|&rival| {
            count(eval, rival) < count(eval, bound)
                && (0..arguments.len()).all(|at| {
                    let [ours, theirs] =
                        [bound, rival].map(|it| parameter_type(eval, call, it, at));
                    are_alike(eval, ours, theirs)
                })
        })
    });

    if differ_only_in_result(eval, all) {
        let expected = eval.expected_of(call);
        keep_least(all, |bound| {
            let result = result_of(eval, bound);
            eval.fit(expected, result).unwrap_or(u32::MAX)
        });
    }
}

/// Whether only what is not known here, an expected type or the receiver's, could decide a call.
pub(super) fn are_undecidable<'a>(eval: &mut Eval<'a>, all: &[Bound<'a>]) -> bool {
    let tree = eval.tree;
    differ_only_in_result(eval, all)
        || all.iter().any(|it| tree.parent(it.def) != tree.parent(all[0].def))
            && all.iter().all(|&it| unmet_constraints(eval, it) > 0)
}

/// Whether there are several overloads, of one type or module, that no argument tells apart.
fn differ_only_in_result<'a>(eval: &mut Eval<'a>, all: &[Bound<'a>]) -> bool {
    let [first, others @ ..] = all else { return false };
    !others.is_empty()
        && others.iter().all(|&other| {
            eval.tree.parent(other.def) == eval.tree.parent(first.def)
                && eval.has_same_parameters(*first, other)
                && !result_of(eval, *first).is_same(result_of(eval, other))
                && function_of(eval, other)
                    .is_some_and(|id| eval.facts(id.file)[id.id].generics.is_empty())
                && !eval.tree.is_stub(other.def.file)
        })
}

/// Whether a closure's value would be dropped as a `wanted`. Only one without parameters can be
/// asked, since their types depend on the overload that is being chosen.
pub(super) fn loses_result<'a>(
    eval: &mut Eval<'a>,
    wanted: Ty<'a>,
    closure: InFile<FunctionId>,
) -> bool {
    let Some((function, _)) = eval.signature(wanted) else { return false };
    eval.facts(closure.file)[closure.id].parameters.is_empty()
        && matches!(eval.returns(function), Ty::Null)
        && !eval.returns(closure).is_vague()
}

/// How the receiver meets the `where` clause of a member's extension: 0 if it does, 1 if it may, 2 if
/// it cannot.
pub(super) fn unmet_constraints<'a>(eval: &mut Eval<'a>, member: Bound<'a>) -> u8 {
    let block = eval.tree.parent(member.def).map(|it| eval.symbol(it));
    let generics =
        block.filter(|it| it.kind == SymbolKind::Impl).map_or(&[][..], |it| &it.generics);
    let rank = |&generic: &GenericId| {
        let param = InFile::new(member.def.file, generic);
        let (wanted, given) =
            (eval.declared_bound(param), eval.substitute(Ty::Param(param), member.env));
        match eval.fit(wanted, given) {
            Some(cost) => u8::from(cost >= Cost::PLAUSIBLE || given.is_vague()),
            None => 2,
        }
    };
    generics.iter().map(rank).max().unwrap_or(0)
}

/// Whether two types are the same, or are function types that are written alike.
fn are_alike<'a>(eval: &mut Eval<'a>, first: Ty<'a>, second: Ty<'a>) -> bool {
    let (Ty::Lambda(ours, _), Ty::Lambda(theirs, _)) = (first, second) else {
        return first.is_same(second);
    };
    let count = |it: InFile<FunctionId>| eval.facts(it.file)[it.id].parameters.len();
    let (count, other_count) = (count(ours), count(theirs));
    count == other_count
        && eval.returns(ours).is_same(eval.returns(theirs))
        && (0..count).all(|at| eval.parameter_of(first, at).is_same(eval.parameter_of(second, at)))
}

fn function_of(eval: &Eval<'_>, bound: Bound<'_>) -> Option<InFile<FunctionId>> {
    Some(InFile::new(bound.def.file, eval.symbol(bound.def).function?))
}

fn result_of<'a>(eval: &mut Eval<'a>, bound: Bound<'a>) -> Ty<'a> {
    function_of(eval, bound).map_or(Ty::Unknown, |function| eval.returns(function))
}

/// The type of the parameter that an argument meets.
fn parameter_type<'a>(
    eval: &mut Eval<'a>,
    call: Site,
    bound: Bound<'a>,
    position: usize,
) -> Ty<'a> {
    let met = function_of(eval, bound).and_then(|it| eval.parameter_for(call, it, false, position));
    met.map_or(Ty::Unknown, |at| eval.parameter_of(Ty::Function(eval.slice(&[bound])), at))
}
