//! `map`.

use expect_test::expect;

use crate::project::Project;

/// `Money` is what the product relies on; `spare` is only used by tests and an example.
const SHOP: &str = r#"
//- pyproject.toml
[project]
name = "shop"
description = "Sells things."
dependencies = ["requests"]
[project.scripts]
shop = "shop.cli:main"
//- shop/__init__.py
from shop.core.money import Money
//- shop/cli.py
from shop.web.cart import total
def main():
    total()
//- shop/core/__init__.py
"""Values that everything shares."""
//- shop/core/money.py
class Money:
    def add(self): pass
def spare(): pass
//- shop/web/cart.py
import requests
from shop.core.money import Money
def total():
    return Money().add()
//- shop/web/tax.py
from shop.core.money import Money
def tax():
    return Money()
//- tests/test_a.py
from shop.core.money import spare
def test_a(): spare()
//- tests/test_b.py
from shop.core.money import spare
def test_b(): spare()
//- examples/demo.py
print(1)
//- shop/web/README.md
# Web

The pages that a customer sees while shopping.
"#;

#[test]
fn the_root_is_cut_into_parts_and_only_production_code_makes_hubs() {
    Project::new(SHOP).check(
        &[&["map"]],
        expect![[r#"
        $ map
        tree: 7 python files, 2 test files
        imports from outside: requests
        package shop pyproject.toml: Sells things.
          library shop/__init__.py exports Money
          command shop shop/cli.py
          needs requests
        parts
          shop/core/ 2 files, 4 lines: Values that everything shares.
            offers Money
          shop/web/cart.py 4 lines
            offers total; uses core/
          shop/cli.py 3 lines
            uses web/cart.py
          shop/web/tax.py 3 lines
            uses core/
          shop/__init__.py 1 line
            uses core/
        hubs
          shop/core/money.py:1 class Money, used in 2 files
        tests: tests/
        examples, docs and copied code: examples/
        not parsed: 1 .md, 1 .toml
    "#]],
    );
}

#[test]
fn a_folder_or_a_file_is_shown_with_its_neighbours() {
    let commands: [&[&str]; 3] =
        [&["map", "shop/web/"], &["map", "shop/core/money.py"], &["map", "shop/wbe"]];
    Project::new(SHOP).check(
        &commands,
        expect![[r#"
        $ map shop/web/
        shop/web: 2 python files
        The pages that a customer sees while shopping.
        used by: shop/cli.py
        uses: shop/core/
        imports from outside: requests
        parts
          shop/web/cart.py 4 lines
            offers total
          shop/web/tax.py 3 lines
        not parsed: 1 .md
        $ map shop/core/money.py
        shop/core/money.py: 1 python file
        used by: shop/web/, shop/__init__.py
        parts
          shop/core/money.py 3 lines
            offers Money
        hubs
          shop/core/money.py:1 class Money, used in 2 files
        $ map shop/wbe
        shop/wbe not found. Paths are relative to ROOT.
        [exit 2]
    "#]],
    );
}

#[test]
fn a_tree_without_manifests_or_code_has_a_map() {
    Project::new("//- a.c\nint main(void) { return 0; }\n").check(
        &[&["map"]],
        expect![[r#"
        $ map
        tree: 1 c file
        main: a.c:1
        parts
          a.c 1 line
    "#]],
    );
    Project::new("//- notes.txt\nhello\n").check(
        &[&["map"]],
        expect![[r#"
        $ map
        tree: no parsed code
        not parsed: 1 .txt
    "#]],
    );
}
