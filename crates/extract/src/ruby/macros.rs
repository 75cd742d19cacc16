//! The calls that define methods or change them, of the language and of its usual libraries.

use codeweft_facts::{
    Expr, ExprId, Meaning, Parameter, ParameterKind, ReferenceKind, Space, StrId, SymbolKind,
    Visibility,
};

use super::methods::positional;
use super::{Ruby, SINGLETON, arguments_of, is_constant, literal_text};
use crate::syntax::Node;

impl<'t> Ruby<'t, '_> {
    /// Lowers a call without a receiver, if it is one of those that define something.
    pub(super) fn class_macro(&mut self, call: Node<'t>, name: &str) -> bool {
        if self.context.method.is_some() {
            return false;
        }
        let first = arguments_of(call).next();
        let (is_in_spec, block) = (self.context.receiver.is_none(), call.field("block"));
        let is_named = first.and_then(literal_text).is_some();
        match (name, first, block) {
            ("include" | "prepend" | "extend", Some(module), _)
                if module.kind() == "self" || is_constant(module) =>
            {
                self.mix_in(call, name == "extend");
            }
            ("attr_reader" | "attr", ..) if is_named => self.attributes(call, true, false),
            ("attr_writer", ..) if is_named => self.attributes(call, false, true),
            ("attr_accessor", ..) if is_named => self.attributes(call, true, true),
            ("alias_method", Some(new), _)
                if is_named && let Some(old) = arguments_of(call).nth(1) =>
            {
                self.alias(call, new, old);
            }
            (
                "private" | "protected" | "public" | "module_function" | "private_class_method",
                ..,
            ) => {
                self.modify(call, name);
            }
            ("define_method", _, Some(block)) if is_named => {
                self.method_from_block(call, block, false)
            }
            ("let" | "let!" | "subject" | "subject!", _, Some(block)) if is_in_spec => {
                self.method_from_block(call, block, name.starts_with("subject"));
            }
            _ if is_in_spec => return false,
            ("class_methods", None, Some(block)) => self.class_methods(call, block),
            ("scope", ..) if is_named => self.query_scope(call),
            ("belongs_to" | "has_one" | "has_many", ..) if is_named => {
                self.association(call, name == "has_many")
            }
            ("delegate" | "def_delegator" | "def_delegators", ..) if is_named => {
                self.delegate(call, name)
            }
            _ => {
                self.callbacks(call, name);
                return false;
            }
        }
        true
    }

    /// `private` and its like on their own apply to the methods that follow. False for other words.
    pub(super) fn set_mode(&mut self, word: &str) -> bool {
        (self.context.visibility, self.context.side) = match word {
            _ if self.context.method.is_some() => return false,
            "module_function" => (Visibility::Public, Space::METHOD | SINGLETON),
            "public" => (Visibility::Public, self.context.side),
            "protected" => (Visibility::Protected, self.context.side),
            "private" | "private_class_method" => (Visibility::Private, self.context.side),
            _ => return false,
        };
        true
    }

    /// `private :a` and `private def a`.
    fn modify(&mut self, call: Node<'t>, word: &str) {
        let outer = self.context;
        self.set_mode(word);
        for argument in arguments_of(call) {
            let name = literal_text(argument).map(|name| self.builder.intern(name));
            let method = match name {
                Some(name) => self.defined.get(&(outer.methods, name)).copied(),
                None if argument.kind() == "singleton_method" => self.method(argument),
                None => {
                    self.lower(argument);
                    None
                }
            };
            if let Some(method) = method {
                self.builder.symbol_mut(method).visibility = self.context.visibility;
                if let (Some(name), "module_function") = (name, word) {
                    self.builder.bind_in(
                        outer.methods,
                        name,
                        SINGLETON,
                        0,
                        Meaning::Symbol(method),
                    );
                }
            }
        }
        if arguments_of(call).next().is_some() {
            self.context = outer;
        }
    }

    /// Defines a method whose result `result` gives, from what `self` is within it.
    fn generate(
        &mut self,
        call: Node<'t>,
        name: &str,
        at: u32,
        result: impl FnOnce(&mut Self, Option<ExprId>) -> ExprId,
    ) {
        let (_, function) = self.open_method(self.context, name, call, at, call.end());
        let this = self.within_method(self.context, "").receiver;
        let value = result(self, this);
        self.builder.returned(value);
        self.close_method(function, call, None);
    }

    fn take_any_arguments(&mut self) {
        for kind in [ParameterKind::Rest, ParameterKind::KeywordRest] {
            self.builder.parameter(Parameter { kind, ..positional(StrId::EMPTY) });
        }
    }

    /// A reader, a writer or both for each symbol among the arguments.
    pub(super) fn attributes(&mut self, call: Node<'t>, reads: bool, writes: bool) {
        for (name, at) in symbols(call) {
            if reads {
                self.generate(call, name, at, |ruby, this| {
                    let this = this.unwrap_or(ExprId::UNKNOWN);
                    ruby.builder.member(this, &format!("@{name}"), Space::FIELD)
                });
            }
            if writes {
                self.generate(call, &format!("{name}="), at, |ruby, _| {
                    ruby.builder.parameter(positional(StrId::EMPTY))
                });
            }
        }
    }

    /// An alias is a method that calls the original.
    pub(super) fn alias(&mut self, node: Node<'t>, new: Node<'t>, old: Node<'t>) {
        if new.kind() == "global_variable" {
            return;
        }
        let original = if node.kind() == "alias" {
            literal_text(old).or(Some(old.text()))
        } else {
            literal_text(old)
        };
        self.generate(node, literal_text(new).unwrap_or(new.text()), new.start(), |ruby, this| {
            ruby.take_any_arguments();
            original.map_or(ExprId::UNKNOWN, |original| ruby.send(this, original, old.start(), &[]))
        });
    }

    /// `define_method(:a) { }`, `let(:a) { }`, and `subject { }` with or without a name.
    fn method_from_block(&mut self, call: Node<'t>, block: Node<'t>, is_subject: bool) {
        let (name, at) = symbols(call).next().unwrap_or(("subject", call.start()));
        let (id, function) = self.open_method(self.context, name, call, at, block.start());
        if is_subject && name != "subject" {
            let subject = self.builder.intern("subject");
            self.builder.bind_in(
                self.context.methods,
                subject,
                Space::METHOD,
                0,
                Meaning::Symbol(id),
            );
        }
        let context = self.within_method(self.context, name);
        self.block_contents(block, context);
        self.close_method(function, call, None);
    }

    /// In a Rails concern, `class_methods do` stands for `module ClassMethods`.
    fn class_methods(&mut self, call: Node<'t>, block: Node<'t>) {
        let id = self.declare(SymbolKind::Trait, "ClassMethods", call, call.start(), block.start());
        self.builder.bind_symbol(id, Space::TYPE);
        self.class_body(id, None, block.field("body"), true);
        self.builder.close_symbol(call.end());
    }

    /// `scope :a, -> { }` is a method of the class, after which its other scopes can be called.
    fn query_scope(&mut self, call: Node<'t>) {
        let Some((name, at)) = symbols(call).next() else { return };
        let side = std::mem::replace(&mut self.context.side, SINGLETON);
        self.generate(call, name, at, |ruby, class| {
            ruby.take_any_arguments();
            let context = ruby.within_method(ruby.context, name);
            ruby.enter(context, true, |ruby| call.field("arguments").map(|list| ruby.values(list)));
            call.field("block").map(|block| ruby.block(block, class));
            class.unwrap_or(ExprId::UNKNOWN)
        });
        self.context.side = side;
    }

    /// `belongs_to :line_item` gives a `LineItem`, unless `class_name:` names another class.
    fn association(&mut self, call: Node<'t>, is_many: bool) {
        let Some((name, at)) = symbols(call).next() else { return };
        let singular = match (is_many, name.strip_suffix("ies")) {
            (true, Some(stem)) => format!("{stem}y"),
            (true, None) => name.strip_suffix('s').unwrap_or(name).to_owned(),
            (false, _) => name.to_owned(),
        };
        let words = singular.split('_').filter_map(|word| word.split_at_checked(1));
        let implied: String = words.map(|(first, rest)| first.to_uppercase() + rest).collect();
        let class = option(call, "class_name").unwrap_or(&implied);
        self.generate(call, name, at, |ruby, _| {
            call.field("arguments").map(|list| ruby.values(list));
            if option(call, "polymorphic").is_some() {
                return ExprId::UNKNOWN;
            }
            let class = ruby.type_named(class, at);
            let one = ruby.builder.cast(ExprId::UNKNOWN, class);
            if is_many { ruby.builder.sequence(&[one]) } else { one }
        });
        self.generate(call, &format!("{name}="), at, |ruby, _| {
            ruby.builder.parameter(positional(StrId::EMPTY))
        });
    }

    /// `delegate :a, to: :b`, `def_delegators :b, :a` and `def_delegator :b, :a, :alias`.
    fn delegate(&mut self, call: Node<'t>, word: &str) {
        let mut names: Vec<(&str, u32)> = symbols(call).collect();
        let holder = if word == "delegate" { option(call, "to") } else { Some(names.remove(0).0) };
        let renamed = (word == "def_delegator" && names.len() == 2).then(|| names.remove(1).0);
        let prefix =
            option(call, "prefix").map(|it| if it == "true" { holder.unwrap_or(it) } else { it });
        for (name, at) in names {
            let own = prefix
                .map_or(renamed.unwrap_or(name).to_owned(), |prefix| format!("{prefix}_{name}"));
            self.generate(call, &own, at, |ruby, this| {
                ruby.take_any_arguments();
                let holder = match (holder, this) {
                    (Some(field), Some(this)) if field.starts_with('@') => {
                        ruby.builder.member(this, field, Space::FIELD)
                    }
                    (Some(method), _) => {
                        let method = ruby.method_named(this, method, at);
                        ruby.builder.call(method, &[])
                    }
                    (None, _) => ExprId::UNKNOWN,
                };
                ruby.send(Some(holder), name, at, &[])
            });
        }
    }

    /// The symbols after `before_action`, `validate` and their like name methods of the instances.
    fn callbacks(&mut self, call: Node<'t>, word: &str) {
        let is_callback = ["before_", "after_", "around_"].iter().any(|it| word.starts_with(it))
            || matches!(word, "validate" | "helper_method");
        for (name, at) in symbols(call).filter(|_| is_callback) {
            let instance = self.builder.expr(Expr::This(self.builder.scope()));
            let method = self.builder.member(instance, name, Space::METHOD);
            self.builder.reference(ReferenceKind::Read, method, at);
        }
    }
}

/// The names that a call's arguments spell, with their offsets.
fn symbols(call: Node<'_>) -> impl Iterator<Item = (&str, u32)> {
    arguments_of(call).filter_map(|argument| Some((literal_text(argument)?, argument.start() + 1)))
}

/// The text of a named argument.
fn option<'t>(call: Node<'t>, name: &str) -> Option<&'t str> {
    let pair =
        arguments_of(call).find(|it| it.field("key").and_then(literal_text) == Some(name))?;
    pair.field("value").map(|value| literal_text(value).unwrap_or(value.text()))
}
