//! Files that are being edited, and files that no person wrote.

use codeweft_facts::{Language, ReferenceKind};
use expect_test::expect;

use super::{check_calls, facts_of, symbol};
use crate::STACK_BYTES;
use crate::tokens::trials::{assert_survives, assert_survives_prefixes};

#[test]
fn an_unclosed_bracket_costs_only_its_statement() {
    check_calls(
        "
impl A {
    fn a(&self) {
        if ready( {
            one();
        self.
        let b = two(three();
        four();
    }

    fn b(&self) { five()) }
}
fn c() { six() }",
        expect![[r#"
            error 4: unbalanced brackets
            impl A for A 2-12
              method a(this) 3-9 private branches=1 loops=0
              method b(this) 11-11 private
            function c() 13-13 private
            scope a
              b = two(three())
            4 call ready(())
            5 call one()
            7 call two(three())
            7 call three()
            8 call four()
            11 call five()
            13 call six()
        "#]],
    );
}

#[test]
fn an_unclosed_string_ends_with_its_line() {
    check_calls(
        "
fn a() {
    one(\"open);
}
fn b() {
    two(\"closed\");
}",
        expect![[r#"
            error 3: unclosed string or comment
            function a() 2-4 private
            function b() 5-7 private
            3 call one("")
            6 call two("closed")
        "#]],
    );
}

#[test]
fn a_missing_token_is_named() {
    check_calls(
        "fn a() {\n    one()\n    two();\n}",
        expect![[r#"
        error 2: expected `;`
        function a() 1-4 private
        2 call one()
        3 call two()
    "#]],
    );
}

#[test]
fn every_prefix_of_a_file_is_survived() {
    assert_survives_prefixes(
        Language::Rust,
        r##"#!/usr/bin/env cargo
        //! é
        #![cfg(test)]
        use a::{self, b::*};
        macro_rules! m { ($($n:ident: $t:ty),* $(,)?) => { $(pub struct $n($t);)* }; }
        m!(A: Vec<u8>, B: fn() -> u8);
        bitflags! { struct F: u8 { const X = 1; } }
        /** Doc. */ #[derive(Debug)] enum E<'a, T: ?Sized> { V(&'a T), W { x: [u8; 2] } }
        impl<T> Tr for E<'_, T> where T: for<'x> Fn(&'x u8) {
            async fn f(self: Pin<&mut Self>) -> <T as U>::V {
                let S { a, .. } = t.0.1.g::<u8>(r#"é"#, 'é', |x| x + 1.5)?;
                select! { v = a, if b => { println!("{É}") } }
                'l: loop { match a { Some(1..=2) if matches!(a, B) => break 'l, _ => {} } }
            }
        }"##,
    );
}

#[test]
fn endless_nesting_is_reported() {
    let pieces = [
        "(",
        "[",
        "{",
        "a(",
        "m!(",
        "m!{a:(",
        "-",
        "&",
        "|a, b| ",
        "a = ",
        "A<B, ",
        "<",
        "return ",
        "..",
        "if a {} else ",
        "mod a {",
        "fn f() -> ",
        "#[a(",
        "use a::{",
        "a @ ",
        "impl A {",
        "$(",
    ];
    assert_survives(
        Language::Rust,
        &["fn f() { ", "fn f() { let ", "type T = ", "macro_rules! m { () => { "],
        &pieces,
    );
}

#[test]
fn long_chains_and_tables_lose_nothing() {
    const LENGTH: usize = 30_000;
    let cases = [
        ("fn f() { a", ".g()", "}"),
        ("fn f() { a", " - g()", "}"),
        ("fn f() { match a {", "A | B => g(),", "}}"),
        ("const T: T = [", "g() | 1 << 2,", "];"),
        ("", "#[test] fn f() { g() }", ""),
    ];
    let trial = move || {
        for (opening, piece, closing) in cases {
            let facts = facts_of(&format!("{opening}{}{closing}", piece.repeat(LENGTH)));
            let calls = facts.references.iter().filter(|it| it.kind == ReferenceKind::Call);
            assert_eq!((calls.count(), facts.error), (LENGTH, None), "{piece}");
        }
        let chain = "if a {} else ".repeat(100_000);
        let facts = facts_of(&format!("fn f() {{ {chain} {{}} }}\nfn after() {{}}"));
        assert_eq!(symbol(&facts, "after").name_line, 2);
        assert_eq!(facts.error.unwrap().message, "nested too deeply");
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(trial).unwrap().join().unwrap();
}
