//! Imports, and the list of exports in `__all__`.

use codeweft_facts::{Expr, ExprId, Meaning, ReferenceKind};
use ruff_python_ast as ast;

use super::annotations::Form;
use super::names::Bound;
use super::syntax::{end, is_name, span, start};
use super::{Lowering, SPACE};

pub(super) const EXPORTS: &str = "__all__";

/// Whether a module supplies the special forms of `typing`, itself or as a project's shim for it.
fn is_typing_module(module: &str) -> bool {
    matches!(module, "collections" | "collections.abc" | "dataclasses")
        || module.contains("typing")
        || module.ends_with("compat")
}

impl<'s> Lowering<'_, 's> {
    pub(super) fn import(&mut self, import: &ast::StmtImport) {
        for alias in import.names.iter().filter(|alias| !alias.name.is_empty()) {
            let path = self.out.text(span(&alias.name));
            let module = self.out.module(&alias.name);
            self.out.reference(ReferenceKind::Import, module, start(alias));
            let (local, target) = match (&alias.asname, path.split_once('.')) {
                (Some(local), _) => (self.out.text(span(local)), module),
                (None, Some((top, _))) => (top.trim_end(), self.out.module(top.trim_end())),
                (None, None) => (path, module),
            };
            self.bind_import(local, target, is_typing_module(path).then_some(path), end(import));
        }
    }

    pub(super) fn import_from(&mut self, import: &ast::StmtImportFrom) {
        let path = import.module.as_deref().unwrap_or("");
        let specifier = ".".repeat(import.level as usize) + path;
        let module = self.out.module(&specifier);
        let at = import.module.as_ref().map_or(start(import), start);
        self.out.reference(ReferenceKind::Import, module, at);
        let is_typing = is_typing_module(path);
        for alias in import.names.iter().filter(|alias| !alias.name.is_empty()) {
            if alias.name.as_str() == "*" {
                self.out.glob(self.frame.scope, module);
                continue;
            }
            let target = self.out.member(module, &alias.name, SPACE);
            self.out.reference(ReferenceKind::Import, target, start(alias));
            let name = self.out.text(span(&alias.name));
            let local = alias.asname.as_ref().map_or(name, |local| self.out.text(span(local)));
            let origin = (is_typing || is_typing_module(name)).then_some(name);
            self.bind_import(local, target, origin, end(import));
        }
    }

    fn bind_import(&mut self, local: &'s str, target: ExprId, origin: Option<&'s str>, from: u32) {
        self.set_origin(local, origin);
        let name = self.out.intern(local);
        self.define(name, from, Meaning::Alias(target), Bound::Other);
    }

    /// Notes what `typing` calls a name, or that it is none of its names.
    pub(super) fn set_origin(&mut self, local: &'s str, origin: Option<&'s str>) {
        if origin.is_some() || Form::named(local).is_some() {
            self.origins.insert(local, origin);
        }
    }

    /// A value of `__all__`, as a tuple of all its strings. Other lists that it takes in are spread.
    pub(super) fn exported_names(&mut self, value: &ast::Expr) -> ExprId {
        let mut names = Vec::new();
        let mut pending = vec![value];
        while let Some(expr) = pending.pop() {
            match expr {
                ast::Expr::List(ast::ExprList { elts, .. })
                | ast::Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                    pending.extend(elts.iter().rev())
                }
                ast::Expr::BinOp(sum) => pending.extend([&*sum.right, &*sum.left]),
                ast::Expr::Starred(starred) => pending.push(&starred.value),
                ast::Expr::StringLiteral(_) => names.push(self.value(expr)),
                _ => {
                    let list = self.value(expr);
                    names.push(self.out.expr(Expr::Spread(list)));
                }
            }
        }
        self.out.tuple(&names)
    }

    /// Lowers `__all__.extend(...)` or `__all__.append(...)`; false for any other expression.
    pub(super) fn exports_call(&mut self, expr: &ast::Expr) -> bool {
        if let ast::Expr::Call(call) = expr
            && let ast::Expr::Attribute(method) = &*call.func
            && is_name(&method.value, EXPORTS)
            && matches!(method.attr.as_str(), "append" | "extend")
            && let [added] = &*call.arguments.args
        {
            self.add_exports(added, end(expr));
            return true;
        }
        false
    }

    pub(super) fn add_exports(&mut self, added: &ast::Expr, from: u32) {
        let names = self.exported_names(added);
        let name = self.out.intern(EXPORTS);
        self.out.bind_in(self.home(name).0, name, SPACE, from, Meaning::Assigned(names));
    }
}
