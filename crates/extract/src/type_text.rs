//! Taking apart the types that doc comments spell, such as `Map<Key, list<A|B>>`.

/// No type that people write is longer, which also bounds how deeply one nests.
pub(crate) const MAX_TYPE_BYTES: usize = 1_000;

/// The bytes of `text` that lie outside all brackets, with their offsets. Brackets are left out.
pub(crate) fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let (mut depth, mut previous) = (0_usize, b' ');
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let is_arrow = std::mem::replace(&mut previous, byte) == b'=' && byte == b'>';
        match byte {
            b'<' | b'(' | b'{' | b'[' => depth += 1,
            b'>' | b')' | b'}' | b']' if !is_arrow => depth = depth.saturating_sub(1),
            _ => return depth == 0,
        }
        false
    })
}

/// The parts between the separators that lie outside all brackets, without the margins of a comment.
pub(crate) fn split(text: &str, separator: u8) -> Vec<&str> {
    let cuts = outside_brackets(text).filter(|it| it.1 == separator).map(|it| it.0);
    let mut start = 0;
    let parts = cuts.chain([text.len()]).map(|end| {
        let part = &text[std::mem::replace(&mut start, end + 1)..end];
        part.trim_matches(|it: char| it.is_whitespace() || it == '*')
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// The offset at which `part`, a slice of `source`, starts.
pub(crate) fn offset_in(source: &str, part: &str) -> u32 {
    part.as_ptr().addr().saturating_sub(source.as_ptr().addr()).min(source.len()) as u32
}
