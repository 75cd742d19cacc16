//! Pairs brackets, by indentation where counting does not work out.

use super::{Kind, Token};

/// Sets the `partner` of every bracket. Returns the offset of the first that has none.
pub(crate) fn pair_brackets(tokens: &mut [Token], source: &str) -> Option<u32> {
    pair(tokens, source.as_bytes(), false)?;
    pair(tokens, source.as_bytes(), true)
}

struct Opener {
    index: usize,
    closer: u8,
    indent: usize,
}

/// Openers that a closer may give up on while it looks for its own.
const MAX_ABANDONED: usize = 64;

fn pair(tokens: &mut [Token], text: &[u8], by_indent: bool) -> Option<u32> {
    let mut open: Vec<Opener> = Vec::new();
    let mut first_fault: Option<u32> = None;
    let mut indent = 0;
    let mut spare_closers = if by_indent { spare_closers(tokens) } else { 0 };
    for index in 0..tokens.len() {
        let token = tokens[index];
        if by_indent && token.starts_line {
            indent = indent_before(token, text);
        }
        let kept = match token.kind {
            Kind::Open => {
                let closer = match token.head as u8 {
                    b'(' => b')',
                    b'[' => b']',
                    _ => b'}',
                };
                open.push(Opener { index, closer, indent });
                continue;
            }
            Kind::Close => {
                let line_indent = (by_indent && token.starts_line).then_some(indent);
                let is_brace = token.head as u8 == b'}';
                // While there are too many, a brace further in than its block has lost its opener.
                let may_be_spare = is_brace && spare_closers > 0;
                let found = opener_for(&open, token.head as u8, line_indent)
                    .filter(|&it| !(may_be_spare && line_indent > Some(open[it].indent)));
                let Some(position) = found else {
                    spare_closers -= usize::from(may_be_spare);
                    tokens[index].partner = index as u32;
                    first_fault.get_or_insert(token.start);
                    continue;
                };
                let opener = open.remove(position);
                tokens[opener.index].partner = index as u32;
                tokens[index].partner = opener.index as u32;
                indent = opener.indent;
                position
            }
            Kind::End => 0,
            _ => continue,
        };
        for abandoned in open.drain(kept..) {
            let token = &mut tokens[abandoned.index];
            token.partner = index as u32;
            first_fault = Some(first_fault.map_or(token.start, |at| at.min(token.start)));
        }
    }
    first_fault
}

/// The width of the white space before the first token of a line.
pub(super) fn indent_before(token: Token, text: &[u8]) -> usize {
    const TAB_WIDTH: usize = 4;
    let width = |byte: &u8| match byte {
        b' ' => Some(1),
        b'\t' => Some(TAB_WIDTH),
        _ => None,
    };
    text[..token.start as usize].iter().rev().map_while(width).sum()
}

/// How many more `}` there are than `{`.
fn spare_closers(tokens: &[Token]) -> usize {
    let count = |brace: u8| tokens.iter().filter(|it| it.head == u64::from(brace)).count();
    count(b'}').saturating_sub(count(b'{'))
}

fn opener_for(open: &[Opener], closer: u8, line_indent: Option<usize>) -> Option<usize> {
    let near = || open.iter().enumerate().rev().take(MAX_ABANDONED);
    if closer != b'}' {
        // A parenthesis never closes a block.
        let mut inside_block = near().take_while(|(_, opener)| opener.closer != b'}');
        return inside_block.find(|(_, opener)| opener.closer == closer).map(|it| it.0);
    }
    let mut blocks = near().filter(|(_, opener)| opener.closer == b'}');
    let aligned = line_indent.and_then(|indent| blocks.clone().find(|it| it.1.indent == indent));
    aligned.or_else(|| blocks.next()).map(|it| it.0)
}

#[cfg(test)]
mod tests {
    use codeweft_facts::Span;

    use super::*;
    use crate::tokens::{Dialect, lex};

    #[test]
    fn a_missing_brace_costs_only_its_own_block() {
        let source = "f() {\n  if (a) {\n    g(;\n}\nh() {\n}\n";
        let mut tokens = lex(source, Span::new(0, source.len() as u32), Dialect::default());
        assert_eq!(pair_brackets(&mut tokens, source), source.find("{\n    g").map(|at| at as u32));
        let body = tokens[3];
        assert_eq!(Some(tokens[body.partner as usize].start as usize), source.find("}\nh"));
    }

    #[test]
    fn a_spare_brace_does_not_close_the_block_around_it() {
        let source = "f() {\n    g();\n  }\n  h();\n}\n";
        let mut tokens = lex(source, Span::new(0, source.len() as u32), Dialect::default());
        assert_eq!(pair_brackets(&mut tokens, source), source.find('}').map(|at| at as u32));
        let body = tokens[3];
        assert_eq!(Some(tokens[body.partner as usize].start as usize), source.rfind('}'));
    }
}
