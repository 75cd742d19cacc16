//! A rough tokenizer, for text that the parser cannot be given or did not accept.
//!
//! It knows no grammar, so it guesses at regular expressions and takes the text of JSX for code.
//! To limit the harm, a quote or slash that nothing closes is mere punctuation.

/// What a token is. Punctuation comes one byte at a time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A name, a number or a keyword that can end an expression.
    Word,
    /// A keyword after which more must follow.
    Keyword,
    /// A string, a regular expression or a piece of a template's text.
    Literal,
    /// An opening bracket, by the byte that closes it. A template's `${` is one too.
    Open(u8),
    Close(u8),
    Punctuation(u8),
}

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub(crate) kind: Kind,
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// Whether it is the first token of its line.
    pub(crate) starts_line: bool,
    /// Whether the token before it can end an expression.
    pub(crate) follows_operand: bool,
}

pub(crate) struct Scanner<'t> {
    bytes: &'t [u8],
    at: usize,
    follows_operand: bool,
    /// For each open brace, whether it is a hole of a template.
    braces: Vec<bool>,
    is_in_template: bool,
    /// Up to where a search for a closing quote or slash is known to fail, so as not to repeat it.
    unclosed_until: [usize; 4],
}

impl<'t> Scanner<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        Self {
            bytes: text.as_bytes(),
            at: 0,
            follows_operand: false,
            braces: Vec::new(),
            is_in_template: false,
            unclosed_until: [0; 4],
        }
    }

    /// Skips white space and comments, and tells whether they held a line break.
    #[inline]
    fn skip_trivia(&mut self) -> bool {
        let mut has_break = self.at == 0;
        loop {
            match self.bytes[self.at..] {
                [b' ' | b'\t' | b'\r', ..] => self.at += 1,
                [b'\n', ..] => (self.at, has_break) = (self.at + 1, true),
                [b'/', b'/', ref rest @ ..] => {
                    self.at += 2 + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                }
                [b'/', b'*', ref rest @ ..] if self.at >= self.unclosed_until[3] => {
                    let mut slashes = memchr::memchr_iter(b'/', rest);
                    match slashes.find(|&at| at > 0 && rest[at - 1] == b'*') {
                        Some(at) => self.at += at + 3,
                        None => self.unclosed_until[3] = usize::MAX,
                    }
                }
                _ => return has_break,
            }
        }
    }

    /// Moves past the end of a string or regular expression, if its line holds one.
    fn close_literal(&mut self, delimiter: u8, slot: usize) -> bool {
        if self.at < self.unclosed_until[slot] {
            return false;
        }
        let (mut at, mut is_in_class) = (self.at, false);
        while let Some(&byte) = self.bytes.get(at).filter(|&&byte| byte != b'\n') {
            at += 1;
            match byte {
                b'\\' => at += 1 + usize::from(self.bytes.get(at) == Some(&b'\r')),
                b'[' | b']' if delimiter == b'/' => is_in_class = byte == b'[',
                _ if byte == delimiter && !is_in_class => {
                    self.at = at;
                    return true;
                }
                _ => {}
            }
        }
        self.unclosed_until[slot] = at;
        false
    }

    /// Moves to the end of a template or into its next hole.
    fn template_text(&mut self) -> Kind {
        let mut at = self.at;
        while let Some(found) =
            self.bytes.get(at..).and_then(|it| memchr::memchr3(b'`', b'$', b'\\', it))
        {
            at += found + 1;
            match self.bytes[at - 1..] {
                [b'\\', ..] => at += 1,
                [b'`', ..] => {
                    self.at = at;
                    return Kind::Literal;
                }
                [b'$', b'{', ..] => {
                    self.at = at + 1;
                    self.braces.push(true);
                    return Kind::Open(b'}');
                }
                _ => {}
            }
        }
        Kind::Punctuation(b'`')
    }

    #[inline]
    fn kind(&mut self, start: usize) -> Kind {
        let byte = self.bytes[start];
        self.at += 1;
        match byte {
            _ if is_word_byte(byte) => {
                self.at += self.bytes[self.at..].iter().take_while(|&&it| is_word_byte(it)).count();
                let is_member = start > 0 && self.bytes[start - 1] == b'.';
                let is_keyword = !is_member && is_keyword(&self.bytes[start..self.at]);
                if is_keyword { Kind::Keyword } else { Kind::Word }
            }
            b'(' => Kind::Open(b')'),
            b'[' => Kind::Open(b']'),
            b'{' => {
                self.braces.push(false);
                Kind::Open(b'}')
            }
            b')' | b']' => Kind::Close(byte),
            b'}' => {
                self.is_in_template = self.braces.pop() == Some(true);
                Kind::Close(byte)
            }
            b'`' => self.template_text(),
            b'"' if self.close_literal(byte, 0) => Kind::Literal,
            b'\'' if !self.is_apostrophe(start) && self.close_literal(byte, 1) => Kind::Literal,
            b'/' if self.may_start_regex(start) && self.close_literal(byte, 2) => Kind::Literal,
            _ => Kind::Punctuation(byte),
        }
    }

    /// As in the text of `<p>it's</p>`, but not in `from'module'`.
    fn is_apostrophe(&self, at: usize) -> bool {
        self.follows_operand
            && is_word_byte(self.bytes[at - 1])
            && !self.bytes[..at].ends_with(b"from")
    }

    fn may_start_regex(&self, at: usize) -> bool {
        !self.follows_operand && !self.bytes[..at].ends_with(b"<")
    }
}

impl Iterator for Scanner<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        let follows_operand = self.follows_operand;
        let (kind, start, starts_line) = if std::mem::take(&mut self.is_in_template) {
            let start = self.at;
            (self.template_text(), start, false)
        } else {
            let starts_line = self.skip_trivia();
            let start = self.at;
            self.bytes.get(start)?;
            (self.kind(start), start, starts_line)
        };
        self.follows_operand = match kind {
            Kind::Word | Kind::Literal | Kind::Close(_) => true,
            // As in `a! / b` and `a++ / b`.
            Kind::Punctuation(b'!') => follows_operand && !starts_line,
            Kind::Punctuation(sign @ (b'+' | b'-')) => {
                let is_double = self.bytes.get(self.at) == Some(&sign)
                    || start > 0 && self.bytes[start - 1] == sign;
                follows_operand && is_double
            }
            _ => false,
        };
        Some(Token { kind, start, end: self.at, starts_line, follows_operand })
    }
}

#[inline]
fn is_word_byte(byte: u8) -> bool {
    const IS_WORD: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

#[inline]
fn is_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"await"
            | b"case"
            | b"delete"
            | b"do"
            | b"else"
            | b"export"
            | b"extends"
            | b"for"
            | b"if"
            | b"import"
            | b"in"
            | b"infer"
            | b"instanceof"
            | b"keyof"
            | b"new"
            | b"readonly"
            | b"return"
            | b"throw"
            | b"typeof"
            | b"unique"
            | b"void"
            | b"while"
            | b"with"
            | b"yield"
    )
}
