//! Single-file components: Vue, Svelte and Astro.
//!
//! The whole file is one symbol, the component, which is its default export. Its scripts are lowered
//! in the file's scope like any other script, and its markup in a scope inside that: a tag that names
//! a component is a call, and each piece of code is parsed on its own.

mod markup;
mod options;
mod svelte;
mod vue;

use codeweft_facts::{
    ExprId, Language, Receiver, ReferenceKind, ScopeId, ScopeKind, Space, Span, SymbolFlags,
    SymbolId, SymbolKind,
};
use oxc_ast::ast::{Expression, FormalParameters, Statement};

use super::Lowerer;
use super::chains::Operand;
use super::modules::DEFAULT;
use super::syntax::{self, Dialect, Fragment};
use super::variables::Binder;
use markup::{Holes, Markup, Node, Tag};
pub(super) use svelte::store_of;

/// The elements of HTML that have no end tag.
const VOID_ELEMENTS: [&str; 13] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track",
    "wbr",
];

/// How many elements without an end tag one end tag may close.
const MAX_UNCLOSED: usize = 64;

/// The component that a file defines.
#[derive(Clone, Copy)]
pub(super) struct Component {
    symbol: SymbolId,
    /// The outermost scope of its markup.
    template: ScopeId,
    /// False once a script has exported something else by default.
    is_default_export: bool,
}

/// One walk over the markup.
struct Template<'l, 'b, 's> {
    lowerer: &'l mut Lowerer<'b, 's>,
    language: Language,
    markup: Markup<'s>,
    open: Vec<Open<'s>>,
    /// Up to where the text has been fed to the hashes.
    hashed: u32,
}

/// An element, or a block of Svelte, whose end has not been reached.
struct Open<'s> {
    name: &'s str,
    /// The scope around it, if it has one of its own.
    outer: Option<ScopeId>,
}

impl Lowerer<'_, '_> {
    pub(super) fn component(&mut self, language: Language) {
        let source = self.builder.source();
        let name = self.builder.intern(DEFAULT);
        let symbol = self.builder.open_symbol(SymbolKind::Function, name, 0, 0);
        self.builder.set_signature_text(symbol, &format!("{} component", language.name()), 0);
        self.flag(symbol, SymbolFlags::ANONYMOUS, true);
        self.builder.open_function(Some(symbol), Receiver::None);
        self.builder.close_function();
        self.builder.exports();
        let template = self.builder.open_scope(ScopeKind::Block);
        self.component = Some(Component { symbol, template, is_default_export: true });
        let front_matter = front_matter(source).filter(|_| language == Language::Astro);
        let holes = if language == Language::Vue { Holes::Double } else { Holes::Single };
        let markup = Markup::new(source, front_matter.map_or(0, |it| it.end), holes);
        let mut walk = Template { lowerer: self, language, markup, open: Vec::new(), hashed: 0 };
        if let Some(code) = front_matter {
            walk.script(code, Dialect::TypeScript, false);
        }
        walk.run();
        self.builder.switch_scope(ScopeId::FILE);
        self.builder.close_symbol(source.trim_end().len() as u32);
        if self.component.is_some_and(|it| it.is_default_export) {
            self.export_symbol(DEFAULT, symbol);
        }
    }
}

