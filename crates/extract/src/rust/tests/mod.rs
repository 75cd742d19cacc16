//! Tests of the Rust front end, most of them snapshots of a file's facts.

mod bodies;
mod broken;
mod items;
mod macros;

use codeweft_facts::{FileFacts, Language, Symbol};
use expect_test::Expect;

use crate::{dump, extract};

fn facts_of(source: &str) -> FileFacts {
    extract(Language::Rust, source)
}

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&dump(&facts_of(source)));
}

/// Like [`check`], without the references other than calls.
fn check_calls(source: &str, expected: Expect) {
    let is_kept = |line: &&str| !line.starts_with(char::is_numeric) || line.contains(" call ");
    expected.assert_eq(
        &dump(&facts_of(source)).split_inclusive('\n').filter(is_kept).collect::<String>(),
    );
}

fn symbol<'f>(facts: &'f FileFacts, name: &str) -> &'f Symbol {
    facts.symbols.items().iter().find(|symbol| &facts[symbol.name] == name).unwrap()
}

#[test]
fn the_stub_parses_and_its_macros_expand() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../link/stubs/rust/std.stub");
    let facts = facts_of(&std::fs::read_to_string(path).unwrap());
    assert_eq!(facts.error, None);
    for name in ["usize", "HashMap", "VecDeque", "Peekable", "Arc", "MutexGuard", "OnceLock"] {
        assert!(symbol(&facts, name).kind.is_type(), "{name}");
    }
}
