//! What the parsers of Java and Go share: groups, lists, operators, block scopes and recovery.

use codeweft_facts::{Expr, ExprId, Literal, Operator, ScopeId, ScopeKind, Span, StrId};

use super::{Cursor, Dialect, Kind, Token, lex, pair_brackets, repair};
use crate::builder::{Builder, Flow};

/// The parts of a language that the shared code needs. The implementor is the parser's own state.
pub(crate) trait Grammar: Default {
    const DIALECT: Dialect;

    /// Whether an operator at the start of a line goes on with the expression above it.
    const JOINS_LINES: bool;

    /// How tightly a binary operator binds, from 1.
    fn precedence(operator: &str) -> Option<u8>;

    /// Reads what stands between binary operators.
    fn operand(parser: &mut Parser<'_, '_, Self>) -> ExprId;

    /// Reads a statement. Whatever fits nowhere is read as statements, to keep its calls.
    fn statement(parser: &mut Parser<'_, '_, Self>);

    /// Whether a word can never be a name.
    fn is_reserved(word: &str) -> bool;
}

/// A recursive-descent parser that lowers as it reads.
pub(crate) struct Parser<'p, 's, G> {
    pub(crate) cursor: Cursor<'p, 's>,
    pub(crate) builder: &'p mut Builder<'s>,
    /// The items of all the lists that are being read, innermost last.
    pub(crate) stack: Vec<ExprId>,
    pub(crate) state: G,
    /// The scope around the innermost block. While it is current, that block has bound nothing.
    around_block: Option<ScopeId>,
}

