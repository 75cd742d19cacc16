//! Which of the items under `#[cfg]` a usual build has: 64-bit Linux, default features, no tests.

use codeweft_facts::{Def, Expr, ExprId, FileFacts};

use crate::tree::Tree;

/// Conditions that are nested more deeply than this are taken to hold.
const MAX_LEVELS: u32 = 8;

/// Whether a definition, or one around it, is left out of a usual build.
pub(super) fn is_off(tree: &Tree<'_>, def: Def, features: &[String]) -> bool {
    let facts = tree.facts(def.file);
    let symbols = std::iter::successors(Some(def.symbol), |&symbol| facts[symbol].parent);
    symbols.flat_map(|symbol| &facts[symbol].decorators).any(|&attribute| {
        let is_condition = facts.last_name(attribute).is_some_and(|name| &facts[name] == "cfg");
        is_condition && !holds(facts, attribute, features, MAX_LEVELS)
    })
}

fn holds(facts: &FileFacts, condition: ExprId, features: &[String], levels: u32) -> bool {
    let name = facts.last_name(condition).map_or("", |name| &facts[name]);
    match facts[condition] {
        Expr::Call { arguments, .. } if levels > 0 => {
            let mut parts =
                facts[arguments].iter().map(|&part| holds(facts, part, features, levels - 1));
            match name {
                "any" => parts.any(|part| part),
                "not" => !parts.any(|part| part),
                _ => parts.all(|part| part),
            }
        }
        Expr::Keyword { name, value } => {
            let Expr::Literal { text, .. } = facts[value] else { return true };
            let usual = ["linux", "unix", "x86_64", "64", "little", "gnu", "unwind"];
            match &facts[name] {
                "feature" => features.iter().any(|feature| *feature == facts[text]),
                key => key == "target_has_atomic" || usual.contains(&&facts[text]),
            }
        }
        Expr::Name { .. } => matches!(name, "unix" | "debug_assertions"),
        _ => true,
    }
}
