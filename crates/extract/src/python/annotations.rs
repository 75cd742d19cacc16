//! Types: annotations, strings that hold them, and the special forms of `typing`.

use codeweft_facts::{
    Expr, ExprId, Literal, Parameter, ParameterKind, Receiver, ReferenceKind, StrId,
};
use ruff_python_ast::{self as ast, Operator};

use super::syntax::{is_camel_case, is_name, items, last_name, last_name_at, start};
use super::{Exprs, Lowering, SPACE};

/// Longer strings are not parsed as annotations, which also bounds their nesting.
const MAX_QUOTED_BYTES: usize = 2_000;

/// A name of `typing` that means more than a class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Any,
    Callable,
    Cast,
    ClassVar,
    Final,
    Generic,
    Guard,
    Literal,
    Never,
    NewType,
    Optional,
    Protocol,
    SelfType,
    Tuple,
    Type,
    TypeAlias,
    TypeVar,
    Union,
    /// It says something about its first argument that does not change the type.
    Wrapper,
}

impl Form {
    pub(super) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "Any" => Self::Any,
            "Callable" => Self::Callable,
            "cast" => Self::Cast,
            "ClassVar" => Self::ClassVar,
            "Final" => Self::Final,
            "Generic" => Self::Generic,
            "TypeGuard" | "TypeIs" => Self::Guard,
            "Literal" => Self::Literal,
            "Never" | "NoReturn" => Self::Never,
            "NewType" => Self::NewType,
            "Optional" => Self::Optional,
            "Protocol" => Self::Protocol,
            "Self" => Self::SelfType,
            "Tuple" | "tuple" => Self::Tuple,
            "Type" | "type" => Self::Type,
            "TypeAlias" => Self::TypeAlias,
            "TypeVar" | "ParamSpec" | "TypeVarTuple" => Self::TypeVar,
            "Union" => Self::Union,
            "Annotated" | "InitVar" | "NotRequired" | "ReadOnly" | "Required" => Self::Wrapper,
            _ => return None,
        })
    }
}

impl Lowering<'_, '_> {
    /// The special form that a name or attribute stands for. A bare name of unknown origin counts,
    /// since it is built in or came with `import *`.
    pub(super) fn form(&self, expr: &ast::Expr) -> Option<Form> {
        match expr {
            ast::Expr::Name(name) => match self.origins.get(name.id.as_str()) {
                Some(origin) => Form::named((*origin)?),
                None => Form::named(&name.id),
            },
            _ => Form::named(last_name(expr)).filter(|_| self.is_from_typing(expr)),
        }
    }

    fn is_from_typing(&self, mut expr: &ast::Expr) -> bool {
        while let ast::Expr::Attribute(attribute) = expr {
            expr = &attribute.value;
        }
        matches!(self.origins.get(last_name(expr)), Some(Some(_)))
    }

    /// Whether a value that is assigned to a name can only be meant as a type.
    pub(super) fn is_evident_type(&self, mut expr: &ast::Expr) -> bool {
        let is_class = |it: &ast::Expr| {
            let name = last_name(it);
            is_camel_case(name) || matches!(name, "bool" | "bytes" | "float" | "int" | "str")
        };
        let is_applied = |it: &ast::Expr| {
            let ast::Expr::Subscript(it) = it else { return false };
            self.is_from_typing(&it.value)
                || self.form(&it.value).is_some()
                || ["dict", "frozenset", "list", "set"].iter().any(|name| is_name(&it.value, name))
                || is_class(&it.value) && items(&it.slice).iter().all(is_class)
        };
        let mut is_union = false;
        while let ast::Expr::BinOp(ast::ExprBinOp { left, op: Operator::BitOr, right, .. }) = expr {
            if right.is_none_literal_expr() {
                return true;
            }
            if !(is_class(right) || is_applied(right)) {
                return false;
            }
            (expr, is_union) = (left, true);
        }
        is_applied(expr) || is_union && is_class(expr)
    }

