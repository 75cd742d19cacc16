//! Which hits get source, callers and callees, and how much room each has for them.

use codeweft_graph::Node;
use codeweft_index::Snapshot;
use codeweft_search::{Hit, Intent, Query};
use serde_json::{Map, Value, json};

use super::relations::Relations;
use super::window;
use crate::call::{Call, Format};
use crate::error::{Result, from_index};
use crate::table::DEFAULT_BUDGET;
use crate::text::size;

/// The most hits that get evidence unasked, and how far their score may be below the best.
const MOST_SHOWN: usize = 3;
const SHOWN_WITHIN: f32 = 1.2;
/// The characters that the best hit may have unasked, for each token of the budget. The others
/// may have half.
const CHARACTERS_PER_TOKEN: usize = 2;
/// Fewer characters than this show nothing useful.
const LEAST_ROOM: usize = 240;
/// The characters that are kept for the lines below the hits, and for a hit's heading.
const FRAME: usize = 250;

/// Shares the room of a page among the hits that get evidence.
pub(super) struct Packer {
    /// How many those are. They are the first.
    shown: usize,
    /// The characters that are left for them all; none if they may go on to further pages.
    left: Option<usize>,
    most_each: usize,
}

impl Packer {
    /// `headings` is the room that the hits take without evidence.
    pub(super) fn new(call: &Call<'_>, ceiling: usize, hits: &[Hit], headings: usize) -> Self {
        // As JSON, a line takes about twice the room.
        let page = if call.format == Format::Json { ceiling / 2 } else { ceiling };
        let page = page.saturating_sub(FRAME);
        match call.arguments.choice("detail") {
            "minimal" => Self { shown: 0, left: None, most_each: 0 },
            "source" => {
                let most_each = page.saturating_sub(FRAME);
                Self { shown: hits.len(), left: None, most_each }
            }
            _ => {
                let stands_out = |hit: &&Hit| match hits[0].is_exact {
                    true => hit.is_exact && hit.score == hits[0].score,
                    false => hit.score >= hits[0].score - SHOWN_WITHIN,
                };
                let count = hits.iter().take(MOST_SHOWN).take_while(stands_out).count();
                let budget = call.arguments.number("budget").unwrap_or(0).max(DEFAULT_BUDGET);
                // Under a tight budget, the best hit's source matters more than the list's end.
                let left = page.saturating_sub(headings).max(page / 2);
                let most_each = CHARACTERS_PER_TOKEN.saturating_mul(budget as usize);
                Self { shown: count, left: Some(left), most_each }
            }
        }
    }

    /// The characters that a hit's evidence may take, if it gets any. Each hit leaves a quarter of
    /// the room to those after it, and whatever it does not need.
    pub(super) fn room(&self, position: usize) -> Option<usize> {
        let is_last = position + 1 == self.shown;
        let share =
            |left: usize| if is_last || left < 4 * LEAST_ROOM { left } else { left / 4 * 3 };
        let is_runner_up = position > 0 && self.left.is_some();
        let most = if is_runner_up { self.most_each / 2 } else { self.most_each };
        let room = self.left.map_or(usize::MAX, share).min(most);
        (position < self.shown && room >= LEAST_ROOM).then_some(room)
    }

    pub(super) fn spend(&mut self, evidence: &Evidence) {
        self.left = self.left.map(|left| left.saturating_sub(size(&evidence.text)));
    }
}

/// What is shown below a hit's heading.
pub(super) struct Evidence {
    /// Lines that each start with a line end.
    pub(super) text: String,
    pub(super) json: Map<String, Value>,
    /// Whether some of the source is left out.
    pub(super) is_cut: bool,
}

impl Evidence {
    /// The evidence for one of `hits`, in `room` characters.
    pub(super) fn gather(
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
        // Lines that repeat a symbol's own name say nothing about it.
        let is_by_name = hit.is_exact && query.intent() == Intent::Name;
        let best_lines = |lines: &[&str], count| match is_by_name {
            true => Vec::new(),
            false => snapshot.search().best_lines(query, lines, count),
        };
        let anchors = window::Anchors { cited: hit.line, calls: relations.lines_calling(hits) };
        let window = window::choose(node, &source, &anchors, best_lines, room - size(&below));
        let lines = window.lines.iter().map(|(line, text)| json!({ "line": line, "text": text }));
        let mut json = relations.json();
        json.insert("lines".into(), lines.collect());
        Ok(Self { text: window.text() + &below, json, is_cut: window.is_cut })
    }
}
