//! The tags of doc comments, and types as they spell them. Declared types are a subset of those.

use codeweft_facts::{Expr, ExprId, GenericId, Literal, Parameter, ParameterKind, Receiver, StrId};

use super::Php;
use crate::type_text::{MAX_TYPE_BYTES, outside_brackets, split};

/// The comments before a declaration or a statement.
#[derive(Clone, Copy)]
pub(super) struct Doc<'t>(pub(super) &'t str);

impl<'t> Doc<'t> {
    /// What follows each tag with one of these names. Those meant for analysers come first.
    pub(super) fn tags(self, names: &[&str]) -> Vec<&'t str> {
        let mut found = Vec::new();
        for tag in self.0.split('@').skip(1) {
            let (name, rest) = tag.split_once(char::is_whitespace).unwrap_or((tag, ""));
            let precise = name.strip_prefix("phpstan-").or_else(|| name.strip_prefix("psalm-"));
            if names.contains(&precise.unwrap_or(name)) {
                found.push((precise.is_none(), rest.trim_start()));
            }
        }
        found.sort_by_key(|it| it.0);
        found.into_iter().map(|it| it.1).collect()
    }

    /// The type and the variable, which may be empty, of each tag such as `@param Type $name`.
    pub(super) fn variables(self, names: &[&str]) -> Vec<(&'t str, &'t str)> {
        let typed = self.tags(names).into_iter().map(|tag| {
            let (ty, rest) = leading_type(tag);
            if ty.starts_with('$') && ty != "$this" {
                return (leading_type(rest).0, ty);
            }
            let rest = rest.trim_start_matches(['&', '.']);
            (ty, rest.strip_prefix('$').map_or("", |name| &rest[..=leading_name(name).len()]))
        });
        typed.collect()
    }

    /// The type of the first tag with a name.
    pub(super) fn type_of(self, name: &str) -> Option<&'t str> {
        self.tags(&[name]).first().map(|tag| leading_type(tag).0)
    }
}

/// The type that a text starts with, and what follows it.
pub(super) fn leading_type(text: &str) -> (&str, &str) {
    let head = &text[..text.floor_char_boundary(MAX_TYPE_BYTES)];
    let ends_here = |&(at, byte): &(usize, u8)| {
        (byte.is_ascii_whitespace() || byte == b'*')
            && !head[..at].trim_end().ends_with(['|', '&', ':'])
            && !["|", "& "].iter().any(|operator| head[at..].trim_start().starts_with(operator))
    };
    let end = outside_brackets(head).find(ends_here).map_or(head.len(), |it| it.0);
    (&text[..end], text[end..].trim_start())
}

pub(super) fn leading_name(text: &str) -> &str {
    let is_part = |it: char| it.is_alphanumeric() || matches!(it, '_' | '\\' | '-');
    &text[..text.find(|it| !is_part(it)).unwrap_or(text.len())]
}

