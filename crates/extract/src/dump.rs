//! Facts as text, for snapshot tests and for looking into a front end.

use std::fmt::Write;

use codeweft_facts::{
    Expr, ExprId, FileFacts, FunctionId, GenericId, Id, List, Literal, Meaning, Metrics,
    ParameterKind, Receiver, ScopeKind, SymbolId, Visibility,
};

/// Expressions nested deeper are shown as `…`.
const MAX_DEPTH: usize = 24;

/// Renders the symbols, the bindings of each scope and the references of a file.
pub fn dump(facts: &FileFacts) -> String {
    let mut lines = Vec::new();
    lines.extend(facts.error.iter().map(|it| format!("error {}: {}", it.line, it.message)));
    lines.extend(facts.package.map(|package| format!("package {}", &facts[package])));
    let dump = Dump { facts, depth: 0 };
    lines.extend(facts.symbols.iter().skip(1).map(|(id, _)| dump.symbol(id)));
    dump.scopes(&mut lines);
    lines.extend(facts.references.iter().map(|reference| {
        let kind = format!("{:?}", reference.kind).to_lowercase();
        format!("{} {kind} {}", reference.line, dump.expr(reference.expr))
    }));
    lines.join("\n") + "\n"
}

#[derive(Clone, Copy)]
struct Dump<'a> {
    facts: &'a FileFacts,
    depth: usize,
}

