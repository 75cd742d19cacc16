//! Attributes and doc comments, read from the tokens around an item.

use codeweft_facts::{
    Expr, ExprId, ReferenceKind, Space, SymbolFlags, SymbolId, SymbolKind, Visibility,
};
use ra_ap_parser::SyntaxKind::*;

use super::Lowerer;
use super::tokens::Run;

/// Attributes that say nothing about what an item does.
const IGNORED: &[&str] =
    &["allow", "deny", "doc", "expect", "forbid", "inline", "must_use", "warn"];

/// Attributes of the compiler, which cannot name a macro of the project.
const BUILT_IN: &[&str] = &[
    "bench",
    "cfg",
    "cold",
    "default",
    "deprecated",
    "derive",
    "ignore",
    "link",
    "macro_export",
    "macro_use",
    "no_mangle",
    "no_std",
    "non_exhaustive",
    "path",
    "repr",
    "should_panic",
    "test",
    "track_caller",
];

const TEST_MARKERS: &[&str] = &["bench", "proptest", "quickcheck", "rstest", "test", "test_case"];

/// A path read from tokens.
struct TokenPath {
    expr: ExprId,
    /// The index of its last name.
    last: usize,
}

impl Lowerer<'_, '_> {
    /// The outer attributes of the item whose first token is at `first`.
    pub(super) fn attributes_before(&self, first: usize) -> Run {
        let mut start = first;
        while self.tokens.kind_before(start, 1) == R_BRACK {
            let opener = self.tokens.list[start - 1].partner;
            if self.tokens.kind_before(opener, 1) != POUND {
                break;
            }
            start = opener - 1;
        }
        Run { start, end: first }
    }

    /// Applies outer attributes, and the doc comment among them, to the current symbol.
    pub(super) fn outer_attributes(&mut self, symbol: SymbolId, attributes: Run) {
        let mut index = attributes.start;
        let mut doc = self.tokens.doc_before(index, false);
        while index < attributes.end {
            self.attribute(symbol, self.tokens.inside(index + 1));
            index = self.tokens.after(index + 1);
            doc = doc.or_else(|| self.tokens.doc_before(index, false));
        }
        if let Some(doc) = doc {
            self.builder.set_doc(symbol, doc);
        }
    }

    /// Applies the `#![..]` and `//!` with which the body of the current module starts.
    pub(super) fn inner_attributes(&mut self, module: SymbolId, body: Run) {
        let mut index = body.start;
        let mut doc = self.tokens.doc_before(index, true);
        while self.tokens.attribute_at(index) == Some(index + 2) {
            self.attribute(module, self.tokens.inside(index + 2));
            index = self.tokens.after(index + 2);
            doc = doc.or_else(|| self.tokens.doc_before(index, true));
        }
        if let Some(doc) = doc.filter(|_| self.builder.facts()[module].doc_line == 0) {
            self.builder.set_doc(module, doc);
        }
    }

    fn attribute(&mut self, symbol: SymbolId, run: Run) {
        let first = self.tokens.word(run.start);
        if IGNORED.contains(&first) || !self.builder.descend(self.tokens.start(run.start)) {
            return;
        }
        let mut arguments = self.tokens.inside(run.start + 1);
        match first {
            "unsafe" => self.attribute(symbol, arguments),
            "cfg_attr" => {
                self.tokens.take_until(&mut arguments, COMMA);
                while let Some(conditional) = self.tokens.take_until(&mut arguments, COMMA) {
                    self.attribute(symbol, conditional);
                }
            }
            _ => self.decorate(symbol, run),
        }
        self.builder.ascend();
    }

