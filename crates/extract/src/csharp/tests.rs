//! Snapshots of the facts of small sources, and inputs that must do no harm.

use codeweft_facts::{Language, SymbolFlags};
use expect_test::{Expect, expect};

use crate::tokens::trials::assert_survives_prefixes;
use crate::{STACK_BYTES, dump, extract};

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&dump(&extract(Language::CSharp, source)));
    assert_survives_prefixes(Language::CSharp, source);
}

fn names(source: &str) -> Vec<String> {
    let facts = extract(Language::CSharp, source);
    facts.symbols.items().iter().skip(1).map(|it| facts[it.name].to_owned()).collect()
}

#[test]
fn types_and_members() {
    check(
        "using A.B;
namespace N.M;
public record Pair<T>(T Left) : Base(Left), IPair where T : Item {
    public int Size => 1;
    const int Low = 1, High = 2;
    public static T First(this Pair<T> pair, params int[] rest) => pair.Left;
}",
        expect![[r#"
            module N.M 2-7
              class Pair<T: Item> inherits Base implements IPair 3-7
                constructor Pair(this, Left: T) 3-3 implicit
                property Left: T 3-3
                property Size: int 4-4 final
                constant Low: int = 1 5-5 private static
                constant High: int = 2 5-5 private static
                method First(this, *rest: element(int[])) -> T: Pair`1<T> 6-6 static final
            scope file
              * -> module(A).B
            scope N.M
              Pair`1 is Pair
            scope Pair
              <init> is Pair
            scope First
              pair: Pair`1<T>
            1 import module(A).B
            3 inherit Base
            3 call super(Left)
            3 implement IPair
            3 type Item
            6 type Pair`1
            6 read pair.Left
        "#]],
    );
}

#[test]
fn bodies() {
    check(
        "void F(Map map) {
    if (map.Find(out var x) && x is Leaf { Size: > 0 } leaf) leaf?.Drop(new(1));
    foreach (var (key, item) in map) throw new Bad { Code = key };
}",
        expect![[r#"
            function F(map: Map) -> null 1-4 private final branches=2 loops=1
            scope F
              x: expected(map.Find(?), 0)
              leaf = (? as Leaf)
            scope block
              key = element(map)#0
              item = element(map)#1
            1 type Map
            2 call map.Find(?)
            2 type Leaf
            2 read (? as Leaf).Size
            2 call leaf.Drop(?)
            2 call new expected(leaf.Drop(?), 0)(1)
            3 call new Bad()
            3 throw new Bad()
            3 write new Bad().Code
        "#]],
    );
}

#[test]
fn whole_branches_are_all_read_and_of_fragments_the_first() {
    let whole =
        "class A {\n#if X\nvoid B() {}\n#elif Y\nvoid C() {}\n#else\nint D; // {\n#endif\n}";
    assert_eq!(names(whole), ["A", "B", "C", "D"]);
    let fragments = "class A {\n#if X\nvoid B() {\n#else\nvoid C() {\n#endif\n}\nint D;\n}";
    assert_eq!(names(fragments), ["A", "B", "D"]);
    let bodies = "interface A {\nvoid B()\n#if X\n{}\n#else\n;\n#endif\n}";
    for source in [fragments, bodies] {
        assert_eq!(extract(Language::CSharp, source).error, None);
    }
}

#[test]
fn headers_give_summaries_and_tests() {
    let source = "class A {\n/// <summary>\n/// Runs a <see cref=\"Job\"/>, <b>once</b>.\n/// </summary>\n\
                  /// <returns>Nothing.</returns>\n[Fact]\npublic void Run(int a) {}\n}";
    let facts = extract(Language::CSharp, source);
    let method = &facts.symbols.items()[2];
    assert_eq!(&facts[method.summary], "Runs a Job, once.");
    assert_eq!(&facts[method.signature], "public void Run(int a)");
    assert!(method.flags.contains(SymbolFlags::TEST));
}

#[test]
fn a_broken_body_costs_no_other_member() {
    assert_eq!(names("class A { void B() { x.; F( } void C() {} }"), ["A", "B", "C"]);
}

#[test]
fn deep_nesting_and_long_chains_are_reported() {
    let trial = || {
        let nested = format!("var a = {}1{};", "(".repeat(100_000), ")".repeat(100_000));
        for source in [nested, format!("a{};", ".B()".repeat(100_000))] {
            assert!(extract(Language::CSharp, &source).error.is_some());
        }
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(trial).unwrap().join().unwrap();
}

#[test]
fn stubs_parse() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../link/stubs/csharp");
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(extract(Language::CSharp, &text).error, None, "{path:?}");
    }
}
