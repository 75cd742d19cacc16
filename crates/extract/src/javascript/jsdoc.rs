//! The types that JSDoc comments give in JavaScript files.

use codeweft_facts::{Expr, ExprId, GenericId, Span, StrId, SymbolKind};
use oxc_ast::ast::Statement;

use super::Lowerer;
use super::definitions::{Header, Holder};
use super::syntax::{self, Dialect, Fragment};

/// A block tag: `@param {Type} name`.
struct Tag<'s> {
    keyword: &'s str,
    /// What stands between the braces.
    ty: Option<Span>,
    /// The word after the type; empty if there is none.
    name: Span,
}

impl<'s> Lowerer<'_, 's> {
    /// Whether a comment is one whose tags declare types.
    pub(super) fn is_typed(&self, doc: Span) -> bool {
        self.dialect == Dialect::JavaScript && self.builder.text(doc).starts_with("/**")
    }

    fn tags(&self, doc: Span, keywords: &[&str]) -> Vec<Tag<'s>> {
        if !self.is_typed(doc) {
            return Vec::new();
        }
        let text = self.builder.text(doc);
        let mut starts = text
            .match_indices('@')
            .map(|(at, _)| at)
            .filter(|&at| matches!(text.as_bytes()[at - 1], b' ' | b'\t' | b'\n' | b'*'))
            .peekable();
        let all = std::iter::from_fn(|| {
            let start = starts.next()? + 1;
            let end = starts.peek().copied().unwrap_or(text.len());
            Some(tag(&text[start..end], doc.start + start as u32))
        });
        all.filter(|tag| keywords.contains(&tag.keyword)).collect()
    }

    /// The type of `@type`.
    pub(super) fn documented_type(&mut self, doc: Span) -> Option<ExprId> {
        self.tags(doc, &["type"]).first().and_then(|tag| self.tag_type(tag))
    }

    /// The type of `@type` in the comment before an offset.
    pub(super) fn type_above(&mut self, start: u32) -> Option<ExprId> {
        if self.dialect != Dialect::JavaScript {
            return None;
        }
        self.documented_type(self.doc_before(start)?)
    }

    pub(super) fn documented_result(&mut self, doc: Span) -> Option<ExprId> {
        self.tags(doc, &["returns", "return"]).first().and_then(|tag| self.tag_type(tag))
    }

    pub(super) fn documented_parameters(&mut self, doc: Span) -> Vec<(StrId, ExprId)> {
        let tags = self.tags(doc, &["param", "arg", "argument"]);
        let each = tags.iter().filter(|tag| tag.name.start < tag.name.end).filter_map(|tag| {
            Some((self.builder.intern(self.builder.text(tag.name)), self.tag_type(tag)?))
        });
        each.collect()
    }

    /// Binds the type parameters of `@template` in the current scope.
    pub(super) fn documented_generics(&mut self, doc: Span) -> Vec<GenericId> {
        let mut generics = Vec::new();
        for tag in self.tags(doc, &["template"]) {
            let line = self.builder.text(Span::new(tag.name.start, doc.end)).lines().next();
            let mut bound = self.tag_type(&tag);
            for part in line.unwrap_or("").split(',').map(str::trim) {
                let name = &part[..word_length(part)];
                let id = self.builder.intern(name);
                let generic = self.builder.bind_generic(id);
                self.builder.generic_mut(generic).bound = bound.take();
                generics.push(generic);
                if name != part {
                    break;
                }
            }
        }
        generics
    }

    /// Declares the aliases of every `@typedef` of the current script.
    pub(super) fn typedefs(&mut self) {
        for position in 0..self.comments.len() {
            let comment = self.comments[position];
            if !self.is_typed(comment) || !self.builder.text(comment).contains("@typedef") {
                continue;
            }
            let tags = self.tags(comment, &["typedef", "property", "prop"]);
            for group in tags.chunk_by(|_, next| next.keyword != "typedef") {
                if group[0].keyword == "typedef" && group[0].name.start < group[0].name.end {
                    self.typedef(comment, &group[0], &group[1..]);
                }
            }
        }
    }

    fn typedef(&mut self, comment: Span, tag: &Tag<'_>, properties: &[Tag<'_>]) {
        let end = properties.last().map_or(tag.name.end, |last| last.name.end);
        let header = self.tag_header(tag, end);
        let symbol = self.open(SymbolKind::TypeAlias, header, tag.name.end);
        self.in_block(true, |this| {
            this.builder.symbol_mut(symbol).generics = this.documented_generics(comment);
            let ty = if properties.is_empty() {
                this.tag_type(tag)
            } else {
                Some(this.documented_object(properties))
            };
            this.builder.symbol_mut(symbol).ty = ty;
        });
        self.builder.close_symbol(end);
        // Other files can import a typedef from any module.
        self.declare(self.builder.scope(), symbol, self.builder.facts().exports.is_some());
    }

    fn documented_object(&mut self, properties: &[Tag<'_>]) -> ExprId {
        let members = self.object_scope();
        for property in properties.iter().filter(|it| it.name.start < it.name.end) {
            let header = self.tag_header(property, property.name.end);
            let field = self.open_value(header, Holder::Field, None, None);
            self.builder.symbol_mut(field).ty = self.tag_type(property);
            self.builder.close_symbol(property.name.end);
            self.bind_definition(members, header.name, field);
        }
        self.builder.expr(Expr::Object(members))
    }

    fn tag_header(&mut self, tag: &Tag<'_>, end: u32) -> Header {
        let name = self.builder.intern(self.builder.text(tag.name));
        let start = tag.ty.map_or(tag.name.start, |ty| ty.start - 1);
        let name_span = oxc_span::Span::new(tag.name.start, tag.name.end);
        Header::new(name, name_span, oxc_span::Span::new(start, end))
    }

    /// Reads a tag's type as TypeScript. What says nothing about the value is no type at all.
    fn tag_type(&mut self, tag: &Tag<'_>) -> Option<ExprId> {
        let span = tag.ty?;
        let written = self.builder.text(span);
        if matches!(written, "*" | "?" | "Object" | "object" | "any" | "Function" | "function") {
            return None;
        }
        // Each replacement keeps the length, so that offsets stay true.
        let text = written.replace(".<", " <").replace("...", "   ").replace('*', " ");
        let code = text.trim_end_matches('=');
        let fragment = Fragment { before: "type _=", code, after: "", start: span.start };
        match syntax::fragment(self.allocator, fragment, Dialect::TypeScript)? {
            [Statement::TSTypeAliasDeclaration(alias)] => Some(self.ty(&alias.type_annotation)),
            _ => None,
        }
    }
}

/// Reads the tag whose text, after its `@`, starts at the offset `start`.
fn tag(text: &str, start: u32) -> Tag<'_> {
    let span = |from: usize, to: usize| Span::new(start + from as u32, start + to as u32);
    let skip =
        |from: usize, blanks: &[char]| text.len() - text[from..].trim_start_matches(blanks).len();
    let keyword = &text[..word_length(text)];
    let mut at = skip(keyword.len(), &[' ', '\t']);
    let mut ty = None;
    if text[at..].starts_with('{') {
        let mut depth = 0;
        let close = text[at..].bytes().position(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        });
        if let Some(close) = close {
            ty = Some(span(at + 1, at + close));
            at = skip(at + close + 1, &[' ', '\t', '[']);
        }
    }
    let end = at + word_length(&text[at..]);
    // `options.depth` describes a property of a parameter, not the parameter.
    let is_path = text[end..].strip_prefix('.').is_some_and(|rest| word_length(rest) > 0);
    Tag { keyword, ty, name: span(at, if is_path { at } else { end }) }
}

fn word_length(text: &str) -> usize {
    text.find(|it: char| !it.is_alphanumeric() && it != '_' && it != '$').unwrap_or(text.len())
}
