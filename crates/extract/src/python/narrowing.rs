//! What a test of a variable's class tells about it, in the text that the test protects.

use codeweft_facts::{Expr, ExprId, Meaning, Span};
use ruff_python_ast::{self as ast, CmpOp, Operator, Stmt};

use super::syntax::{is_name, last_name, start};
use super::{Exprs, FrameKind, Lowering, SPACE};

/// Tests and classes that are nested deeper narrow nothing.
const MAX_DEPTH: u32 = 12;

/// Whether this is `if not isinstance(x, T): x = ...`, after which `x` is a `T` either way.
pub(super) fn is_conversion(test: &ast::Expr, last: &Stmt) -> bool {
    if let (ast::Expr::UnaryOp(negation), Stmt::Assign(assignment)) = (test, last)
        && let ast::Expr::Call(call) = &*negation.operand
        && let [ast::Expr::Name(tested), ast::Expr::Name(_) | ast::Expr::Attribute(_)] =
            &*call.arguments.args
    {
        return assignment.targets.iter().any(|target| is_name(target, &tested.id));
    }
    false
}

impl Lowering<'_, '_> {
    /// Records what follows, within `region`, from `test` having had this outcome.
    pub(super) fn narrow(&mut self, test: &ast::Expr, outcome: bool, region: Span) {
        if region.start < region.end {
            self.narrow_by(test, outcome, region, 0);
        }
    }

    fn narrow_by(&mut self, test: &ast::Expr, outcome: bool, region: Span, depth: u32) {
        match test {
            _ if depth > MAX_DEPTH => {}
            ast::Expr::UnaryOp(unary) if unary.op.is_not() => {
                self.narrow_by(&unary.operand, !outcome, region, depth + 1);
            }
            ast::Expr::BoolOp(chain) if chain.op.is_and() == outcome => {
                for operand in &chain.values {
                    self.narrow_by(operand, outcome, region, depth + 1);
                }
            }
            ast::Expr::Call(call) if outcome => self.narrow_by_call(call, region),
            ast::Expr::Compare(comparison) => {
                if let (ast::Expr::Call(call), [class]) =
                    (&*comparison.left, &*comparison.comparators)
                    && let [subject] = &*call.arguments.args
                    && is_name(&call.func, "type")
                    && let ([CmpOp::Is | CmpOp::Eq], true) | ([CmpOp::IsNot | CmpOp::NotEq], false) =
                        (&*comparison.ops, outcome)
                    && let Some(ty) = self.classes(class, 0)
                {
                    self.narrow_to(subject, ty, region);
                }
            }
            _ => {}
        }
    }

    fn narrow_by_call(&mut self, call: &ast::ExprCall, region: Span) {
        let [subject, rest @ ..] = &*call.arguments.args else { return };
        if variable(subject).is_none() {
            return;
        }
        let ty = match (last_name(&call.func), rest) {
            ("isinstance", [class]) => self.classes(class, 0),
            ("issubclass", [class]) => {
                self.classes(class, 0).map(|ty| self.out.expr(Expr::ClassOf(ty)))
            }
            // Only the linker can tell whether a predicate is declared as a type guard.
            (name, []) if name.trim_start_matches('_').starts_with("is_") => {
                self.classes(&call.func, 0).map(|it| self.out.call(it, &[ExprId::UNKNOWN]))
            }
            _ => None,
        };
        if let Some(ty) = ty {
            self.narrow_to(subject, ty, region);
        }
    }

    /// Within `region`, `subject` has the type `ty`. Only variables are tracked.
    pub(super) fn narrow_to(&mut self, subject: &ast::Expr, ty: ExprId, region: Span) {
        // In a class's scope the binding would be taken for a member.
        if let Some(name) = variable(subject)
            && !matches!(self.frame.kind, FrameKind::Class(_))
        {
            let name = self.out.intern(name);
            self.out.bind(name, SPACE, region.start, Meaning::Narrowed { ty, until: region.end });
        }
    }

    /// The classes that a test names. Their references are recorded with the test's value.
    fn classes(&mut self, expr: &ast::Expr, depth: u32) -> Option<ExprId> {
        let options: Exprs = match expr {
            _ if depth > MAX_DEPTH => return None,
            ast::Expr::Name(name) => return Some(self.out.name(&name.id, start(name), SPACE)),
            ast::Expr::Attribute(attribute) if attribute.attr.as_str() == "__class__" => {
                let instance = self.classes(&attribute.value, depth + 1)?;
                return Some(self.out.expr(Expr::TypeOf(instance)));
            }
            ast::Expr::Attribute(attribute) => {
                let qualifier = self.classes(&attribute.value, depth + 1)?;
                return Some(self.out.member(qualifier, &attribute.attr, SPACE));
            }
            ast::Expr::Call(call) if is_name(&call.func, "type") => {
                let instance = self.classes(call.arguments.args.first()?, depth + 1)?;
                return Some(self.out.expr(Expr::TypeOf(instance)));
            }
            ast::Expr::Tuple(tuple) => {
                tuple.iter().map(|it| self.classes(it, depth + 1)).collect::<Option<_>>()?
            }
            ast::Expr::BinOp(union) if union.op == Operator::BitOr => [&union.left, &union.right]
                .into_iter()
                .map(|it| self.classes(it, depth + 1))
                .collect::<Option<_>>()?,
            _ => return None,
        };
        Some(self.out.either(&options))
    }
}

/// The variable that an expression is, or assigns to.
fn variable(expr: &ast::Expr) -> Option<&str> {
    let expr = expr.as_named_expr().map_or(expr, |named| &named.target);
    Some(&expr.as_name_expr()?.id)
}
