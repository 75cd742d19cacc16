//! Snapshots of the facts of small sources, and inputs that must do no harm.

use codeweft_facts::Language;
use expect_test::{Expect, expect};

use crate::tokens::trials::assert_survives_prefixes;
use crate::{STACK_BYTES, dump, extract};

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&dump(&extract(Language::Ruby, source)));
    assert_survives_prefixes(Language::Ruby, source);
}

#[test]
fn classes_and_methods() {
    check(
        "# frozen_string_literal: true
# A shelf.
class Shop::Shelf < Store
  include Logs, Sorts
  attr_accessor :label
  SIZE = 3
  def self.make(*rest, é: 1) = new
  # @param item [Array<Item>, nil]
  def initialize(item)
    @item = item
    super
  end
  private
  def each = yield(@item)
end",
        expect![[r#"
            class Shelf for Shop inherits Logs inherits Sorts inherits Store 3-15 // A shelf.
              method label(this, & = ?) => this.@label 5-5
              method label=(this, _, & = ?) => $0 5-5
              constant SIZE = 3 6-6
              method make(Self, *rest, é = 1, & = ?) => this.new() 7-7 static
              constructor initialize(this, item: (Array<Item> | null), & = ?) => super.initialize() 9-12
              field @item = item 10-10 private
              method each(this, &: fn(_: typeof(this.@item)) = ?) => ? 14-14 private
            3 read Shop
            3 inherit Store
            4 inherit Logs
            4 inherit Sorts
            7 call this.new()
            10 write this.@item
            11 call super.initialize()
            14 read this.@item
        "#]],
    );
}

#[test]
fn specs() {
    check(
        "require_relative 'shelf'
RSpec.describe Shelf do
  let(:item) { Item.new }
  it('holds') { subject.add(item) }
end",
        expect![[r#"
            test Shelf 2-5 test
              function item(& = ?) => Item.new() 3-3
              test holds 4-4 test
            scope lambda
              described_class = fn() => Shelf
              subject = fn() => (? as Shelf)
            1 import module(./shelf)
            2 read Shelf
            3 read Item
            3 call Item.new()
            4 call subject()
            4 call subject().add(item())
            4 call item()
        "#]],
    );
}

#[test]
fn a_broken_file_keeps_its_symbols_and_calls() {
    check(
        "class A\n  def b\n    c(1 2)\n  end\n  def d\n    e\n  end\nend",
        expect![[r#"
        error 3: unexpected or missing text
        class A 1-8
          method b(this, & = ?) => this.c(1, 2) 2-4
          method d(this, & = ?) => this.e() 5-7
        3 call this.c(1, 2)
        6 call this.e()
    "#]],
    );
}

#[test]
fn deep_nesting_and_long_chains_are_reported() {
    let trial = || {
        let nested = format!("{}1{}", "[".repeat(100_000), "]".repeat(100_000));
        for source in [nested, format!("a{}", ".b".repeat(100_000))] {
            assert!(extract(Language::Ruby, &source).error.is_some());
        }
        let joined = format!("1{}", " + b".repeat(5_000));
        assert_eq!(extract(Language::Ruby, &joined).references.len(), 5_000);
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(trial).unwrap().join().unwrap();
}

#[test]
fn the_stubs_parse() {
    let stubs = [
        include_str!("../../../link/stubs/ruby/core.stub"),
        include_str!("../../../link/stubs/ruby/testing.stub"),
    ];
    for stub in stubs {
        assert_eq!(extract(Language::Ruby, stub).error, None);
    }
}
