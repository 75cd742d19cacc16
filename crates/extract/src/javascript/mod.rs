//! The front end for JavaScript and TypeScript, with JSX, CommonJS and single-file components.
//!
//! `syntax` gets a tree out of oxc, whatever the state of the text. The other modules each lower
//! one family of its nodes, as methods of [`Lowerer`].

mod assignments;
mod chains;
mod classes;
mod commonjs;
mod components;
mod conditions;
mod definitions;
mod expressions;
mod functions;
mod jsdoc;
mod jsx;
mod modules;
mod objects;
mod statements;
mod syntax;
#[cfg(test)]
mod tests;
mod type_declarations;
mod types;
mod variables;

use codeweft_facts::{ExprId, Language, ScopeId, ScopeKind, Space, Span, StrId, SymbolId};
use oxc_allocator::Allocator;
use oxc_ast::ast::Statement;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builder::{Builder, Nesting};
use assignments::Assignment;
use components::Component;
use conditions::TypeTest;
use syntax::Dialect;
use variables::Variable;

/// The spaces of a class, an enum, a namespace or an import.
const VALUE_AND_TYPE: Space = Space::VALUE.union(Space::TYPE);

pub(crate) fn lower(builder: &mut Builder<'_>) {
    let allocator = Allocator::default();
    let whole = Span::new(0, builder.source().len() as u32);
    let language = builder.facts().language;
    let dialect = match language {
        Language::TypeScript => Dialect::TypeScript,
        Language::Tsx => Dialect::Tsx,
        _ => Dialect::JavaScript,
    };
    let mut lowerer = Lowerer::new(builder, &allocator, dialect);
    match language {
        Language::Vue | Language::Svelte | Language::Astro => lowerer.component(language),
        _ => _ = lowerer.script(whole),
    }
    lowerer.finish();
}

/// The state of one walk over a file.
struct Lowerer<'b, 's> {
    builder: &'b mut Builder<'s>,
    allocator: &'b Allocator,
    dialect: Dialect,
    context: Context,
    /// Whether an `import` or `export` has been seen, after which `exports` is a name like any other.
    is_es_module: bool,
    /// Set in a Vue, Svelte or Astro file.
    component: Option<Component>,
    /// The comments of the current script, in order.
    comments: Vec<Span>,
    /// A stack of the items of the lists that are being built.
    operands: Vec<ExprId>,
    /// A stack of what the conditions that are being lowered say about types.
    type_tests: Vec<TypeTest>,
    variables: FxHashMap<(ScopeId, StrId), Variable>,
    /// Kept until the end, since a variable may be declared after it is assigned to.
    assignments: Vec<Assignment>,
    /// The definitions of the file's own scope that no `export` keyword stands before.
    unexported: Vec<SymbolId>,
    /// The names of the file's own scope that are exported apart from their definitions.
    exported_names: FxHashSet<StrId>,
    /// The constants that name members of this file's types, as `key` does in `[key]: T`.
    member_keys: FxHashSet<&'s str>,
}

impl<'s> Nesting<'s> for Lowerer<'_, 's> {
    fn builder(&mut self) -> &mut Builder<'s> {
        self.builder
    }
}

/// What depends on the enclosing function, class or namespace.
#[derive(Clone, Copy)]
struct Context {
    /// Where `var` binds.
    var_scope: ScopeId,
    /// The members of the enclosing namespace, which take its exports.
    namespace: Option<ScopeId>,
    /// The declared type of `this`.
    this_type: Option<ExprId>,
    /// The members of the class that `this` is an instance of.
    this_members: Option<ScopeId>,
    /// Where the innermost list of statements ends.
    block_end: u32,
}

impl<'b, 's> Lowerer<'b, 's> {
    fn new(builder: &'b mut Builder<'s>, allocator: &'b Allocator, dialect: Dialect) -> Self {
        let context = Context {
            var_scope: ScopeId::FILE,
            namespace: None,
            this_type: None,
            this_members: None,
            block_end: 0,
        };
        Self {
            builder,
            allocator,
            dialect,
            context,
            is_es_module: false,
            component: None,
            comments: Vec::new(),
            operands: Vec::new(),
            type_tests: Vec::new(),
            variables: FxHashMap::default(),
            assignments: Vec::new(),
            unexported: Vec::new(),
            exported_names: FxHashSet::default(),
            member_keys: FxHashSet::default(),
        }
    }

    /// Lowers a part of the file as a script.
    fn script(&mut self, span: Span) -> &'b [Statement<'b>] {
        let script = syntax::script(self.builder, self.allocator, span, self.dialect);
        self.comments = script.comments;
        self.statements(script.statements, span.end);
        self.typedefs();
        script.statements
    }

    fn finish(mut self) {
        self.bind_assignments();
        self.hide_unexported();
    }

    /// Runs `lower` one level deeper, unless that is too deep.
    #[inline]
    /// Runs `lower` in a block scope of its own, if it needs one.
    fn in_block<T>(&mut self, is_needed: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.builder.scope();
        if is_needed {
            self.builder.open_scope(ScopeKind::Block);
        }
        let result = lower(self);
        self.builder.switch_scope(outer);
        result
    }

    /// Lowers each item, and makes one expression of the results.
    fn gather<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut lower: impl FnMut(&mut Self, T) -> ExprId,
        build: impl FnOnce(&mut Builder<'s>, &[ExprId]) -> ExprId,
    ) -> ExprId {
        let first = self.operands.len();
        for item in items {
            let operand = lower(self, item);
            self.operands.push(operand);
        }
        let whole = build(self.builder, &self.operands[first..]);
        self.operands.truncate(first);
        whole
    }

    fn text(&self, span: oxc_span::Span) -> &'s str {
        self.builder.text(Span::new(span.start, span.end))
    }
}
