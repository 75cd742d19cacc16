//! Lowers the types that declarations spell out: specifiers, declarators and parameters.

use codeweft_facts::{
    Expr, ExprId, Literal, Parameter, ParameterKind, Receiver, ReferenceKind, Space,
};

use super::Parser;
use super::head::{Head, Place};
use super::lookahead::MAX_LOOKAHEAD;
use super::names::SCOPES;
use super::words::Word;

/// What a declarator makes of its specifiers' type.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    /// The type, or the result of the function that is declared; none for `auto`.
    pub(super) ty: Option<ExprId>,
    /// The class or name space in front of the name.
    pub(super) qualifier: Option<ExprId>,
}

impl Parser<'_, '_> {
    /// Reads a type that declares nothing, as in a cast.
    pub(super) fn type_name(&mut self) -> ExprId {
        let head = self.head_at(self.cursor.position, Place::Type);
        self.declared_type(&head).unwrap_or(ExprId::UNKNOWN)
    }

    /// Reads a head and the rest of its declarator.
    pub(super) fn declared_type(&mut self, head: &Head) -> Option<ExprId> {
        let base = self.specifiers(head);
        self.declarator(head, base, false).ty
    }

    /// Reads up to the head's declarator, and returns the type that is named there.
    pub(super) fn specifiers(&mut self, head: &Head) -> Option<ExprId> {
        let mut ty = None;
        let mut primitive: Option<usize> = None;
        let (mut is_unsigned, mut longs) = (false, 0);
        while self.cursor.position < head.declarator && !self.cursor.at_end() {
            let at = self.cursor.position;
            match self.word() {
                Word::Primitive => {
                    is_unsigned |= self.is(at, "unsigned");
                    longs += usize::from(self.is(at, "long"));
                    let is_vague = self.is_any(at, ["int", "signed", "unsigned", "auto"]);
                    if !is_vague || primitive.is_none_or(|it| self.is(it, "auto")) {
                        primitive = Some(at);
                    }
                    self.cursor.bump();
                }
                Word::Tag => ty = Some(self.tagged_type(head)),
                Word::TypeOf => ty = self.type_of(),
                _ if head.type_name == Some(at) && !self.is_macro_type(head) => {
                    let named = self.type_path(self.type_space());
                    self.refer(ReferenceKind::Type, named);
                    ty = Some(named.expr);
                }
                _ => {
                    self.decoration();
                    if head.type_name == Some(at) {
                        ty = Some(ExprId::UNKNOWN);
                    }
                }
            }
        }
        let Some(at) = primitive else { return ty };
        // Only overloads need to tell these from the type that their main word names.
        let name = match (self.text_at(at), is_unsigned, longs) {
            _ if !self.is_cpp => return self.primitive(at),
            ("double", _, 1) => "long double",
            ("char", true, _) => "unsigned char",
            ("short", true, _) => "unsigned short",
            (_, true, 1) => "unsigned long",
            (_, true, 2) => "unsigned long long",
            (_, false, 2) => "long long",
            ("int", true, _) => "unsigned int",
            _ => return self.primitive(at),
        };
        Some(self.builder.name(name, self.offset_of(at), Space::TYPE))
    }

    fn is_macro_type(&self, head: &Head) -> bool {
        self.cursor.ahead(1, "(") && self.cursor.position + 1 < head.declarator
    }

    pub(super) fn primitive(&mut self, at: usize) -> Option<ExprId> {
        let name = match self.text_at(at) {
            "auto" | "__auto_type" => return None,
            "void" => return Some(self.builder.literal(Literal::Null, "")),
            "unsigned" if self.is_cpp => "unsigned int",
            "signed" | "unsigned" => "int",
            name => name,
        };
        Some(self.builder.name(name, self.offset_of(at), Space::TYPE))
    }

    pub(super) fn type_of(&mut self) -> Option<ExprId> {
        self.cursor.bump();
        if !self.cursor.at("(") {
            return None;
        }
        let ty = self.group(|parser| {
            if parser.starts_type(parser.cursor.position) {
                return Some(parser.type_name()).filter(|&ty| ty != ExprId::UNKNOWN);
            }
            let value = parser.all_expressions();
            Some(parser.builder.expr(Expr::TypeOf(value)))
        })??;
        if self.cursor.at("::") && self.word_at(self.cursor.position + 1) == Word::Name {
            self.cursor.bump();
            return Some(self.segment(Some(ty), SCOPES).expr);
        }
        Some(ty)
    }

    /// Passes a keyword, an attribute or a macro that adds nothing to a type.
    pub(super) fn decoration(&mut self) {
        match self.word() {
            Word::Attribute | Word::Asm => {
                self.cursor.position = self.after_invocation(self.cursor.position);
            }
            Word::Name => {
                let is_wrapped = self.parameters_after(self.cursor.position).is_some();
                let next = self.cursor.after(self.cursor.position + 1);
                let has_arguments = self.cursor.ahead(1, "(") && !self.is(next, "(");
                let named = self.type_path(Space::VALUE | Space::TYPE);
                if has_arguments && !is_wrapped {
                    self.call(named.expr, Some(named));
                } else {
                    self.refer(ReferenceKind::Read, named);
                }
            }
            _ => self.cursor.skip(),
        }
    }

