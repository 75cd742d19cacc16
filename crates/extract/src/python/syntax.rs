//! Small questions about the syntax tree, and about names by convention.

use codeweft_facts::{Span, Visibility};
use ruff_python_ast::{self as ast, Stmt};
use ruff_text_size::Ranged;

pub(super) fn start(node: impl Ranged) -> u32 {
    node.start().to_u32()
}

pub(super) fn end(node: impl Ranged) -> u32 {
    node.end().to_u32()
}

pub(super) fn span(node: impl Ranged) -> Span {
    let range = node.range();
    Span::new(start(range), end(range))
}

/// The name that a name or an attribute ends in; empty for anything else.
pub(super) fn last_name(expr: &ast::Expr) -> &str {
    match expr {
        ast::Expr::Name(name) => &name.id,
        ast::Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}

/// The offset of [`last_name`]. The parser leaves a name empty where the text lacks one.
pub(super) fn last_name_at(expr: &ast::Expr) -> Option<u32> {
    match expr {
        ast::Expr::Name(name) if !name.id.is_empty() => Some(start(name)),
        ast::Expr::Attribute(it) if !it.attr.is_empty() => Some(start(&it.attr)),
        _ => None,
    }
}

/// `f` in `f(x)` and in `f[T]`; any other expression itself.
pub(super) fn without_arguments(expr: &ast::Expr) -> &ast::Expr {
    match expr {
        ast::Expr::Call(call) => &call.func,
        ast::Expr::Subscript(subscript) => &subscript.value,
        _ => expr,
    }
}

/// The items of a tuple; any other expression as one item.
pub(super) fn items(expr: &ast::Expr) -> &[ast::Expr] {
    match expr {
        ast::Expr::Tuple(tuple) => &tuple.elts,
        _ => std::slice::from_ref(expr),
    }
}

pub(super) fn is_name(expr: &ast::Expr, name: &str) -> bool {
    matches!(expr, ast::Expr::Name(it) if it.id == name)
}

/// The offset after the parentheses that close at `at`, which no node's range includes.
pub(super) fn after_parentheses(source: &str, at: u32) -> u32 {
    let rest = source.as_bytes().get(at as usize..).unwrap_or_default();
    let closing = rest.iter().take_while(|&&byte| byte == b')' || byte.is_ascii_whitespace());
    let length = closing.count();
    at + rest[..length].trim_ascii_end().len() as u32
}

/// The span of a statement that is only a string.
pub(super) fn docstring(statement: Option<&Stmt>) -> Option<Span> {
    match statement? {
        Stmt::Expr(it) if it.value.is_string_literal_expr() => Some(span(&*it.value)),
        _ => None,
    }
}

/// The run of `#:` comments, by which Sphinx documents a variable, above the statement at `at`.
pub(super) fn doc_comment(source: &str, at: u32) -> Option<Span> {
    let mut above = source.get(..at as usize)?.trim_end_matches([' ', '\t']);
    let mut doc: Option<Span> = None;
    while let Some(rest) = above.strip_suffix('\n') {
        let line_start = memchr::memrchr(b'\n', rest.as_bytes()).map_or(0, |at| at + 1);
        let comment = rest[line_start..].trim_ascii_start();
        if !comment.starts_with("#:") {
            break;
        }
        let end = doc.map_or(rest.trim_ascii_end().len() as u32, |doc| doc.end);
        doc = Some(Span::new((rest.len() - comment.len()) as u32, end));
        above = &rest[..line_start];
    }
    doc
}

/// Whether a name is written like a class's: `Reader`, `_Node`, but not `MAX_SIZE`.
pub(super) fn is_camel_case(name: &str) -> bool {
    is_capitalised(name) && name.contains(char::is_lowercase)
}

pub(super) fn is_capitalised(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

pub(super) fn visibility(name: &str) -> Visibility {
    let is_special = name.starts_with("__") && name.ends_with("__");
    if name.starts_with('_') && !is_special { Visibility::Private } else { Visibility::Public }
}
