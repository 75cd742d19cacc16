//! The directives of Vue's templates.

use codeweft_facts::{Expr, ExprId, Span};

use super::Template;
use super::markup::Tag;

/// The directives that Vue itself provides.
const BUILT_IN: [&str; 15] = [
    "if", "else", "else-if", "for", "show", "text", "html", "on", "bind", "model", "slot", "pre",
    "once", "memo", "cloak",
];

impl Template<'_, '_, '_> {
    pub(super) fn vue_attributes(&mut self, tag: &Tag) {
        // A loop's variables are in force in every attribute of its element.
        let is_loop = |name| self.text(name) == "v-for";
        if let Some(head) =
            tag.attributes.iter().find(|it| is_loop(it.name)).and_then(|it| it.value)
        {
            self.vue_loop(head);
        }
        let mut slot = None;
        for attribute in &tag.attributes {
            let name = self.text(attribute.name);
            let Some((directive, argument)) = directive(name) else { continue };
            if let Some((dynamic, _)) = argument.strip_prefix('[').and_then(|it| it.split_once(']'))
            {
                self.expression(self.span_of(dynamic));
            }
            if !BUILT_IN.contains(&directive) {
                self.read_path(&format!("v{}", pascal_case(directive)), attribute.name.start);
            }
            match (directive, attribute.value) {
                ("for", _) => {}
                ("slot", patterns) => slot = patterns,
                ("on", Some(code)) => self.handler(code),
                (_, Some(code)) => _ = self.expression(code),
                ("bind", None) => {
                    let name = argument.split('.').next().unwrap_or(argument);
                    self.read_path(&camel_case(name), attribute.name.start);
                }
                (_, None) => {}
            }
        }
        if let Some(patterns) = slot {
            self.bind_patterns(patterns, ExprId::UNKNOWN);
        }
    }

    /// `(item, index) in items`.
    fn vue_loop(&mut self, head: Span) {
        let text = self.text(head);
        let mut words = text.split_ascii_whitespace().skip(1);
        let Some(keyword) = words.find(|&word| word == "in" || word == "of") else {
            return self.not_understood(head);
        };
        let keyword = self.span_of(keyword);
        let items = self.expression(Span::new(keyword.end, head.end));
        let item = self.lowerer.builder.expr(Expr::Element(items));
        let patterns = self.text(Span::new(head.start, keyword.start)).trim();
        let bare = patterns.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        self.bind_patterns(self.span_of(bare.unwrap_or(patterns)), item);
    }

    /// A handler is a function, the name of one, or statements.
    fn handler(&mut self, code: Span) {
        if self.text(code).contains("$event") {
            self.open_scope(code.start);
            let event = self.lowerer.builder.intern("$event");
            self.lowerer.builder.bind_local(event, 0, None, None);
        }
        if self.try_expression(code).is_none() {
            self.statements("", code);
        }
    }
}

/// The directive that an attribute stands for, and what follows it: `@click` is `on` and `click`.
fn directive(attribute: &str) -> Option<(&str, &str)> {
    let shorthands = [(':', "bind"), ('.', "bind"), ('@', "on"), ('#', "slot")];
    let short =
        shorthands.iter().find_map(|&(sign, name)| Some((name, attribute.strip_prefix(sign)?)));
    if matches!(attribute, "slot-scope" | "scope") {
        return Some(("slot", ""));
    }
    short.or_else(|| {
        let long = attribute.strip_prefix("v-")?;
        Some(long.split_once([':', '.']).unwrap_or((long, "")))
    })
}

/// `date-picker` as `DatePicker`.
pub(super) fn pascal_case(name: &str) -> String {
    let words = name.split('-').flat_map(|word| {
        let mut letters = word.chars();
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters)
    });
    words.collect()
}

fn camel_case(name: &str) -> String {
    name.split_once('-')
        .map_or(name.to_owned(), |(first, rest)| first.to_owned() + &pascal_case(rest))
}
