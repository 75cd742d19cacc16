//! Type expressions.

use codeweft_facts::{Expr, ExprId, Literal, Meaning, Receiver, ReferenceKind, ScopeKind, Space};
use oxc_ast::ast::{
    TSImportType, TSImportTypeQualifier, TSLiteral, TSMappedType, TSTupleElement, TSType,
    TSTypeName, TSTypeOperatorOperator, TSTypeParameterInstantiation, TSTypeQuery,
    TSTypeQueryExprName,
};
use oxc_span::GetSpan;

use super::Lowerer;
use super::chains::Operand;
use super::functions::Callable;
use super::type_declarations::INDEX_SIGNATURE;
use crate::builder::Nesting;

impl Lowerer<'_, '_> {
    pub(super) fn ty(&mut self, ty: &TSType<'_>) -> ExprId {
        self.nested(ty.span().start, |this| this.type_form(ty)).unwrap_or(ExprId::UNKNOWN)
    }

    fn type_form(&mut self, ty: &TSType<'_>) -> ExprId {
        let mut keyword = |name| self.builder.name(name, ty.span().start, Space::TYPE);
        match ty {
            TSType::TSStringKeyword(_) => keyword("string"),
            TSType::TSNumberKeyword(_) => keyword("number"),
            TSType::TSBooleanKeyword(_) => keyword("boolean"),
            TSType::TSBigIntKeyword(_) => keyword("bigint"),
            TSType::TSSymbolKeyword(_) => keyword("symbol"),
            TSType::TSObjectKeyword(_) => keyword("object"),
            TSType::TSTypePredicate(predicate) => {
                let boolean = keyword("boolean");
                predicate.type_annotation.iter().for_each(|it| _ = self.ty(&it.type_annotation));
                boolean
            }
            TSType::TSTemplateLiteralType(template) => {
                let string = keyword("string");
                template.types.iter().for_each(|it| _ = self.ty(it));
                string
            }
            TSType::TSNullKeyword(_)
            | TSType::TSUndefinedKeyword(_)
            | TSType::TSVoidKeyword(_)
            | TSType::TSNeverKeyword(_) => self.builder.literal(Literal::Null, ""),
            TSType::TSAnyKeyword(_)
            | TSType::TSUnknownKeyword(_)
            | TSType::TSIntrinsicKeyword(_)
            | TSType::JSDocUnknownType(_) => ExprId::UNKNOWN,
            TSType::TSThisType(_) => self.builder.expr(Expr::SelfType(self.builder.scope())),
            TSType::TSTypeReference(reference) => {
                let name = self.type_name(&reference.type_name, Space::TYPE);
                let base = self.refer(name, ReferenceKind::Type);
                self.apply(base, reference.type_arguments.as_deref())
            }
            TSType::TSArrayType(array) => {
                let item = self.ty(&array.element_type);
                self.builder.expr(Expr::ArrayOf(item))
            }
            TSType::TSTupleType(tuple) => {
                self.gather(&tuple.element_types, Self::tuple_element, |b, items| b.tuple(items))
            }
            TSType::TSNamedTupleMember(member) => self.tuple_element(&member.element_type),
            TSType::TSUnionType(union) => self.gather(&union.types, Self::ty, |b, it| b.either(it)),
            TSType::TSIntersectionType(all) => {
                self.gather(&all.types, Self::ty, |b, it| b.both(it))
            }
            TSType::TSLiteralType(literal) => self.literal_type(&literal.literal),
            TSType::TSFunctionType(it) => {
                if let Some(this) =
                    it.this_param.as_ref().and_then(|it| it.type_annotation.as_ref())
                    && it.type_parameters.is_none()
                {
                    self.ty(&this.type_annotation);
                }
                let generics = it.type_parameters.as_deref();
                let callable = Callable::signature(generics, &it.params, Some(&it.return_type));
                let function = self.function(None, &callable, Receiver::None);
                self.builder.expr(Expr::Lambda(function))
            }
            TSType::TSConstructorType(it) => {
                let generics = it.type_parameters.as_deref();
                let callable = Callable::signature(generics, &it.params, Some(&it.return_type));
                let function = self.function(None, &callable, Receiver::None);
                let instance = self.builder.facts()[function].returns.unwrap_or(ExprId::UNKNOWN);
                self.builder.expr(Expr::ClassOf(instance))
            }
            TSType::TSTypeLiteral(literal) => {
                let members = self.builder.open_scope(ScopeKind::Object);
                self.signatures(&literal.members);
                self.builder.close_scope();
                self.builder.expr(Expr::Object(members))
            }
            TSType::TSIndexedAccessType(access) => {
                let (object, index) = (self.ty(&access.object_type), self.ty(&access.index_type));
                self.builder.expr(Expr::Index { object, index })
            }
            TSType::TSTypeOperatorType(operation) => {
                let operand = self.ty(&operation.type_annotation);
                match operation.operator {
                    TSTypeOperatorOperator::Keyof => {
                        self.builder.name("string", operation.span.start, Space::TYPE)
                    }
                    _ => operand,
                }
            }
            TSType::TSTypeQuery(query) => self.type_query(query),
            TSType::TSImportType(import) => self.import_type(import, Space::TYPE),
            TSType::TSMappedType(mapped) => self.in_block(true, |this| this.mapped_type(mapped)),
            TSType::TSConditionalType(choice) => self.in_block(true, |this| {
                this.ty(&choice.check_type);
                this.ty(&choice.extends_type);
                let options = [this.ty(&choice.true_type), this.ty(&choice.false_type)];
                this.builder.either(&options)
            }),
            TSType::TSInferType(infer) => {
                self.inferred_type(&infer.type_parameter.name.name);
                infer.type_parameter.constraint.as_ref().map_or(ExprId::UNKNOWN, |it| self.ty(it))
            }
            TSType::TSParenthesizedType(inner) => self.ty(&inner.type_annotation),
            TSType::JSDocNullableType(inner) => self.ty(&inner.type_annotation),
            TSType::JSDocNonNullableType(inner) => self.ty(&inner.type_annotation),
        }
    }