impl<'b, 's> Template<'_, 'b, 's> {
    fn run(&mut self) {
        while let Some(node) = self.markup.next() {
            match (node, self.language) {
                (Node::Open(tag), _) => self.element(&tag),
                (Node::Close(name), _) => self.close(self.text(name)),
                (Node::Hole(code), Language::Svelte) => self.svelte_hole(code),
                // Astro allows markup in an expression that JSX does not, such as several roots.
                (Node::Hole(code), Language::Astro) => {
                    if self.try_expression(code).is_none() {
                        self.markup.enter(code);
                    }
                }
                (Node::Hole(code), _) => _ = self.expression(code),
            }
        }
        self.hash_up_to(self.lowerer.builder.source().len() as u32);
    }

    fn text(&self, span: Span) -> &'s str {
        self.lowerer.builder.text(span)
    }

    /// Where a part of the file's text stands.
    fn span_of(&self, part: &str) -> Span {
        let start = (part.as_ptr().addr() - self.lowerer.builder.source().as_ptr().addr()) as u32;
        Span::new(start, start + part.len() as u32)
    }

    fn attribute(&self, tag: &Tag, name: &str) -> Option<&'s str> {
        let attribute = tag.attributes.iter().find(|it| self.text(it.name) == name)?;
        Some(attribute.value.map_or("", |value| self.text(value)))
    }

    fn hash_up_to(&mut self, end: u32) {
        for word in self.text(Span::new(self.hashed, end)).split_ascii_whitespace() {
            let word = self.span_of(word);
            self.lowerer.builder.token(word);
        }
        self.hashed = end;
    }

    fn element(&mut self, tag: &Tag) {
        let name = self.text(tag.name);
        let is_custom_block =
            self.language == Language::Vue && self.open.is_empty() && name != "template";
        if matches!(name, "script" | "style") || is_custom_block {
            if !tag.is_self_closing {
                let content = self.markup.raw_content(name);
                if name == "script" {
                    self.script_element(tag, content);
                }
            }
            return;
        }
        self.open.push(Open { name, outer: None });
        match self.language {
            Language::Vue => self.vue_attributes(tag),
            Language::Svelte => self.svelte_attributes(tag),
            _ => self.attribute_holes(tag),
        }
        if name.starts_with(char::is_uppercase) || name.contains('.') {
            self.component_tag(name, tag.name.start);
        } else if self.language == Language::Vue && name.contains('-') {
            self.component_tag(&vue::pascal_case(name), tag.name.start);
        }
        if tag.is_self_closing || VOID_ELEMENTS.contains(&name) {
            self.close(name);
        } else if self.attribute(tag, "v-pre").or(self.attribute(tag, "is:raw")).is_some() {
            self.markup.raw_content(name);
        }
    }

    fn script_element(&mut self, tag: &Tag, code: Span) {
        let is_code = |it: &str| it == "module" || it.ends_with("script") || it.ends_with("babel");
        let dialect = match self.attribute(tag, "lang") {
            _ if !self.attribute(tag, "type").is_none_or(is_code) => return,
            Some("ts" | "typescript") => Dialect::TypeScript,
            Some("tsx") => Dialect::Tsx,
            None if self.language == Language::Astro => Dialect::TypeScript,
            None | Some("js" | "jsx" | "javascript" | "babel") => Dialect::JavaScript,
            Some(_) => return,
        };
        // What runs in the browser shares no names with the component around it.
        self.script(code, dialect, self.language == Language::Astro || !self.open.is_empty());
    }

    fn script(&mut self, code: Span, dialect: Dialect, is_separate: bool) {
        self.hash_up_to(code.start);
        self.hashed = code.end;
        self.lowerer.dialect = dialect;
        let template = self.lowerer.builder.switch_scope(ScopeId::FILE);
        let statements = self.lowerer.in_block(is_separate, |lowerer| {
            lowerer.context.var_scope = lowerer.builder.scope();
            lowerer.script(code)
        });
        if self.language == Language::Svelte {
            self.reactive_declarations(statements);
        }
        self.lowerer.builder.switch_scope(template);
    }

    fn attribute_holes(&mut self, tag: &Tag) {
        for &hole in tag.attributes.iter().flat_map(|attribute| &attribute.holes) {
            let code = self.text(hole).trim_start();
            self.expression(self.span_of(code.strip_prefix("...").unwrap_or(code)));
        }
    }

    /// The call that `<Name>` or `<a.Name>` stands for.
    fn component_tag(&mut self, path: &str, at: u32) {
        let component = self.path(path, at);
        let value = self.lowerer.builder.call(component.value, &[]);
        self.lowerer.refer(Operand { value, ..component }, ReferenceKind::Call);
    }

    /// A dotted name that the markup implies at the offset `at`.
    fn path(&mut self, path: &str, mut at: u32) -> Operand {
        let mut names = path.split('.');
        let mut last = names.next().unwrap_or(path);
        let mut operand = Operand::named(self.lowerer.builder.name(last, at, Space::VALUE), at);
        for name in names {
            at += last.len() as u32 + 1;
            last = name;
            let object = self.lowerer.refer(operand, ReferenceKind::Read);
            operand = Operand::named(self.lowerer.builder.member(object, name, Space::VALUE), at);
        }
        operand
    }

    fn read_path(&mut self, path: &str, at: u32) {
        let operand = self.path(path, at);
        self.lowerer.refer(operand, ReferenceKind::Read);
    }

    /// Gives the innermost element or block a scope, unless it has one.
    fn open_scope(&mut self, at: u32) {
        let builder = &mut self.lowerer.builder;
        if let Some(open) = self.open.last_mut().filter(|open| open.outer.is_none())
            && builder.descend(at)
        {
            open.outer = Some(builder.scope());
            builder.open_scope(ScopeKind::Block);
        }
    }

    fn close(&mut self, name: &str) {
        let mut candidates = self.open.iter().rev().take(MAX_UNCLOSED);
        let Some(inner) = candidates.position(|open| open.name == name) else { return };
        let closed = self.open.drain(self.open.len() - inner - 1..);
        for outer in closed.rev().filter_map(|open| open.outer) {
            self.lowerer.builder.switch_scope(outer);
            self.lowerer.builder.ascend();
        }
    }

    fn parse(&self, before: &str, code: Span, after: &str) -> Option<&'b [Statement<'b>]> {
        let fragment = Fragment { before, code: self.text(code), after, start: code.start };
        let is_astro = self.language == Language::Astro;
        let dialect = if is_astro { Dialect::Tsx } else { Dialect::TypeScript };
        syntax::fragment(self.lowerer.allocator, fragment, dialect)
    }

    fn try_expression(&mut self, code: Span) -> Option<ExprId> {
        // In brackets, an object is not taken for a block, and a mere comment is no error.
        let [Statement::ExpressionStatement(statement)] = self.parse("[", code, "\n]")? else {
            return None;
        };
        let Expression::ArrayExpression(array) = &statement.expression else { return None };
        let items = array.elements.iter().filter_map(|item| item.as_expression());
        Some(items.fold(ExprId::UNKNOWN, |_, item| self.lowerer.expression(item)))
    }

    fn expression(&mut self, code: Span) -> ExprId {
        self.try_expression(code).unwrap_or_else(|| {
            self.not_understood(code);
            ExprId::UNKNOWN
        })
    }

    fn statements(&mut self, before: &str, code: Span) {
        match self.parse(before, code, "") {
            Some(statements) => self.lowerer.statements(statements, code.end),
            None => self.not_understood(code),
        }
    }

    /// Binds a list of patterns in the innermost element or block. The first of them takes `value`.
    fn bind_patterns(&mut self, patterns: Span, value: ExprId) {
        self.open_scope(patterns.start);
        if let Some([Statement::FunctionDeclaration(function)]) =
            self.parse("function _(", patterns, "){}")
        {
            self.bind_parameters(&function.params, value);
        } else {
            self.not_understood(patterns);
        }
    }

    fn bind_parameters(&mut self, parameters: &FormalParameters<'_>, mut value: ExprId) {
        let binder = Binder::Local(self.lowerer.builder.scope());
        for parameter in &parameters.items {
            if let Some(annotation) = &parameter.type_annotation {
                let ty = self.lowerer.ty(&annotation.type_annotation);
                value = self.lowerer.builder.cast(value, ty);
            }
            self.lowerer.bind_pattern(&parameter.pattern, value, binder);
            value = ExprId::UNKNOWN;
        }
    }

    fn not_understood(&mut self, code: Span) {
        self.lowerer.builder.syntax_error(code.start, "this code in the markup does not parse");
    }
}

/// The code between the two `---` that open an Astro file.
fn front_matter(source: &str) -> Option<Span> {
    let rest = source.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
    let code = rest.strip_prefix("---")?;
    let start = source.len() - code.len();
    let length = code.find("\n---").or_else(|| code.find("---")).unwrap_or(code.len());
    Some(Span::new(start as u32, (start + length) as u32))
}
