//! Types as they are written, and type parameters.

use codeweft_facts::{Expr, ExprId, GenericId, Literal, Meaning, ReferenceKind, ScopeKind, Space};

use super::{Lowering, parts, word};
use crate::builder::Nesting;
use crate::syntax::Node;

/// A type that ends in a name, to which no reference is recorded yet.
pub(super) struct TypeName<'t> {
    pub(super) ty: ExprId,
    /// The same without its type arguments.
    pub(super) bare: ExprId,
    pub(super) text: &'t str,
    pub(super) at: u32,
}

/// The name under which a type with so many type parameters is bound.
pub(super) fn with_arity(name: &str, arity: usize) -> String {
    if arity == 0 { name.to_owned() } else { format!("{name}`{arity}") }
}

/// The identifier of a simple name, and the list of its type arguments.
pub(super) fn split_name(name: Node<'_>) -> (Node<'_>, Option<Node<'_>>) {
    (name.child("identifier").unwrap_or(name), name.child("type_argument_list"))
}

impl Lowering<'_, '_> {
    pub(super) fn ty(&mut self, node: Node<'_>) -> ExprId {
        self.nested(node.start(), |it| it.spelled(node)).unwrap_or(ExprId::UNKNOWN)
    }

    /// The type in a node's `type` field, unless that is missing or `var`.
    pub(super) fn declared_type(&mut self, node: Node<'_>) -> Option<ExprId> {
        node.field("type")
            .filter(|ty| !ty.text().ends_with(" var") && ty.text() != "var")
            .map(|ty| self.ty(ty))
    }

    fn spelled(&mut self, node: Node<'_>) -> ExprId {
        if node.text() == "dynamic" {
            return ExprId::UNKNOWN;
        } else if let Some(name) = self.type_name(node, false) {
            self.builder.reference_as(ReferenceKind::Type, name.bare, name.text, name.at);
            return name.ty;
        }
        let inner = self.declared_type(node).unwrap_or(ExprId::UNKNOWN);
        match node.kind() {
            "predefined_type" if node.text() == "void" => self.builder.literal(Literal::Null, ""),
            "predefined_type" => self.builder.name(node.text(), node.start(), Space::TYPE),
            "array_type" => {
                node.field("rank").into_iter().for_each(|rank| self.statements(rank));
                self.builder.expr(Expr::ArrayOf(inner))
            }
            "pointer_type" => self.builder.expr(Expr::Pointer(inner)),
            "tuple_type" => {
                let typed = |it| {
                    (Node::field(it, "name"), self.declared_type(it).unwrap_or(ExprId::UNKNOWN))
                };
                let items: Vec<_> = parts(node).map(typed).collect();
                self.tuple_type(&items)
            }
            _ => inner,
        }
    }

    /// A tuple type, which has its named items as members too.
    pub(super) fn tuple_type(&mut self, items: &[(Option<Node<'_>>, ExprId)]) -> ExprId {
        let types: Vec<ExprId> = items.iter().map(|item| item.1).collect();
        let tuple = self.builder.tuple(&types);
        if items.iter().all(|item| item.0.is_none()) {
            return tuple;
        }
        let named = self.object_type(items);
        self.builder.both(&[tuple, named])
    }

    /// A type without a name, by the names and types of its members.
    pub(super) fn object_type(&mut self, members: &[(Option<Node<'_>>, ExprId)]) -> ExprId {
        let scope = self.builder.open_scope(ScopeKind::Object);
        for (name, ty) in members.iter().filter_map(|&(name, ty)| Some((name?, ty))) {
            let name = self.builder.intern(word(name));
            self.builder.bind(
                name,
                Space::VALUE,
                0,
                Meaning::Local { declared: Some(ty), value: None },
            );
        }
        self.builder.close_scope();
        self.builder.expr(Expr::Object(scope))
    }

    /// Lowers a node if it is a name. That of a `using` starts at no scope: it is `is_rooted`.
    pub(super) fn type_name<'t>(
        &mut self,
        node: Node<'t>,
        is_rooted: bool,
    ) -> Option<TypeName<'t>> {
        let (qualifier, last) = match node.kind() {
            "identifier" | "generic_name" => (None, node),
            "qualified_name" => (node.field("qualifier"), node.field("name")?),
            "alias_qualified_name" => return self.type_name(node.field("name")?, true),
            _ => return None,
        };
        let holder = qualifier.map(|qualifier| {
            let name = self.nested(node.start(), |it| it.type_name(qualifier, is_rooted)).flatten();
            let Some(name) = name else { return ExprId::UNKNOWN };
            if !is_rooted {
                self.builder.reference_as(ReferenceKind::Type, name.bare, name.text, name.at);
            }
            name.ty
        });
        let (identifier, arguments) = split_name(last);
        let (text, at) = (word(identifier), identifier.start());
        let bound_as = with_arity(text, arguments.map_or(0, arity));
        let bare = match holder {
            Some(holder) => self.builder.member(holder, &bound_as, Space::TYPE),
            None if is_rooted => self.builder.module(&bound_as),
            None => self.builder.name(&bound_as, at, Space::TYPE),
        };
        Some(TypeName { ty: self.applied(bare, arguments), bare, text, at })
    }

    pub(super) fn applied(&mut self, base: ExprId, arguments: Option<Node<'_>>) -> ExprId {
        let arguments: Vec<ExprId> =
            arguments.into_iter().flat_map(parts).map(|it| self.ty(it)).collect();
        self.builder.apply(base, &arguments)
    }

    /// A type of the `System` namespaces, with its type arguments.
    pub(super) fn system_type(&mut self, path: &str, arguments: &[ExprId]) -> ExprId {
        let system = self.builder.module("System");
        let ty = path
            .split('.')
            .fold(system, |holder, name| self.builder.member(holder, name, Space::TYPE));
        self.builder.apply(ty, arguments)
    }

    /// Binds the type parameters of a declaration in the current scope, with their constraints.
    pub(super) fn type_parameters(&mut self, declaration: Node<'_>) -> Vec<GenericId> {
        let list = declaration.child("type_parameter_list").into_iter().flat_map(parts);
        let names: Vec<&str> = list.filter_map(|it| it.field("name")).map(word).collect();
        let bind = |name: &&str| {
            let name = self.builder.intern(name);
            self.builder.bind_generic(name)
        };
        let generics: Vec<GenericId> = names.iter().map(bind).collect();
        for clause in
            parts(declaration).filter(|it| it.kind() == "type_parameter_constraints_clause")
        {
            let bounds: Vec<ExprId> =
                parts(clause).filter_map(|it| self.declared_type(it)).collect();
            let name = clause.child("identifier").map(word);
            if let Some(position) = names.iter().position(|&it| Some(it) == name)
                && !bounds.is_empty()
            {
                self.builder.generic_mut(generics[position]).bound =
                    Some(self.builder.both(&bounds));
            }
        }
        generics
    }
}

/// The length of a list of type arguments or parameters, which `typeof(Map<,>)` leaves blank.
pub(super) fn arity(list: Node<'_>) -> usize {
    list.children().filter(|it| it.kind() == ",").count() + 1
}