    /// Reads a declarator of the type `base`. With `is_own`, the parameters that belong to its name
    /// are those of the current function.
    pub(super) fn declarator(
        &mut self,
        head: &Head,
        base: Option<ExprId>,
        is_own: bool,
    ) -> Declared {
        let mut ty = base;
        let name = head.name.filter(|_| head.parentheses.is_none());
        let stop = name.map_or(head.end, |name| name.first);
        while self.cursor.position < stop && !self.cursor.at_end() {
            if self.cursor.eat("*") {
                ty = ty.map(|ty| self.builder.expr(Expr::Pointer(ty)));
            } else if self.cursor.position + 1 == stop && self.word() == Word::Name {
                let named = self.segment(None, Space::VALUE | Space::TYPE);
                self.refer(ReferenceKind::Read, named);
            } else {
                self.decoration();
            }
        }
        if head.parentheses.is_some() && self.cursor.at("(") {
            return self.wrapped_declarator(head, ty, is_own);
        }
        let qualifier = name.and_then(|name| self.declared_name(name).0);
        if head.is_function {
            self.cursor.position = head.end;
        }
        while self.cursor.position < head.end && !self.cursor.at_end() {
            self.decoration();
        }
        let takes_parameters = head.is_function || name.is_none();
        Declared { ty: self.suffixes(ty, takes_parameters, is_own), qualifier }
    }

    /// What follows the parentheses in `(*name)(int)` applies before what is in them.
    fn wrapped_declarator(&mut self, head: &Head, ty: Option<ExprId>, is_own: bool) -> Declared {
        let open = self.cursor.position;
        let place = if head.name.is_some() { Place::Member } else { Place::Type };
        let inner = self.declarator_head_at(open + 1, place);
        self.cursor.skip();
        let ty = self.suffixes(ty, true, is_own && !inner.is_function);
        let resume = std::mem::replace(&mut self.cursor.position, open);
        let declared =
            self.group(|parser| parser.declarator(&inner, ty, is_own && inner.is_function));
        self.cursor.position = resume;
        declared.unwrap_or(Declared { ty, qualifier: None })
    }

    fn suffixes(
        &mut self,
        ty: Option<ExprId>,
        takes_parameters: bool,
        is_own: bool,
    ) -> Option<ExprId> {
        if let Some(open) = self.parameters_after(self.cursor.position).filter(|_| takes_parameters)
        {
            self.cursor.position = open;
            if is_own {
                self.parameters();
                return ty;
            }
            let locals = self.locals.len();
            let function = self.builder.open_function(None, Receiver::None);
            self.builder.function_mut(function).returns = ty;
            self.parameters();
            self.builder.close_function();
            self.locals.truncate(locals);
            return Some(self.builder.expr(Expr::Lambda(function)));
        }
        let mut ty = ty;
        while self.cursor.at("[") && !self.is_attribute_list(self.cursor.position) {
            self.group(Self::all_expressions);
            ty = ty.map(|item| self.builder.expr(Expr::ArrayOf(item)));
        }
        ty
    }

    /// Reads the group of parameters at the cursor into the current function.
    pub(super) fn parameters(&mut self) {
        let is_old_style = self.old_style_body(self.cursor.position).is_some();
        self.group(|parser| {
            let first = parser.cursor.position;
            if parser.cursor.at("(") && parser.ends_at(parser.cursor.after(first)) {
                return parser.parameters();
            }
            if !(parser.cursor.at("void") && parser.ends_at(first + 1)) {
                parser.repeat(|parser| parser.parameter(is_old_style));
            }
        });
    }

    fn parameter(&mut self, is_only_named: bool) {
        let first = self.cursor.position;
        let head = if is_only_named {
            self.declarator_head_at(first, Place::Parameter)
        } else {
            self.head_at(first, Place::Parameter)
        };
        let declared = self.declared_type(&head);
        self.trailing_decorations();
        let default = self.cursor.eat("=").then(|| self.initial_value(declared));
        if self.cursor.position > first {
            let text = head.name.map_or("", |name| self.text_at(name.last));
            let kind = if head.is_pack { ParameterKind::Rest } else { ParameterKind::Positional };
            let name = self.builder.intern(text);
            self.builder.parameter(Parameter { name, kind, declared, default });
            self.locals.push(text);
        }
        self.cursor.eat(",");
    }

    /// Passes the attributes and macros between a declarator and what ends it.
    pub(super) fn trailing_decorations(&mut self) {
        for _ in 0..MAX_LOOKAHEAD {
            let at = self.cursor.position;
            match self.word() {
                Word::Name if self.is_any(at, ["override", "final"]) => self.cursor.skip(),
                Word::Name | Word::Attribute | Word::Asm | Word::Qualifier
                    if self.is_trailer(at) =>
                {
                    self.decoration();
                }
                // An attribute in small letters is known by the body or the `;` that follows it.
                Word::Name
                    if !self.starts_line(at)
                        && self.is_any(self.after_invocation(at), [";", "{"]) =>
                {
                    self.decoration();
                }
                Word::None if self.is_attribute_list(at) => self.cursor.skip(),
                _ => return,
            }
        }
    }
}
