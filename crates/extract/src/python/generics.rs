//! Type parameters, written in brackets or implied by the `TypeVar`s that a header mentions.
//!
//! Each class or function gets parameters of its own, so that two which share a `TypeVar` are
//! substituted apart. They live in a block around it, where its annotations see them without seeing
//! its value parameters.

use codeweft_facts::{GenericId, ScopeId, ScopeKind, StrId};
use ruff_python_ast::{self as ast, TypeParam};

use super::Lowering;
use super::names::Bound;
use super::syntax::items;

impl Lowering<'_, '_> {
    /// Starts a header. Until [`Self::end_header`], type variables become its parameters.
    pub(super) fn begin_header(&mut self, written: Option<&ast::TypeParams>) {
        self.implied_generics = Some(Vec::new());
        let written = written.map_or(&[][..], |it| &it.type_params);
        for parameter in written {
            let name = self.out.intern(parameter.name());
            self.imply_generic(name, None);
        }
        let generics = self.implied_generics.clone().unwrap_or_default();
        for (parameter, generic) in written.iter().zip(generics) {
            if let TypeParam::TypeVar(ast::TypeParamTypeVar { bound: Some(bound), .. }) = parameter
            {
                self.out.generic_mut(generic).bound = Some(self.any_type(items(bound)));
            }
            self.out.generic_mut(generic).default = parameter.default().map(|it| self.ty(it));
        }
    }

    /// The header's type parameters. Their block stays open; the caller restores its scope.
    pub(super) fn end_header(&mut self) -> Vec<GenericId> {
        self.self_variable = None;
        self.implied_generics.take().unwrap_or_default()
    }

    /// Makes `name` a parameter of the open header, if there is one, and returns its scope.
    pub(super) fn imply_generic(
        &mut self,
        name: StrId,
        variable: Option<GenericId>,
    ) -> Option<ScopeId> {
        let generics = self.implied_generics.as_mut()?;
        if generics.is_empty() {
            self.out.open_scope(ScopeKind::Block);
        }
        let generic = self.out.bind_generic(name);
        if let Some(variable) = variable {
            *self.out.generic_mut(generic) = self.out.facts()[variable];
        }
        generics.push(generic);
        self.names.insert((self.out.scope(), name), Bound::TypeParameter);
        Some(self.out.scope())
    }

    /// The arguments of `Generic[...]` or `Protocol[...]`, which are type variables even if imported.
    pub(super) fn declare_generics(&mut self, arguments: &[ast::Expr]) {
        for argument in arguments {
            if let ast::Expr::Name(name) = argument {
                let name = self.out.intern(&name.id);
                if matches!(self.look_up(name), None | Some(Bound::Other)) {
                    self.imply_generic(name, None);
                }
            }
            self.ty(argument);
        }
    }

    /// `name = TypeVar("name", ...)`, and likewise `ParamSpec` and `TypeVarTuple`.
    pub(super) fn type_variable(&mut self, name: StrId, arguments: &ast::Arguments) {
        let keyword = |name| arguments.find_keyword(name).map(|keyword| &keyword.value);
        let constraints = arguments.args.get(1..).unwrap_or_default();
        let bounds = keyword("bound").map_or(constraints, std::slice::from_ref);
        let bound = (!bounds.is_empty()).then(|| self.any_type(bounds));
        let default = keyword("default").map(|default| self.ty(default));
        let id = self.out.bind_generic(name);
        let generic = self.out.generic_mut(id);
        (generic.bound, generic.default) = (bound, default);
        self.names.insert((self.out.scope(), name), Bound::TypeVariable(id));
    }
}
