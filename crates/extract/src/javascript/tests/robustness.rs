//! Broken, truncated and enormous files.

use codeweft_facts::{FileFacts, Language, ReferenceKind};

use super::{facts_of, with_big_stack};
use crate::extract;

fn symbols(facts: &FileFacts) -> Vec<String> {
    let each = facts.symbols.iter().skip(1);
    each.map(|(_, it)| format!("{}:{}-{}", &facts[it.name], it.start_line, it.end_line)).collect()
}

fn calls(facts: &FileFacts) -> Vec<String> {
    let calls = facts.references.iter().filter(|it| it.kind == ReferenceKind::Call);
    calls.map(|it| format!("{}:{}:{}", &facts[it.name], it.line, it.column)).collect()
}

#[test]
fn a_broken_line_costs_nothing_around_it() {
    let broken_lines = [
        "const x = ;",
        "const x =",
        "const",
        "this.items.",
        "x = [1, 2",
        "if (x",
        "if (x) {",
        "}",
        "x = 1);",
        "const s = 'open",
        "const t = `open",
        "/* open",
        "const o = { a: 1 b: 2 };",
        "x = <div className=",
        "é § ¶ @ #",
        "<<<<<<< HEAD",
        "x = a ? b",
        "x = <a><b></a>;",
        "x = <a></a",
        "x = `${a",
    ];
    for line in broken_lines {
        let text = format!(
            "class A {{\n  one() {{\n    before();\n    {line}\n    const y = after();\n  }}\n  \
             two() {{}}\n}}\nexport function last() {{ end(`${{y}}`); }}\n"
        );
        let facts = facts_of(Language::Tsx, &text);
        assert!(facts.error.is_some(), "{line}");
        assert_eq!(symbols(&facts), ["A:1-8", "one:2-6", "two:7-7", "last:9-9"], "{line}");
        assert_eq!(calls(&facts), ["before:3:4", "after:5:14", "end:9:25"], "{line}");
    }
}

#[test]
fn a_call_that_is_being_typed_is_kept() {
    let facts = facts_of(Language::TypeScript, "function f() {\n  send(a, wrap(\n  next();\n}\n");
    assert_eq!(calls(&facts), ["send:2:2", "wrap:2:10", "next:3:2"]);
}

#[test]
fn code_in_a_template_stays_text_when_the_file_is_repaired() {
    let text =
        "const sample = `\nfunction quoted() {}\nconst b = 1;\n`;\nfunction real() { x = ; }";
    assert_eq!(symbols(&facts_of(Language::JavaScript, text)), ["sample:1-4", "real:5-5"]);
}

#[test]
fn many_errors_are_each_repaired() {
    let text: String = (0..300).map(|it| format!("function f{it}() {{\n  x = ;\n}}\n")).collect();
    let facts = facts_of(Language::JavaScript, &text);
    assert_eq!(symbols(&facts).len(), 300);
    assert_eq!(facts.error.map(|error| error.line), Some(2));
}

#[test]
fn every_prefix_of_a_file_is_survived() {
    let script = r#"import { a } from "é";
/** Doc. @param {Array.<T>} x */
export class Ü<T> extends B {
  @d() m({ x = /[/]/ }: P, ...r: T[]): void {
    for (const y of `a${x}ü`) if (y) z(<A b="c">it's {y}</A>); // ü
  }
}
module.exports = { f() {}, [k]: 1 };
"#;
    let markup = r#"---
let é = f();
---
<template><A v-for="(é, i) in b" #[c]="{ d }" @e="f(" g={h} {...i} let:j="{k}" / >{{ é }}
{#each a as b (c)}{:else if é}{/each}{#await a then b}{@const c = 1}{#snippet s()}<!-- ü -->
</A></template><script>export default { props: ["é"], data() { return {} } }</script>"#;
    let samples = [
        (Language::Tsx, script),
        (Language::JavaScript, script),
        (Language::Vue, markup),
        (Language::Svelte, markup),
        (Language::Astro, markup),
    ];
    with_big_stack(|| {
        for (language, text) in samples {
            for (end, _) in text.char_indices() {
                let facts = extract(language, &text[..end]);
                assert!(facts.symbols.iter().all(|(_, it)| it.span.end as usize <= end));
            }
        }
    });
}

const LONG: usize = 100_000;

#[test]
fn what_is_nested_too_deeply_is_reported_and_skipped() {
    let forms = [
        ("x = ", "(", "1", ")"),
        ("x = ", "[", "", "]"),
        ("x = ", "{a:", "1", "}"),
        ("x = ", "f(", "", ")"),
        ("x = ", "(a = ", "1", ")"),
        ("x = ", "`${", "1", "}`"),
        ("x = ", "!", "a", ""),
        ("x = ", "a => ", "1", ""),
        ("x = ", "a ? b : ", "c", ""),
        ("x = ", "a ? (b) : c => ", "d", ""),
        ("x = ", "f<(a = ", "b", ")"),
        ("x = ", "f<{[", "b", "]}"),
        ("x = ", "new ", "A", ""),
        ("x = ", "<a>;", "", "</a>"),
        ("x = ", "a < ", "b", ""),
        ("", "{", "", "}"),
        ("", "if (a)\n", "b", ""),
        ("", "if (a) b, c; else ", "d", ""),
        ("", "a: ", "b", ""),
        ("let x: ", "A<B, ", "C", ">"),
        ("let x: A", "", "", "[]"),
    ];
    for (start, open, middle, close) in forms {
        let (opening, closing) = (open.repeat(LONG), close.repeat(LONG));
        let text = format!(
            "function first() {{}}\n{start}{opening}{middle}{closing};\nfunction last() {{}}"
        );
        let facts = facts_of(Language::Tsx, &text);
        let names: Vec<_> = facts.symbols.iter().map(|(_, it)| &facts[it.name]).collect();
        assert_eq!((names[1], names[names.len() - 1]), ("first", "last"), "{open}{close}");
        let last = &facts.symbols.items()[names.len() - 1];
        assert_eq!(&text[last.span.range()], "function last() {}", "{open}{close}");
        assert!(facts.error.is_some(), "{open}{close}");
    }
}

#[test]
fn long_chains_keep_every_call() {
    for link in [".f()", " + f()", " && f()", ", f()"] {
        let facts = facts_of(Language::TypeScript, &format!("x = a{};", link.repeat(LONG)));
        assert_eq!((calls(&facts).len(), facts.error), (LONG, None), "{link}");
    }
    let branches = format!("if (a) {{}}{}", " else if (b) f();".repeat(5_000));
    assert_eq!(calls(&facts_of(Language::TypeScript, &branches)).len(), 5_000);
}

#[test]
fn deep_markup_is_survived() {
    for piece in ["<A v-for='a in b' let:a>", "{#each a as b}", "{", "{{", "<a b='", "</a>"] {
        for language in [Language::Vue, Language::Svelte, Language::Astro] {
            let text = format!("<script>f()</script><template>{}", piece.repeat(LONG / 10));
            assert_eq!(calls(&facts_of(language, &text))[0], "f:1:8", "{piece}");
        }
    }
}
