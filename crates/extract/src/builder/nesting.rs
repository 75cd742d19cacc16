//! Lowering something between two steps of the builder that must come in pairs.

use codeweft_facts::ScopeKind;

use super::{Builder, Flow};

/// A front end that walks a tree.
pub(crate) trait Nesting<'s>: Sized {
    fn builder(&mut self) -> &mut Builder<'s>;

    /// Takes one step down the tree, at offset `at`; none if that lies too deep.
    fn nested<T>(&mut self, at: u32, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.builder().descend(at).then(|| {
            let result = lower(self);
            self.builder().ascend();
            result
        })
    }

    /// Runs `lower` in a block scope of its own.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.builder().open_scope(ScopeKind::Block);
        let result = lower(self);
        self.builder().close_scope();
        result
    }

    /// Runs `lower` inside a branch or a loop.
    fn flow<T>(&mut self, flow: Flow, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.builder().open_flow(flow);
        let result = lower(self);
        self.builder().close_flow(flow);
        result
    }
}
