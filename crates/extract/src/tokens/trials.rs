//! Checks that are shared by the tests of the parsers that are built on these tokens.

use std::fs;
use std::path::Path;

use codeweft_facts::Language;

use crate::{STACK_BYTES, extract};

/// Checks that each piece, repeated without end after each opening, is reported as an error, and
/// that random mixtures of the pieces give sound spans.
pub(crate) fn assert_survives(language: Language, openings: &[&str], pieces: &[&str]) {
    let trial = || {
        for opening in openings {
            for piece in pieces {
                let source = format!("{opening}{}", piece.repeat(100_000 / piece.len()));
                assert!(extract(language, &source).error.is_some(), "{opening}{piece}");
            }
        }
        let others = [")", "}", "]", ">", ";", ",", "\n", " ", "\"", "é", "a ", "1", "\\"];
        let all = [openings, pieces, &others].concat();
        let mut seed = 1_u64;
        let mut pick = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            all[(seed >> 33) as usize % all.len()]
        };
        for _ in 0..2_000 {
            assert_sound(language, &(0..40).map(|_| pick()).collect::<String>());
        }
    };
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        worker.spawn_scoped(scope, trial).unwrap().join().unwrap();
    });
}

/// Checks that every prefix of `source` gives sound spans.
pub(crate) fn assert_survives_prefixes(language: Language, source: &str) {
    for (end, _) in source.char_indices() {
        assert_sound(language, &source[..end]);
    }
}

/// Checks that each stub in one of the linker's folders parses, and declares the package that its
/// name ends in.
pub(crate) fn assert_stubs_parse(language: Language, folder: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../link/stubs").join(folder);
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let facts = extract(language, &fs::read_to_string(&path).unwrap());
        assert_eq!(facts.error, None, "{path:?}");
        let name = path.file_stem().unwrap().to_string_lossy();
        assert!(name.ends_with(facts[facts.package.unwrap()].trim_start_matches('$')), "{path:?}");
    }
}

fn assert_sound(language: Language, source: &str) {
    for symbol in extract(language, source).symbols.items() {
        assert!(source.get(symbol.span.range()).is_some(), "{source}");
    }
}
