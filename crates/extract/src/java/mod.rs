//! The Java front end: a tolerant parser for Java 25 that lowers as it reads.
//!
//! Types are bound in [`Space::TYPE`], variables in [`Space::VALUE`] and methods in
//! [`Space::METHOD`], where constructors have the name `<init>`.

mod classes;
mod expressions;
mod imports;
mod members;
mod modifiers;
mod statements;
mod switches;
#[cfg(test)]
mod tests;
mod types;

use codeweft_facts::{ExprId, Space};

use crate::builder::Builder;
use crate::tokens::{self, Dialect, Grammar, Token};

/// The name under which constructors are bound.
const CONSTRUCTOR: &str = "<init>";

/// Where the name before a dot is looked up.
const QUALIFIER: Space = Space::VALUE.union(Space::TYPE);

type Parser<'p, 's> = tokens::Parser<'p, 's, Java>;

#[derive(Default)]
struct Java {
    /// The results of the `switch` expressions that are being read, innermost last.
    yielded: Vec<ExprId>,
    /// The offset of the class name in the `new` that ended last.
    last_instantiated: u32,
}

pub(crate) fn lower(builder: &mut Builder<'_>) {
    Parser::run(builder, |parser| parser.repeat(Parser::top_level));
}

impl Grammar for Java {
    const DIALECT: Dialect = Dialect {
        directives: false,
        backtick_strings: false,
        text_blocks: true,
        raw_strings: false,
        operators: &["::"],
    };
    const JOINS_LINES: bool = true;

    fn precedence(operator: &str) -> Option<u8> {
        Some(match operator {
            "||" => 1,
            "&&" => 2,
            "|" => 3,
            "^" => 4,
            "&" => 5,
            "==" | "!=" => 6,
            "<" | ">" | "<=" | ">=" => 7,
            "<<" | ">>" | ">>>" => 8,
            "+" | "-" => 9,
            "*" | "/" | "%" => 10,
            _ => return None,
        })
    }

    fn operand(parser: &mut Parser<'_, '_>) -> ExprId {
        parser.operand()
    }

    fn statement(parser: &mut Parser<'_, '_>) {
        parser.statement();
    }

    #[rustfmt::skip]
    fn is_reserved(word: &str) -> bool {
        is_primitive(word) || matches!(
            word,
            "abstract" | "assert" | "break" | "case" | "catch" | "class" | "continue" | "default"
                | "do" | "else" | "enum" | "extends" | "false" | "final" | "finally" | "for" | "if"
                | "implements" | "import" | "instanceof" | "interface" | "native" | "new" | "null"
                | "package" | "private" | "protected" | "public" | "return" | "static" | "strictfp"
                | "super" | "switch" | "synchronized" | "this" | "throw" | "throws" | "transient"
                | "true" | "try" | "volatile" | "while"
        )
    }
}

impl Parser<'_, '_> {
    /// Binds a local variable from its name on.
    fn bind_variable(&mut self, name: Token, declared: Option<ExprId>, value: Option<ExprId>) {
        self.own_scope();
        let id = self.intern(name);
        self.builder.bind_local(id, name.start, declared, value);
    }
}

fn is_primitive(word: &str) -> bool {
    matches!(
        word,
        "boolean" | "byte" | "char" | "short" | "int" | "long" | "float" | "double" | "void"
    )
}
