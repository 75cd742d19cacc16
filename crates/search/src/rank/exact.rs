//! The symbols that a query points at outright. They come first, whatever their scores.

use std::cmp::Reverse;

use codeweft_facts::{Role, SymbolFlags, SymbolKind};
use codeweft_graph::{Node, NodeId};

use super::candidates::Ranking;
use super::cited::qualified_by;
use super::signals::Candidate;
use crate::Intent;
use crate::words::{split, tokens};

/// Those symbols in their order, each with its reason.
pub(super) fn exact<'a>(
    ranking: &Ranking<'a>,
    candidates: &[Candidate],
) -> Vec<(Node<'a>, &'static str)> {
    let node = |id: NodeId| ranking.graph.node(id);
    let frames = ranking.cited.frames.iter().map(|frame| node(frame.node));
    let mut exact: Vec<_> = match ranking.query.intent {
        Intent::Name => by_name(ranking, candidates),
        // `Rect.h` reads like a file too.
        Intent::Location if ranking.cited.files.is_empty() => by_name(ranking, candidates),
        Intent::Location if ranking.cited.frames.is_empty() => {
            let mut files: Vec<_> = ranking.cited.files.keys().copied().collect();
            files.sort_unstable();
            let files = files.into_iter().map(|file| ranking.graph.file(file));
            let names = ranking.query.text.split_once("::").map(|(_, names)| names);
            match names {
                Some(names) => {
                    let nodes = files.flat_map(|file| file.nodes());
                    let named =
                        nodes.filter(|node| node.name() == names || node.qualified_name() == names);
                    named.map(|node| (node, "exact name")).collect()
                }
                None if ranking.query.places.iter().any(|place| place.is_frame) => Vec::new(),
                None => files.map(|file| (file.node(), "that file")).collect(),
            }
        }
        Intent::Location => frames.map(|node| (node, "holds that line")).collect(),
        Intent::Trace => {
            let mut frames: Vec<_> = frames.collect();
            frames.sort_by_key(|node| node.role() != Role::Production);
            frames.into_iter().map(|node| (node, "stack frame")).collect()
        }
        Intent::Behaviour | Intent::Issue => Vec::new(),
    };
    exact.retain(|&(node, _)| ranking.allows(node));
    exact
}

/// The definitions of the name, or else those that spell it in another case or style.
fn by_name<'a>(ranking: &Ranking<'a>, candidates: &[Candidate]) -> Vec<(Node<'a>, &'static str)> {
    let graph = ranking.graph;
    let text = ranking.query.text.trim_matches(['`', '"', '\'']).trim_end_matches(['(', ')', '!']);
    let (qualifier, name) = text.rsplit_once(['.', ':', '#']).unwrap_or(("", text));
    // Some names hold dots themselves.
    let is_whole = graph.nodes_named(text).next().is_some();
    let (qualifier, name) = if is_whole { ("", text) } else { (qualifier, name) };
    let qualifier = tokens(qualifier).last().map_or("", |(_, last)| last);
    let narrow = |mut nodes: Vec<Node<'a>>| {
        nodes.retain(|&node| node.kind() != SymbolKind::Impl && ranking.allows(node));
        let mut nodes =
            if qualifier.is_empty() { nodes } else { qualified_by(graph, &nodes, qualifier) };
        nodes.sort_by_cached_key(|&node| {
            (standing(node), Reverse(node.incoming().len()), node.id())
        });
        nodes
    };
    let same = narrow(graph.nodes_named(name).collect());
    if !same.is_empty() {
        return same.into_iter().map(|node| (node, "exact name")).collect();
    }
    let spelling = |name: &str| split(name).collect::<String>().to_lowercase();
    let wanted = spelling(name);
    let others = candidates.iter().map(|candidate| graph.node(candidate.node));
    let similar = others.filter(|node| spelling(node.name()) == wanted);
    narrow(similar.collect()).into_iter().map(|node| (node, "that name in another style")).collect()
}

/// Of namesakes, those with the least standing are the most likely meant.
pub(super) fn standing(node: Node<'_>) -> [bool; 4] {
    let is_member_data = node.kind().is_data() && !node.parent().is_some_and(Node::is_file);
    [
        node.kind() == SymbolKind::Module || node.flags().contains(SymbolFlags::DECLARATION),
        node.role() != Role::Production,
        node.file().is_aside(),
        is_member_data || node.kind() == SymbolKind::Constructor,
    ]
}
