//! What the builder derives from raw text: lines, token hashes and one-line excerpts.

use codeweft_facts::Span;

/// The offsets at which lines start.
pub(super) struct Lines(Vec<u32>);

impl Lines {
    pub(super) fn of(source: &str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', source.as_bytes()).map(|at| at as u32 + 1);
        Self(std::iter::once(0).chain(breaks).collect())
    }

    pub(super) fn line(&self, at: u32) -> u32 {
        self.0.partition_point(|&start| start <= at) as u32
    }

    /// The line and column of `at`, searching on from `line`, which must not lie after it.
    pub(super) fn locate_from(&self, mut line: u32, at: u32) -> (u32, u32) {
        while self.0.get(line as usize).is_some_and(|&next| next <= at) {
            line += 1;
        }
        (line, at - self.0[line as usize - 1])
    }
}

/// A running polynomial hash, from which that of any run of tokens follows without a second pass.
#[derive(Default)]
pub(super) struct TokenHashes {
    starts: Vec<u32>,
    running: Vec<u64>,
}

impl TokenHashes {
    const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

    pub(super) fn push(&mut self, at: u32, text: &[u8]) {
        // A string that spans lines must hash alike whichever way the file ends them.
        let hash = if text.len() > 2 && memchr::memchr(b'\r', text).is_some() {
            let kept: Vec<u8> = text.iter().copied().filter(|&byte| byte != b'\r').collect();
            xxhash_rust::xxh3::xxh3_64(&kept)
        } else {
            xxhash_rust::xxh3::xxh3_64(text)
        };
        let before = self.running.last().copied().unwrap_or(0);
        self.starts.push(at);
        self.running.push(before.wrapping_mul(Self::BASE).wrapping_add(hash));
    }

    /// The hash of the tokens that start within `span`.
    pub(super) fn of(&self, span: Span) -> u64 {
        let first = self.starts.partition_point(|&start| start < span.start);
        let end = self.starts.partition_point(|&start| start < span.end).max(first);
        let before = |count: usize| count.checked_sub(1).map_or(0, |last| self.running[last]);
        let shifted = before(first).wrapping_mul(Self::BASE.wrapping_pow((end - first) as u32));
        before(end).wrapping_sub(shifted)
    }
}

const MAX_SIGNATURE_BYTES: usize = 240;
const MAX_SUMMARY_BYTES: usize = 200;

/// A header on one line, as if it had been written that way.
pub(super) fn signature(header: &str) -> String {
    let mut line = String::with_capacity(header.len().min(MAX_SIGNATURE_BYTES));
    for word in header.split_ascii_whitespace() {
        if word.starts_with([')', ']']) {
            line.truncate(line.trim_end_matches(',').len());
        } else if !line.is_empty() && !line.ends_with(['(', '[']) {
            line.push(' ');
        }
        line.push_str(word);
        if line.len() > MAX_SIGNATURE_BYTES {
            break;
        }
    }
    line.truncate(line.trim_end_matches([' ', '{', ':', ';', ',']).len());
    shortened(line, MAX_SIGNATURE_BYTES)
}

/// The first paragraph of a doc comment or docstring, without its markers.
pub(super) fn summary(doc: &str) -> String {
    let mut line = String::new();
    for text in without_quotes(doc).lines().map(without_comment_marks) {
        if text.starts_with('@') || text.starts_with("```") || text.is_empty() && !line.is_empty() {
            break;
        }
        for word in text.split_ascii_whitespace() {
            if !line.is_empty() {
                line.push(' ');
            }
            line.push_str(word);
        }
        if line.len() > MAX_SUMMARY_BYTES {
            break;
        }
    }
    shortened(line, MAX_SUMMARY_BYTES)
}

fn without_quotes(doc: &str) -> &str {
    let quoted = doc.trim_start_matches(['r', 'R', 'u', 'U']);
    ["\"\"\"", "'''", "\"", "'"]
        .into_iter()
        .find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(doc)
}

fn without_comment_marks(line: &str) -> &str {
    let line = line.trim();
    let line = line.strip_prefix("#:").unwrap_or(line);
    let line = line.strip_suffix("*/").map_or(line, |rest| rest.trim_end_matches('*'));
    let text = line.trim_start_matches(['/', '*', '!', '#']).trim();
    let is_rule = text.bytes().all(|byte| matches!(byte, b'-' | b'=' | b'~' | b'{' | b'}'));
    if is_rule { "" } else { text }
}

fn shortened(mut line: String, max_bytes: usize) -> String {
    if line.len() > max_bytes {
        line.truncate(line.floor_char_boundary(max_bytes));
        line.push('…');
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapped_signature_reads_like_an_unwrapped_one() {
        assert_eq!(signature("def f(\n    a,\n    b=1,\n) -> int:"), "def f(a, b=1) -> int");
        assert_eq!(signature("fn f() {"), "fn f()");
    }

    #[test]
    fn a_long_signature_is_cut_between_characters() {
        let cut = signature(&"é".repeat(500));
        assert_eq!(cut, "é".repeat(120) + "…");
    }

    #[test]
    fn a_summary_is_the_first_paragraph_without_markers() {
        assert_eq!(summary("/**\n * Adds two\n * numbers.\n * @param a\n */"), "Adds two numbers.");
        assert_eq!(summary("/// One.\n///\n/// Two."), "One.");
        assert_eq!(summary("r\"\"\"\n    One.\n\n    Two.\n    \"\"\""), "One.");
        assert_eq!(summary("/*\n** ======\n** One.\n*/"), "One.");
    }

    #[test]
    fn equal_runs_of_tokens_hash_alike_wherever_they_stand() {
        let mut hashes = TokenHashes::default();
        for (at, token) in ["a", "b", "x", "a", "b", "a"].into_iter().enumerate() {
            hashes.push(at as u32, token.as_bytes());
        }
        assert_eq!(hashes.of(Span::new(0, 2)), hashes.of(Span::new(3, 5)));
        assert_ne!(hashes.of(Span::new(0, 2)), hashes.of(Span::new(4, 6)));
    }
}
