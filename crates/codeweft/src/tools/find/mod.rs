//! `find`: the symbols that best match a query, with enough evidence to open no file.

mod relations;
mod window;

use codeweft_analysis::address::{Mismatch, label};
use codeweft_graph::Node;
use codeweft_index::Snapshot;
use codeweft_search::{Hit, Intent, Query};
use serde_json::{Value, json};

use self::relations::Relations;
use crate::answer::{Answer, Item};
use crate::call::{Call, Format};
use crate::error::{Error, Result, from_index};
use crate::locate::{self, span, symbol_json, test_tag};
use crate::table::{DEFAULT_BUDGET, Kind, Parameter, Set, Tool};
use crate::text::{clipped, size};

pub(super) const TOOL: Tool = Tool {
    name: "find",
    set: Set::Default,
    description: "Start here. Ranks the functions and types for a question, issue text, name or \
        stack trace, and shows the best with source, callers and callees.",
    manual: "A name puts its definitions first, `path:line` the symbol around that line, and a \
        stack trace its innermost frame. Each hit ends with why it matched. With `detail` at \
        `auto`, up to three hits that stand out get source; `source` gives it to all and `minimal` \
        to none.\n\n\
        JSON: `intent`; `results[]`: `file`, `name`, `qualified_name`, `kind`, `start_line`, \
        `end_line`, `signature`, `score`, `reason`; and for a hit with source, `lines[]`: `line`, \
        `text`; `callers[]` and `callees[]`: `file`, `qualified_name`, `line` (of the call).",
    parameters: &[
        Parameter::required("query", Kind::Text, "Question, issue text, name or stack trace"),
        Parameter::optional("path", Kind::Text, "Only this folder or file"),
        Parameter::optional("limit", Kind::Number { least: 1, most: 500 }, "Most hits (10)"),
        Parameter::optional(
            "detail",
            Kind::Choice(&["auto", "minimal", "source"]),
            "How much source",
        ),
    ],
    run: find,
};

const DEFAULT_LIMIT: u32 = 10;
/// After exact hits, the others are only a courtesy.
const MOST_AFTER_EXACT: usize = 4;
/// The most hits that get source unasked, and how far their score may be below the best.
const MOST_SHOWN: usize = 3;
const SHOWN_WITHIN: f32 = 1.5;
/// The characters of evidence that a hit may have unasked, unless the budget was raised for it.
const USUAL_EVIDENCE: usize = 2400;
/// Fewer characters than this show nothing useful.
const LEAST_EVIDENCE: usize = 240;
/// The characters that are kept for the lines below the hits.
const FOOT: usize = 300;

fn find(call: &Call<'_>, answer: &mut Answer) -> Result<()> {
    let text = call.arguments.text("query").trim();
    if text.is_empty() {
        return Err(Error::input(
            "`query` is empty. Give a question, an issue, a name or a trace.",
        ));
    }
    let snapshot = call.snapshot()?;
    let within = locate::scope(snapshot, call.arguments.text("path"))?;
    let query = Query::parse(text);
    let limit = call.arguments.number("limit");
    let most = limit.unwrap_or(DEFAULT_LIMIT) as usize;
    let mut hits = snapshot.search().find(snapshot.graph(), &query, &within, most);
    let exact = hits.iter().filter(|hit| hit.is_exact).count();
    if limit.is_none() && exact > 0 {
        hits.truncate(
            exact + if query.intent() == Intent::Location { 0 } else { MOST_AFTER_EXACT },
        );
    }
    answer.field("intent", query.intent().name());
    if let Some(caveat) = caveat(text, query.intent(), &hits) {
        answer.field("notes", json!([caveat]));
        answer.head(caveat);
    }
    if query.intent() == Intent::Name
        && exact == 0
        && let Err(Mismatch::UnknownName(near)) = locate::tree(snapshot).resolve(text)
        && !near.is_empty()
    {
        let near: Vec<String> = near.into_iter().take(MOST_SHOWN).map(locate::mention).collect();
        answer.foot(format!("near names: {}", near.join(", ")));
    }

    let nodes: Vec<Node<'_>> = hits.iter().map(|hit| snapshot.graph().node(hit.node)).collect();
    let detail = call.arguments.choice("detail");
    let mut packer = Packer::new(call, answer.ceiling(), &hits, &nodes);
    let mut is_cut = false;
    answer.list("results");
    for (position, (hit, &node)) in hits.iter().zip(&nodes).enumerate() {
        answer.item(test_tag(node), || {
            let mut json = describe(hit, node);
            let Some(room) = packer.room(position) else {
                return Ok(Item::new(heading(position, hit, node, true), json));
            };
            let evidence = Evidence::gather(snapshot, &query, hit, &nodes, room)?;
            packer.spend(size(&evidence.text));
            is_cut |= evidence.is_cut;
            json.as_object_mut().into_iter().for_each(|it| it.extend(evidence.json.clone()));
            Ok(Item::new(heading(position, hit, node, false) + &evidence.text, json))
        })?;
    }
    if detail != "minimal" && call.format == Format::Text {
        relations::flow(&nodes).into_iter().for_each(|flow| answer.foot(flow));
    }
    if is_cut {
        answer.foot("read takes any path:lines above");
    }
    Ok(())
}