    /// Binds the name of `infer T` in the block of the conditional type around it.
    fn inferred_type(&mut self, name: &str) {
        let (facts, inner) = (self.builder.facts(), self.builder.scope());
        let mut scopes = std::iter::successors(Some(inner), |&scope| facts[scope].parent);
        let block = scopes.find(|&scope| facts[scope].kind == ScopeKind::Block);
        self.builder.switch_scope(block.unwrap_or(inner));
        let name = self.builder.intern(name);
        self.builder.bind_generic(name);
        self.builder.switch_scope(inner);
    }

    /// `base<arguments>`.
    pub(super) fn apply(
        &mut self,
        base: ExprId,
        arguments: Option<&TSTypeParameterInstantiation<'_>>,
    ) -> ExprId {
        let Some(arguments) = arguments else { return base };
        self.gather(&arguments.params, Self::ty, |builder, types| builder.apply(base, types))
    }

    /// A dotted name, every part of which is looked up in `space`.
    pub(super) fn type_name(&mut self, mut name: &TSTypeName<'_>, space: Space) -> Operand {
        let mut parts = Vec::new();
        let start = loop {
            match name {
                TSTypeName::IdentifierReference(id) => {
                    let at = id.span.start;
                    break Operand::named(self.builder.name(&id.name, at, space), at);
                }
                TSTypeName::ThisExpression(_) => break Operand::unnamed(self.this()),
                TSTypeName::QualifiedName(path) => {
                    parts.push(&path.right);
                    name = &path.left;
                }
            }
        };
        parts.into_iter().rev().fold(start, |before, part| {
            let object = self.refer(before, ReferenceKind::Read);
            Operand::named(self.builder.member(object, &part.name, space), part.span.start)
        })
    }

