//! Widening and boxing, which decide among overloads that take primitives.

use crate::eval::{Cost, Eval, Ty};

/// Each primitive with its box, the numeric ones from the narrowest to the widest.
const PRIMITIVES: [(&str, &str); 8] = [
    ("primitives:Boolean", "java.lang:Boolean"),
    ("primitives:Byte", "java.lang:Byte"),
    ("primitives:Short", "java.lang:Short"),
    ("primitives:Char", "java.lang:Character"),
    ("primitives:Int", "java.lang:Integer"),
    ("primitives:Long", "java.lang:Long"),
    ("primitives:Float", "java.lang:Float"),
    ("primitives:Double", "java.lang:Double"),
];
const BOOLEAN: usize = 0;
const CHAR: usize = 3;

/// The stub type of a primitive, by its keyword.
pub(super) fn named(keyword: &str) -> Option<&'static str> {
    let mut paths = PRIMITIVES.iter().map(|&(plain, _)| plain);
    paths.find(|path| {
        keyword.starts_with(char::is_lowercase) && class_name(path).eq_ignore_ascii_case(keyword)
    })
}

fn class_name(path: &str) -> &str {
    path.split_once(':').map_or(path, |(_, name)| name)
}

/// The position of a primitive or of a box in [`PRIMITIVES`], and whether it is the box.
fn classify<'a>(eval: &Eval<'a>, ty: Ty<'a>) -> Option<(usize, bool)> {
    let def = ty.def().filter(|def| eval.tree.is_stub(def.file))?;
    let (name, is_box) = (eval.tree.name(def), eval.tree.path(def.file) != "primitives");
    let is_it =
        |&(plain, boxed): &(&str, &str)| class_name(if is_box { boxed } else { plain }) == name;
    Some((PRIMITIVES.iter().position(is_it)?, is_box))
}

fn widening(from: usize, to: usize) -> Option<u32> {
    let is_allowed = from == to || from < to && from != BOOLEAN && to != CHAR;
    is_allowed.then(|| (to - from) as u32 * Cost::STEP)
}

/// The type that numbers of these types are promoted to, if all are numbers.
pub(super) fn widest<'a>(eval: &mut Eval<'a>, tys: &[Ty<'a>]) -> Option<Ty<'a>> {
    let positions: Option<Vec<usize>> = tys.iter().map(|&ty| Some(classify(eval, ty)?.0)).collect();
    Some(eval.builtin_instance(PRIMITIVES[*positions?.iter().max()?].0, &[]))
}

pub(super) fn conversion<'a>(
    eval: &mut Eval<'a>,
    wanted: Ty<'a>,
    given: Ty<'a>,
) -> Option<Option<u32>> {
    let boxing = |cost: u32| cost + Cost::CONVERTED;
    Some(match (classify(eval, wanted), classify(eval, given)) {
        (Some((to, false)), Some((from, false))) => widening(from, to),
        (Some((to, false)), Some((from, true))) => widening(from, to).map(boxing),
        (Some((_, false)), None) => match given {
            Ty::Unknown | Ty::Union(_) => return None,
            Ty::Foreign(0, _) => Some(Cost::PLAUSIBLE),
            _ => None,
        },
        (_, Some((from, false))) => {
            let boxed = eval.builtin_instance(PRIMITIVES[from].1, &[]);
            eval.fit_plainly(wanted, boxed).map(boxing)
        }
        _ => return None,
    })
}
