//! Definitions, imports and attributes.

use codeweft_facts::{Space, SymbolId};
use expect_test::expect;

use super::{check, facts_of, symbol};

#[test]
fn structs_and_enums() {
    check(
        "/// A shelf.
        #[derive(Clone, serde::Serialize)]
        pub struct Shelf<'a, T: Item = Book, const N: usize> where T: Send + Sized {
            /// What it holds.
            pub(crate) items: &'a [T; N],
        }
        struct Id(pub u32, Tag);
        enum Shape { Dot = ORIGIN, Circle(f32), Square { side: f32 } }
        union Bits { r#type: u8 }",
        expect![[r#"
            struct Shelf<T: (Item & Send & Sized) = Book> implements Clone implements serde.Serialize @derive(Clone, serde.Serialize) 2-6 // A shelf.
              field items: &T[] 5-5 package // What it holds.
            struct Id(_: u32, _: Tag) 7-7 private
              field 0: u32 7-7
              field 1: Tag 7-7 private
            enum Shape 8-8 private
              variant Dot 8-8
              variant Circle(_: f32) 8-8
                field 0: f32 8-8
              variant Square 8-8
                field side: f32 8-8
            struct Bits 9-9 private
              field type: u8 9-9 private
            scope block
              N: usize
            2 implement Clone
            2 implement serde.Serialize
            3 type Item
            3 type Book
            3 type Send
            3 type Sized
            7 type Tag
            8 read ORIGIN
        "#]],
    );
}

#[test]
fn traits_and_impl_blocks() {
    check(
        "pub trait Store<K>: Open + 'static {
            type Value: Clone + Send;
            const LIMIT: usize;
            fn get(&self, key: K) -> Option<Self::Value>;
            fn make() -> Self where Self: Sized { todo() }
        }
        impl<K, F> Store<K> for &cache::Lru<K, F> where F: FnMut(&K) -> u8, K: ?Sized + Hash {
            type Value = Box<dyn Iterator<Item = K> + Send>;
            async fn get(self: Arc<Self>, (a, _): K) -> <K as Key>::Out { self.load(a) }
        }
        impl !Sync for [u8] {}
        extern \"C\" { fn abs(x: i32) -> i32; static ERRNO: fn(u8) -> !; }",
        expect![[r#"
            trait Store<K> inherits Open 1-6
              type Value: Clone 2-2 abstract
              constant LIMIT: usize 3-3 abstract static
              method get(this, key: K) -> Option<Self.Value> 4-4 abstract
              method make() -> Self 5-5 static
            impl Lru<K: Hash, F: fn(_: &K) -> u8> for &cache.Lru<K, F> implements Store<K> 7-10
              type Value: Box<Iterator<Item=K>> 8-8
              method get(this, _: K) async -> <K as Key>.Out 9-9
            impl [u8] for u8[] 11-11
            function abs(x: i32) -> i32 12-12 private declaration
            variable ERRNO: fn(_: u8) -> null 12-12 private declaration
            scope get
              a = $0#0
            1 inherit Open
            2 type Clone
            2 type Send
            4 type Option<Self.Value>
            4 type Self.Value
            5 type Sized
            5 call todo()
            7 implement Store<K>
            7 type cache
            7 type cache.Lru<K, F>
            7 type Hash
            8 type Box<Iterator<Item=K>>
            8 type Iterator<Item=K>
            8 type Send
            9 type Arc<Self>
            9 type Key
            9 type <K as Key>.Out
            9 call (this as Arc<Self>).load(a)
            11 type Sync
        "#]],
    );
}

#[test]
fn imports_and_modules() {
    check(
        "use a::b::{self, C as D, e::*, f::{G, H as _}};
        pub use super::super::i;
        use ::j::K;
        extern crate l as m;
        #[path = \"unix.rs\"] mod imp;
        pub mod inner {
            //! Inside.
            use super::*;
        }",
        expect![[r#"
            module imp = "unix.rs" @path("unix.rs") 5-5 private declaration
            module inner 6-9 // Inside.
            scope file
              b -> a.b
              D -> a.b.C
              G -> a.b.f.G
              _ -> a.b.f.H
              i -> super.super.i
              K -> module(j).K
              m -> module(l)
              * -> a.b.e
            scope inner
              * -> super
            1 import a.b
            1 import a.b.C
            1 import a.b.e
            1 import a.b.f
            1 import a.b.f.G
            1 import a.b.f.H
            2 import super.super.i
            3 import module(j)
            3 import module(j).K
            4 import module(l)
        "#]],
    );
}

#[test]
fn attributes_mark_tests_and_decorate() {
    check(
        "#[cfg(all(unix, test))] mod tests {
            #[tokio::test(flavor = \"multi\")] async fn a() {}
            #[test] #[allow(unused)] fn b() {}
        }
        #[cfg(any(unix, test))] fn c() {}
        #[get(\"/users\")]
        /// Documented late.
        #[traced] fn d() {}
        #[cfg_attr(feature = \"x\", derive(Debug))] struct E;",
        expect![[r#"
            module tests @cfg(all(unix, test)) 1-4 private test_support
              function a() async @tokio.test(flavor="multi") 2-2 private test
              function b() @test 3-3 private test
            function c() @cfg(any(unix, test)) 5-5 private
            function d() @get("/users") @traced 6-8 private // Documented late.
            struct E implements Debug @derive(Debug) 9-9 private
            2 call tokio.test(flavor="multi")
            6 call get("/users")
            8 decorate traced
            9 implement Debug
        "#]],
    );
}

#[test]
fn a_definition_has_its_span_signature_and_doc() {
    let source = "\u{feff}//! The file.\r\n\r\n/// Adds.\r\n#[inline]\r\npub fn add(\r\n    a: u8,\r\n) -> u8 { a }\r\nconst N: u8 = 1;";
    let facts = facts_of(source);
    let add = symbol(&facts, "add");
    assert_eq!(&facts[facts[SymbolId::FILE].summary], "The file.");
    assert_eq!(&source[add.doc.range()], "/// Adds.");
    assert_eq!((add.start_line, add.name_line, add.end_line), (4, 5, 7));
    assert_eq!(&facts[add.signature], "pub fn add(a: u8) -> u8");
    assert_eq!(&facts[symbol(&facts, "N").signature], "const N: u8");
}

#[test]
fn hashes_ignore_comments_and_layout() {
    let hashes = |source| {
        let facts = facts_of(source);
        (symbol(&facts, "f").signature_hash, symbol(&facts, "f").body_hash)
    };
    let plain = hashes("fn f(a: u8) { g!(a) }");
    assert_eq!(plain, hashes("/// Doc.\nfn f(a:u8) {\n // Note.\n g!( a )\n}"));
    let changed = hashes("fn f(a: u8) { g!(b) }");
    assert!(plain.0 == changed.0 && plain.1 != changed.1);
}

#[test]
fn namesakes_live_in_different_spaces() {
    let facts = facts_of("struct S { a: u8 } struct T(u8); impl S { fn a(&self) {} fn b() {} }");
    let spaces = |name: &str| -> Vec<Space> {
        facts.bindings.iter().filter(|it| &facts[it.name] == name).map(|it| it.space).collect()
    };
    assert_eq!(spaces("S"), [Space::TYPE]);
    assert_eq!(spaces("T"), [Space::TYPE | Space::VALUE]);
    assert_eq!(spaces("a"), [Space::FIELD, Space::VALUE | Space::METHOD]);
    assert_eq!(spaces("b"), [Space::VALUE]);
}
