//! Conditional compilation. The grammar reads only the first branch of an `#if`.

use std::borrow::Cow;
use std::ops::Range;

/// An `#if` whose end has not been reached.
#[derive(Default)]
struct Group {
    /// Its `#elif` and `#else` lines.
    dividers: Vec<Range<usize>>,
    /// Whether a branch is only part of a construct, so that the next cannot follow it.
    has_fragment: bool,
    open_brackets: i64,
    last_byte: Option<u8>,
}

impl Group {
    /// A group that follows a line of code, which it may only complete.
    fn after(line: &str) -> Self {
        let mut before = Self::default();
        count_code(line, &mut before);
        let is_open = before.last_byte.is_some_and(|byte| !b";{}],:(/".contains(&byte));
        Self { has_fragment: is_open, ..Self::default() }
    }

    fn end_branch(&mut self) {
        let is_ended = matches!(self.last_byte.take(), None | Some(b';' | b'}' | b']' | b','));
        self.has_fragment |= !is_ended || self.open_brackets != 0;
    }
}

/// The text with the `#elif` and `#else` lines blanked wherever each branch is whole, so that all
/// are parsed, one after another.
pub(super) fn with_all_branches(source: &str) -> Cow<'_, [u8]> {
    let mut text = Cow::Borrowed(source.as_bytes());
    let mut groups: Vec<Group> = Vec::new();
    let (mut end, mut last_code) = (0, "");
    for line in source.split_inclusive('\n') {
        let range = end..end + line.trim_end().len();
        end += line.len();
        let directive = line.trim_start().strip_prefix('#').map(|rest| {
            rest.trim_start().split(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or("")
        });
        match (directive, groups.last_mut()) {
            (Some("if"), _) => groups.push(Group::after(last_code)),
            (Some("elif" | "else"), Some(group)) => {
                group.end_branch();
                group.dividers.push(range);
            }
            (Some("endif"), Some(group)) => {
                group.end_branch();
                for divider in group.dividers.drain(..).filter(|_| !group.has_fragment) {
                    text.to_mut()[divider].fill(b' ');
                }
                groups.pop();
            }
            (None, Some(group)) => count_code(line, group),
            _ => {}
        }
        if directive.is_none() && !line.trim().is_empty() && !line.trim().starts_with("//") {
            last_code = line;
        }
    }
    text
}

fn count_code(line: &str, group: &mut Group) {
    let (mut bytes, mut quote) = (line.trim().bytes().peekable(), None);
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', Some(_)) => drop(bytes.next()),
            (_, Some(open)) => quote = (byte != open).then_some(open),
            (b'"' | b'\'', None) => quote = Some(byte),
            (b'/', None) if bytes.peek() == Some(&b'/') => return,
            (b'(' | b'[' | b'{', None) => group.open_brackets += 1,
            (b')' | b']' | b'}', None) => group.open_brackets -= 1,
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            group.last_byte = Some(byte);
        }
    }
}
