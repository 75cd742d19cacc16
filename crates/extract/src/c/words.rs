//! What a word is: a keyword of some class, or a name that may look like a macro's.

use crate::tokens::{Kind, Token};

/// The part that a word plays in the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    /// The token is no word.
    None,
    /// An identifier.
    Name,
    /// `int`, `unsigned`, `void`, `auto`.
    Primitive,
    /// `struct`, `union`, `enum`, `class`.
    Tag,
    /// `typeof` and `decltype`.
    TypeOf,
    /// `const` and others that may stand anywhere in a type.
    Qualifier,
    /// `static`, `typedef`, `inline` and others that describe what is declared.
    Storage,
    /// `__attribute__` and others that take a group and say nothing about the type.
    Attribute,
    /// `asm`.
    Asm,
    /// `operator`.
    Operator,
    /// `template`, `namespace`, `using` and the access labels.
    Declaration,
    /// A keyword that starts a statement.
    Statement,
    /// A keyword that starts an expression.
    Expression,
    /// An operator that is spelt as a word.
    Infix,
}

impl Word {
    #[inline]
    pub(super) fn of(token: &Token, source: &str, is_cpp: bool) -> Self {
        if token.kind != Kind::Word {
            return Self::None;
        }
        let text = source.as_bytes().get(token.span().range()).unwrap_or_default();
        match Self::in_c(text) {
            Self::Name if is_cpp => Self::in_cpp(text),
            word => word,
        }
    }

    fn in_c(text: &[u8]) -> Self {
        match text {
            b"void" | b"char" | b"short" | b"int" | b"long" | b"float" | b"double" | b"signed"
            | b"unsigned" | b"auto" | b"_Bool" | b"_Complex" | b"__int128" | b"__signed__"
            | b"__auto_type" => Self::Primitive,
            b"struct" | b"union" | b"enum" => Self::Tag,
            b"typeof" | b"__typeof" | b"__typeof__" | b"typeof_unqual" => Self::TypeOf,
            b"const" | b"volatile" | b"restrict" | b"__const" | b"__restrict" | b"__restrict__"
            | b"__volatile__" => Self::Qualifier,
            b"static" | b"extern" | b"typedef" | b"inline" | b"register" | b"constexpr"
            | b"thread_local" | b"_Thread_local" | b"__thread" | b"_Noreturn" | b"__inline"
            | b"__inline__" | b"__forceinline" => Self::Storage,
            b"__attribute__" | b"__attribute" | b"__declspec" | b"alignas" | b"_Alignas"
            | b"_Pragma" | b"__pragma" => Self::Attribute,
            b"asm" | b"__asm" | b"__asm__" => Self::Asm,
            b"if" | b"else" | b"for" | b"while" | b"do" | b"switch" | b"case" | b"default"
            | b"return" | b"break" | b"continue" | b"goto" => Self::Statement,
            b"sizeof" | b"alignof" | b"_Alignof" | b"__alignof__" | b"_Generic" | b"defined"
            | b"static_assert" | b"_Static_assert" | b"true" | b"false" | b"NULL" | b"nullptr"
            | b"__extension__" => Self::Expression,
            _ => Self::Name,
        }
    }

    fn in_cpp(text: &[u8]) -> Self {
        match text {
            b"bool" | b"wchar_t" | b"char8_t" | b"char16_t" | b"char32_t" => Self::Primitive,
            b"class" => Self::Tag,
            b"decltype" => Self::TypeOf,
            b"typename" => Self::Qualifier,
            b"virtual" | b"friend" | b"mutable" | b"consteval" | b"constinit" => Self::Storage,
            b"explicit" => Self::Attribute,
            b"operator" => Self::Operator,
            b"template" | b"namespace" | b"using" | b"public" | b"protected" | b"private" => {
                Self::Declaration
            }
            b"try" | b"catch" | b"co_return" => Self::Statement,
            b"this" | b"new" | b"delete" | b"throw" | b"typeid" | b"noexcept" | b"not"
            | b"static_cast" | b"dynamic_cast" | b"const_cast" | b"reinterpret_cast"
            | b"co_await" | b"co_yield" | b"requires" => Self::Expression,
            b"and" | b"or" => Self::Infix,
            _ => Self::Name,
        }
    }

    /// Whether only a type can start with it.
    pub(super) fn starts_type(self) -> bool {
        matches!(self, Self::Primitive | Self::Tag | Self::TypeOf | Self::Qualifier)
    }

    /// Whether only a declaration or a type can start with it.
    pub(super) fn is_specifier(self) -> bool {
        self.starts_type() || matches!(self, Self::Storage | Self::Attribute)
    }
}

/// What the spelling of a name suggests, from the likeliest to be a type to the least likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Look {
    /// An ordinary name.
    Plain,
    /// In capitals: a macro, though it may be a type or a constant.
    Capitals,
    /// With two leading underscores, as system headers spell attributes.
    Reserved,
    /// Named after linkage, a calling convention or a hint to the compiler.
    Attribute,
}

impl Look {
    pub(super) fn of(name: &str) -> Self {
        const HINTS: &[&str] = &[
            "API",
            "WINAPI",
            "APIENTRY",
            "CALL",
            "CALLBACK",
            "CDECL",
            "STDCALL",
            "EXPORT",
            "EXTERN",
            "PUBLIC",
            "PRIVATE",
            "STATIC",
            "INLINE",
            "CONSTEXPR",
            "CONST",
            "UNUSED",
            "PACKED",
            "DEPRECATED",
            "NODISCARD",
            "NORETURN",
            "FAR",
        ];
        if !name.bytes().any(|byte| byte.is_ascii_lowercase()) && name.len() > 1 && name.is_ascii()
        {
            let is_hint = name.rsplit('_').next().is_some_and(|last| HINTS.contains(&last));
            return if is_hint { Self::Attribute } else { Self::Capitals };
        }
        match name {
            "asmlinkage" | "noinline" | "notrace" | "noinstr" | "noreturn" | "_Atomic"
            | "_Nullable" | "_Nonnull" => Self::Attribute,
            _ if name.starts_with("__") && !name.ends_with("_t") => Self::Reserved,
            _ => Self::Plain,
        }
    }
}