/// What must be said so that loose matches are not taken for the thing that was asked for.
fn caveat(text: &str, intent: Intent, hits: &[Hit]) -> Option<String> {
    let text = clipped(text, 80);
    Some(match (hits.first(), intent) {
        (None, _) => {
            "Nothing matches. Try other words, or grep for text outside parsed code.".into()
        }
        (Some(first), _) if first.is_exact => return None,
        (_, Intent::Name) => format!("No symbol is named {text}. These match its words:"),
        (_, Intent::Location) => format!("Nothing is at {text}. These match its words:"),
        (_, Intent::Trace) => "No frame is in this code. These match the trace's words:".into(),
        _ => return None,
    })
}

/// Shares the room of a page among the hits that get evidence.
struct Packer {
    /// The positions of those hits.
    shown: Vec<usize>,
    /// The characters that are left for their evidence; none if hits may go on to further pages.
    left: Option<usize>,
    most_each: usize,
}

impl Packer {
    fn new(call: &Call<'_>, ceiling: usize, hits: &[Hit], nodes: &[Node<'_>]) -> Self {
        let budget = call.arguments.number("budget").unwrap_or(DEFAULT_BUDGET);
        let most_each = USUAL_EVIDENCE.saturating_mul(budget.max(DEFAULT_BUDGET) as usize)
            / DEFAULT_BUDGET as usize;
        // As JSON, a line takes about twice the room.
        let page =
            if call.format == Format::Json { ceiling / 2 } else { ceiling }.saturating_sub(FOOT);
        match call.arguments.choice("detail") {
            "minimal" => Self { shown: Vec::new(), left: None, most_each },
            "source" => {
                let most_each = page.saturating_sub(FOOT);
                Self { shown: (0..hits.len()).collect(), left: None, most_each }
            }
            _ => {
                let stands_out = |&position: &usize| {
                    let (hit, node) = (&hits[position], nodes[position]);
                    let is_repeat = nodes[..position]
                        .iter()
                        .any(|&it| node.parent() == Some(it) && it.kind().is_function());
                    hit.is_exact == hits[0].is_exact
                        && hit.score >= hits[0].score - SHOWN_WITHIN
                        && !is_repeat
                };
                let shown = (0..hits.len()).filter(stands_out).take(MOST_SHOWN).collect();
                let lines = hits
                    .iter()
                    .zip(nodes)
                    .map(|(hit, &node)| size(&heading(10, hit, node, true)) + 1);
                // Under a tight budget, the best hit's source matters more than the list's end.
                let left = page.saturating_sub(lines.sum()).max(page / 2);
                Self { shown, left: Some(left), most_each }
            }
        }
    }

    /// The characters that a hit's evidence may take, if it gets any.
    fn room(&self, position: usize) -> Option<usize> {
        let rank = self.shown.binary_search(&position).ok()?;
        // Each hit gets twice the share of each one after it, and passes on what it leaves.
        let share = |left: usize| left / (self.shown.len() - rank + 1) * 2;
        let room =
            self.left.map_or(usize::MAX, |left| share(left).max(left.min(2 * LEAST_EVIDENCE)));
        Some(room.min(self.most_each)).filter(|&room| room >= LEAST_EVIDENCE)
    }

    fn spend(&mut self, characters: usize) {
        self.left = self.left.map(|left| left.saturating_sub(characters));
    }
}

/// What is shown below a hit's heading.
struct Evidence {
    /// Lines that each start with a line end.
    text: String,
    json: serde_json::Map<String, Value>,
    /// Whether some of the source is left out.
    is_cut: bool,
}

impl Evidence {
    fn gather(
        snapshot: &Snapshot,
        query: &Query,
        hit: &Hit,
        hits: &[Node<'_>],
        room: usize,
    ) -> Result<Self> {
        let node = snapshot.graph().node(hit.node);
        let source = snapshot.read(node.file().path()).map_err(from_index)?;
        let relations = Relations::of(node, hits);
        let below = relations.text(snapshot, room / 3)?;
        let window =
            window::choose(snapshot.search(), query, node, hit.line, &source, room - size(&below));
        let lines = window.lines.iter().map(|(line, text)| json!({ "line": line, "text": text }));
        let mut json = relations.json();
        json.insert("lines".into(), lines.collect());
        Ok(Self { text: window.text() + &below, json, is_cut: window.is_cut })
    }
}

/// `2 src/retry.ts:14-19 function nextDelay [wait, retry]`, and its summary if no source follows.
fn heading(position: usize, hit: &Hit, node: Node<'_>, is_alone: bool) -> String {
    let mut line = match node.is_file() {
        true => format!("{} {} file", position + 1, label(node)),
        false => format!("{} {} {} {}", position + 1, span(node), node.kind().name(), label(node)),
    };
    line += &format!(" [{}]", clipped(&hit.reason, 70));
    if is_alone && !node.summary().is_empty() {
        line += &format!(" {}", clipped(node.summary(), 70));
    }
    line
}

fn describe(hit: &Hit, node: Node<'_>) -> Value {
    let mut json = symbol_json(node);
    json["signature"] = node.signature().into();
    json["score"] = ((f64::from(hit.score) * 100.0).round() / 100.0).into();
    json["reason"] = hit.reason.as_str().into();
    json
}