    /// The type of one item of a list type.
    pub(super) fn item_type(&mut self, list: ExprId, at: u32) -> ExprId {
        let facts = self.builder.facts();
        match facts[list] {
            Expr::Unknown => ExprId::UNKNOWN,
            Expr::ArrayOf(item) => item,
            Expr::Apply { base, arguments }
                if facts
                    .last_name(base)
                    .is_some_and(|name| matches!(&facts[name], "Array" | "ReadonlyArray")) =>
            {
                facts[arguments][0]
            }
            _ => {
                let index = self.builder.name("number", at, Space::TYPE);
                self.builder.expr(Expr::Index { object: list, index })
            }
        }
    }

    fn tuple_element(&mut self, element: &TSTupleElement<'_>) -> ExprId {
        match element {
            TSTupleElement::TSOptionalType(optional) => self.ty(&optional.type_annotation),
            TSTupleElement::TSRestType(rest) => {
                let items = self.ty(&rest.type_annotation);
                self.builder.expr(Expr::Spread(items))
            }
            _ => element.as_ts_type().map_or(ExprId::UNKNOWN, |ty| self.ty(ty)),
        }
    }

    fn literal_type(&mut self, literal: &TSLiteral<'_>) -> ExprId {
        match literal {
            TSLiteral::StringLiteral(it) => self.builder.literal(Literal::String, &it.value),
            TSLiteral::TemplateLiteral(_) => self.builder.literal(Literal::String, ""),
            TSLiteral::BooleanLiteral(_) => self.builder.literal(Literal::Bool, ""),
            TSLiteral::NumericLiteral(it) => self.number(it.span),
            TSLiteral::BigIntLiteral(_) | TSLiteral::UnaryExpression(_) => {
                self.builder.literal(Literal::Integer, "")
            }
        }
    }

    /// `typeof a.b`.
    fn type_query(&mut self, query: &TSTypeQuery<'_>) -> ExprId {
        let value = if let TSTypeQueryExprName::TSImportType(import) = &query.expr_name {
            self.import_type(import, Space::VALUE)
        } else if let Some(name) = query.expr_name.as_ts_type_name() {
            let name = self.type_name(name, Space::VALUE);
            self.refer(name, ReferenceKind::Read)
        } else {
            ExprId::UNKNOWN
        };
        let value = self.apply(value, query.type_arguments.as_deref());
        self.builder.expr(Expr::TypeOf(value))
    }

    /// `import("m").a.b`.
    fn import_type(&mut self, import: &TSImportType<'_>, space: Space) -> ExprId {
        let mut parts = Vec::new();
        let mut qualifier = import.qualifier.as_ref();
        while let Some(path) = qualifier {
            let (name, rest) = match path {
                TSImportTypeQualifier::Identifier(name) => (&**name, None),
                TSImportTypeQualifier::QualifiedName(path) => (&path.right, Some(&path.left)),
            };
            parts.push(name);
            qualifier = rest;
        }
        let module = self.imported_module(&import.source);
        let target = parts.into_iter().rev().fold(module, |object, part| {
            let member = self.builder.member(object, &part.name, space);
            self.refer(Operand::named(member, part.span.start), ReferenceKind::Type)
        });
        self.apply(target, import.type_arguments.as_deref())
    }

    /// A type that maps the keys of `T` has the members of `T`; any other is a dictionary.
    fn mapped_type(&mut self, mapped: &TSMappedType<'_>) -> ExprId {
        let key = self.builder.intern(&mapped.key.name);
        self.builder.bind_generic(key);
        let source = match &mapped.constraint {
            TSType::TSTypeOperatorType(keys) if keys.operator == TSTypeOperatorOperator::Keyof => {
                Some(self.ty(&keys.type_annotation))
            }
            keys => {
                self.ty(keys);
                None
            }
        };
        let is_renamed = mapped.name_type.as_ref().map(|it| self.ty(it)).is_some();
        let declared = mapped.type_annotation.as_ref().map(|it| self.ty(it));
        source.filter(|_| !is_renamed).unwrap_or_else(|| {
            let (members, name) = (self.object_scope(), self.builder.intern(INDEX_SIGNATURE));
            let meaning = Meaning::Local { declared, value: None };
            self.builder.bind_in(members, name, Space::VALUE, 0, meaning);
            self.builder.expr(Expr::Object(members))
        })
    }
}
