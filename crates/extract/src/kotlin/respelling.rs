//! Rewrites, byte for byte, the valid Kotlin that the grammar rejects or misreads.
//!
//! Only the parser sees the result: every offset stays, and names are read from the original.

/// Soft keywords that the grammar takes for keywords even where they are names.
#[rustfmt::skip]
const SOFT_KEYWORDS: &[&str] = &[
    "abstract", "companion", "crossinline", "dynamic", "external", "final", "import", "infix",
    "inline", "internal", "lateinit", "noinline", "open", "out", "override", "private",
    "protected", "public", "sealed", "tailrec", "vararg", "where",
];

/// Modifiers that the grammar takes for names after an annotation or a value.
const WEAK_MODIFIERS: &[&str] = &[
    "actual",
    "annotation",
    "const",
    "data",
    "enum",
    "expect",
    "inner",
    "operator",
    "suspend",
    "value",
];

const DECLARATIONS: &[&str] = &["class", "fun", "interface", "object", "typealias", "val", "var"];

/// A word, a string or a sign, by its offsets. Comments and white space are no tokens.
#[derive(Clone, Copy)]
struct Token {
    start: usize,
    end: usize,
    /// How many brackets of any kind are open around it.
    depth: u32,
    starts_line: bool,
}

struct Respelling<'s> {
    source: &'s str,
    tokens: Vec<Token>,
    bytes: Vec<u8>,
}

pub(super) fn respell(source: &str) -> Vec<u8> {
    let mut it = Respelling { source, tokens: tokens(source), bytes: source.as_bytes().to_vec() };
    // The depth of the class header that is being read.
    let mut header = None;
    let mut index = 0;
    while let Some(&token) = it.tokens.get(index) {
        let (text, next) = (it.text(index), it.text(index + 1));
        let previous = index.checked_sub(1).map_or("", |previous| it.text(previous));
        let is_in_header = header == Some(token.depth);
        match text {
            "class" | "object" | "interface" if previous != ":" || text == "object" => {
                header = Some(token.depth);
                it.join_constructor(index);
            }
            "{" | "fun" | "val" | "var" if is_in_header => header = None,
            // Otherwise the body of the class is taken for a lambda of its delegate.
            "by" if is_in_header => it.separate_delegate(index),
            "?" if next == ":" && it.text(index + 2) == ":" => it.overwrite(token, ""),
            "}" if token.start > 0 && it.bytes[token.start - 1] == b' ' => {
                it.bytes[token.start - 1] = b'\n';
            }
            "@" if !is_in_header => index = it.simplify_annotation(index),
            // The guard of a case becomes one more condition.
            "if" if next != "(" => it.overwrite(token, ","),
            "suspend" if next == "{" => it.bytes[token.start] = b'_',
            "by" if matches!(previous, "val" | "var" | "(") || next == "." => {
                it.bytes[token.start] = b'_'
            }
            "$" if next == "$" || next.starts_with('"') => it.overwrite(token, ""),
            "context" if token.starts_line && next == "(" => it.blank_context(index),
            "get" | "set" if token.starts_line && it.is_call(index) => it.bytes[token.start] = b'_',
            _ if WEAK_MODIFIERS.contains(&text) && it.leads_to_declaration(index + 1) => {
                it.overwrite(token, "open");
            }
            _ if SOFT_KEYWORDS.contains(&text) && it.is_name(index, previous) => {
                it.bytes[token.start] = b'_';
            }
            _ => {}
        }
        index += 1;
    }
    it.bytes.push(b'\n');
    it.bytes
}

