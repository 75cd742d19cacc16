//! `languages`: how deeply each language is understood.

use codeweft_facts::Language;
use serde_json::json;

use crate::answer::{Answer, Item};
use crate::call::Call;
use crate::error::Result;
use crate::table::{Set, Tool};

pub(super) const TOOL: Tool = Tool {
    name: "languages",
    set: Set::Admin,
    description: "The languages that are parsed, and how deeply.",
    manual: "In a `typed` language, names are resolved through scopes, modules and types. Every \
        other text file can still be searched with `grep` and shown with `read`.\n\n\
        JSON: `languages[]`: `name`, `tier`.",
    parameters: &[],
    run,
};

fn run(_: &Call<'_>, answer: &mut Answer) -> Result<()> {
    let mut names: Vec<&str> = Language::ALL.iter().map(|language| language.name()).collect();
    names.sort_unstable();
    names.dedup();
    answer.list("languages");
    for name in names {
        let json = json!({ "name": name, "tier": "typed" });
        answer.item(None, || Ok(Item::new(format!("{name:<11} typed"), json)))?;
    }
    answer.foot("Other files are text: grep and read cover them.");
    Ok(())
}
