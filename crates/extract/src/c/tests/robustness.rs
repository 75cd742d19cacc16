//! Text that is broken, cut short, or far deeper and longer than people write.

use codeweft_facts::{FileFacts, Language, ReferenceKind, Span};
use expect_test::expect;

use super::{check, facts, on_large_stack};
use crate::extract;
use crate::tokens::trials::assert_survives;

const REPEATS: usize = 100_000;

fn calls(facts: &FileFacts, name: &str) -> usize {
    let calls = facts.references.iter().filter(|it| it.kind == ReferenceKind::Call);
    calls.filter(|it| &facts[it.name] == name).count()
}

fn defines(facts: &FileFacts, name: &str) -> bool {
    facts.symbols.items().iter().any(|symbol| &facts[symbol.name] == name)
}

#[test]
fn a_file_in_mid_edit_keeps_its_symbols_and_calls() {
    let source = "
int first(void) {
    if (ready() {
        int x = ;
        send(x,
}

struct item { int id }

int second(void) { return first(); }
";
    check(
        Language::C,
        source,
        &expect![[r#"
        error 2: this bracket has no partner
        function first() -> int 1-5 branches=1 loops=0
        struct item 7-7
          field id: int 7-7
        function second() -> int 9-9
        scope block
          x: int = ?
        2 call ready()
        4 call send(x)
        9 call first()
    "#]],
    );
}

#[test]
fn deep_nesting_is_reported_and_spares_the_rest() {
    let nestings = [
        ("void f() { x = ", "(", "1", ")", "; }"),
        ("void f() ", "{", "", "}", ""),
        ("void f() { ", "if (a) ", ";", "", " }"),
        ("void f() { ", "!", "a;", "", " }"),
        ("void f() { ", "a ? ", "b", " : c", "; }"),
        ("void f() { ", "[] { ", "", "}; ", " }"),
        ("int x = ", "{", "1", "}", ";"),
        ("", "struct s { ", "", "}; ", ""),
        ("", "namespace n { ", "", "} ", ""),
        ("", "BEGIN_NAMESPACE ", "", "END_NAMESPACE ", ";"),
        ("void f(", "void (*)(", "", ")", ");"),
        ("#define M ", "g(", "", ")", ""),
    ];
    for (before, open, middle, close, after) in nestings {
        let (open, close) = (open.repeat(REPEATS), close.repeat(REPEATS));
        let source = format!("{before}{open}{middle}{close}{after}\nint last() {{}}");
        let facts = facts(Language::Cpp, &source);
        let message = facts.error.as_ref().map(|error| error.message.as_str());
        assert_eq!(message, Some("nested too deeply"), "{}", &source[..40]);
        assert!(defines(&facts, "last"), "{}", &source[..40]);
    }
}

#[test]
fn long_chains_are_read_to_their_end() {
    let links = [
        "g() + ",
        "g().",
        "x = g(), ",
        "a[g()] = ",
        "g() ? 1 : ",
        "if (g()) {} else ",
        "case 1: g(); ",
        "a < g() < ",
        "\n#if A\ng(); {\n#else\n{\n#endif\n}",
    ];
    for link in links {
        let facts = facts(Language::Cpp, &format!("void f() {{ {}end(); }}", link.repeat(REPEATS)));
        assert_eq!((calls(&facts, "g"), calls(&facts, "end")), (REPEATS, 1), "{link}");
        assert_eq!(facts.error, None, "{link}");
    }
}

#[test]
fn long_runs_of_nonsense_spare_the_rest() {
    let runs =
        ["a ", "A ", "A() ", "a::", "a<", "* ", "struct ", "template<", "f(a) ", "\n#if A\n"];
    for language in [Language::C, Language::Cpp] {
        for run in runs {
            let facts = facts(language, &format!("{};\nint last() {{}}", run.repeat(REPEATS / 5)));
            assert!(defines(&facts, "last"), "{run}");
        }
    }
}

#[test]
fn every_prefix_and_suffix_of_a_sample_gives_sound_spans() {
    let sample = r#"
#include "é.h"
#define JOIN(a, b...) a ## b(#a) /* é */
#if A
namespace n { template <class T = int> struct API S : B<T> { S() : x{1} {} int (*f)(int), x : 2;
#else
typedef enum { P = 1, Q } e; struct S { operator int() const; ~S(); using U = T[2];
#endif
}; int k(a) int a; { for (auto [x, y] : m) try { throw new S<int>(R"(é)", L'x'); } catch (...) {} }
TEST_F(s, t) { T v = { .a.b = &g, [1] = (T){ 0 } }; p->q = [z = 1](int) -> T { return a ? b : c; }; }
"#;
    on_large_stack(|| {
        for (cut, _) in sample.char_indices() {
            for (language, text) in [Language::C, Language::Cpp]
                .into_iter()
                .flat_map(|it| [(it, &sample[..cut]), (it, &sample[cut..])])
            {
                let facts = extract(language, text);
                let is_sound = |span: Span| text.get(span.range()).is_some();
                assert!(
                    facts.symbols.items().iter().all(|it| is_sound(it.span) && is_sound(it.doc)),
                    "{text}"
                );
            }
        }
    });
}

#[test]
fn random_mixtures_of_syntax_give_sound_spans() {
    let syntax = "( { [ < :: * & = : ? . -> ... ~ ## A int const struct enum typedef template \
                  namespace using operator new if for else case requires \
                  \n#if \n#else\n \n#endif\n \n#define ";
    let pieces: Vec<_> = syntax.split_inclusive(' ').collect();
    assert_survives(Language::C, &[], &pieces);
    assert_survives(Language::Cpp, &[], &pieces);
}
