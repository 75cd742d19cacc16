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
        expect![[r#"
            struct Box<Item: Part>(item: Item) implements Sized 2-2
              field item: Item 2-2 package
              constant empty = 0 2-2 package static
            enum Side 3-3 package
              variant left 3-3 package static
              variant top(_: Int, by: Box<Side>) 3-3 package static
            impl Box for Box 4-4 package
              method put(this, _: Item, on: Side = (? as classof(Side)).left) -> Self 4-4 package
            scope file
              * -> module(Shapes)
            scope Side
              rawValue: Int
            1 import module(Shapes)
            2 type Part
            2 implement Sized
            3 type Int
            3 type Int
            3 type Box
            3 type Side
            4 type Box
            4 type Item
            4 type Side
            4 read (? as classof(Side)).left
        "#]],
    );
}

#[test]
fn suffixes_belong_to_the_last_operand() {
    check(
        "func f(a: A) {
    _ = 1 + a.size(of: .all) * -a.depth()
    if case let .top(n, _) = a.side { a.each { $0.drop(n) } }
}",
        expect![[r#"
            function f(a: A) -> null 1-4 package branches=1 loops=0
            scope block
              n = (a.side is (? as classof(typeof(a.side))).top).0
            1 type A
            2 call a.size(of=?.all)
            2 read (? as classof(expected(a.size(of=?.all), 0))).all
            2 call a.depth()
            3 read (? as classof(typeof(a.side))).top
            3 read a.side
            3 call a.each(=fn(_) => $0.drop(n))
            3 call $0.drop(n)
        "#]],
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
fn forms_that_the_grammar_lacks_are_no_errors() {
    let source = "for try await a in try b.c {\n  d(.e(()))\n}\nlet f: () -> Void = g()";
    assert_eq!(extract(Language::Swift, source).error, None);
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
