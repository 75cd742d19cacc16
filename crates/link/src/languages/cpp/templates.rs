//! What the arguments of a class template decide: its specialization, and bases such as `: T`.

use codeweft_facts::{Def, Expr, ExprId, Space};

use super::Cpp;
use super::signatures::is_limited;
use crate::eval::{Entity, Eval, Ty};
use crate::names::Name;
use crate::tree::InFile;

/// A template with more specializations is a table of traits, whose members are rarely called.
const MAX_SPECIALIZATIONS: usize = 256;

/// Patterns are compared to this depth.
const MATCHED_LEVELS: u32 = 4;

impl Cpp<'_> {
    /// The type that a template's name with these arguments stands for, if it has specializations.
    pub(super) fn specialized<'a>(
        &self,
        eval: &mut Eval<'a>,
        named: Entity<'a>,
        arguments: &'a [Ty<'a>],
    ) -> Option<Ty<'a>> {
        let tree = eval.tree;
        let class =
            named.def().filter(|&it| !arguments.is_empty() && tree.symbol(it).kind.is_type())?;
        let all = self.outline.specializations(Name::new(tree.name(class)));
        if all.is_empty() {
            return None;
        }
        // Inside a specialization its name is its own, until it is given arguments.
        let primary = pattern_of(eval, class).map_or(Some(class), |(primary, _)| primary)?;
        let general = eval.single(primary);
        let general = eval.named_type(general, arguments);
        let mut best: Option<(usize, Ty<'a>)> = None;
        for &special in all.iter().take(MAX_SPECIALIZATIONS) {
            if !self.c.is_visible(eval, special.file) || is_limited(tree, special) {
                continue;
            }
            let Some((_, pattern)) = pattern_of(eval, special).filter(|it| it.0 == Some(primary))
            else {
                continue;
            };
            let pattern = eval.map(pattern, |eval, it| eval.ty(InFile::new(special.file, it)));
            let Some(score) = matched(pattern, general.parts(), MATCHED_LEVELS) else { continue };
            let mut slots = eval.env_of(special, &[], &[]).to_vec();
            for (&wanted, &given) in pattern.iter().zip(general.parts()) {
                eval.unify(wanted, given, &mut slots);
            }
            if score > best.map_or(0, |best| best.0) {
                best = Some((score, Ty::Instance(special, eval.map(&slots, |_, slot| slot.1))));
            }
        }
        Some(best.map_or(general, |best| best.1))
    }
}

/// A member of a base that is one of a template's arguments.
pub(super) fn member_of_given_base<'a>(
    eval: &mut Eval<'a>,
    receiver: Ty<'a>,
    name: Name<'a>,
    space: Space,
) -> Entity<'a> {
    let lineage = receiver.def().map(|class| eval.lineage(class)).filter(|it| it.has_unknown);
    for class in lineage.map_or(&[][..], |it| it.types).iter().filter_map(|it| it.def()) {
        let Some(seen) = eval.as_ancestor(receiver, class) else { continue };
        let env = eval.env_of(class, seen.parts(), &[]);
        for base in eval.bases(class).into_iter().filter(|it| matches!(it, Ty::Param(_))) {
            let base = eval.substitute(base, env);
            let found = eval.member(base, name, space);
            if !found.is_missing() {
                return found;
            }
        }
    }
    Entity::Missing
}

/// The template that a class specializes, and the arguments for which it does.
fn pattern_of<'a>(eval: &mut Eval<'a>, class: Def) -> Option<(Option<Def>, &'a [ExprId])> {
    let facts = eval.facts(class.file);
    let Expr::Apply { base, arguments } = facts[eval.symbol(class).value?] else { return None };
    Some((eval.entity(InFile::new(class.file, base)).def(), &facts[arguments]))
}

/// How many parts of a pattern are fixed, if the arguments surely match it.
fn matched<'a>(pattern: &[Ty<'a>], arguments: &[Ty<'a>], levels: u32) -> Option<usize> {
    let part = |(&wanted, &given): (&Ty<'a>, &Ty<'a>)| {
        let is_same_head = match (wanted, given) {
            (Ty::Param(_), _) => return Some(0),
            (Ty::Instance(a, _), Ty::Instance(b, _)) => a == b,
            (Ty::Foreign(a, _), Ty::Foreign(b, _)) => a == b && a != 0,
            (Ty::Pointer(_), Ty::Pointer(_)) | (Ty::Array(_), Ty::Array(_)) => true,
            (Ty::Null, Ty::Null) | (Ty::Lambda(..), Ty::Lambda(..)) => true,
            _ => false,
        };
        let levels = levels.checked_sub(1).filter(|_| is_same_head)?;
        Some(1 + matched(wanted.parts(), given.parts(), levels)?)
    };
    pattern.iter().zip(arguments).map(part).sum()
}
