//! What precedes a declaration's name: its documentation, attributes and modifiers.

use codeweft_facts::{
    Expr, ExprId, ReferenceKind, Space, Span, SymbolFlags, SymbolId, SymbolKind, Visibility,
};

use super::{Lowering, operands, parts, word};
use crate::syntax::Node;

pub(super) fn has_modifier(node: Node<'_>, modifier: &str) -> bool {
    node.children().any(|it| it.kind() == "modifier" && it.text() == modifier)
}

/// The offset of a declaration's first word after its attributes.
pub(super) fn header_start(node: Node<'_>) -> u32 {
    let is_header = |it: &Node<'_>| {
        !matches!(it.kind(), "attribute_list" | "#") && !it.kind().starts_with("preproc")
    };
    node.children().find(is_header).unwrap_or(node).start()
}

impl Lowering<'_, '_> {
    /// Opens the symbol of a declaration, with all that its header says.
    pub(super) fn declare(
        &mut self,
        kind: SymbolKind,
        node: Node<'_>,
        name: &str,
        name_at: u32,
    ) -> SymbolId {
        let visibility = self.visibility(node);
        let name = self.builder.intern(name);
        let id = self.builder.open_symbol(kind, name, node.start(), name_at);
        let symbol = self.builder.symbol_mut(id);
        symbol.visibility = visibility;
        symbol.flags.set(SymbolFlags::ABSTRACT, has_modifier(node, "abstract"));
        let is_static = has_modifier(node, "static") || has_modifier(node, "const");
        symbol.flags.set(SymbolFlags::STATIC, is_static && !kind.is_type());

        let is_body = |it: &Node<'_>| {
            matches!(
                it.kind(),
                "block"
                    | "arrow_expression_clause"
                    | "accessor_list"
                    | "declaration_list"
                    | "enum_member_declaration_list"
                    | "constructor_initializer"
                    | ";"
            )
        };
        let end = node.children().find(is_body).map_or(node.end(), Node::start);
        self.builder.set_signature(id, Span::new(header_start(node), end));
        self.document(id, node.start());
        self.attributes(node);
        id
    }

    fn visibility(&self, node: Node<'_>) -> Visibility {
        let has = |modifier| has_modifier(node, modifier);
        match self.builder.facts()[self.builder.owner()].kind {
            _ if has("public") => Visibility::Public,
            _ if has("protected") => Visibility::Protected,
            _ if has("internal") => Visibility::Package,
            _ if has("private") || has("file") || node.kind() == "local_function_statement" => {
                Visibility::Private
            }
            SymbolKind::Interface | SymbolKind::Enum => Visibility::Public,
            SymbolKind::Module => Visibility::Package,
            _ => Visibility::Private,
        }
    }

    fn document(&mut self, id: SymbolId, start: u32) {
        let Some(comments) = self.tree.comments_before(start) else { return };
        let text = self.builder.text(comments);
        let Some(first) = text.find("///").or_else(|| text.find("/**")) else { return };
        self.builder.set_doc(id, Span::new(comments.start + first as u32, comments.end));
        self.builder.set_summary(id, &without_markup(&text[first..]));
    }

    /// Applies the attributes of a node to the current symbol.
    pub(super) fn attributes(&mut self, node: Node<'_>) {
        for list in parts(node).filter(|it| it.kind() == "attribute_list") {
            for attribute in parts(list) {
                let Some((decorator, name)) = self.attribute(attribute) else { continue };
                if node.kind() == "parameter" {
                    continue;
                }
                let symbol = self.builder.symbol_mut(self.builder.owner());
                symbol.decorators.push(decorator);
                symbol.flags |= test_flag(name.trim_end_matches("Attribute"));
            }
        }
    }

    /// Lowers an attribute, and gives it as it is written, with its name.
    pub(super) fn attribute<'t>(&mut self, node: Node<'t>) -> Option<(ExprId, &'t str)> {
        let written = node.field("name")?;
        let name = self.type_name(written, false)?;
        let suffixed = format!("{}Attribute", name.text.trim_end_matches("Attribute"));
        let class = match self.builder.facts()[name.bare] {
            _ if name.ty != name.bare => name.ty,
            Expr::Member { object, .. } => self.builder.member(object, &suffixed, Space::TYPE),
            _ => self.builder.name(&suffixed, name.at, Space::TYPE),
        };
        let Some(list) = node.child("attribute_argument_list") else {
            self.builder.reference_as(ReferenceKind::Decorate, class, name.text, name.at);
            return Some((name.ty, name.text));
        };
        let (mut all, mut passed) = (Vec::new(), Vec::new());
        for argument in parts(list) {
            let value = self.maybe_expression(operands(argument).last());
            all.push(self.labelled(argument.field("name"), value));
            match argument.field("name").filter(|_| argument.child("=").is_some()) {
                Some(property) => {
                    let member = self.builder.member(class, word(property), Space::VALUE);
                    self.builder.reference(ReferenceKind::Write, member, property.start());
                }
                None => passed.extend(all.last()),
            }
        }
        let instance = self.builder.construct(class, &passed);
        self.builder.reference_as(ReferenceKind::Call, instance, name.text, name.at);
        Some((self.builder.call(name.ty, &all), name.text))
    }
}

/// What an attribute of xUnit, NUnit or MSTest makes of a method.
fn test_flag(attribute: &str) -> SymbolFlags {
    match attribute {
        "Fact" | "Theory" | "Test" | "TestCase" | "TestCaseSource" | "TestMethod"
        | "DataTestMethod" => SymbolFlags::TEST,
        "TestFixture" | "TestClass" => SymbolFlags::TEST_SUPPORT,
        _ => SymbolFlags::empty(),
    }
}

/// The text of a doc comment's `<summary>`, with each empty tag replaced by what it names.
fn without_markup(doc: &str) -> String {
    let summary = doc.split_once("<summary>").map_or(doc, |it| it.1);
    let mut pieces = summary.split("</summary>").next().unwrap_or("").split('<');
    let mut text = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let (tag, rest) = piece.split_once('>').unwrap_or(("", piece));
        text.extend(tag.split('"').nth(1).filter(|_| tag.ends_with('/')));
        text.push_str(rest);
    }
    text
}
