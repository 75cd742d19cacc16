//! The Ruby front end.
//!
//! Constants are bound in [`Space::TYPE`], local variables in [`Space::VALUE`], instance and class
//! variables (with their `@`) in [`Space::FIELD`], methods in [`Space::METHOD`], and the methods of
//! a class itself in [`SINGLETON`]. A module is a trait. The bases of a class are in the order in
//! which methods are looked for, and the modules that it extends are aliases named [`EXTENDED`].
//! A block is the named argument [`BLOCK`]. In `class A::B`, `A` is the symbol's `extends`, and `B`
//! is bound in an object scope of its own.

mod calls;
mod classes;
mod control;
mod expressions;
mod macros;
mod methods;
#[cfg(test)]
mod tests;
mod variables;
mod yard;

use std::collections::HashMap;

use codeweft_facts::{ExprId, ScopeId, Space, Span, StrId, SymbolId, SymbolKind, Visibility};

use crate::builder::Builder;
use crate::syntax::{self, Node, Tree};
use variables::Frame;

const SINGLETON: Space = Space::MACRO;
const EXTENDED: &str = "<extended>";
const BLOCK: &str = "&";

struct Ruby<'t, 's> {
    builder: &'t mut Builder<'s>,
    tree: &'t Tree<'t>,
    context: Context<'t>,
    /// The variables of the current body, then of each block in it that is being read.
    frames: Vec<Frame<'t>>,
    /// The methods and instance variables so far, by their scope and name.
    defined: HashMap<(ScopeId, StrId), SymbolId>,
    /// The first values that the current method yields.
    yielded: Option<Vec<ExprId>>,
}

/// Where the code that is being read stands.
#[derive(Clone, Copy)]
struct Context<'t> {
    /// The class or module around it.
    class: Option<SymbolId>,
    /// What `self` is; none at the top level and in specs, where methods are found by their scope.
    receiver: Option<ExprId>,
    /// The scope that gets constants.
    constants: ScopeId,
    /// The scope that gets methods, with the name spaces and the visibility that they have.
    methods: ScopeId,
    side: Space,
    visibility: Visibility,
    /// The method around it, as `super` would look it up.
    method: Option<(&'t str, Space)>,
}

pub(crate) fn lower(builder: &mut Builder<'_>) {
    let Some(tree) = syntax::parse(builder, codeweft_grammars::RUBY) else { return };
    let context = Context {
        class: None,
        receiver: None,
        constants: ScopeId::FILE,
        methods: ScopeId::FILE,
        side: Space::METHOD,
        visibility: Visibility::Public,
        method: None,
    };
    let (frames, defined) = (vec![Frame::new(ScopeId::FILE)], HashMap::new());
    Ruby { builder, tree: &tree, context, frames, defined, yielded: None }.sequence(tree.root());
}

impl<'t> Ruby<'t, '_> {
    /// Lowers any node, and gives its value.
    fn lower(&mut self, node: Node<'t>) -> ExprId {
        if !self.builder.descend(node.start()) {
            return ExprId::UNKNOWN;
        }
        let value = self.control(node).unwrap_or_else(|| self.expression(node));
        self.builder.ascend();
        value
    }

    fn lower_field(&mut self, node: Node<'t>, field: &str) -> Option<ExprId> {
        node.field(field).map(|child| self.lower(child))
    }

    /// The value of each child. The text of a heredoc may stand anywhere, and counts as none.
    fn values(&mut self, node: Node<'t>) -> Vec<ExprId> {
        let values = node.named_children().filter_map(|child| {
            let value = self.lower(child);
            (child.kind() != "heredoc_body").then_some(value)
        });
        values.collect()
    }

    /// Reads a body that does not see the variables around it, or a block that does.
    fn enter<T>(
        &mut self,
        context: Context<'t>,
        is_block: bool,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let hidden = (!is_block).then(|| std::mem::take(&mut self.frames));
        let outer = std::mem::replace(&mut self.context, context);
        self.frames.push(Frame::new(self.builder.scope()));
        let result = read(self);
        self.frames.pop();
        self.context = outer;
        if let Some(hidden) = hidden {
            self.frames = hidden;
        }
        result
    }

    /// Opens the symbol that `node` defines. Its signature ends at `header_end`.
    fn declare(
        &mut self,
        kind: SymbolKind,
        name: &str,
        node: Node<'t>,
        name_at: u32,
        header_end: u32,
    ) -> SymbolId {
        let name = self.builder.intern(name);
        let id = self.builder.open_symbol(kind, name, node.start(), name_at);
        self.builder.set_signature(id, Span::new(node.start(), header_end));
        if let Some(doc) = self.doc_before(node) {
            self.builder.set_doc(id, doc);
        }
        id
    }

    /// The comments above a definition, without the ones that are meant for tools.
    fn doc_before(&self, node: Node<'t>) -> Option<Span> {
        let run = self.tree.comments_before(node.start())?;
        let is_directive = |line: &&str| {
            let words = ["!", "frozen_string_literal:", "encoding:", "typed:", "rubocop:"];
            words.iter().any(|word| line.trim_start_matches([' ', '\t', '#']).starts_with(word))
        };
        let lines = self.builder.text(run).split_inclusive('\n');
        let start = run.start + lines.take_while(is_directive).map(str::len).sum::<usize>() as u32;
        (start < run.end).then_some(Span::new(start, run.end))
    }
}

/// The text of a symbol or of a string without holes.
fn literal_text(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        "simple_symbol" => node.text().strip_prefix(':'),
        "hash_key_symbol" => Some(node.text()),
        "string" | "delimited_symbol" | "bare_string" | "bare_symbol"
            if node.named_children().count() == 1 =>
        {
            node.child("string_content").map(Node::text)
        }
        _ => None,
    }
}

fn arguments_of(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    call.fields("arguments").flat_map(Node::named_children)
}

fn is_constant(node: Node<'_>) -> bool {
    matches!(node.kind(), "constant" | "scope_resolution")
}

/// The last name of `A::B`; any other node is its own.
fn last_name(node: Node<'_>) -> Node<'_> {
    node.field("name").filter(|_| node.kind() == "scope_resolution").unwrap_or(node)
}