impl Dump<'_> {
    fn symbol(self, id: SymbolId) -> String {
        let symbol = &self.facts[id];
        let ancestors = std::iter::successors(symbol.parent, |&parent| self.facts[parent].parent);
        let indent = "  ".repeat(ancestors.count() - 1);
        let (kind, name) = (symbol.kind.name(), &self.facts[symbol.name]);
        let mut line = format!("{indent}{kind} {name}{}", self.generics(&symbol.generics));
        line.extend(symbol.function.map(|function| self.function(function)));
        line.extend(symbol.ty.map(|ty| format!(": {}", self.expr(ty))));
        line.extend(symbol.value.map(|value| format!(" = {}", self.expr(value))));
        line.extend(symbol.extends.map(|ty| format!(" for {}", self.expr(ty))));
        line.extend(symbol.bases.iter().map(|base| {
            let relation = if base.implemented { "implements" } else { "inherits" };
            format!(" {relation} {}", self.expr(base.ty))
        }));
        line.extend(symbol.decorators.iter().map(|&it| format!(" @{}", self.expr(it))));
        let _ = write!(line, " {}-{}", symbol.start_line, symbol.end_line);
        if symbol.visibility != Visibility::Public {
            line += &format!(" {:?}", symbol.visibility).to_lowercase();
        }
        line.extend(symbol.flags.iter_names().map(|(flag, _)| format!(" {}", flag.to_lowercase())));
        if symbol.metrics != Metrics::default() {
            let Metrics { branches, loops, .. } = symbol.metrics;
            let _ = write!(line, " branches={branches} loops={loops}");
        }
        if !self.facts[symbol.summary].is_empty() {
            let _ = write!(line, " // {}", &self.facts[symbol.summary]);
        }
        line
    }

    /// Leaves out the bindings that only repeat a symbol's or a parameter's own name.
    fn scopes(self, lines: &mut Vec<String>) {
        let facts = self.facts;
        for (id, scope) in facts.scopes.iter() {
            let is_exports = facts.exports == Some(id);
            let mut bindings = facts.bindings_in(id).to_vec();
            bindings.sort_by_key(|binding| (binding.from, binding.name));
            let mut entries: Vec<String> = Vec::new();
            for binding in bindings {
                let name = &facts[binding.name];
                entries.push(match binding.meaning {
                    Meaning::Symbol(it) if facts[it].name == binding.name && !is_exports => {
                        continue;
                    }
                    Meaning::Local { value: Some(value), declared: None }
                        if matches!(facts[value], Expr::Parameter { .. }) =>
                    {
                        continue;
                    }
                    Meaning::Generic(_) => continue,
                    Meaning::Symbol(it) => format!("{name} is {}", &facts[facts[it].name]),
                    Meaning::Local { declared, value } => self.typed(name, declared, value),
                    Meaning::Assigned(value) => format!("{name} := {}", self.expr(value)),
                    Meaning::Alias(target) => format!("{name} -> {}", self.expr(target)),
                    Meaning::Narrowed { ty, .. } => format!("{name} as {}", self.expr(ty)),
                });
            }
            entries.extend(
                facts.globs_in(id).iter().map(|it| format!("* -> {}", self.expr(it.source))),
            );
            if entries.is_empty() {
                continue;
            }
            let owner = match scope.kind {
                ScopeKind::Module(SymbolId::FILE) if is_exports => "exports",
                ScopeKind::Module(SymbolId::FILE) => "file",
                ScopeKind::Module(symbol) | ScopeKind::Members(symbol) => {
                    &facts[facts[symbol].name]
                }
                ScopeKind::Function(it) => {
                    facts[it].symbol.map_or("lambda", |it| &facts[facts[it].name])
                }
                ScopeKind::Object => "object",
                ScopeKind::Block => "block",
            };
            lines.push(format!("scope {owner}"));
            lines.extend(entries.into_iter().map(|entry| format!("  {entry}")));
        }
    }

    fn typed(self, name: &str, declared: Option<ExprId>, value: Option<ExprId>) -> String {
        let mut text = name.to_owned();
        text.extend(declared.map(|ty| format!(": {}", self.expr(ty))));
        text.extend(value.map(|value| format!(" = {}", self.expr(value))));
        text
    }

    fn generics(self, generics: &[GenericId]) -> String {
        let each = generics.iter().map(|&id| {
            let generic = self.facts[id];
            self.typed(&self.facts[generic.name], generic.bound, generic.default)
        });
        let text = each.collect::<Vec<_>>().join(", ");
        if text.is_empty() { text } else { format!("<{text}>") }
    }

    fn function(self, id: FunctionId) -> String {
        let function = &self.facts[id];
        let receiver = match function.receiver {
            Receiver::None | Receiver::Dynamic => None,
            Receiver::Instance => Some("this".to_owned()),
            Receiver::Type => Some("Self".to_owned()),
        };
        let parameters = function.parameters.iter().map(|parameter| {
            let stars = match parameter.kind {
                ParameterKind::Positional | ParameterKind::Keyword => "",
                ParameterKind::Rest => "*",
                ParameterKind::KeywordRest => "**",
            };
            let name = Some(&self.facts[parameter.name]).filter(|name| !name.is_empty());
            let name = format!("{stars}{}", name.unwrap_or("_"));
            self.typed(&name, parameter.declared, parameter.default)
        });
        let parameters = receiver.into_iter().chain(parameters).collect::<Vec<_>>().join(", ");
        let mut text = format!("{}({parameters})", self.generics(&function.generics));
        text.extend(function.is_async.then_some(" async"));
        text.extend(function.returns.map(|ty| format!(" -> {}", self.expr(ty))));
        text.extend(function.guards.map(|ty| format!(" guards {}", self.expr(ty))));
        text.extend(function.returned.iter().map(|&it| format!(" => {}", self.expr(it))));
        text.extend(function.yielded.iter().map(|&it| format!(" yields {}", self.expr(it))));
        text
    }

    fn list(self, list: List, separator: &str) -> String {
        self.facts[list].iter().map(|&item| self.expr(item)).collect::<Vec<_>>().join(separator)
    }

    fn expr(self, id: ExprId) -> String {
        if self.depth > MAX_DEPTH {
            return "…".to_owned();
        }
        let facts = self.facts;
        let inner = Self { facts, depth: self.depth + 1 };
        let show = |id| inner.expr(id);
        match facts[id] {
            Expr::Unknown => "?".to_owned(),
            Expr::Name { name, .. } => facts[name].to_owned(),
            Expr::Member { object, name, .. } => format!("{}.{}", show(object), &facts[name]),
            Expr::Module(specifier) => format!("module({})", &facts[specifier]),
            Expr::This(_) => "this".to_owned(),
            Expr::Super(_) => "super".to_owned(),
            Expr::SelfType(_) => "Self".to_owned(),
            Expr::Parameter { position, .. } => format!("${position}"),
            Expr::Call { callee, arguments } => {
                format!("{}({})", show(callee), inner.list(arguments, ", "))
            }
            Expr::New { class, arguments } => {
                format!("new {}({})", show(class), inner.list(arguments, ", "))
            }
            Expr::Keyword { name, value } => format!("{}={}", &facts[name], show(value)),
            Expr::Spread(value) => format!("...{}", show(value)),
            Expr::Apply { base, arguments } => {
                format!("{}<{}>", show(base), inner.list(arguments, ", "))
            }
            Expr::Index { object, index } => format!("{}[{}]", show(object), show(index)),
            Expr::Element(of) => format!("element({})", show(of)),
            Expr::Key(of) => format!("key({})", show(of)),
            Expr::Nth { of, position } => format!("{}#{position}", show(of)),
            Expr::Expected { call, position } => format!("expected({}, {position})", show(call)),
            Expr::Payload { of, variant, field } => {
                format!("({} is {}).{}", show(of), show(variant), &facts[field])
            }
            Expr::Await(value) => format!("await({})", show(value)),
            Expr::Try(value) => format!("try({})", show(value)),
            Expr::Pointer(to) => format!("&{}", show(to)),
            Expr::Deref(of) => format!("deref({})", show(of)),
            Expr::Cast { value, ty } => format!("({} as {})", show(value), show(ty)),
            Expr::Literal { kind: Literal::String, text } => format!("{:?}", &facts[text]),
            Expr::Literal { kind, text } if facts[text].is_empty() => {
                format!("{kind:?}").to_lowercase()
            }
            Expr::Literal { text, .. } => facts[text].to_owned(),
            Expr::Template(parts) => format!("template({})", inner.list(parts, ", ")),
            Expr::Lambda(function) => format!("fn{}", inner.function(function)),
            Expr::Sequence(items) => format!("[{}]", inner.list(items, ", ")),
            Expr::Tuple(items) => format!("({})", inner.list(items, ", ")),
            Expr::Map { key, value } => format!("{{{}: {}}}", show(key), show(value)),
            Expr::Object(scope) => format!("object{}", scope.index()),
            Expr::Either(options) => format!("({})", inner.list(options, " | ")),
            Expr::Both(parts) => format!("({})", inner.list(parts, " & ")),
            Expr::Binary { operator, left, right } => {
                format!("{operator:?}({}, {})", show(left), show(right))
            }
            Expr::ArrayOf(item) => format!("{}[]", show(item)),
            Expr::TypeOf(value) => format!("typeof({})", show(value)),
            Expr::ClassOf(ty) => format!("classof({})", show(ty)),
            Expr::Qualified { ty, as_trait } => format!("<{} as {}>", show(ty), show(as_trait)),
        }
    }
}
