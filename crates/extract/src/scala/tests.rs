//! Snapshots of the facts of small sources, and inputs that must do no harm.

use codeweft_facts::Language;
use expect_test::{Expect, expect};

use crate::jvm::trials::assert_bounded;
use crate::tokens::trials::{assert_stubs_parse, assert_survives_prefixes};
use crate::{dump, extract};

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&dump(&extract(Language::Scala, source)));
    assert_survives_prefixes(Language::Scala, source);
}

#[test]
fn definitions() {
    check(
        "package a
package b
import c.{D => E, _}
/** A box. */
case class Box[+T <: E](item: T) extends Base(1) with Sized {
  private def fold[R](start: R)(step: T => R)(implicit log: Log): R = step(item)
}",
        expect![[r#"
            package a.b
            class Box<T: E> inherits Sized inherits Base 5-7 // A box.
              field item: T 5-5
              constructor Box(this, item: T) 5-5
              method fold<R>(this, start: R) -> fn(step: fn(_: T) -> R) -> R 6-6 private
            scope file
              E -> c.D
              * -> module(a)
              * -> c
            scope Box
              copy: fn() -> Self
              <init> is Box
            scope lambda
              log: Log
            3 import c
            3 import c.D
            5 type E
            5 inherit Base
            5 call new Base(1)
            5 inherit Sized
            6 type Log
            6 call step(item)
            6 read item
        "#]],
    );
}

#[test]
fn placeholders_patterns_and_tests() {
    check(
        "class Suite:
  test(\"é adds\") { items.map(_ + 1) }
  def first = items match
    case Some(item) => item.name",
        expect![[r#"
            class Suite 1-4
              test é adds 2-2 test_name
              method first(this) => <item as name>.name 3-4 branches=1 loops=0
            scope block
              item = Some.<match>(items)#0
            2 call test("é adds")
            2 read items
            2 call <items as map>.map(fn(_) => <$0 as +>.+(1))
            2 call <$0 as +>.+(1)
            3 read items
            4 type Some
            4 read <item as name>.name
        "#]],
    );
}

#[test]
fn a_broken_file_keeps_its_calls() {
    let facts = extract(Language::Scala, "object A {\n def f = a(1 ) )\n def g = b()\n}\n");
    assert!(facts.error.is_some());
    assert!(facts.references.iter().any(|reference| &facts[reference.name] == "b"));
}

#[test]
fn stubs_parse() {
    assert_stubs_parse(Language::Scala, "scala");
}

#[test]
fn depth_is_bounded() {
    assert_bounded(Language::Scala, "val a = b");
}