    /// Lowers a type, and records the names in it.
    pub(super) fn ty(&mut self, expr: &ast::Expr) -> ExprId {
        if !self.out.descend(start(expr)) {
            return ExprId::UNKNOWN;
        }
        let ty = match expr {
            ast::Expr::Name(_) | ast::Expr::Attribute(_) => {
                let named = self.named_type(expr, ReferenceKind::Type);
                match self.form(expr) {
                    Some(Form::Any) => ExprId::UNKNOWN,
                    Some(Form::Never) => self.out.literal(Literal::Null, ""),
                    Some(Form::SelfType) => self.self_type(),
                    _ => named,
                }
            }
            ast::Expr::Subscript(subscript) => self.applied_type(subscript),
            ast::Expr::BinOp(it) if it.op == Operator::BitOr => self.union(expr),
            ast::Expr::StringLiteral(string) => self.quoted_type(string),
            ast::Expr::NoneLiteral(_) => self.out.literal(Literal::Null, ""),
            ast::Expr::List(ast::ExprList { elts, .. })
            | ast::Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                let items = self.types(elts);
                self.out.tuple(&items)
            }
            _ => {
                self.value_in_type(expr);
                ExprId::UNKNOWN
            }
        };
        self.out.ascend();
        ty
    }

    pub(super) fn types(&mut self, exprs: &[ast::Expr]) -> Exprs {
        exprs.iter().map(|expr| self.ty(expr)).collect()
    }

    /// One of several types.
    pub(super) fn any_type(&mut self, exprs: &[ast::Expr]) -> ExprId {
        let options = self.types(exprs);
        self.out.either(&options)
    }

    /// A value's own casts and lambdas must not add type parameters to the header around it.
    pub(super) fn value_in_type(&mut self, expr: &ast::Expr) -> ExprId {
        let generics = self.implied_generics.take();
        let value = self.value(expr);
        self.implied_generics = generics;
        value
    }

    fn named_type(&mut self, expr: &ast::Expr, kind: ReferenceKind) -> ExprId {
        let Some(at) = last_name_at(expr) else {
            self.value_in_type(expr);
            return ExprId::UNKNOWN;
        };
        let ty = match expr {
            ast::Expr::Attribute(attribute) if self.out.descend(at) => {
                let qualifier = self.named_type(&attribute.value, ReferenceKind::Read);
                self.out.ascend();
                self.out.member(qualifier, &attribute.attr, SPACE)
            }
            ast::Expr::Name(name) => self.type_name(name),
            _ => ExprId::UNKNOWN,
        };
        self.out.reference(kind, ty, at);
        ty
    }

    fn union(&mut self, mut expr: &ast::Expr) -> ExprId {
        let mut operands = Vec::new();
        while let ast::Expr::BinOp(ast::ExprBinOp { left, op: Operator::BitOr, right, .. }) = expr {
            operands.push(&**right);
            expr = left;
        }
        operands.push(expr);
        let options: Exprs = operands.into_iter().rev().map(|it| self.ty(it)).collect();
        self.out.either(&options)
    }

    /// A string that does not parse is a description, not an error.
    fn quoted_type(&mut self, string: &ast::ExprStringLiteral) -> ExprId {
        let part = string.as_single_part_string().filter(|it| it.value.len() <= MAX_QUOTED_BYTES);
        let Some(part) = part else { return ExprId::UNKNOWN };
        match ruff_python_parser::parse_string_annotation(self.out.source(), part) {
            Ok(parsed) => self.ty(parsed.expr()),
            Err(_) => ExprId::UNKNOWN,
        }
    }

    fn applied_type(&mut self, subscript: &ast::ExprSubscript) -> ExprId {
        let base = self.named_type(&subscript.value, ReferenceKind::Type);
        let arguments = items(&subscript.slice);
        match (self.form(&subscript.value), arguments) {
            (Some(Form::Union), _) => self.any_type(arguments),
            (Some(Form::Optional), [only]) => {
                let options = [self.ty(only), self.out.literal(Literal::Null, "")];
                self.out.either(&options)
            }
            (Some(Form::Wrapper | Form::ClassVar | Form::Final), [first, metadata @ ..]) => {
                for value in metadata {
                    self.value_in_type(value);
                }
                self.ty(first)
            }
            (Some(Form::Type), [only]) => {
                let instance = self.ty(only);
                self.out.expr(Expr::ClassOf(instance))
            }
            (Some(Form::Tuple), [item, ast::Expr::EllipsisLiteral(_)]) => {
                let item = self.ty(item);
                self.out.apply(base, &[item])
            }
            (Some(Form::Tuple), _) => {
                let items = self.types(arguments);
                self.out.tuple(&items)
            }
            (Some(Form::Callable), [parameters, result]) => self.callable(parameters, result),
            (Some(Form::Literal), _) => {
                let options: Exprs = arguments.iter().map(|it| self.literal_type(it)).collect();
                self.out.either(&options)
            }
            _ => {
                let arguments = self.types(arguments);
                self.out.apply(base, &arguments)
            }
        }
    }

    fn literal_type(&mut self, expr: &ast::Expr) -> ExprId {
        let value = self.value_in_type(expr);
        match self.out.facts()[value] {
            Expr::Literal { .. } => value,
            _ => self.out.expr(Expr::TypeOf(value)),
        }
    }

    fn callable(&mut self, parameters: &ast::Expr, result: &ast::Expr) -> ExprId {
        let (kind, declared) = match parameters {
            ast::Expr::List(list) => (ParameterKind::Positional, self.types(&list.elts)),
            // `...`, a `ParamSpec` or `Concatenate`.
            _ => {
                self.ty(parameters);
                (ParameterKind::Rest, Exprs::from_slice(&[ExprId::UNKNOWN]))
            }
        };
        let returns = Some(self.ty(result));
        let id = self.out.open_function(None, Receiver::None);
        self.out.close_function();
        let function = self.out.function_mut(id);
        function.returns = returns;
        function.parameters.extend(declared.into_iter().map(|ty| Parameter {
            name: StrId::EMPTY,
            kind,
            declared: Some(ty),
            default: None,
        }));
        self.out.expr(Expr::Lambda(id))
    }

    /// A result annotation: its type, and what it narrows the first argument to.
    pub(super) fn result_type(&mut self, expr: &ast::Expr) -> (ExprId, Option<ExprId>) {
        match expr {
            ast::Expr::Subscript(it) if self.form(&it.value) == Some(Form::Guard) => {
                self.named_type(&it.value, ReferenceKind::Type);
                (self.out.literal(Literal::Bool, ""), Some(self.ty(&it.slice)))
            }
            _ => (self.ty(expr), None),
        }
    }
}
