//! Snapshots of the facts of small sources, and inputs that must do no harm.

use codeweft_facts::{Language, SymbolFlags};
use expect_test::{Expect, expect};

use crate::tokens::trials::assert_survives_prefixes;
use crate::{STACK_BYTES, dump, extract};

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&dump(&extract(Language::Swift, source)));
    assert_survives_prefixes(Language::Swift, source);
}

#[test]
fn declarations() {
    check(
        "import Shapes
public struct Box<Item: Part>: Sized { let item: Item?; static let empty = 0 }
enum Side: Int { case left, top(Int, by: Box<Side>) }
extension Box { func put(_ item: Item, on side: Side = .left) -> Self { self } }",
        expect![[r#""#]],
    );
}

#[test]
fn suffixes_belong_to_the_last_operand() {
    check(
        "func f(a: A) {
    _ = 1 + a.size(of: .all) * -a.depth()
    if case let .top(n, _) = a.side { a.each { $0.drop(n) } }
}",
        expect![[r#""#]],
    );
}

#[test]
fn every_branch_of_a_condition_is_read() {
    let source =
        "class A {\n#if os(Linux)\n/// Once.\n@Test func b() {}\n#else\nvar c = 1\n#endif\n}";
    let facts = extract(Language::Swift, source);
    let [_, _, b, c] = facts.symbols.items() else { panic!("{}", dump(&facts)) };
    assert_eq!(
        [&facts[b.signature], &facts[b.summary], &facts[c.signature]],
        ["func b()", "Once.", "var c"]
    );
    assert_eq!(b.flags, SymbolFlags::TEST);
}

#[test]
fn deep_nesting_is_reported_and_long_chains_are_read() {
    let trial = || {
        let nested = format!("let a = {}1{}", "(".repeat(100_000), ")".repeat(100_000));
        assert!(extract(Language::Swift, &nested).error.is_some());
        let chain = extract(Language::Swift, &format!("a{}", ".b()".repeat(100_000)));
        assert_eq!(chain.references.len(), 100_001);
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(trial).unwrap().join().unwrap();
}

#[test]
fn the_stub_parses() {
    let stub = include_str!("../../../link/stubs/swift/Swift.stub");
    assert_eq!(extract(Language::Swift, stub).error, None);
}