impl<'s> Respelling<'s> {
    fn text(&self, index: usize) -> &'s str {
        self.tokens.get(index).and_then(|it| self.source.get(it.start..it.end)).unwrap_or("")
    }

    fn overwrite(&mut self, token: Token, text: &str) {
        self.bytes[token.start..token.end].fill(b' ');
        self.bytes[token.start..][..text.len()].copy_from_slice(text.as_bytes());
    }

    /// The position of the parenthesis that closes the one at `open`, if it is near.
    fn closing(&self, open: usize) -> Option<usize> {
        let depth = self.tokens.get(open).filter(|_| self.text(open) == "(")?.depth;
        let mut inside = self.tokens[open + 1..].iter().take(400);
        Some(open + 1 + inside.position(|token| token.depth <= depth)?)
    }

    fn blank(&mut self, first: usize, last: usize) {
        self.bytes[self.tokens[first].start..self.tokens[last].end].fill(b' ');
    }

    fn leads_to_declaration(&self, start: usize) -> bool {
        let is_modifier = |text| SOFT_KEYWORDS.contains(&text) || WEAK_MODIFIERS.contains(&text);
        let on_line = (start..start + 8)
            .take_while(|&at| self.tokens.get(at).is_some_and(|it| !it.starts_line));
        let mut words = on_line.map(|at| self.text(at));
        words.find(|&text| !is_modifier(text)).is_some_and(|text| DECLARATIONS.contains(&text))
    }

    fn is_name(&self, index: usize, previous: &str) -> bool {
        let next = self.text(index + 1);
        let leads_on = next.starts_with(|it: char| it.is_alphabetic() || "@`_".contains(it));
        let is_variance = self.text(index) == "out" && matches!(previous, "<" | ",") && next == "(";
        !leads_on && !is_variance || matches!(previous, "." | "=" | "return")
    }

    /// Whether `get` or `set` at the start of a line is called, and no accessor.
    fn is_call(&self, index: usize) -> bool {
        match self.closing(index + 1) {
            Some(close) => !matches!(self.text(close + 1), "{" | "=" | ":"),
            None => matches!(self.text(index + 1), "." | "[" | "<" | "{"),
        }
    }

    /// Puts a primary constructor on the line of its class's name.
    fn join_constructor(&mut self, keyword: usize) {
        let depth = self.tokens[keyword].depth;
        let header = (keyword + 1..self.tokens.len()).take(400);
        let mut header = header.filter(|&at| self.tokens[at].depth <= depth);
        let ends = |text| matches!(text, "constructor" | "{" | "}") || DECLARATIONS.contains(&text);
        let Some(end) = header.find(|&at| ends(self.text(at))) else { return };
        if self.text(end) == "constructor" {
            for at in keyword..end {
                self.bytes[self.tokens[at].end..self.tokens[at + 1].start].fill(b' ');
            }
        }
    }

    /// Makes a delegate one more supertype if it is a path or a call of one, and otherwise drops it.
    fn separate_delegate(&mut self, by: usize) {
        let depth = self.tokens[by].depth;
        let goes_on = |&at: &usize| {
            let token = self.tokens[at];
            let ends =
                matches!(self.text(at), "," | "{") || token.starts_line && self.text(at) != ")";
            token.depth > depth || token.depth == depth && !ends
        };
        let last = (by + 1..self.tokens.len()).take(400).take_while(goes_on).last().unwrap_or(by);
        let mut path_end = by + 1;
        while self.text(path_end + 1) == "." {
            path_end += 2;
        }
        if last == self.closing(path_end + 1).unwrap_or(path_end) {
            self.overwrite(self.tokens[by], ",");
        } else {
            self.blank(by, last);
        }
    }

    /// Drops an annotation of the file or of an accessor, and the arguments of a top-level one, which
    /// the grammar takes for an expression. Returns the position of the last token that is dealt with.
    fn simplify_annotation(&mut self, at_sign: usize) -> usize {
        let mut last = at_sign + 1;
        while matches!(self.text(last + 1), "." | ":") {
            last += 2;
        }
        let is_label = at_sign > 0 && self.tokens[at_sign - 1].end == self.tokens[at_sign].start;
        let close = self.closing(last + 1);
        let end = close.unwrap_or(last);
        if is_label || end >= self.tokens.len() || self.text(last) == "[" {
            return at_sign;
        } else if self.text(at_sign + 1) == "file" || matches!(self.text(end + 1), "get" | "set") {
            self.blank(at_sign, end);
        } else if close.is_some() && self.tokens[at_sign].depth == 0 {
            self.blank(last + 1, end);
        } else {
            return at_sign;
        }
        end
    }

    /// Drops the context parameters of a declaration.
    fn blank_context(&mut self, keyword: usize) {
        let Some(close) = self.closing(keyword + 1) else { return };
        let is_declaration = DECLARATIONS.contains(&self.text(close + 1))
            || SOFT_KEYWORDS.contains(&self.text(close + 1))
            || matches!(self.text(close + 1), "suspend" | "operator");
        if is_declaration {
            self.blank(keyword, close);
        }
    }
}

