//! The assignments with which CommonJS exports.

use codeweft_facts::ExprId;
use oxc_ast::ast::{AssignmentExpression, AssignmentTarget, Expression};
use oxc_span::GetSpan;

use super::definitions::Header;
use super::modules::WHOLE_MODULE;
use super::{Lowerer, VALUE_AND_TYPE};

impl Lowerer<'_, '_> {
    /// Lowers an assignment to `module.exports`, or to a property of it or of `exports`.
    pub(super) fn commonjs_export(
        &mut self,
        assignment: &AssignmentExpression<'_>,
    ) -> Option<ExprId> {
        let (name, name_span) = self.exported_name(&assignment.left)?;
        let mut value = &assignment.right;
        while let Expression::AssignmentExpression(inner) = value
            && matches!(inner.left.get_identifier_name(), Some("exports"))
            && name == WHOLE_MODULE
        {
            value = &inner.right;
        }
        // Compilers announce every export with `exports.a = exports.b = void 0`.
        let mut last = value;
        while let Expression::AssignmentExpression(inner) = last {
            last = &inner.right;
        }
        if last.is_void() {
            self.exports();
            return Some(ExprId::UNKNOWN);
        }
        let symbol_name = if name == WHOLE_MODULE { "exports" } else { name };
        let header = Header::new(self.builder.intern(symbol_name), name_span, assignment.span);
        Some(self.export_value(name, header, value))
    }

    /// The value in `const name = module.exports = value`, having exported the variable itself.
    pub(super) fn without_exports<'t, 'a>(
        &mut self,
        mut value: &'t Expression<'a>,
        variable: &str,
        at: u32,
    ) -> &'t Expression<'a> {
        while let Expression::AssignmentExpression(assignment) = value {
            if let Some((name, _)) = self.exported_name(&assignment.left) {
                let name = self.builder.intern(name);
                let target = self.builder.name(variable, at, VALUE_AND_TYPE);
                self.export_alias(name, target);
            } else if assignment.left.get_identifier_name() != Some("exports") {
                break;
            }
            value = &assignment.right;
        }
        value
    }

    /// `exports.name` or `module.exports.name`, read by the file that exports it.
    pub(super) fn own_export(&mut self, object: &Expression<'_>, name: &str) -> Option<ExprId> {
        self.is_exports_object(object).then(|| self.export_named(name, object.span().start))
    }

    fn is_exports_object(&self, object: &Expression<'_>) -> bool {
        match object {
            Expression::Identifier(id) => id.name == "exports" && !self.is_es_module,
            Expression::StaticMemberExpression(member) => {
                member.property.name == "exports" && member.object.is_specific_id("module")
            }
            _ => false,
        }
    }

    /// The name that a CommonJS assignment exports, and where it stands.
    fn exported_name<'a>(
        &self,
        target: &AssignmentTarget<'a>,
    ) -> Option<(&'a str, oxc_span::Span)> {
        let member = target.as_member_expression()?;
        let (span, name) = member.static_property_info()?;
        if name == "exports" && member.object().is_specific_id("module") {
            return Some((WHOLE_MODULE, span));
        }
        (self.is_exports_object(member.object()) && name != "__esModule").then_some((name, span))
    }
}
