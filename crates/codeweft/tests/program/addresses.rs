//! An address means one thing, or fails with what to try instead.

use expect_test::expect;

use crate::project::{COURIER, Project, text_of};

const NAMESAKES: &str = r"
//- shop/__init__.py
//- shop/cart.py
class Base:
    def clear(self): ...

class Cart(Base):
    def total(self): ...

def total(cart): ...
//- shop/total.py
def cart(): ...
//- tests/test_cart.py
def total(): ...
";

#[track_caller]
fn meaning(project: &Project, address: &str) -> String {
    let result = &project.json(&["read", address])["results"][0];
    format!("{}:{}", result["file"].as_str().unwrap(), result["start_line"])
}

#[test]
fn every_form_reaches_the_same_symbol() {
    let project = Project::new(COURIER);
    let absolute = format!("{}/src/courier.ts::Courier.send", text_of(&project.root()));
    for address in [
        "Courier.send",
        "Courier::send",
        "Courier.send()",
        "src/courier.ts::Courier.send",
        "src/courier.ts::send",
        "./src/../src/courier.ts::send",
        r"src\courier.ts::send",
        "courier.ts::send",
        "src/::Courier.send",
        "src/courier.ts:6",
        "src/courier.ts:7",
        "src/courier.ts:7:5",
        "src/courier.ts:6-8",
        &absolute,
    ] {
        assert_eq!(meaning(&project, address), "src/courier.ts:6", "{address}");
    }
    for address in ["\"retries on 503\"", "test/courier.test.ts::retries on 503"] {
        assert_eq!(meaning(&project, address), "test/courier.test.ts:3");
    }
}