impl<'t> Php<'t, '_> {
    /// Binds the type parameters that `@template` tags declare.
    pub(super) fn templates(&mut self, doc: Doc<'t>) -> Vec<GenericId> {
        let (mut names, mut generics) = (Vec::new(), Vec::new());
        for tag in doc.tags(&["template", "template-covariant", "template-contravariant"]) {
            let (name, rest) = leading_type(tag);
            let name = self.builder.intern(name);
            if names.contains(&name) {
                continue;
            }
            let generic = self.builder.bind_generic(name);
            let bound = rest.strip_prefix("of ").or_else(|| rest.strip_prefix("as "));
            self.builder.generic_mut(generic).bound =
                bound.map(|bound| self.spelled_type(leading_type(bound).0));
            names.push(name);
            generics.push(generic);
        }
        generics
    }

    /// Lowers a type from its text, which is a slice of the source.
    pub(super) fn spelled_type(&mut self, text: &str) -> ExprId {
        if text.len() > MAX_TYPE_BYTES {
            return ExprId::UNKNOWN;
        }
        let options = split(text, b'|');
        if options.len() > 1 {
            let options = self.spelled_types(&options);
            return self.builder.either(&options);
        }
        match split(options.first().unwrap_or(&text), b'&')[..] {
            [only] => self.single_type(only.trim_start_matches('?')),
            ref parts => {
                let parts = self.spelled_types(parts);
                self.builder.both(&parts)
            }
        }
    }

    pub(super) fn spelled_types(&mut self, texts: &[&str]) -> Vec<ExprId> {
        texts.iter().map(|text| self.spelled_type(text)).collect()
    }

    fn single_type(&mut self, text: &str) -> ExprId {
        let name = if text == "$this" { text } else { leading_name(text) };
        let rest = &text[name.len()..];
        let within = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
        if rest.starts_with('(') && !name.is_empty() {
            self.callable_type(rest)
        } else if let Some(item) = text.strip_suffix("[]") {
            let item = self.spelled_type(item);
            self.builder.expr(Expr::ArrayOf(item))
        } else if let Some(inner) = within('(', ')') {
            // Of a conditional type, `(T is A ? B : C)`, either branch may hold.
            let branches = inner.split_once(" ? ").map_or(vec![inner], |it| split(it.1, b':'));
            let branches = self.spelled_types(&branches);
            self.builder.either(&branches)
        } else if let Some(arguments) = within('<', '>') {
            self.generic_type(name, &split(arguments, b','))
        } else if let Some(shape) = within('{', '}') {
            self.shape(shape)
        } else if text.starts_with(|it: char| it.is_ascii_digit() || matches!(it, '\'' | '"')) {
            self.builder.literal(Literal::String, "")
        } else if rest.is_empty() {
            self.type_named(name)
        } else {
            ExprId::UNKNOWN
        }
    }

    fn generic_type(&mut self, name: &str, arguments: &[&str]) -> ExprId {
        if name == "int" {
            return self.type_named(name);
        }
        let (base, arguments) = (self.type_named(name), self.spelled_types(arguments));
        match arguments.last() {
            Some(&item) if self.is_bare_array(base) => self.builder.expr(Expr::ArrayOf(item)),
            Some(&class) if name == "class-string" => self.builder.expr(Expr::ClassOf(class)),
            _ if matches!(self.builder.facts()[base], Expr::Name { .. } | Expr::Member { .. }) => {
                self.builder.apply(base, &arguments)
            }
            _ => base,
        }
    }

    /// `array{A, B}` and `array{0: A, 1: B}` are tuples. Other keys are not followed.
    fn shape(&mut self, entries: &str) -> ExprId {
        let (mut items, mut is_tuple) = (Vec::new(), true);
        for entry in split(entries, b',') {
            let parts = split(entry, b':');
            is_tuple &= parts.len() == 1 || entry.starts_with(&items.len().to_string());
            items.push(self.spelled_type(parts.last().unwrap_or(&"")));
        }
        if is_tuple { self.builder.tuple(&items) } else { self.type_named("array") }
    }

    /// What follows the name in `callable(A, B): C`.
    fn callable_type(&mut self, signature: &str) -> ExprId {
        let colon = outside_brackets(signature).find(|it| it.1 == b':');
        let (parameters, result) = signature.split_at(colon.map_or(signature.len(), |it| it.0));
        let function = self.builder.open_function(None, Receiver::None);
        for parameter in split(parameters[1..].trim_end().trim_end_matches(')'), b',') {
            let declared = Some(self.spelled_type(leading_type(parameter).0.trim_end_matches('=')));
            let (name, kind) = (StrId::EMPTY, ParameterKind::Positional);
            self.builder.parameter(Parameter { name, kind, declared, default: None });
        }
        let result = self.spelled_type(result.trim_start_matches(':'));
        self.builder.function_mut(function).returns = Some(result);
        self.builder.close_function();
        self.builder.expr(Expr::Lambda(function))
    }
}
