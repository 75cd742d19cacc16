//! What expressions evaluate to.

use codeweft_facts::{Def, FunctionId, GenericId, ScopeId};

use crate::names::Name;
use crate::namespaces::NamespaceId;
use crate::tree::InFile;

/// The type of a value.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ty<'a> {
    /// Anything. A member of it is an unresolved site.
    Unknown,
    /// No value, or only null. It vanishes from a union.
    Null,
    /// Something of a library that no stub describes: the key of its type's name, or 0, and its type
    /// arguments. A member of it is outside the project.
    Foreign(u32, &'a [Ty<'a>]),
    /// A module or a name space.
    Module(Module),
    /// A type itself, by the type of its instances.
    Class(&'a Ty<'a>),
    /// An instance of a named type, with type arguments.
    Instance(Def, &'a [Ty<'a>]),
    /// A type parameter.
    Param(InFile<GenericId>),
    /// The receiver's own type, which is at least this one.
    This(&'a Ty<'a>),
    /// An associated type of something that is not known yet: `T::Item`.
    Projection(&'a Named<'a>),
    /// Among type arguments, the value of an associated type: `Item = T`.
    Associated(&'a Named<'a>),
    /// A function with its overloads.
    Function(&'a [Bound<'a>]),
    /// A lambda or a function type.
    Lambda(InFile<FunctionId>, Env<'a>),
    /// An object literal, or a type without a name.
    Object(InFile<ScopeId>, Env<'a>),
    /// A tuple, or several results.
    Tuple(&'a [Ty<'a>]),
    /// One of several.
    Union(&'a [Ty<'a>]),
    /// All of several.
    Both(&'a [Ty<'a>]),
    /// A pointer or reference.
    Pointer(&'a Ty<'a>),
    /// An array, in a language that has no class for it.
    Array(&'a Ty<'a>),
    /// The keys and values of a map, in a language that has no class for it.
    Map(&'a [Ty<'a>; 2]),
}

/// A type with the name of an associated type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Named<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) ty: Ty<'a>,
}

/// Something that holds names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Module {
    /// A file, or a module written inside one.
    Scope(InFile<ScopeId>),
    /// What many files share.
    Namespace(NamespaceId),
}

/// What stands for a type until it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    This,
    Param(InFile<GenericId>),
}

/// The types that slots stand for. The first entry for a slot counts.
pub(crate) type Env<'a> = &'a [(Slot, Ty<'a>)];

/// A definition, as it was reached.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound<'a> {
    pub(crate) def: Def,
    /// The receiver, and the type arguments of whatever holds the definition.
    pub(crate) env: Env<'a>,
    /// Whether it was reached through its type, so that a method has no receiver yet.
    pub(crate) through_type: bool,
}

impl Bound<'_> {
    pub(crate) fn plain(def: Def) -> Self {
        Self { def, env: &[], through_type: false }
    }
}

/// What a name or a member refers to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Entity<'a> {
    /// It could not be found.
    Missing,
    /// Something that is no definition: a local variable, a module, a library's member.
    Value(Ty<'a>),
    /// One definition, or its overloads. Never empty.
    Symbols(&'a [Bound<'a>]),
    /// A variable whose type at this place is better known than its definition says.
    Refined(Def, &'a Ty<'a>),
    /// One of several, as the receiver is a union.
    Either(&'a [Entity<'a>]),
}

impl Entity<'_> {
    /// Something of a library.
    pub(crate) const FOREIGN: Self = Self::Value(Ty::FOREIGN);

    pub(crate) fn is_missing(self) -> bool {
        matches!(self, Self::Missing)
    }

    pub(crate) fn is_foreign(self) -> bool {
        matches!(self, Self::Value(Ty::Foreign(..)))
    }

    /// Itself, or what `other` finds if it is missing.
    pub(crate) fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_missing() { other() } else { self }
    }

    /// The first definition that it refers to.
    pub(crate) fn def(self) -> Option<Def> {
        match self {
            Self::Symbols(bounds) => Some(bounds.first()?.def),
            Self::Refined(def, _) => Some(def),
            _ => None,
        }
    }

    /// A library's thing of a known name.
    pub(crate) fn foreign(name: Name<'_>) -> Self {
        Self::Value(Ty::Foreign(name.key, &[]))
    }

    pub(crate) fn scope(scope: InFile<ScopeId>) -> Self {
        Self::Value(Ty::Module(Module::Scope(scope)))
    }

    pub(crate) fn namespace(namespace: NamespaceId) -> Self {
        Self::Value(Ty::Module(Module::Namespace(namespace)))
    }
}