    fn decorate(&mut self, symbol: SymbolId, run: Run) {
        let Some(path) = self.token_path(run, Space::MACRO) else { return };
        let name = self.tokens.word(path.last);
        let decorator = self.meta_after(&path, run);
        let decorator = match self.builder.facts()[decorator] {
            Expr::Keyword { value, .. } => {
                let module = self.builder.symbol_mut(symbol);
                if name == "path" && module.kind == SymbolKind::Module {
                    module.value.get_or_insert(value);
                }
                self.builder.call(path.expr, &[value])
            }
            _ => decorator,
        };
        self.builder.symbol_mut(symbol).decorators.push(decorator);
        if path.last > run.start || !BUILT_IN.contains(&name) {
            let is_bare = decorator == path.expr;
            let kind = if is_bare { ReferenceKind::Decorate } else { ReferenceKind::Call };
            self.builder.reference(kind, decorator, self.tokens.start(path.last));
        }
        let mut arguments = self.tokens.inside(path.last + 1);
        match name {
            "derive" => {
                while let Some(argument) = self.tokens.take_until(&mut arguments, COMMA) {
                    let Some(base) = self.token_path(argument, Space::TYPE) else { continue };
                    self.builder.add_base(base.expr, true, self.tokens.start(base.last));
                }
            }
            "cfg" if self.requires_test(arguments) => self.flag(symbol, SymbolFlags::TEST_SUPPORT),
            "fixture" => self.flag(symbol, SymbolFlags::TEST_SUPPORT),
            "macro_export" => self.builder.symbol_mut(symbol).visibility = Visibility::Public,
            _ if (TEST_MARKERS.contains(&name) || name.ends_with("_test"))
                && self.builder.facts()[symbol].kind.is_function() =>
            {
                self.flag(symbol, SymbolFlags::TEST);
            }
            _ => {}
        }
    }

    /// Whether a `cfg` condition is `test`, or `all` of several among which is `test`.
    fn requires_test(&self, condition: Run) -> bool {
        let is_test = |index| self.tokens.text(index) == "test";
        match self.tokens.text(condition.start) {
            "all" => {
                let parts = self.tokens.inside(condition.start + 1);
                self.tokens.find(parts, is_test) < parts.end
            }
            word => word == "test",
        }
    }

    /// One argument of an attribute: a literal, `a::b`, `a = "b"` or `a(b, c)`.
    fn meta(&mut self, run: Run) -> ExprId {
        if !self.builder.descend(self.tokens.start(run.start)) {
            return ExprId::UNKNOWN;
        }
        let meta = match self.token_path(run, Space::MACRO) {
            Some(path) => self.meta_after(&path, run),
            None if run.is_empty() => ExprId::UNKNOWN,
            None => self.literal(run.start),
        };
        self.builder.ascend();
        meta
    }

    fn meta_after(&mut self, path: &TokenPath, run: Run) -> ExprId {
        match self.tokens.kind(path.last + 1) {
            EQ => {
                let name = self.builder.intern(self.tokens.word(path.last));
                let value = self.meta(run.from(path.last + 2));
                self.builder.expr(Expr::Keyword { name, value })
            }
            L_PAREN => {
                let mut rest = self.tokens.inside(path.last + 1);
                let mut arguments = Vec::new();
                while let Some(argument) = self.tokens.take_until(&mut rest, COMMA) {
                    arguments.push(self.meta(argument));
                }
                self.builder.call(path.expr, &arguments)
            }
            _ => path.expr,
        }
    }

    /// The path with which `run` starts. Its last name is looked up in `space`.
    fn token_path(&mut self, run: Run, space: Space) -> Option<TokenPath> {
        let is_global = self.tokens.is_pair(run.start, COLON, COLON);
        let mut index = run.start + if is_global { 2 } else { 0 };
        let mut qualifier = None;
        while index < run.end
            && matches!(self.tokens.kind(index), IDENT | CRATE_KW | SELF_KW | SUPER_KW)
        {
            let is_last = !self.tokens.is_pair(index + 1, COLON, COLON);
            let space = if is_last { space } else { Space::TYPE };
            let expr = self.segment_name(qualifier, index, is_global, space);
            if is_last {
                return (expr != ExprId::UNKNOWN).then_some(TokenPath { expr, last: index });
            }
            qualifier = Some(expr);
            index += 3;
        }
        None
    }
}
