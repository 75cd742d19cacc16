//! Snapshots of the facts of small sources, and inputs that must do no harm.

use codeweft_facts::{Language, ReferenceKind};
use expect_test::{Expect, expect};

use crate::tokens::trials::{assert_stubs_parse, assert_survives, assert_survives_prefixes};
use crate::{dump, extract};

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&dump(&extract(Language::Java, source)));
    assert_survives_prefixes(Language::Java, source);
}

#[test]
fn package_and_imports() {
    check(
        "package a.b;
import java.util.List;
import java.io.*;
import static a.Util.max;
import module java.base;
void main() { max(1L, 2f, 0xf, 1e3, 'c'); }",
        expect![[r#"
            package a.b
            function main() -> null 6-6 package
            scope file
              List -> module(java).util.List
              max -> module(a).Util.max
              * -> module(java).io
            2 import module(java).util.List
            3 import module(java).io
            4 import module(a).Util.max
            6 call max((1L as long), (float as float), 0xf, float, char)
        "#]],
    );
}

#[test]
fn classes_and_members() {
    check(
        r#"/** A box. */
public sealed class Box<T extends A & B> extends Base<T> implements Map.Entry<T, ?> permits Lid {
    private static final int A = 1, B[] = {2};
    Box(T item) { this(item, null); }
    @Test @Tag(value = "x") static <U> U[] all(List<? super U> list, int... rest) throws Oops {
        throw new Oops(new Cause());
    }
    interface Shape { int SIDES = 0; void draw(); default void hide() { Other.super.hide(); } }
    class Inner { void run() { Box.this.open(); Box.super.open(); } }
}"#,
        expect![[r#"
            class Box<T: (A & B)> inherits Base<T> implements Map.Entry<T, ?> 2-10 // A box.
              constant A: int = 1 3-3 private static
              constant B: int[] = [2] 3-3 private static
              constructor Box(this, item: T) 4-4 package
              method all<U>(Self, list: List<U>, *rest: int) -> U[] @Test @Tag(value="x") 5-7 package test static
              interface Shape 8-8 package
                constant SIDES: int = 0 8-8 static
                method draw(this) -> null 8-8 abstract
                method hide(this) -> null 8-8
              class Inner 9-9 package
                method run(this) -> null 9-9 package
            scope Box
              <init> is Box
            2 type A
            2 type B
            2 inherit Base<T>
            2 type Map
            2 implement Map.Entry<T, ?>
            2 type Lid
            4 call this(item, null)
            5 decorate Test
            5 decorate Tag
            5 type List
            5 throw Oops
            6 call new Oops(new Cause())
            6 throw Oops
            6 call new Cause()
            8 type Other
            8 call (? as Other).hide()
            9 type Box
            9 call (? as Box).open()
            9 type Box
            9 call super.open()
        "#]],
    );
}

#[test]
fn enums_records_and_anonymous_classes() {
    check(
        "enum State { ON(1) { void flip() {} }, OFF; }
record Point(int x, String... names) { public int x() { return x; } }
record Range(int low) { Range { check(low); } }
class A { Object task = new Task<A>(1) { public void run() {} }; }",
        expect![[r#"
            enum State 1-1 package
              variant ON = new Self(1) 1-1
                class State inherits State 1-1 private anonymous
                  method flip(this) -> null 1-1 package
              variant OFF = new Self() 1-1
            class Point 2-2 package
              field x: int 2-2 private
              field names: String[] 2-2 private
              method x(this) -> int 2-2
              method names(this) -> String[] 2-2 implicit
              constructor Point(this, x: int, *names: String) 2-2 implicit
            class Range 3-3 package
              field low: int 3-3 private
              constructor Range(this, low: int) 3-3 package
              method low(this) -> int 3-3 implicit
            class A 4-4 package
              field task: Object = new Task<A>(1) 4-4 package
                class Task inherits Task<A> 4-4 private anonymous
                  method run(this) -> null 4-4
            scope State
              values: fn() -> Self[]
              valueOf: fn() -> Self
            scope Point
              <init> is Point
            scope Range
              <init> is Range
            1 call new Self(1)
            2 type String
            2 read x
            3 call check(low)
            4 type Object
            4 call new Task<A>(1)
            4 type A
        "#]],
    );
}

#[test]
fn locals_and_patterns() {
    check(
        "class A { void f(Object o) {
    for (var item : items) item.use();
    try (Reader in = open()) { } catch (X | Y e) { }
    if (o instanceof Pair(String left, var right) && a < b) { Map<K, List<V>> m = null; }
    var n = switch (o) { case B b when ok -> b.size(); case RED -> { yield 2; } default -> 3; };
} }",
        expect![[r#"
            class A 1-6 package
              method f(this, o: Object) -> null 1-6 package branches=6 loops=1
            scope f
              left: String
              right = (o is Pair).1
              n = (b.size() | 2 | 3)
            scope block
              item = element(items)
            scope block
              in: Reader = open()
            scope block
              e: (X | Y)
            scope block
              m: Map<K, List<V>> = null
            scope block
              b: B
            1 type Object
            2 read items
            2 call item.use()
            3 type Reader
            3 call open()
            3 type X
            3 type Y
            4 type Pair
            4 type String
            4 read a
            4 read b
            4 type Map
            4 type K
            4 type List
            4 type V
            5 type B
            5 read ok
            5 call b.size()
            5 read (o.RED | RED)
        "#]],
    );
}

#[test]
fn expressions() {
    check(
        r#"class A { void f() {
    use((int) -x, (a) - b, (B) c, a >> 1 >= 2, "s" + 1 * 2, c ? d : null);
    use(B.class, int[].class, new B[3][], B::new, List<B>::size, this.<B>make());
    use(x -> x.go(), (B p, var q) -> { return p; }, (Runnable) () -> {});
    count++; this.total >>>= 1;
} }"#,
        expect![[r#"
            class A 1-6 package
              method f(this) -> null 1-6 package branches=1 loops=0
            2 call use((x as int), Subtract(a, b), (c as B), bool, Add("s", Multiply(1, 2)), (d | null))
            2 read x
            2 read a
            2 read b
            2 type B
            2 read c
            2 read a
            2 read c
            2 read d
            3 call use((? as Class<B>), (? as Class<int[]>), (? as B[][]), B.<init>, List<B>.size, this.make<B>())
            3 type B
            3 type B
            3 read B
            3 read B.<init>
            3 type List
            3 type B
            3 read List<B>.size
            3 type B
            3 call this.make<B>()
            4 call use(fn(x) => x.go(), fn(p: B, q) => p, (fn() as Runnable))
            4 call x.go()
            4 type B
            4 type Runnable
            5 write count
            5 write this.total
        "#]],
    );
}

#[test]
fn a_module_declaration_names_its_services() {
    check(
        "open module a.b { requires transitive c; provides a.Api with a.One, a.Two; }",
        expect![[r#"
            module a.b 1-1
            1 type a.Api
            1 type a.One
            1 type a.Two
        "#]],
    );
}

#[test]
fn a_fault_costs_only_the_code_around_it() {
    check(
        "class A {
    void unclosed() {
        first(1, ;
        half.
        if (x) { second(); }
<<<<<<< HEAD
    void ours() { third(); }
=======
    void theirs( { fourth(); }
>>>>>>> topic
    int last;
}",
        expect![[r#"
            error 2: unmatched bracket
            class A 1-12 package
              method unclosed(this) -> null 2-5 package branches=1 loops=0
              method ours(this) -> null 7-7 package
              method theirs(this, _: ?) -> null 9-9 package
              field last: int 11-11 package
            3 call first(1, ?)
            4 read half
            5 read x
            5 call second()
            7 call third()
            9 call fourth()
        "#]],
    );
}

#[test]
fn long_chains_keep_every_call() {
    for link in [".b()", " + b()", "; else if (x) b()"] {
        let source = format!("class A {{ void f() {{ if (x) b(){}; }} }}", link.repeat(20_000));
        let facts = extract(Language::Java, &source);
        assert_eq!(facts.error, None);
        let calls = facts.references.iter().filter(|it| it.kind == ReferenceKind::Call);
        assert_eq!(calls.count(), 20_001);
    }
}

#[test]
fn deep_nesting_is_survived() {
    let pieces = [
        "(",
        "{",
        "[",
        "!",
        "a<",
        "x->",
        "(A)",
        "a=",
        "a?b:",
        "if(a)",
        "l:",
        "class A{",
        "@A(",
        "@A ",
        "new A(){",
        "final ",
        "a.",
        "switch(a){case ",
    ];
    assert_survives(Language::Java, &["", "class A { void f() { "], &pieces);
}

#[test]
fn the_stubs_parse() {
    assert_stubs_parse(Language::Java, "java");
}
