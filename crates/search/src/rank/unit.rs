//! Which symbols a reader takes as one piece of code.

use std::ops::Range;

use codeweft_facts::{SymbolFlags, SymbolKind};
use codeweft_graph::Node;

/// A longer function is a module in disguise, whose inner functions stand alone.
const FUNCTION_LINES: u32 = 200;
/// A type of up to this many lines is shown whole, so it can answer for its methods.
const TYPE_LINES: u32 = 50;
const MOST_SYMBOLS: usize = 128;

/// The ids of a symbol and of the inner symbols whose text counts as its own.
pub(super) fn unit(node: Node<'_>) -> Range<u32> {
    let id = node.id().0;
    let after = node.file().nodes().skip((id - node.file().node().id().0) as usize);
    // A field that a method assigns belongs to the class, and still lies within the method.
    let is_inside = |inner: &Node<'_>| {
        let is_descendant = inner.parent().is_some_and(|parent| parent.id().0 >= id);
        is_descendant || inner.kind().is_data() && inner.end_line() <= node.end_line()
    };
    let most = if is_whole(node) { MOST_SYMBOLS } else { 0 };
    id..id + 1 + after.take(most).take_while(is_inside).count() as u32
}

/// Whether a symbol is short enough to stand for what it holds.
pub(super) fn is_whole(node: Node<'_>) -> bool {
    let lines = node.end_line().saturating_sub(node.start_line());
    node.kind().is_function() && lines < FUNCTION_LINES
        || node.kind().is_type() && lines < TYPE_LINES
}

/// Whether a symbol has a body that runs.
pub(super) fn is_code(node: Node<'_>) -> bool {
    let kind = node.kind();
    (kind.is_function() || matches!(kind, SymbolKind::Property | SymbolKind::Test))
        && !node.flags().intersects(SymbolFlags::DECLARATION | SymbolFlags::IMPLICIT)
}

/// The type or object that a symbol is a member of.
pub(super) fn owner(node: Node<'_>) -> Option<Node<'_>> {
    let has_members =
        |kind: SymbolKind| kind.is_type() || kind.is_data() || kind == SymbolKind::Impl;
    node.container().or_else(|| node.parent().filter(|parent| has_members(parent.kind())))
}
