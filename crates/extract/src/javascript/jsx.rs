//! JSX. An element that names a component is a call of it, with one object of its attributes.

use codeweft_facts::{Expr, ExprId, Literal, ReferenceKind, ScopeId, Space};
use oxc_ast::ast::{
    JSXAttributeItem, JSXAttributeValue, JSXChild, JSXElement, JSXElementName, JSXExpression,
    JSXMemberExpression, JSXMemberExpressionObject,
};
use oxc_span::GetSpan;

use super::Lowerer;
use super::chains::Operand;
use crate::builder::Nesting;

impl Lowerer<'_, '_> {
    pub(super) fn element(&mut self, element: &JSXElement<'_>) -> ExprId {
        let tag = &element.opening_element;
        let component = match &tag.name {
            JSXElementName::IdentifierReference(id) => Some(self.identifier(id)),
            JSXElementName::MemberExpression(member) => Some(self.dotted_tag(member)),
            _ => None,
        };
        let has_props = component.is_some() && !tag.attributes.is_empty();
        let props = has_props.then(|| self.object_scope());
        for attribute in &tag.attributes {
            self.attribute(attribute, props);
        }
        self.children(&element.children);
        let Some(component) = component else { return ExprId::UNKNOWN };
        let callee = self.apply(component.value, tag.type_arguments.as_deref());
        let props = props.map(|props| self.builder.expr(Expr::Object(props)));
        let value = self.builder.call(callee, props.as_slice());
        self.refer(Operand { value, ..component }, ReferenceKind::Call);
        // An element describes a call; it is not the call's result.
        ExprId::UNKNOWN
    }

    fn dotted_tag(&mut self, mut member: &JSXMemberExpression<'_>) -> Operand {
        let mut names = vec![&member.property];
        let start = loop {
            match &member.object {
                JSXMemberExpressionObject::IdentifierReference(id) => break self.identifier(id),
                JSXMemberExpressionObject::ThisExpression(_) => {
                    break Operand::unnamed(self.this());
                }
                JSXMemberExpressionObject::MemberExpression(inner) => member = inner,
            }
            names.push(&member.property);
        };
        names.into_iter().rev().fold(start, |before, name| {
            let object = self.refer(before, ReferenceKind::Read);
            Operand::named(self.builder.member(object, &name.name, Space::VALUE), name.span.start)
        })
    }

    fn attribute(&mut self, attribute: &JSXAttributeItem<'_>, props: Option<ScopeId>) {
        match attribute {
            JSXAttributeItem::Attribute(attribute) => {
                let value = match &attribute.value {
                    Some(JSXAttributeValue::StringLiteral(text)) if props.is_some() => {
                        self.builder.literal(Literal::String, &text.value)
                    }
                    Some(JSXAttributeValue::ExpressionContainer(it)) => self.hole(&it.expression),
                    Some(JSXAttributeValue::Element(it)) => {
                        self.nested(it.span.start, |this| this.element(it));
                        ExprId::UNKNOWN
                    }
                    Some(JSXAttributeValue::Fragment(it)) => {
                        self.children(&it.children);
                        ExprId::UNKNOWN
                    }
                    Some(JSXAttributeValue::StringLiteral(_)) | None => ExprId::UNKNOWN,
                };
                if let Some(props) = props {
                    let name = self.builder.intern(&attribute.name.get_identifier().name);
                    self.bind_property(props, name, value);
                }
            }
            JSXAttributeItem::SpreadAttribute(spread) => {
                let source = self.expression(&spread.argument);
                if let Some(props) = props {
                    self.builder.glob(props, source);
                }
            }
        }
    }

    pub(super) fn children(&mut self, children: &[JSXChild<'_>]) {
        for child in children {
            self.nested(child.span().start, |this| match child {
                JSXChild::Text(_) => {}
                JSXChild::Element(element) => _ = this.element(element),
                JSXChild::Fragment(fragment) => this.children(&fragment.children),
                JSXChild::ExpressionContainer(hole) => _ = this.hole(&hole.expression),
                JSXChild::Spread(spread) => _ = this.expression(&spread.expression),
            });
        }
    }

    fn hole(&mut self, content: &JSXExpression<'_>) -> ExprId {
        content.as_expression().map_or(ExprId::UNKNOWN, |it| self.expression(it))
    }
}