fn tokens(source: &str) -> Vec<Token> {
    let bytes = source.as_bytes();
    let (mut tokens, mut at, mut depth, mut starts_line) = (Vec::new(), 0, 0_u32, true);
    while let Some(&byte) = bytes.get(at) {
        let (start, rest) = (at, &bytes[at..]);
        at += token_length(rest, 0);
        if byte.is_ascii_whitespace() || rest.starts_with(b"//") || rest.starts_with(b"/*") {
            starts_line |= byte == b'\n';
            continue;
        }
        depth = depth.saturating_sub(u32::from(b")]}".contains(&byte)));
        tokens.push(Token { start, end: at, depth, starts_line });
        depth += u32::from(b"([{".contains(&byte));
        starts_line = false;
    }
    tokens
}

/// The length of the token, comment or blank that `text` starts with, inside so many templates.
fn token_length(text: &[u8], templates: u32) -> usize {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || *byte >= 0x80;
    let until = |from: usize, ends: &dyn Fn(&u8) -> bool| {
        text.iter().skip(from).position(ends).map_or(text.len(), |length| from + length)
    };
    let length = match text {
        [b'/', b'/', ..] => until(0, &|&byte| byte == b'\n'),
        [b'/', b'*', ..] => comment_length(text),
        [b'"', b'"', b'"', ..] => string_length(text, b"\"\"\"", templates),
        [b'"', ..] => string_length(text, b"\"", templates),
        [b'\'', b'\\', ..] => until(3, &|byte| b"'\n".contains(byte)) + 1,
        [quote @ (b'\'' | b'`'), ..] => until(1, &|byte| byte == quote || *byte == b'\n') + 1,
        [first, ..] if is_word(first) => until(0, &|byte| !is_word(byte)),
        _ => 1,
    };
    length.min(text.len())
}

fn comment_length(text: &[u8]) -> usize {
    let (mut at, mut open) = (2, 1);
    while open > 0 && at < text.len() {
        match text[at..] {
            [b'/', b'*', ..] => (at, open) = (at + 2, open + 1),
            [b'*', b'/', ..] => (at, open) = (at + 2, open - 1),
            _ => at += 1,
        }
    }
    at
}

fn string_length(text: &[u8], quote: &[u8], templates: u32) -> usize {
    const MAX_TEMPLATES: u32 = 16;
    let (mut at, mut braces) = (quote.len(), 0);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        at += match rest {
            _ if braces > 0 => {
                braces += i32::from(rest[0] == b'{') - i32::from(rest[0] == b'}');
                token_length(rest, templates + 1)
            }
            [b'$', b'{', ..] if templates < MAX_TEMPLATES => {
                braces = 1;
                2
            }
            [b'\\', ..] if quote.len() == 1 => 2,
            [b'"' | b'\n', ..] if quote.len() == 1 => return at + 1,
            _ if rest.starts_with(quote) => {
                return at + rest.iter().take_while(|&&byte| byte == b'"').count();
            }
            _ => 1,
        };
    }
    at
}
