//! Snapshots of the facts of small sources, and inputs that must do no harm.

use codeweft_facts::Language;
use expect_test::{Expect, expect};

use crate::tokens::trials::assert_survives_prefixes;
use crate::{STACK_BYTES, dump, extract};

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&dump(&extract(Language::Php, source)));
    assert_survives_prefixes(Language::Php, source);
}

#[test]
fn namespaces_and_imports() {
    check(
        r"<?php
namespace Shop;
use Lib\{Clock, Money as Cash};
use function Lib\round;
require __DIR__ . '/boot.php';
define('RATE', 2);
round(Cash\Euro::ONE, \PHP_EOL, by: namespace\RATE);",
        expect![[r#"
            package Shop
            constant RATE = 2 6-6
            scope file
              Clock -> module(Lib).Clock
              Cash -> module(Lib).Money
              round -> module(Lib).round
            3 import module(Lib).Clock
            3 import module(Lib).Money
            4 import module(Lib).round
            5 read __DIR__
            5 import module(./boot.php)
            6 call define("RATE", 2)
            7 call round(module(Lib\Money).Euro.ONE, module().PHP_EOL, $by=module(Shop).RATE)
            7 type module(Lib\Money).Euro
            7 read module(Lib\Money).Euro.ONE
            7 read module().PHP_EOL
            7 read module(Shop).RATE
        "#]],
    );
}

#[test]
fn classes_and_doc_types() {
    check(
        r"<?php
/**
 * A shelf.
 * @template T of Item
 * @extends Store<int, T>
 * @method static static make()
 */
abstract class Shelf extends Store implements Countable {
    use Logs;
    const SIZE = 3, DEPTH = 1;
    /** @var array<string, list<T>> */
    private array $rows = [];
    function __construct(protected ?Clock $clock) {}
    /** @param callable(T): (A|B) $é */
    #[Test] abstract function each(callable $é, int ...$rest): static;
}",
        expect![[r#"
            class Shelf<T: Item> inherits Logs inherits Store<integer, T> implements Countable 8-16 abstract // A shelf.
              method make(this) -> Self 8-8 static implicit
              constant SIZE = 3 10-10
              constant DEPTH = 1 10-10
              field rows: T[][] = [] 12-12 private
              constructor __construct(this, $clock: Clock) 13-13
              field clock: Clock 13-13 protected
              method each(this, $é: fn(_: T) -> (A | B), *$rest: integer) -> Self @Test 15-15 test abstract
            4 type Item
            8 inherit Store
            8 implement Countable
            9 inherit Logs
            13 type Clock
            14 type A
            14 type B
            15 decorate Test
        "#]],
    );
}

#[test]
fn a_broken_file_keeps_its_symbols_and_calls() {
    check(
        "<?php class A {\nfunction b() { $x = ; c(); }\nfunction d() { e(); }\n}",
        expect![[r#"
        error 2: unexpected or missing text
        class A 1-4
          method b(this) 2-2
          method d(this) 3-3
        scope b
          $x = c()
        2 call c()
        3 call e()
    "#]],
    );
}

#[test]
fn deep_nesting_and_long_chains_are_reported() {
    let trial = || {
        let nested = format!("<?php {}1{};", "[".repeat(100_000), "]".repeat(100_000));
        for source in [nested, format!("<?php $a{};", "->b()".repeat(100_000))] {
            assert!(extract(Language::Php, &source).error.is_some());
        }
        let joined = format!("<?php $a{};", " . b()".repeat(5_000));
        assert_eq!(extract(Language::Php, &joined).references.len(), 5_000);
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(trial).unwrap().join().unwrap();
}

#[test]
fn the_stubs_parse() {
    let stubs = [
        include_str!("../../../link/stubs/php/core.stub"),
        include_str!("../../../link/stubs/php/phpunit.stub"),
    ];
    for stub in stubs {
        assert_eq!(extract(Language::Php, stub).error, None);
    }
}
