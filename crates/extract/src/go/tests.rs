//! Snapshots of the facts of small sources, and inputs that must do no harm.

use codeweft_facts::{Expr, Language, ReferenceKind, SymbolId};
use expect_test::{Expect, expect};

use crate::tokens::trials::{assert_stubs_parse, assert_survives, assert_survives_prefixes};
use crate::{dump, extract};

fn check(source: &str, expected: Expect) {
    expected.assert_eq(&dump(&extract(Language::Go, source)));
    assert_survives_prefixes(Language::Go, source);
}

#[test]
fn imports_are_bound_under_their_likely_names() {
    check(
        r#"package a
import "net/http"
import (
	. "x/dot"; _ "x/blank"; own "x/named"
	"x/chi/v5"; "x/core/v1"; "x/yaml.v3"; "x/go-cmp"; "x/client-go"
)"#,
        expect![[r#"
            package a
            scope file
              http -> module(net/http)
              own -> module(x/named)
              chi -> module(x/chi/v5)
              v1 -> module(x/core/v1)
              yaml -> module(x/yaml.v3)
              cmp -> module(x/go-cmp)
              client -> module(x/client-go)
              * -> module(x/dot)
            2 import module(net/http)
            4 import module(x/dot)
            4 import module(x/blank)
            4 import module(x/named)
            5 import module(x/chi/v5)
            5 import module(x/core/v1)
            5 import module(x/yaml.v3)
            5 import module(x/go-cmp)
            5 import module(x/client-go)
        "#]],
    );
}

#[test]
fn the_file_has_the_build_constraint_and_the_package_comment() {
    let facts = extract(Language::Go, "//go:build a && !b\n\n// Package p does it.\npackage p\n");
    let file = &facts[SymbolId::FILE];
    assert_eq!(&facts[file.summary], "Package p does it.");
    let Expr::Literal { text, .. } = facts[file.decorators[0]] else { panic!("not a literal") };
    assert_eq!(&facts[text], "//go:build a && !b");
}

#[test]
fn types_and_members() {
    check(
        r#"// Bin holds.
//go:generate tool
type Bin[K comparable, S ~[]K | Set[K]] struct {
	*sync.Mutex
	List[K] `tag`
	a, B [N]int
	opts struct{ Deep chan<- Job }
}
type (
	Reader interface { io.Closer; Read([]byte, ...Flag) (n int, err error) }
	Number interface { ~int | Big }
	Grid [N * 2]Row
	Handler func(url url.URL) func() error
	Old = map[string]*Bin[int, Ints]
)"#,
        expect![[r#"
            struct Bin<K: comparable, S: (K[] | Set<K>)> inherits sync.Mutex inherits List<K> 3-8 // Bin holds.
              field Mutex: &sync.Mutex 4-4
              field List: List<K> 5-5
              field a: int[] 6-6 package
              field B: int[] 6-6
              field opts: object3 7-7 package
                field Deep: Job[] 7-7
            interface Reader inherits io.Closer 10-10
              method Read(this, _: byte[], *_: Flag) -> (int, error) 10-10 abstract
            interface Number 11-11
            struct Grid: Row[] 12-12
            struct Handler: fn(url: url.URL) -> fn() -> error 13-13
            type Old: {string: &Bin<int, Ints>} 14-14
            scope Read
              n: int
              err: error
            3 type Set
            4 inherit sync.Mutex
            5 inherit List<K>
            6 read N
            7 type Job
            10 inherit io.Closer
            10 type Flag
            11 type Big
            12 read N
            12 type Row
            13 type url.URL
            14 type Bin
            14 type Ints
        "#]],
    );
}

#[test]
fn functions_and_globals() {
    check(
        "const (
	A Kind = iota
	B
)
var x, y = pair()
var one, two = first(), second()
var _ Reader = (*File)(nil)
func (b *Bin[K, _]) Get(key K) (K, bool) { return b.get(key) }
func (Bin) reset()
func Map[T, U any](in []T, f func(T) U) []U
func TestGet(t *testing.T) {}
func Testify() {}",
        expect![[r#"
            constant A: Kind = integer 2-2
            constant B: Kind = integer 3-3
            variable x = pair()#0 5-5 package
            variable y = pair()#1 5-5 package
            variable one = first() 6-6 package
            variable two = second() 6-6 package
            method Get<K, _>(this, key: K) -> (K, bool) for Bin<K, _> 8-8
            method reset(this) for Bin 9-9 package
            function Map<T: any, U: any>(in: T[], f: fn(_: T) -> U) -> U[] 10-10
            function TestGet(t: &testing.T) 11-11 test_name
            function Testify() 12-12
            scope Get
              b: &Bin<K, _>
            2 type Kind
            5 call pair()
            6 call first()
            6 call second()
            7 type Reader
            7 type File
            8 type Bin
            8 call b.get(key)
            9 type Bin
            11 type testing.T
        "#]],
    );
}

#[test]
fn signatures_read_as_written() {
    let source =
        "type (\n\tT struct{ a int `x` }\n)\nconst N = 1\nfunc (t *T) M(\n\ta int,\n) error {}";
    let facts = extract(Language::Go, source);
    let signatures: Vec<_> = facts.symbols.items().iter().map(|it| &facts[it.signature]).collect();
    assert_eq!(
        signatures[1..],
        ["type T struct", "a int `x`", "const N = 1", "func (t *T) M(a int) error"]
    );
}

#[test]
fn locals() {
    check(
        "func f(r Reader) {
	r, err := open()
	var n, m int
	if v, ok := cache[key]; ok && v == limit { v.Use() } else if v := v.(*W); v != nil {}
	for i, item := range []Item{a} { item.Use() }
	switch t := r.(type) {
	case *File: t.Sync()
	case nil, Pipe:
	}
	select { case job, ok := <-jobs: done <- job; default: }
outer:
	for range ticks { total++; s.x, s.y = 1, 2; continue outer }
}",
        expect![[r#"
            function f(r: Reader) 1-13 package branches=6 loops=2
            scope f
              err = open()#1
              n: int
              m: int
            scope block
              v = cache[key]
              ok = bool
              v = (v as &W)
            scope block
              i = key(([a] as Item[]))
              item = element(([a] as Item[]))
            scope block
              t = r
            scope block
              t: &File
            scope block
              ok = bool
              job = element(jobs)
            1 type Reader
            2 call open()
            4 read cache
            4 read key
            4 read limit
            4 call v.Use()
            4 type W
            5 type Item
            5 read a
            5 call item.Use()
            7 type File
            7 call t.Sync()
            8 type Pipe
            10 read jobs
            10 read done
            12 read ticks
            12 write total
            12 read s
            12 write s.x
            12 read s
            12 write s.y
        "#]],
    );
}

#[test]
fn expressions() {
    check(
        "func f(table []func(), i int, fp *func(int)) {
	a, b, c := new(T), make(map[K]V, 1), append(list, more...)
	use(x[1:], []byte(s), (*T)(p), a &^ 1 >= 2, func(v V) bool { return v.ok() })
	pkg.Map[A, *B](in); table[i](); global[i](); (*fp)(1)
	builder.
		add().
		done()
	*p = 1
}",
        expect![[r#"
            function f(table: fn()[], i: int, fp: &fn(_: int)) 1-9 package
            scope f
              a = &(? as T)
              b = (? as {K: V})
              c = list
            2 call new(T)
            2 type T
            2 call make({K: V}, 1)
            2 type K
            2 type V
            2 call append(list, ...more)
            2 read list
            2 read more
            3 call use(x[range], (s as byte[]), (p as &T), bool, fn(v: V) -> bool)
            3 read x
            3 read s
            3 type T
            3 read p
            3 type V
            3 call v.ok()
            4 read pkg
            4 call pkg.Map<A, &B>(in)
            4 type A
            4 type B
            4 read in
            4 read global
            5 read builder
            6 call builder.add()
            7 call builder.add().done()
            8 read p
        "#]],
    );
}

#[test]
fn composite_literals_fill_in_their_types() {
    check(
        "func f() {
	a := &pkg.T[int]{Field: value}
	b := map[Key]*Item{{ID: 1}: {Name: n}, Constant: nil}
	c := Items{{Name: n}}
	d := []struct{ Base; want Item }{{want: w}}
}",
        expect![[r#"
            function f() 1-6 package
            scope f
              a = &new pkg.T<int>(Field=value)
              b = ([&new Item(Name=n), null] as {Key: &Item})
              c = new Items(new typeof(element((? as Items)))(Name=n))
              d = ([new object2(want=w)] as object2[])
            scope object
              Base: Base
              want: Item
              * -> (? as Base)
            2 type pkg.T
            2 write (? as pkg.T<int>).Field
            2 read value
            3 type Key
            3 type Item
            3 write (? as Key).ID
            3 write (? as Item).Name
            3 read n
            3 read Constant
            4 type Items
            4 write (? as typeof(element((? as Items)))).Name
            4 read n
            5 type Base
            5 type Item
            5 write (? as object2).want
            5 read w
        "#]],
    );
}

#[test]
fn a_fault_costs_only_the_code_around_it() {
    check(
        "func unclosed() {
	first(1,
	if x { second() }
	y := 
	half.

<<<<<<< HEAD
func ours() { third() }
=======
func theirs( { fourth() }
>>>>>>> topic
type Last struct {
	a int
func after() {}",
        expect![[r#"
            error 1: unmatched bracket
            function unclosed() 1-5 package branches=1 loops=0
            function ours() 8-8 package
            function theirs(_: ?) 10-10 package
            struct Last 12-13
              field a: int 13-13 package
            function after() 14-14 package
            scope unclosed
              y = ?
            2 call first(1)
            3 read x
            3 call second()
            5 read half
            8 call third()
            10 call fourth()
        "#]],
    );
}

#[test]
fn long_chains_keep_every_call() {
    for link in [".b()", " + b()", " {} else if v := b(); v"] {
        let source = format!("func f() {{ if b(){} {{}} }}", link.repeat(20_000));
        let facts = extract(Language::Go, &source);
        assert_eq!(facts.error, None);
        let calls = facts.references.iter().filter(|it| it.kind == ReferenceKind::Call);
        assert_eq!(calls.count(), 20_001);
    }
}

#[test]
fn deep_nesting_is_survived() {
    let pieces = [
        "(",
        "{",
        "[",
        "!",
        "*",
        "[]",
        "a,",
        "a.",
        "a{",
        "a[",
        "if a{",
        "func(",
        "func()",
        "func(){",
        "struct{a ",
        "interface{a(",
        "map[a]",
        "chan ",
        "(*a)(",
        "new(",
        "switch{case a:",
        "a:=",
    ];
    assert_survives(Language::Go, &["", "var a ", "func f() { "], &pieces);
}

#[test]
fn the_stubs_parse() {
    assert_stubs_parse(Language::Go, "go");
}
