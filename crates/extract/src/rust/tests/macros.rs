//! Macro calls and definitions.

use expect_test::expect;

use super::{check, check_calls, facts_of, symbol};

#[test]
fn items_inside_macro_calls() {
    check_calls(
        "cfg_io! {
            #![cfg(unix)]
            /// A pipe.
            pub struct Pipe;
            cfg_net! { use net::Socket; }
        }
        impl Pipe { cfg_rt! { fn spawn(&self) { run() } } }
        cfg_if! { if #[cfg(unix)] { mod unix; } else { mod other; } }
        thread_local!(static DEPTH: Cell<u8> = const { zero() });
        lazy_static! { pub static ref NAMES: Names = load(); }
        bitflags! { pub struct Mode: u8 { const READ = bit(0); const ALL = Self::READ.bits(); } }",
        expect![[r#"
            struct Pipe 4-4 // A pipe.
            impl Pipe for Pipe 7-7
              method spawn(this) 7-7 private
            module unix 8-8 private declaration
            module other 8-8 private declaration
            variable DEPTH: module(std).thread.LocalKey<Cell<u8>> = zero() 9-9 private
            variable NAMES: Names = load() 10-10
            struct Mode 11-11
              constant READ: Self 11-11 static
              constant ALL: Self 11-11 static
            scope file
              Socket -> net.Socket
            1 call cfg_io()
            5 call cfg_net()
            7 call cfg_rt()
            7 call run()
            8 call cfg_if()
            9 call thread_local()
            9 call zero()
            10 call lazy_static()
            10 call load()
            11 call bitflags()
            11 call bit(0)
            11 call Self.READ.bits()
        "#]],
    );
}

#[test]
fn standard_macros_have_values() {
    check(
        "fn f(x: X) {
            let a = vec![one(); 3];
            let b = format!(\"{LIMIT:?} {{NOT}} \\u{FF} call()\", name = two());
            let c = ready!(x.poll());
            let d = matches!(x, Kind::A(y) if y.is_set());
            let e = try!(quote!(fn hidden() { #x.no() }));
        }",
        expect![[r#"
            function f(x: X) 1-7 private
            scope f
              a = Vec.from([one()])
              b = (? as String)
              c = try(x.poll())
              d = bool
              e = try(?)
            scope block
              y = (x is Kind.A).0
            1 type X
            2 call vec()
            2 call one()
            3 call format()
            3 read LIMIT
            3 call two()
            4 call ready()
            4 call x.poll()
            5 call matches()
            5 type Kind
            5 read Kind.A
            5 call y.is_set()
            6 call try()
            6 call quote()
        "#]],
    );
}

#[test]
fn select_binds_each_arm() {
    check_calls(
        "fn f() {
            tokio::select! {
                biased;
                Some(job) = queue.recv(), if open() => job.run(),
                tick = timer() => { tick.log() }
                else => idle(),
            }
        }",
        expect![[r#"
            function f() 1-8 private branches=3 loops=0
            scope block
              job = (await(queue.recv()) is Some).0
            scope block
              tick = await(timer())
            2 call tokio.select()
            4 call queue.recv()
            4 call open()
            4 call job.run()
            5 call timer()
            5 call tick.log()
            6 call idle()
        "#]],
    );
}

#[test]
fn calls_are_found_in_unknown_syntax() {
    check_calls(
        "fn f() {
            json!({ \"a\": one(x).two(), \"b\": [m::three::<A, B>()] });
            info!(target: \"t\", size = %four(), ?x, \"five()\");
            defer! { let guard = six(); guard.seven(); }
            table! { pub Row: [eight()] }
        }",
        expect![[r#"
            function f() 1-6 private
            scope f
              guard = six()
            2 call json()
            2 call one(x)
            2 call one(x).two()
            2 call m.three<A, B>()
            3 call info()
            3 call four()
            4 call defer()
            4 call six()
            4 call guard.seven()
            5 call table()
            5 call eight()
        "#]],
    );
}

#[test]
fn the_rules_of_a_macro_are_templates() {
    check_calls(
        "#[macro_export]
        macro_rules! retry {
            ($action:expr, $($then:block),*) => {{
                let timer = $crate::Timer::start($action);
                $( if timer.is_due() $then )*
                $action.unknown();
            }};
        }",
        expect![[r#"
            macro retry(_) => () @macro_export 1-8 branches=1 loops=0
            scope block
              timer = crate.Timer.start($0)
            4 call crate.Timer.start($0)
            5 call timer.is_due()
            6 call $0.unknown()
        "#]],
    );
}

#[test]
fn macros_that_define_items_are_expanded() {
    check_calls(
        "macro_rules! ids {
            () => {};
            ($(#[$doc:meta])* $vis:vis $name:ident: $inner:ty [$($unit:ident = $value:expr),*]; $($rest:tt)*) => {
                $vis struct $name($inner);
                impl $name {
                    $( const $unit: $name = $name($value); )*
                    fn get(&self) -> $inner { self.0 }
                }
                ids!($($rest)*);
            };
        }
        ids! { pub Row: Map<u8, u8> [FIRST = zero(), LAST = 9]; Column: u8 []; }",
        expect![[r#"
            macro ids 1-11 private
            struct Row(_: Map<u8, u8>) 12-12
              field 0: Map<u8, u8> 12-12 private
            impl Row for Row 5-8
              constant FIRST: Row = Row(zero()) 12-12 private static
              constant LAST: Row = Row(9) 12-12 private static
              method get(this) -> Map<u8, u8> 7-7 private
            struct Column(_: u8) 12-12 private
              field 0: u8 12-12 private
            impl Column for Column 5-8
              method get(this) -> u8 7-7 private
            9 call ids()
            9 call ids()
            12 call ids()
            12 call Row(zero())
            12 call Row(9)
            12 call zero()
        "#]],
    );
}

#[test]
fn an_expanded_item_is_placed_where_its_name_is() {
    let source = "macro_rules! case { ($name:ident) => { #[test] fn $name() {} fn fixed() {} } }\ncase!(empty);";
    let facts = facts_of(source);
    assert_eq!(&source[symbol(&facts, "empty").span.range()], "case!(empty);");
    assert_eq!(&source[symbol(&facts, "fixed").span.range()], "fn fixed() {}");
}

#[test]
fn endless_expansion_stops_and_spares_other_macros() {
    let facts = facts_of(
        "macro_rules! grow { ($($t:tt)*) => { struct S; grow!($($t)* $($t)*); grow!(a); } }
        grow!(a);
        wrap! { fn last() {} }",
    );
    assert_eq!(facts.error, None);
    assert_eq!(symbol(&facts, "last").name_line, 3);
}
