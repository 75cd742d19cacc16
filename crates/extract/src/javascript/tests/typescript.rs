//! TypeScript and JSX.

use codeweft_facts::Language::{Tsx, TypeScript};
use expect_test::expect;

use super::{check, facts_of};

#[test]
fn imports_and_exports() {
    let text = r#"
import main, { a as b, type T } from "./m";
import * as all from "./n";
import old = require("./o");
export * from "./p";
export * as q from "./q";
export { default as r } from "./r";
function hidden() {}
function shown() {}
export { shown as visible };
export const { x, y: [z] } = b();
export default function () { return import("./lazy"); }
"#;
    check(
        TypeScript,
        text,
        &expect![[r#"
        function hidden() 7-7 private
        function shown() 8-8
        constant x = b().x 10-10
        constant z = b().y#0 10-10
        function default() => module(./lazy) 11-11 anonymous
        scope file
          main -> module(./m).default
          b -> module(./m).a
          T -> module(./m).T
          all -> module(./n)
          old -> module(./o)
        scope exports
          default is default
          q -> module(./q)
          r -> module(./r).default
          visible -> shown
          x is x
          z is z
          * -> module(./p)
        1 import module(./m).default
        1 import module(./m).a
        1 import module(./m).T
        1 import module(./m)
        2 import module(./n)
        3 import module(./o)
        4 import module(./p)
        5 import module(./q)
        6 import module(./r).default
        6 import module(./r)
        9 import shown
        10 read b().x
        10 read b().y
        10 call b()
        11 import module(./lazy)
    "#]],
    );
}

#[test]
fn classes() {
    let text = r#"
/** Keeps items. */
@sealed
export abstract class Store<T extends Item = Item> extends Base<T> implements Sized {
  static shared = this.create();
  #count = 0;
  [key]: Lock;
  onChange = (item: T) => this.add(item);
  constructor(private readonly log: Log, size = 1) { super(size); }
  get size(): number { return this.#count; }
  set size(value) { this[key].take(); }
  add(item: T): this;
  @traced("add") add(...items: T[]) { throw new errors.Full(); }
  protected abstract flush(): void;
  *[Symbol.iterator]() { yield* this.items; }
}
"#;
    check(
        TypeScript,
        text,
        &expect![[r#"
        class Store<T: Item = Item> inherits Base<T> implements Sized @sealed 2-15 abstract // Keeps items.
          field shared = this.create() 4-4 static
          field #count = 0 5-5 private
          field [key]: Lock 6-6
          method onChange(this, item: T) => this.add(item) 7-7
          constructor constructor(this, log: Log, size = 1) 8-8
          field log: Log 8-8 private
          property size(this) -> number 9-9
          property size(this, value) 10-10 setter
          method add(this, item: T) -> Self 11-11 declaration
          method add(this, *items: T) @traced("add") 12-12
          method flush(this) -> null 13-13 protected abstract
          method [Symbol.iterator](this) yields element(this.items) 14-14
        scope exports
          Store is Store
        2 decorate sealed
        3 type Item
        3 type Item
        3 inherit Base<T>
        3 implement Sized
        4 call this.create()
        6 read key
        6 type Lock
        7 call this.add(item)
        8 type Log
        8 call super(size)
        9 read this.#count
        10 read key
        10 read this.[key]
        10 call this.[key].take()
        12 call traced("add")
        12 read errors
        12 call new errors.Full()
        12 throw errors.Full
        14 read Symbol
        14 read Symbol.iterator
        14 read this.items
    "#]],
    );
}

#[test]
fn types() {
    let text = r#"
interface Shape<T> extends ns.Base<T> {
  area(): number;
  scale?: (by: number) => Shape<T>;
  (x: T): void;
  new (x: T): Shape<T>;
  [name: string]: unknown;
}
type Pair = readonly [first: A, ...B[]] | (C & { d: typeof e.f }) | G["h"];
type Unwrap<T> = T extends Box<infer U> ? U : T;
type Maybe<T> = { [K in keyof T]?: T[K] };
type Maker = new () => import("./m").Made;
enum Color { Red = 1 }
namespace a.b { export function c(this: Window, x: unknown): x is Color { return this.top; } }
declare module "events" { export class Emitter {} }
"#;
    check(
        TypeScript,
        text,
        &expect![[r#"
        interface Shape<T> inherits ns.Base<T> 1-7
          method area(this) -> number 2-2 abstract
          field scale: fn(by: number) -> Shape<T> 3-3
          method ()(this, x: T) -> null 4-4 abstract
          method new()(this, x: T) -> Shape<T> 5-5 abstract
          field []: ? 6-6
        type Pair: ((A, ...B[]) | (C & object7) | G["h"]) 8-8
          field d: typeof(e.f) 8-8
        type Unwrap<T>: (U | T) 9-9
        type Maybe<T>: T 10-10
        type Maker: classof(module(./m).Made) 11-11
        enum Color 12-12
          variant Red = 1 12-12
        module a 13-13
          module b 13-13
            function c(x: ?) -> boolean guards Color 13-13
        module events 14-14 declaration
          class Emitter 14-14
        1 read ns
        1 inherit ns.Base<T>
        3 type Shape
        5 type Shape
        8 type A
        8 type B
        8 type C
        8 read e
        8 read e.f
        8 type G
        9 type Box
        11 import module(./m)
        11 type module(./m).Made
        13 type Window
        13 type Color
        13 read (? as Window).top
    "#]],
    );
}

#[test]
fn every_form_of_local_is_bound() {
    let text = r"
async function run({ a, b: [c] = fallback }: Options, ...rest: Array<Item>) {
  let found;
  for (const [key, value] of table) { var last = value; found = key; }
  for await (const chunk of stream) chunk.use();
  try { rest.map((item) => item!.name?.trim()); } catch ({ message }) {}
  const typed: Cache = await load<Cache>() as Cache;
  [found] = pair();
}
";
    check(
        TypeScript,
        text,
        &expect![[r#"
        function run(_: Options, *rest: Item) async 1-8 branches=1 loops=2
        scope run
          a = $0.a
          c = ($0.b | fallback)#0
          found
          last = value
          typed: Cache = (await(load<Cache>()) as Cache)
          found := key
          found := pair()#0
        scope block
          key = element(table)#0
          value = element(table)#1
        scope block
          chunk = await(element(stream))
        scope block
          message = ?.message
        1 read $0.a
        1 read $0.b
        1 read fallback
        1 type Options
        1 type Array
        1 type Item
        3 read table
        4 read stream
        4 call chunk.use()
        5 call rest.map(fn(item) => item.name.trim())
        5 read item.name
        5 call item.name.trim()
        5 read ?.message
        6 type Cache
        6 call load<Cache>()
        6 type Cache
        6 type Cache
        7 call pair()
    "#]],
    );
}

#[test]
fn tests_of_type_narrow() {
    let text = r#"
function f(a, b, c, d) {
  if (a instanceof A && isB(b)) a.one();
  if (!(c instanceof C) || typeof d !== "string") return;
  assertReady(a);
  return b instanceof B ? b.two() : null;
}
"#;
    check(
        TypeScript,
        text,
        &expect![[r#"
        function f(a, b, c, d) => (b.two() | null) 1-6 branches=5 loops=0
        scope f
          a as A
          a as A
          b as isB(b)
          c as C
          c as C
          d as string
          a as assertReady(a)
          b as B
        2 read A
        2 call isB(b)
        2 call a.one()
        3 read C
        4 call assertReady(a)
        5 read B
        5 call b.two()
    "#]],
    );
}

#[test]
fn object_literals() {
    let text = r"
export const api: Api = {
  limit: 3,
  helper,
  get(id) { return this.limit + limit; },
  nested: { depth: 1, drop: () => {} },
  ...defaults,
};
listen({ port: 80, onError(error) {} });
";
    check(
        TypeScript,
        text,
        &expect![[r#"
        constant api: Api = object2 1-7
          field limit = 3 2-2
          method get(this, id) => Add(this.limit, limit) 4-4
          field nested = object4 5-5
            method drop() 5-5
        method onError(this, error) 8-8
        scope exports
          api is api
        scope object
          helper -> helper
          * -> defaults
        scope object
          depth = 1
        scope object
          port = 80
        1 type Api
        3 read helper
        4 read this.limit
        4 read limit
        6 read defaults
        8 call listen(object6)
    "#]],
    );
}

#[test]
fn jsx_components_are_calls() {
    let text = r#"
export const Chip = memo((props: Props) => <b onClick={close}>{label(props.text)}</b>);
const page = <ui.Panel title="a" {...rest}><Chip /></ui.Panel>;
"#;
    check(
        Tsx,
        text,
        &expect![[r#"
        constant Chip = memo(fn(props: Props) => ?) 1-1
        constant page = ? 2-2 private
        scope exports
          Chip is Chip
        scope object
          title = "a"
          * -> rest
        1 call memo(fn(props: Props) => ?)
        1 type Props
        1 read close
        1 call label(props.text)
        1 read props.text
        2 read ui
        2 call ui.Panel(object3)
        2 read rest
        2 call Chip()
    "#]],
    );
}

#[test]
fn tests_are_symbols() {
    let text = r#"
describe("parser", () => {
  it.each([1, 2])("reads %d", (n) => parse(n));
  context.get("not a test", () => {});
});
"#;
    check(
        TypeScript,
        text,
        &expect![[r#"
        test parser 1-4 test
          test reads %d 2-2 test
        1 call describe("parser", fn())
        2 read it
        2 call it.each([1, 2])
        2 call parse(n)
        3 read context
        3 call context.get("not a test", fn())
    "#]],
    );
}

#[test]
fn a_declaration_file_is_no_error() {
    let facts = facts_of(TypeScript, "export const version: string;\nexport function f(): void;");
    assert_eq!(facts.error, None);
}

#[test]
fn signatures_leave_out_decorators_and_bodies() {
    let text = "@a\nexport class A<T> extends B {}\nexport const f = async (\n  x: T,\n): U => x;";
    let facts = facts_of(TypeScript, text);
    let signatures: Vec<_> =
        facts.symbols.iter().skip(1).map(|it| &facts[it.1.signature]).collect();
    assert_eq!(signatures, ["export class A<T> extends B", "export const f = async (x: T): U"]);
}

#[test]
fn hashes_follow_tokens_and_not_layout() {
    let hashes = |text| {
        let facts = facts_of(TypeScript, text);
        let function = &facts.symbols.items()[1];
        (function.signature_hash, function.body_hash)
    };
    let plain = hashes("function f(a) { return a; }");
    assert_eq!(plain, hashes("function f( a )\n{\n  // Why.\n  return a;\n}"));
    let changed = hashes("function f(a) { return -a; }");
    assert!(plain.0 == changed.0 && plain.1 != changed.1);
}

#[test]
fn the_stub_parses() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../link/stubs/typescript/globals.stub");
    let facts = facts_of(TypeScript, &std::fs::read_to_string(path).expect("the stub exists"));
    assert_eq!((facts.error, facts.exports), (None, None));
}