impl<'s, G: Grammar> Parser<'_, 's, G> {
    /// Splits the builder's text into tokens and has `file` read them.
    pub(crate) fn run(builder: &mut Builder<'s>, file: impl FnOnce(&mut Parser<'_, 's, G>)) {
        let source = builder.source();
        let start = if source.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let mut tokens = lex(source, Span::new(start as u32, source.len() as u32), G::DIALECT);
        for token in tokens.iter().filter(|token| token.kind != Kind::End) {
            builder.token(token.span());
        }
        if let Some(at) = repair::drop_conflict_markers(&mut tokens, source) {
            builder.syntax_error(at, "merge conflict");
        }
        if let Some(at) = pair_brackets(&mut tokens, source) {
            builder.syntax_error(at, "unmatched bracket");
            repair::shorten_open_groups(&mut tokens, source);
        }
        let cursor = Cursor::new(source, &tokens);
        let state = G::default();
        file(&mut Parser { cursor, builder, stack: Vec::new(), state, around_block: None });
    }

    /// The text of the token at an index.
    #[inline]
    pub(crate) fn text_at(&self, index: usize) -> &'s str {
        self.cursor.text(*self.cursor.token_at(index))
    }

    /// The text of the current token.
    #[inline]
    pub(crate) fn text(&self) -> &'s str {
        self.text_at(self.cursor.position)
    }

    /// Whether the token at an index is a name.
    pub(crate) fn is_name(&self, index: usize) -> bool {
        self.cursor.token_at(index).kind == Kind::Word && !G::is_reserved(self.text_at(index))
    }

    /// Passes a name, or reports that there is none.
    pub(crate) fn name(&mut self) -> Option<Token> {
        if self.is_name(self.cursor.position) {
            return Some(self.cursor.bump());
        }
        self.expected("a name");
        None
    }

    /// The id of a token's text.
    pub(crate) fn intern(&mut self, token: Token) -> StrId {
        self.builder.intern(self.cursor.text(token))
    }

    /// The text from `start` to the last token that was passed.
    pub(crate) fn span_from(&self, start: u32) -> Span {
        Span::new(start, self.cursor.previous_end().max(start))
    }

    /// Reports that `what` should stand at the current token.
    #[cold]
    pub(crate) fn expected(&mut self, what: &str) {
        self.builder.syntax_error(self.cursor.offset(), &format!("expected {what}"));
    }

    /// Passes `text`, or reports that it is missing.
    #[inline(always)]
    pub(crate) fn expect(&mut self, text: &str) {
        if !self.cursor.eat(text) {
            self.expected(&format!("`{text}`"));
        }
    }

    /// Runs `read` one level deeper. If that is too deep, skips the rest of the current group.
    #[inline]
    pub(crate) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if !self.builder.descend(self.cursor.offset()) {
            while !self.cursor.at_end() {
                self.cursor.skip();
            }
            return None;
        }
        let result = read(self);
        self.builder.ascend();
        Some(result)
    }

    /// Has `read` read the inside of the group that `opener` must open here.
    pub(crate) fn inside<T>(
        &mut self,
        opener: &str,
        read: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        if self.text().as_bytes().first() != opener.as_bytes().first() {
            self.expected(&format!("`{opener}`"));
            return None;
        }
        let group = self.cursor.enter();
        let result = self.nested(|parser| {
            let result = read(parser);
            if !parser.cursor.at_end() {
                parser.expected("a closing bracket");
                parser.repeat(G::statement);
            }
            result
        });
        self.cursor.leave(group);
        result
    }

    /// Reads items to the end of the current group, passing over what starts none.
    pub(crate) fn repeat(&mut self, mut item: impl FnMut(&mut Self)) {
        while !self.cursor.at_end() {
            let before = self.cursor.position;
            item(self);
            if self.cursor.position == before {
                self.pass_stray_token();
            }
        }
    }

    /// Reports the current token and passes it. The calls in a stray group are kept.
    #[cold]
    pub(crate) fn pass_stray_token(&mut self) {
        self.builder.syntax_error(self.cursor.offset(), "unexpected token");
        if self.cursor.kind() == Kind::Open {
            let group = self.cursor.enter();
            self.nested(|parser| parser.repeat(G::statement));
            self.cursor.leave(group);
        } else {
            self.cursor.bump();
        }
    }

    /// Reads a group of items with commas between them.
    pub(crate) fn list(&mut self, opener: &str, mut item: impl FnMut(&mut Self)) {
        self.inside(opener, |parser| {
            parser.repeat(|parser| {
                item(parser);
                if !parser.cursor.at_end() {
                    parser.expect(",");
                }
            });
        });
    }

    /// Reads a group of expressions onto the stack, and returns where they start on it.
    pub(crate) fn push_list(
        &mut self,
        opener: &str,
        mut item: impl FnMut(&mut Self) -> ExprId,
    ) -> usize {
        let mark = self.stack.len();
        self.list(opener, |parser| {
            let value = item(parser);
            parser.stack.push(value);
        });
        mark
    }

    /// Reads expressions with `separator` between them onto the stack, and returns where they start.
    pub(crate) fn push_separated(
        &mut self,
        separator: &str,
        mut item: impl FnMut(&mut Self) -> ExprId,
    ) -> usize {
        let mark = self.stack.len();
        loop {
            let value = item(self);
            self.stack.push(value);
            if !self.cursor.eat(separator) {
                return mark;
            }
        }
    }

    /// Takes the items from `mark` on off the stack, and makes one expression of them.
    pub(crate) fn pop(
        &mut self,
        mark: usize,
        build: impl FnOnce(&mut Builder<'s>, &[ExprId]) -> ExprId,
    ) -> ExprId {
        let result = build(self.builder, &self.stack[mark..]);
        self.stack.truncate(mark);
        result
    }

    /// Runs `read` as a block, which gets a scope only if [`Self::own_scope`] is called in it.
    pub(crate) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.builder.scope();
        let around_outer = self.around_block.replace(outer);
        let result = read(self);
        self.around_block = around_outer;
        self.builder.switch_scope(outer);
        result
    }

    /// Makes sure that what is bound next ends with the innermost block.
    pub(crate) fn own_scope(&mut self) {
        if self.around_block == Some(self.builder.scope()) {
            self.builder.open_scope(ScopeKind::Block);
        }
    }

    /// Reads statements in braces, in the current scope.
    pub(crate) fn body(&mut self) {
        self.inside("{", |parser| parser.repeat(G::statement));
    }

    /// Reads statements in braces, as a block.
    pub(crate) fn block(&mut self) {
        self.scoped(Self::body);
    }

    /// Runs `read` as the inside of a branch or loop.
    pub(crate) fn flow<T>(&mut self, flow: Flow, read: impl FnOnce(&mut Self) -> T) -> T {
        self.builder.open_flow(flow);
        let result = read(self);
        self.builder.close_flow(flow);
        result
    }

    /// The operator at the cursor, or `""`, and the number of its tokens: the lexer splits `>>=`.
    #[inline]
    pub(crate) fn operator(&self) -> (&'s str, usize) {
        let first = self.cursor.peek(0);
        if first.kind != Kind::Punct || first.starts_line && !G::JOINS_LINES {
            return ("", 0);
        }
        let (mut end, mut count) = (first.end, 1);
        while count < 4
            && self.cursor.ahead(count - 1, ">")
            && self.cursor.peek(count).start == end
            && (self.cursor.ahead(count, ">") || self.cursor.ahead(count, "="))
        {
            end += 1;
            count += 1;
        }
        (self.builder.text(Span::new(first.start, end)), count)
    }

    /// Passes `=` or a compound assignment such as `+=`.
    pub(crate) fn eat_assignment(&mut self) -> bool {
        let (operator, count) = self.operator();
        let is_there = operator.ends_with('=') && G::precedence(operator).is_none();
        self.cursor.position += if is_there { count } else { 0 };
        is_there
    }

    /// Reads operands and the binary operators between them.
    pub(crate) fn binary(&mut self) -> ExprId {
        self.binary_above(0)
    }

    fn binary_above(&mut self, floor: u8) -> ExprId {
        let mut left = G::operand(self);
        loop {
            let (text, count) = self.operator();
            let Some(precedence) = G::precedence(text).filter(|&it| it > floor) else {
                return left;
            };
            self.cursor.position += count;
            if matches!(text, "&&" | "||") {
                self.builder.count_branch();
            }
            let right = self.binary_above(precedence);
            left = match arithmetic(text) {
                Some(operator) => self.builder.expr(Expr::Binary { operator, left, right }),
                None => self.boolean(),
            };
        }
    }

    /// Some truth value.
    pub(crate) fn boolean(&mut self) -> ExprId {
        self.builder.literal(Literal::Bool, "")
    }

    /// Reads a number, character or string.
    pub(crate) fn literal(&mut self) -> ExprId {
        let token = self.cursor.bump();
        let text = self.cursor.text(token);
        match token.kind {
            Kind::Number => {
                let is_hex = text.starts_with("0x") || text.starts_with("0X");
                let marks: &[char] = if is_hex { &['.', 'p', 'P'] } else { &['.', 'e', 'E'] };
                if text.contains(marks) || !is_hex && text.ends_with(['f', 'F', 'd', 'D']) {
                    self.builder.literal(Literal::Float, "")
                } else {
                    self.builder.literal(Literal::Integer, text)
                }
            }
            Kind::Char => self.builder.literal(Literal::Char, ""),
            _ => {
                let content = text.get(1..text.len() - 1).unwrap_or("");
                self.builder.literal(Literal::String, content)
            }
        }
    }

    /// Ends the current symbol, a variable whose header ends at `header.end` and whose value has
    /// just been read. A short value is part of the signature.
    pub(crate) fn close_variable(&mut self, prefix: &str, header: Span) {
        const MAX_SHOWN_VALUE_BYTES: u32 = 60;
        // Far more than a signature shows, yet many names that share one header do not copy it all.
        const MAX_PART_BYTES: usize = 2_000;
        let whole = self.span_from(header.start);
        let is_short = whole.end.saturating_sub(header.end) <= MAX_SHOWN_VALUE_BYTES;
        let shown = self.builder.text(if is_short { whole } else { header });
        let symbol = self.builder.owner();
        let parts = [prefix, shown].map(|part| &part[..part.floor_char_boundary(MAX_PART_BYTES)]);
        self.builder.set_signature_text(symbol, &parts.join(" "), header.end);
        self.builder.close_symbol(whole.end);
    }
}

fn arithmetic(operator: &str) -> Option<Operator> {
    Some(match operator {
        "+" => Operator::Add,
        "-" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::Divide,
        "%" => Operator::Remainder,
        "&" | "&^" => Operator::And,
        "|" => Operator::Or,
        "^" => Operator::Xor,
        "<<" | ">>" | ">>>" => Operator::Shift,
        _ => return None,
    })
}
