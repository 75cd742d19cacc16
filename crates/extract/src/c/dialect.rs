//! Tells C++ from C, since both keep their headers in `.h` files.

use crate::tokens::{Kind, Token};

/// Whether the tokens hold something that only C++ can say.
pub(super) fn shows_cpp(tokens: &[Token], source: &str) -> bool {
    tokens.windows(3).enumerate().any(|(index, run)| {
        let [first, second, third] = run else { return false };
        let is = |token: &Token, text| token.is(text, source);
        if first.kind != Kind::Word {
            return false;
        }
        if is(second, "::") {
            // C has `[[gnu::cold]]`, and `::` between the operands of `asm`.
            let before = index.checked_sub(1).map(|it| &tokens[it]);
            let is_attribute = before.is_some_and(|it| is(it, "[") || is(it, ","));
            return third.kind == Kind::Word && first.end + 2 == third.start && !is_attribute;
        }
        if is(first, "const") {
            let follows_parameters = index > 0 && is(&tokens[index - 1], ")");
            let is_reference = second.kind == Kind::Word && is(third, "&");
            return is(second, "{") || is(second, ";") && follows_parameters || is_reference;
        }
        if !first.starts_line {
            return false;
        }
        match &source[first.span().range()] {
            "template" => is(second, "<"),
            "namespace" => {
                is(second, "{")
                    || second.kind == Kind::Word && (is(third, "{") || third.kind == Kind::Word)
            }
            "class" => second.kind == Kind::Word && !is(third, "(") && !is(third, "="),
            "struct" => second.kind == Kind::Word && is(third, ":"),
            "enum" => is(second, "class") && third.kind == Kind::Word,
            "using" | "virtual" | "explicit" => second.kind == Kind::Word,
            "public" | "protected" | "private" => is(second, ":"),
            _ => false,
        }
    })
}