#[test]
fn namesakes_are_listed_and_each_has_an_address() {
    let project = Project::new(NAMESAKES);
    project.check(
        &[&["uses", "total"]],
        expect![[r#"
        $ uses total
        `total` is ambiguous. Give the address of one of these 3:
          shop/cart.py:5 method Cart.total
          shop/cart.py:7 function total
          tests/test_cart.py:1 function total
        [exit 2]
    "#]],
    );
    assert_eq!(meaning(&project, "shop/cart.py::total"), "shop/cart.py:7");
    assert_eq!(meaning(&project, "shop.cart.total"), "shop/cart.py:7");
    assert_eq!(meaning(&project, "Cart.total"), "shop/cart.py:5");
}

#[test]
fn a_definition_comes_before_a_module() {
    let project = Project::new(NAMESAKES);
    assert_eq!(meaning(&project, "cart"), "shop/total.py:1");
    assert_eq!(meaning(&project, "shop.cart"), "shop/cart.py:1");
}

#[test]
fn an_unknown_name_is_never_answered_for_another() {
    Project::new(NAMESAKES).check(
        &[
            &["uses", "claer"],
            &["uses", "Cart.clear"],
            &["uses", "shop/total.py::clear"],
            &["uses", "nothing_like_it"],
            &["read", "shop/carts.py"],
            &["read", "shop/cart.py:99"],
            &["read", "shop/cart.py:5-2"],
        ],
        expect![[r#"
            $ uses claer
            `claer` not found. Near names:
              shop/cart.py:2 method Base.clear
            [exit 2]
            $ uses Cart.clear
            `Cart.clear` not found. Near names:
              shop/cart.py:2 method Base.clear
            [exit 2]
            $ uses shop/total.py::clear
            `shop/total.py::clear` not found. Near names:
              shop/cart.py:2 method Base.clear
            [exit 2]
            $ uses nothing_like_it
            `nothing_like_it` not found: no symbol has that name. Search with find or grep.
            [exit 2]
            $ read shop/carts.py
            shop/carts.py not found. Near paths:
              shop/cart.py
            [exit 2]
            $ read shop/cart.py:99
            shop/cart.py has only 7 lines. Choose one of them.
            [exit 2]
            $ read shop/cart.py:5-2
            `shop/cart.py:5-2` is no range. Lines start at 1, and the smaller comes first.
            [exit 2]
        "#]],
    );
}

#[test]
fn overloads_stay_apart_and_restatements_do_not() {
    let project = Project::new(
        r"
//- Box.java
class Box {
    Box() {}
    void put(int item) {}
    void put(String item) {}
}
//- src/lib.rs
pub struct Lock;
impl Lock { fn new() {} }
//- add.h
int add(int a);
//- add.c
int add(int a) { return a; }
",
    );
    project.check(
        &[&["read", "Box.put"]],
        expect![[r#"
            $ read Box.put
            `Box.put` is ambiguous. Give the address of one of these 2:
              Box.java:3 void put(int item)
              Box.java:4 void put(String item)
            [exit 2]
        "#]],
    );
    assert_eq!(meaning(&project, "Box"), "Box.java:1");
    assert_eq!(meaning(&project, "Lock"), "src/lib.rs:1");
    assert_eq!(meaning(&project, "Lock::new"), "src/lib.rs:2");
    assert_eq!(meaning(&project, "add"), "add.c:1");
}

#[test]
fn nothing_outside_the_root_or_ignored_is_read() {
    let project = Project::new("//- a.py\nsecret = 1\n//- .gitignore\n.env\n//- .env\nKEY=1\n");
    let outside = project.home().join("secret");
    std::fs::write(&outside, "hidden").unwrap();
    project.check(
        &[
            &["read", "../secret"],
            &["read", "../home/secret:1"],
            &["grep", "h", ".."],
            &["read", ".env"],
        ],
        expect![[r#"
            $ read ../secret
            ../secret leads outside the root. Give a path inside it, or choose another root
            [exit 2]
            $ read ../home/secret:1
            ../home/secret leads outside the root. Give a path inside it, or choose another root
            [exit 2]
            $ grep h ..
            .. leads outside the root. Give a path inside it, or choose another root
            [exit 2]
            $ read .env
            .env is not indexed: it is ignored, a link, or holds no text. `!.env` in .codeweftignore brings back what is ignored.
            [exit 2]
        "#]],
    );
    let output = project.run(&["read", text_of(&outside)]);
    assert_eq!((output.status.code(), &*output.stdout), (Some(2), &[][..]));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, project.root().join("link.txt")).unwrap();
        let output = project.run(&["read", "link.txt"]);
        assert_eq!((output.status.code(), &*output.stdout), (Some(2), &[][..]));
    }
}

#[test]
fn a_module_may_lead_a_name_as_its_language_writes_it() {
    let project = Project::new(
        r"
//- pkg/__init__.py
from .impl import Engine
//- pkg/impl.py
class Engine:
    def start(self): ...
//- store/disk/files.go
package disk
type Engine struct{}
//- org/cars/Engine.java
package org.cars;
class Engine {}
",
    );
    assert_eq!(meaning(&project, "pkg.Engine"), "pkg/impl.py:1");
    assert_eq!(meaning(&project, "pkg.Engine.start"), "pkg/impl.py:2");
    assert_eq!(meaning(&project, "disk.Engine"), "store/disk/files.go:2");
    assert_eq!(meaning(&project, "org.cars.Engine"), "org/cars/Engine.java:2");
    assert!(project.text(&["uses", "org.cars"]).starts_with("org/cars/: "));
    assert!(project.text(&["uses", "disk"]).starts_with("store/disk/: "));
    assert_eq!(project.run(&["read", "store.Engine"]).status.code(), Some(2));
}

#[test]
fn symbols_that_share_a_line_are_listed_by_name() {
    let project = Project::new("//- a.go\npackage a\ntype Point struct {\n\tx, y int\n}\n");
    project.check(
        &[&["uses", "a.go:3"], &["uses", "a.go::Point.y"]],
        expect![[r#"
        $ uses a.go:3
        `a.go:3` is ambiguous. Give the address of one of these 2:
          a.go::Point.x field
          a.go::Point.y field
        [exit 2]
        $ uses a.go::Point.y
        Point.y a.go:3: 0 resolved, 0 unresolved
    "#]],
    );
}

#[test]
fn a_c_file_is_named_without_its_extension() {
    Project::new("//- src/ring.c\nvoid push(void) {}\n//- other.h\nvoid pop(void);\n").check(
        &[&["uses", "ring"], &["uses", "ring.push"], &["uses", "c"]],
        expect![[r#"
            $ uses ring
            src/ring.c: 0 resolved, 0 unresolved
            $ uses ring.push
            push src/ring.c:1: 0 resolved, 0 unresolved
            $ uses c
            `c` not found: no symbol has that name. Search with find or grep.
            [exit 2]
        "#]],
    );
}

#[test]
fn a_component_is_named_after_its_file() {
    let project = Project::new(
        r"
//- ui/Badge.svelte
<script>
function toggle() {}
</script>
<b on:click={() => toggle()}></b>
//- ui/Card.astro
---
function title() {}
---
<b>{title()}</b>
//- ui/Page.vue
<script>
import Tag from './Badge.svelte';
export default { methods: { open() {} } };
</script>
<template><Tag /></template>
",
    );
    project.check(
        &[&["trace", "Page"], &["uses", "Badge"], &["uses", "Card.title"]],
        expect![[r#"
        $ trace Page
        Page ui/Page.vue:1-5: 2 callees in 2 levels, 0 unresolved
          5 Badge ui/Badge.svelte:1
            4 toggle ui/Badge.svelte:2
        $ uses Badge
        Badge ui/Badge.svelte:1-4: 2 resolved (exact), 0 unresolved
        ui/Page.vue
          2 Page  import  import Tag from './Badge.svelte';
          5 Page  call  <template><Tag /></template>
        $ uses Card.title
        title ui/Card.astro:2: 1 resolved (exact), 0 unresolved
        ui/Card.astro
          4 Card  call  <b>{title()}</b>
    "#]],
    );
    let symbols = project.text(&["export", "symbols"]);
    assert!(
        symbols.contains(r#""qualified_name":"open""#) && !symbols.contains(r#"name":"default"#)
    );
}
