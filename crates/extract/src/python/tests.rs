//! What the Python front end extracts, from sound, broken and extreme text.

use codeweft_facts::{Expr, FileFacts, Language, Meaning, ReferenceKind};
use expect_test::{Expect, expect};

use crate::{STACK_BYTES, dump, extract};

fn facts(source: &str) -> FileFacts {
    extract(Language::Python, source)
}

fn on_big_stack(work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).unwrap();
    });
}

/// Also cuts the source at every character, from either end, which must never panic.
fn check(source: &str, expected: Expect) {
    expected.assert_eq(&dump(&facts(source)));
    for (at, _) in source.char_indices() {
        facts(&source[..at]);
        facts(&source[at..]);
    }
}

#[test]
fn definitions_have_kinds_flags_and_docs() {
    check(
        r#""""A module."""
#: How many
#: at most.
LIMIT = 3
name: Final = make()
"""Its name."""
low, _high = pair()
name = other

@register("x")
class Shape(Base, metaclass=Meta):
    """A shape.

    More."""
    sides: ClassVar[int] = 0
    def __init__(self, size=sides, *rest: int, key, **more): ...
    @staticmethod
    def make(size): return Shape(size)
    @classmethod
    def unit(cls): return cls(1)
    @abc.abstractmethod
    async def _draw(self): yield 1
class Colour(enum.Enum):
    RED = 1
    def __init__(self): self.code = 2
class Reader(Protocol):
    def read(self): ...
@pytest.fixture
def shape(): pass
class ShapeTests(TestCase):
    def test_area(self):
        def helper(): pass
"#,
        expect![[r#"
            constant LIMIT = 3 4-4 // How many at most.
            constant name = make() 5-5 // Its name.
            variable low = pair()#0 7-7
            variable _high = pair()#1 7-7 private
            class Shape inherits Base @register("x") 10-22 // A shape.
              field sides: int = 0 15-15 static
              constructor __init__(this, size = sides, *rest: int, key, **more) 16-16
              method make(size) => Shape(size) @staticmethod 17-18 static
              method unit(Self) => cls(1) @classmethod 19-20 static
              method _draw(this) async yields 1 @abc.abstractmethod 21-22 private abstract
            enum Colour inherits enum.Enum 23-25
              variant RED = 1 24-24
              constructor __init__(this) 25-25
              field code = 2 25-25
            interface Reader 26-27
              method read(this) 27-27 abstract
            function shape() @pytest.fixture 28-29 test_support
            class ShapeTests inherits TestCase 30-32 test_name
              method test_area(this) 31-32 test_name
                function helper() 32-32 private
            scope file
              name := other
            scope __init__
              self = this
            scope unit
              cls = Self
            scope _draw
              self = this
            scope __init__
              self = this
            scope read
              self = this
            scope test_area
              self = this
            5 type Final
            5 call make()
            7 call pair()
            8 write name
            8 read other
            10 call register("x")
            11 inherit Base
            11 read Meta
            15 type ClassVar
            15 type int
            16 read sides
            16 type int
            17 decorate staticmethod
            18 call Shape(size)
            19 decorate classmethod
            20 call cls(1)
            21 read abc
            21 decorate abc.abstractmethod
            23 read enum
            23 inherit enum.Enum
            25 write self.code
            26 type Protocol
            28 read pytest
            28 decorate pytest.fixture
            30 inherit TestCase
        "#]],
    );
}

#[test]
fn methods_define_fields_unless_the_body_does() {
    check(
        r#"class Box:
    def __init__(self, lid):
        #: What closes it.
        self.lid = lid
        self.size = self.kind = None
        self.weight = 0
        def later(): self.a, self.b = lid
        def other(self): self.foreign = 1
    def open(self):
        self.lid: Lid = super().open()
        return self.__class__(type(self).kind)
    @property
    def weight(self): ...
    @weight.setter
    def weight(self, value): ...
    kind = "box"
"#,
        expect![[r#"
            class Box 1-16
              constructor __init__(this, lid) 2-8
                function later() 7-7 private
                function other(self) 8-8 private
              method open(this) => (? as classof(typeof(self)))((? as classof(typeof(self))).kind) 9-11
              property weight(this) @property 12-13
              property weight(this, value) @weight.setter 14-15 setter
              field kind = "box" 16-16
              field lid: Lid = lid 4-4 // What closes it.
              field size = null 5-5
              field a = lid#0 7-7
              field b = lid#1 7-7
            scope Box
              lid := super.open()
              kind := null
            scope __init__
              self = this
            scope open
              self = this
            scope weight
              self = this
            scope weight
              self = this
            4 write self.lid
            5 write self.size
            5 write self.kind
            6 write self.weight
            7 write self.a
            7 write self.b
            8 write self.foreign
            10 write self.lid
            10 type Lid
            10 call super.open()
            11 call (? as classof(typeof(self)))((? as classof(typeof(self))).kind)
            11 call type(self)
            11 read (? as classof(typeof(self))).kind
            12 decorate property
            14 read weight
            14 decorate weight.setter
        "#]],
    );
}

#[test]
fn imports_and_exports() {
    check(
        r#"import a.b, c.d as e
from ..m import x as y
from . import z
from n import *
__all__ = ["y"] + z.__all__
__all__ += ("e",)
__all__.append("a")
"#,
        expect![[r#"
            variable __all__ = ("y", ...z.__all__) 5-5
            scope file
              a -> module(a)
              e -> module(c.d)
              y -> module(..m).x
              z -> module(.).z
              __all__ := ("e")
              __all__ := ("a")
              * -> module(n)
            1 import module(a.b)
            1 import module(c.d)
            2 import module(..m)
            2 import module(..m).x
            3 import module(.)
            3 import module(.).z
            4 import module(n)
            5 read z
            5 read z.__all__
        "#]],
    );
}

#[test]
fn every_form_of_local_is_bound() {
    check(
        r#"async def f(source):
    global cache
    cache = first, (second, *rest, last) = source
    for item in source: pass
    async for event in source: pass
    with source as entered: pass
    async with source as awaited: pass
    try: pass
    except (A, b.B) as error: raise Failed(error) from None
    table = {key: (seen := key.name) for key in source}
    def inner():
        nonlocal table
        table = sorted(source, key=lambda each: each.rank)
    match source:
        case [head, *tail]: pass
        case {"k": found, **others}: pass
        case Point(x, y=height) | Line() as shape: pass
"#,
        expect![[r#"
            function f(source) async 1-17 branches=4 loops=3
              function inner() 11-13 private
            variable cache = source 3-3
            scope f
              first = source#0
              second = source#1#0
              rest = [element(source#1)]
              last = element(source#1)
              item = element(source)
              event = await(source.__aiter__().__anext__())
              entered = source.__enter__()
              awaited = await(source.__aenter__())
              error = (? as (A | b.B))
              seen = key.name
              table = {key: key.name}
              table := sorted(source, key=fn(each) => each.rank)
              head = source#0
              tail = [element(source)]
              found = source["k"]
              others = source
              source as (Point | Line)
              x = (source is Point).0
              height = (source as Point).y
              shape = (source as (Point | Line))
            scope block
              key = element(source)
            3 write cache
            9 type A
            9 read b
            9 type b.B
            9 call Failed(error)
            9 throw Failed
            10 read key.name
            13 call sorted(source, key=fn(each) => each.rank)
            13 read each.rank
            17 type Point
            17 read (source as Point).y
            17 type Line
        "#]],
    );
}

#[test]
fn typing_forms_are_lowered() {
    check(
        r#"import typing as t
from typing import Optional as Maybe
from sql import Literal, cast
def f(a: Maybe["A"], b: t.Callable[[A], B], c: type[A], d: tuple[A, B], e: tuple[A, ...]): ...
def g(a: t.Literal["x", 1], b: t.Annotated[A, check(1)], c: Literal[A], d: "no type!") -> t.TypeIs[A]:
    x = t.cast("list[A]", a)
    y = cast(a, A)
Either = A | None
Id = t.NewType("Id", int)
MASK = READ | WRITE
"#,
        expect![[r#"
            function f(a: (A | null), b: fn(_: A) -> B, c: classof(A), d: (A, B), e: tuple<A>) 4-4
            function g(a: ("x" | 1), b: A, c: Literal<A>, d: ?) -> bool guards A 5-7
            type Either: (A | null) 8-8
            class Id inherits int 9-9
            constant MASK = Or(READ, WRITE) 10-10
            scope file
              t -> module(typing)
              Maybe -> module(typing).Optional
              Literal -> module(sql).Literal
              cast -> module(sql).cast
            scope g
              x = (a as list<A>)
              y = cast(a, A)
            1 import module(typing)
            2 import module(typing)
            2 import module(typing).Optional
            3 import module(sql)
            3 import module(sql).Literal
            3 import module(sql).cast
            4 type Maybe
            4 type A
            4 read t
            4 type t.Callable
            4 type A
            4 type B
            4 type type
            4 type A
            4 type tuple
            4 type A
            4 type B
            4 type tuple
            4 type A
            5 read t
            5 type t.Literal
            5 read t
            5 type t.Annotated
            5 type A
            5 call check(1)
            5 type Literal
            5 type A
            5 read t
            5 type t.TypeIs
            5 type A
            6 read t
            6 call t.cast(list<A>, a)
            6 type list
            6 type A
            7 call cast(a, A)
            7 read A
            8 type A
            9 inherit int
            10 read READ
            10 read WRITE
        "#]],
    );
}

#[test]
fn type_variables_become_parameters() {
    check(
        r#"K = TypeVar("K")
V = TypeVar("V", bound="Base")
Pairs = list[tuple[K, V]]
class Table(Mapping[K, V], Generic[V, K, Imported]): ...
class Keys(Set[K]):
    def pair(self, key: K, value: V): return Table[V, K]()
    def copy(self: V) -> V: ...
def first[T: Base = Leaf](items: list[T]) -> T: ...
type Tree[T] = list[Tree[T]]
"#,
        expect![[r#"
            type Pairs<K, V: Base>: list<(K, V)> 3-3
            class Table<V: Base, K, Imported> inherits Mapping<K, V> 4-4
            class Keys<K> inherits Set<K> 5-7
              method pair<V: Base>(this, key: K, value: V) => Table<V, K>() 6-6
              method copy(this) -> Self 7-7
            function first<T: Base = Leaf>(items: list<T>) -> T 8-8
            type Tree<T>: list<Tree<T>> 9-9
            scope pair
              self = this
            scope copy
              self = this
            2 type Base
            3 type list
            3 type tuple
            4 inherit Mapping<K, V>
            4 type Generic
            5 inherit Set<K>
            6 call Table<V, K>()
            8 type Base
            8 type Leaf
            8 type list
            9 type list
            9 type Tree
        "#]],
    );
}

#[test]
fn an_unclosed_docstring_hides_nothing() {
    check(
        r#"class A:
    def f(self):
        """Half a
        g()
    def h(self):
        """Whole."""
        i()
"#,
        expect![[r#"
            error 6: Simple statements must be separated by newlines or semicolons
            class A 1-7
              method f(this) 2-4
              method h(this) 5-7 // Whole.
            scope f
              self = this
            scope h
              self = this
            4 call g()
            7 call i()
        "#]],
    );
}

#[test]
fn a_misaligned_line_keeps_the_blocks_after_it() {
    check(
        r#"class A:
    def f(self):
        g()
      h()
    def i(self): pass
def j(): pass
"#,
        expect![[r#"
            error 4: unindent does not match any outer indentation level
            class A 1-5
              method f(this) 2-3
              method i(this) 5-5
            function j() 6-6
            scope f
              self = this
            scope i
              self = this
            3 call g()
            4 call h()
        "#]],
    );
}

#[test]
fn both_sides_of_a_merge_are_kept() {
    check(
        r#"class A:
<<<<<<< ours
    def f(self): g()
=======
    def h(self): i()
>>>>>>> theirs
def j(): pass
"#,
        expect![[r#"
            error 2: Expected an indented block after `class` definition
            class A 1-5
              method f(this) 3-3
              method h(this) 5-5
            function j() 7-7
            scope f
              self = this
            scope h
              self = this
            3 call g()
            5 call i()
        "#]],
    );
}

#[test]
fn unfinished_statements_keep_their_calls() {
    check(
        r#"def f(a,
def g():
    h(1, [i(),
def j()
    k()
    a.
"#,
        expect![[r#"
            error 1: Expected `)`, found newline
            function f(a) 1-1
            function g() 2-3
            function j() 4-6
            3 call h(1, [i()])
            3 call i()
            5 call k()
            6 read a
        "#]],
    );
}

/// The pieces of text in which a name is narrowed.
fn narrowed_regions(body: &str) -> Vec<String> {
    let source = format!("def f(x):\n  {body}\n  end\nafter");
    let regions = facts(&source).bindings.into_iter().filter_map(|binding| match binding.meaning {
        Meaning::Narrowed { until, .. } => Some(&source[binding.from as usize..until as usize]),
        _ => None,
    });
    regions.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_class_test_narrows_only_where_it_holds() {
    let cases: [(&str, &[&str]); 11] = [
        ("if isinstance(x, A): a\n  else: b", &[": a"]),
        ("if not isinstance(x, A): a\n  else: b", &["else: b"]),
        ("if not isinstance(x, (A, B)): return", &["end"]),
        ("if not isinstance(x, A): x = A(x)", &["end"]),
        ("if c: a\n  elif not isinstance(x, A): return", &[]),
        ("if isinstance(x, A) or c: a", &[]),
        ("assert type(x) is A", &["end"]),
        ("isinstance(x, A) and a", &["and a"]),
        ("a if is_leaf(x) else b", &["a"]),
        ("[a for y in x if isinstance(y, A)]", &["a"]),
        ("match x:\n    case A(): a\n    case _: b", &[": a"]),
    ];
    for (body, expected) in cases {
        assert_eq!(narrowed_regions(body), expected, "{body}");
    }
}

#[test]
fn overloads_and_accessors_are_in_force_together() {
    let facts = facts(
        "class A:\n  @overload\n  def f(a): ...\n  def f(a): ...\n  \
         @property\n  def p(a): ...\n  @p.setter\n  def p(a, b): ...\n  \
         @overload\n  def g(a): ...\n  @overload\n  def g(a, b): ...",
    );
    let members = facts.symbols.items()[1].members.unwrap();
    for name in ["f", "p", "g"] {
        let bindings = facts.bindings_named(members, name, codeweft_facts::name_key(name));
        assert!(matches!(bindings, [a, b] if a.from == b.from), "{name}");
    }
}

#[test]
fn an_annotation_sees_later_classes_but_no_namesake_member() {
    let facts = facts("class A:\n  def date(a): ...\n  def f(a, date: date): ...\nclass date: ...");
    let ty = facts.references.iter().find(|it| it.kind == ReferenceKind::Type).unwrap();
    let Expr::Name { scope, at, .. } = facts[ty.expr] else { panic!("not a name") };
    let found = facts.bindings_named(scope, "date", codeweft_facts::name_key("date"));
    assert!(matches!(found, [class] if class.from <= at));
    assert_eq!(scope, codeweft_facts::ScopeId::FILE);
}

#[test]
fn signatures_leave_out_decorators_and_bodies() {
    let facts = facts("@a\nasync def f(\n  x,\n) -> (int): pass\nclass B[T](C): D = [1,\n 2]");
    let signatures = facts.symbols.items()[1..].iter().map(|it| &facts[it.signature]);
    let expected = ["async def f(x) -> (int)", "class B[T](C)", "D = [1, 2]"];
    assert_eq!(signatures.collect::<Vec<_>>(), expected);
}

#[test]
fn hashes_see_indentation_but_not_layout_or_docs() {
    let hashes = |source: &str| {
        let symbol = facts(source).symbols.items().last().unwrap().clone();
        (symbol.signature_hash, symbol.body_hash)
    };
    let plain = hashes("def f(a):\n  if a:\n    b\n  c");
    assert_eq!(
        plain,
        hashes("if x:\n y\ndef f( a ):\n    'Doc.'\n    if a: # why\n\n        b\n    c\n")
    );
    let moved = hashes("def f(a):\n  if a:\n    b\n    c");
    assert!(moved.0 == plain.0 && moved.1 != plain.1);
}

#[test]
fn extreme_nesting_costs_only_its_statement() {
    let shapes = [
        ("(", ")"),
        ("[a, ", "]"),
        ("f(", ""),
        ("-", ""),
        ("not ", ""),
        ("a ** ", ""),
        ("lambda a, b: ", ""),
        ("a if b else ", ""),
        ("f'{", "}'"),
        ("", " + a + a + a + a + a + a"),
    ];
    on_big_stack(|| {
        for (open, close) in shapes {
            let (open, close) = (open.repeat(100_000), close.repeat(100_000));
            let facts = facts(&format!("x = {open}a{close}\ndef after(): pass"));
            assert_eq!(facts.error.as_ref().unwrap().message, "nested too deeply");
            assert_eq!(&facts[facts.symbols.items().last().unwrap().name], "after");
        }
    });
}

#[test]
fn long_chains_keep_every_call() {
    let shapes = [("a", ".f()"), ("a", " + f()"), ("a", " and f()"), ("if a: b", "\nelif f(): b")];
    on_big_stack(|| {
        for (first, link) in shapes {
            let facts = facts(&format!("{first}{}", link.repeat(100_000)));
            let calls = facts.references.iter().filter(|it| it.kind == ReferenceKind::Call);
            assert_eq!((calls.count(), &facts.error), (100_000, &None), "{link}");
        }
    });
}

#[test]
fn every_stub_parses() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../link/stubs/python");
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        assert_eq!(facts(&std::fs::read_to_string(&path).unwrap()).error, None, "{path:?}");
    }
}