/// Types are compared to this depth only, since they may be shared and exponentially large.
const COMPARED_LEVELS: u32 = 3;

impl<'a> Ty<'a> {
    /// Something of a library, of no known type.
    pub(crate) const FOREIGN: Self = Self::Foreign(0, &[]);

    pub(crate) fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// Whether it says nothing about members.
    pub(crate) fn is_vague(self) -> bool {
        matches!(self, Self::Unknown | Self::Null)
    }

    /// Itself, or what `other` gives if it is unknown.
    pub(crate) fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_unknown() { other() } else { self }
    }

    /// The type behind any pointers.
    pub(crate) fn pointee(mut self) -> Self {
        while let Self::Pointer(inner) = self {
            self = *inner;
        }
        self
    }

    /// The type behind any pointers, with a receiver seen as its declared type.
    pub(crate) fn bare(mut self) -> Self {
        while let Self::Pointer(inner) | Self::This(inner) = self {
            self = *inner;
        }
        self
    }

    /// The named type that it is an instance of.
    pub(crate) fn def(self) -> Option<Def> {
        match self.bare() {
            Self::Instance(def, _) => Some(def),
            _ => None,
        }
    }

    /// The types that it is made of.
    pub(crate) fn parts(self) -> &'a [Self] {
        match self {
            Self::Foreign(_, parts)
            | Self::Instance(_, parts)
            | Self::Tuple(parts)
            | Self::Union(parts)
            | Self::Both(parts) => parts,
            Self::Class(only) | Self::This(only) | Self::Pointer(only) | Self::Array(only) => {
                std::slice::from_ref(only)
            }
            Self::Projection(named) | Self::Associated(named) => std::slice::from_ref(&named.ty),
            Self::Map(pair) => pair,
            _ => &[],
        }
    }

    /// One of its type arguments.
    pub(crate) fn argument(self, position: usize) -> Self {
        self.bare().parts().get(position).copied().unwrap_or(Self::Unknown)
    }

    /// Whether two types are the same, as far as is worth looking.
    pub(crate) fn is_same(self, other: Self) -> bool {
        self.is_same_within(other, COMPARED_LEVELS)
    }

    fn is_same_within(self, other: Self, levels: u32) -> bool {
        let is_same_head = match (self, other) {
            (Self::Foreign(a, _), Self::Foreign(b, _)) => a == b,
            (Self::Module(a), Self::Module(b)) => a == b,
            (Self::Instance(a, _), Self::Instance(b, _)) => a == b,
            (Self::Param(a), Self::Param(b)) => a == b,
            (Self::Projection(a), Self::Projection(b))
            | (Self::Associated(a), Self::Associated(b)) => a.name == b.name,
            (Self::Function(a), Self::Function(b)) => a[0].def == b[0].def,
            (Self::Lambda(a, _), Self::Lambda(b, _)) => a == b,
            (Self::Object(a, _), Self::Object(b, _)) => a == b,
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        };
        let (ours, theirs) = (self.parts(), other.parts());
        let is_same_part = |(a, b): (&Self, &Self)| a.is_same_within(*b, levels - 1);
        is_same_head
            && ours.len() == theirs.len()
            && (levels == 0 || ours.iter().zip(theirs).all(is_same_part))
    }

    /// Whether it, or a type that it is made of, passes a test.
    pub(crate) fn has(self, test: &impl Fn(Self) -> bool) -> bool {
        self.has_within(test, COMPARED_LEVELS + 2)
    }

    fn has_within(self, test: &impl Fn(Self) -> bool, levels: u32) -> bool {
        test(self) || levels > 0 && self.parts().iter().any(|it| it.has_within(test, levels - 1))
    }
}
