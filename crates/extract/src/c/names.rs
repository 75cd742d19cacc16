//! Lowers names, qualified or not, and template arguments and parameters.

use std::borrow::Cow;

use codeweft_facts::{Expr, ExprId, GenericId, ReferenceKind, ScopeId, ScopeKind, Space};

use super::Parser;
use super::head::Place;
use super::lookahead::{MAX_LOOKAHEAD, Path};
use super::words::Word;
use crate::tokens::Kind;

/// The name spaces of a class or a name space, which is what can stand before `::`.
pub(super) const SCOPES: Space = Space::TYPE.union(Space::TAG);

/// A name whose reference is not recorded yet, since what follows it decides the kind.
#[derive(Clone, Copy)]
pub(super) struct Named {
    /// The name with its template arguments.
    pub(super) expr: ExprId,
    pub(super) at: u32,
}

impl<'s> Parser<'_, 's> {
    /// Where the names of types are looked up. In C++ a tag is one by itself.
    pub(super) fn type_space(&self) -> Space {
        if self.is_cpp { SCOPES } else { Space::TYPE }
    }

    pub(super) fn refer(&mut self, kind: ReferenceKind, named: Named) {
        let expr = match self.builder.facts()[named.expr] {
            Expr::Apply { base, .. } => base,
            _ => named.expr,
        };
        self.builder.reference(kind, expr, named.at);
    }

    /// The name of the segment from `first` up to `end`, spelt the same however it is spaced.
    pub(super) fn segment_text(&self, first: usize, end: usize) -> Cow<'s, str> {
        if end <= first + 1 {
            return Cow::Borrowed(self.text_at(first));
        }
        let mut name = String::new();
        for at in first..end {
            if at > first && self.kind_at(at) == Kind::Word && self.kind_at(at - 1) == Kind::Word {
                name.push(' ');
            }
            name.push_str(self.text_at(at));
        }
        Cow::Owned(name)
    }

    /// Whether a word in a macro's body stands for whatever its user writes.
    pub(super) fn is_placeholder(&self, word: &str) -> bool {
        self.macro_parameters.as_ref().is_some_and(|parameters| {
            word.contains('#') || parameters.iter().take(MAX_LOOKAHEAD).any(|&it| it == word)
        })
    }

    /// Reads one segment without its template arguments, as a member of `object` if there is one.
    pub(super) fn segment(&mut self, object: Option<ExprId>, space: Space) -> Named {
        let (first, at) = (self.cursor.position, self.cursor.offset());
        let end = self.segment_end(first).unwrap_or_else(|| self.cursor.after(first));
        let name = self.segment_text(first, end);
        self.cursor.position = end;
        let is_value = object.is_none() && space.contains(Space::VALUE) && !name.contains('#');
        let expr = match object {
            _ if self.in_macro() && !is_value && self.is_placeholder(&name) => ExprId::UNKNOWN,
            Some(object) => self.builder.member(object, &name, space),
            None => self.builder.name(&name, at, space),
        };
        Named { expr, at }
    }

    /// Reads a name in a type. Its qualifiers get their references.
    pub(super) fn type_path(&mut self, space: Space) -> Named {
        self.path(None, space, Self::angles_end)
    }

    /// Reads a name in an expression. Its qualifiers get their references.
    pub(super) fn value_path(&mut self, object: Option<ExprId>, space: Space) -> Named {
        self.path(object, space, |parser, open| {
            parser.value_angles_end(open).filter(|_| object.is_some() || !parser.is_local(open - 1))
        })
    }

    #[inline]
    fn path(
        &mut self,
        object: Option<ExprId>,
        space: Space,
        angles_end: impl Fn(&Self, usize) -> Option<usize>,
    ) -> Named {
        if !self.is_cpp {
            return self.segment(object, space);
        }
        let mut object = object;
        let mut is_global = self.cursor.eat("::");
        let mut is_qualified = false;
        loop {
            let is_template = self.cursor.eat("template");
            let name_end = self.segment_end(self.cursor.position).unwrap_or(self.cursor.position);
            let angles =
                if is_template { self.angles_end(name_end) } else { angles_end(self, name_end) };
            let end = angles.unwrap_or(name_end);
            let goes_on = self.is(end, "::")
                && (self.segment_end(end + 1).is_some() || self.is(end + 1, "template"));
            if goes_on && !is_qualified {
                // `x.Base::f()` names a member of `Base`, not of `x`.
                object = None;
            }
            let scope = self.builder.scope();
            self.builder.switch_scope(if is_global { ScopeId::FILE } else { scope });
            let mut named = self.segment(object, if goes_on { SCOPES } else { space });
            self.builder.switch_scope(scope);
            if let Some(end) = angles {
                named.expr = self.template_arguments(named.expr, end);
            }
            if !goes_on {
                return named;
            }
            self.refer(ReferenceKind::Type, named);
            self.cursor.bump();
            (object, is_global, is_qualified) = (Some(named.expr), false, true);
        }
    }

    /// Reads a name that is being declared. Returns what qualifies it, if anything does, and for a
    /// specialization its template with the arguments.
    pub(super) fn declared_name(&mut self, name: Path) -> (Option<ExprId>, Option<ExprId>) {
        let mut qualifier = None;
        self.cursor.position = name.first + usize::from(self.is(name.first, "::"));
        while self.cursor.position < name.last && !self.cursor.at_end() {
            let mut named = self.outside_function(|parser| parser.segment(qualifier, SCOPES));
            if let Some(end) = self.angles_end(self.cursor.position) {
                named.expr = self.template_arguments(named.expr, end);
            }
            self.refer(ReferenceKind::Type, named);
            qualifier = Some(named.expr);
            self.cursor.eat("::");
            self.cursor.eat("template");
        }
        let pattern = (name.end > name.name_end).then(|| {
            self.cursor.position = name.last;
            let template = self.segment(qualifier, SCOPES);
            self.template_arguments(template.expr, name.end)
        });
        self.cursor.position = name.end;
        (qualifier, pattern)
    }

    /// Reads what a function's header has before its class's members can be seen.
    pub(super) fn outside_function<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let own = self.builder.scope();
        let scope = &self.builder.facts()[own];
        let is_function = matches!(scope.kind, ScopeKind::Function(_));
        self.builder.switch_scope(scope.parent.filter(|_| is_function).unwrap_or(own));
        let result = read(self);
        self.builder.switch_scope(own);
        result
    }

    /// Reads the items between the current `<` and the `>` before `end`.
    fn in_angle_brackets(&mut self, end: usize, mut read: impl FnMut(&mut Self)) {
        self.nested(|parser| {
            let outer = std::mem::replace(&mut parser.in_angles, true);
            parser.cursor.bump();
            while parser.cursor.position + 1 < end && !parser.cursor.at_end() {
                read(parser);
                while parser.cursor.position + 1 < end
                    && !parser.cursor.at_end()
                    && !parser.cursor.eat(",")
                {
                    parser.cursor.skip();
                }
            }
            parser.in_angles = outer;
        });
        self.cursor.position = self.cursor.position.max(end);
    }

    pub(super) fn template_arguments(&mut self, base: ExprId, end: usize) -> ExprId {
        let first = self.items.len();
        self.in_angle_brackets(end, |parser| {
            let argument = parser.template_argument();
            parser.items.push(argument);
        });
        let applied = self.builder.apply(base, &self.items[first..]);
        self.items.truncate(first);
        applied
    }

    pub(super) fn template_argument(&mut self) -> ExprId {
        let first = self.cursor.position;
        if self.word().starts_type() || self.starts_type(first) {
            return self.type_name();
        }
        let Some(path) = self.path_at(first) else { return self.conditional() };
        if self.is_any(path.end, [",", ">", "..."]) {
            // A constant may stand here too.
            let named = self.type_path(SCOPES | Space::VALUE);
            self.refer(ReferenceKind::Type, named);
            return named.expr;
        }
        let is_capital = self.text_at(path.last).starts_with(|it: char| it.is_ascii_uppercase());
        let has_parameters = self.is(path.end, "(")
            && (is_capital || !self.ends_at(path.end + 1) && self.declares_parameters(path.end))
            && !self.looks_like_macro(path.last);
        let is_type = has_parameters
            || self.is(path.end, "[") && self.ends_at(path.end + 1)
            || self.is(self.after_pointers(path.end), "...");
        if is_type { self.type_name() } else { self.conditional() }
    }

    /// Binds the template parameters at `open` in the current scope. The cursor stays where it is.
    pub(super) fn template_parameters(&mut self, open: Option<usize>) -> Vec<GenericId> {
        let mut generics = Vec::new();
        let Some((open, end)) = open.and_then(|open| Some((open, self.angles_end(open)?))) else {
            return generics;
        };
        let resume = std::mem::replace(&mut self.cursor.position, open);
        self.in_angle_brackets(end, |parser| generics.push(parser.template_parameter()));
        self.cursor.position = resume;
        generics
    }

    /// A parameter that takes a value is a generic too, so that arguments keep their positions.
    fn template_parameter(&mut self) -> GenericId {
        if self.cursor.eat("template") {
            self.cursor.position =
                self.angles_end(self.cursor.position).unwrap_or(self.cursor.position);
        }
        let after_keyword = self.cursor.position + 1 + usize::from(self.cursor.ahead(1, "..."));
        let is_keyword = self.cursor.at("typename") || self.cursor.at("class");
        let name = if is_keyword && !self.is_any(after_keyword + 1, ["::", "<"]) {
            self.cursor.position = after_keyword;
            let token = (self.word() == Word::Name).then(|| self.cursor.bump());
            self.builder.intern(token.map_or("", |token| self.cursor.text(token)))
        } else {
            let head = self.head_at(self.cursor.position, Place::Parameter);
            let declared = self.declared_type(&head);
            let name = self.builder.intern(head.name.map_or("", |name| self.text_at(name.last)));
            self.builder.bind_local(name, 0, declared, None);
            name
        };
        let generic = self.builder.bind_generic(name);
        if self.cursor.eat("=") {
            self.builder.generic_mut(generic).default = Some(self.template_argument());
        }
        generic
    }
}
