//! What JavaScript has in the place of declarations: CommonJS, prototypes and JSDoc.

use codeweft_facts::Language::JavaScript;
use expect_test::expect;

use super::check;

#[test]
fn commonjs_imports_and_named_exports() {
    let text = r#"
const stock = require("./stock");
const { release: giveBack } = require("./stock");
var join = require("path").join;
exports.a = exports.b = void 0;
exports.reserve = async (sku) => exports.check(sku);
module.exports.check = check;
function check() {}
function unused() {}
"#;
    check(
        JavaScript,
        text,
        &expect![[r#"
        function reserve(sku) async => check(sku) 5-5
        function check() 7-7
        function unused() 8-8 private
        scope file
          stock -> module(./stock)
          giveBack -> module(./stock).release
          join -> module(path).join
        scope exports
          reserve is reserve
          check -> check
        1 import module(./stock)
        2 import module(./stock).release
        2 import module(./stock)
        3 import module(path)
        3 read module(path).join
        5 call check(sku)
        6 import check
    "#]],
    );
}

#[test]
fn exports_is_a_plain_name_in_an_es_module() {
    let text = "export function add(exports) { exports.add(); exports.count = 1; }";
    check(
        JavaScript,
        text,
        &expect![[r#"
        function add(exports) 1-1
        scope exports
          add is add
        1 call exports.add()
        1 write exports.count
    "#]],
    );
}

#[test]
fn a_whole_module_as_an_object() {
    let text = r"
function reserve() {}
module.exports = { reserve, release() {} };
";
    check(
        JavaScript,
        text,
        &expect![[r#"
        function reserve() 1-1
        constant exports = object2 2-2 anonymous
          method release(this) 2-2
        scope object
          reserve -> reserve
        scope exports
          export= is exports
        2 read reserve
    "#]],
    );
}

#[test]
fn a_whole_module_as_a_function() {
    let text = r"
module.exports = exports = function record(event) { return record(event); };
";
    check(
        JavaScript,
        text,
        &expect![[r#"
        function record(event) => record(event) 1-1
        scope exports
          export= is record
        1 call record(event)
    "#]],
    );
}

#[test]
fn methods_added_to_an_exported_object() {
    let text = r"
var app = exports = module.exports = {};
app.start = function () { this.listen(); };
";
    check(
        JavaScript,
        text,
        &expect![[r#"
        variable app = object2 1-1
        method start(this) for app 2-2
        scope exports
          export= -> app
        2 read app
        2 call this.listen()
    "#]],
    );
}

#[test]
fn constructor_functions_and_prototypes() {
    let text = r"
function Queue(store) {
  this.store = store;
  this.push = this.push.bind(this);
}
util.inherits(Queue, Emitter);
Queue.prototype.push = function (item) { this.store.add(item); };
Queue.create = function () { return new this(); };
Stack.prototype = { pop() {} };
";
    check(
        JavaScript,
        text,
        &expect![[r#"
        function Queue(this, store) inherits Emitter 1-4
          field store = store 2-2
        method push(this, item) for Queue 6-6
        method create(Self) => new this() for Queue 7-7 static
        method pop(this) for Stack 8-8
        2 write this.store
        3 write this.push
        3 read this.push
        3 call this.push.bind(this)
        5 read util
        5 call util.inherits(Queue, Emitter)
        5 read Queue
        5 read Emitter
        6 read Queue
        6 read this.store
        6 call this.store.add(item)
        7 read Queue
        8 read Stack
    "#]],
    );
}

#[test]
fn fields_assigned_in_a_class() {
    let text = r"
class Pool {
  constructor() { this.idle = null; this.size = count(); }
  fill() { this.idle = new List(); }
  size;
}
const make = () => class extends Pool {};
";
    check(
        JavaScript,
        text,
        &expect![[r#"
        class Pool 1-5
          constructor constructor(this) 2-2
          field idle = null 2-2
          method fill(this) 3-3
          field size 4-4
        function make() => class 6-6
          class class inherits Pool 6-6 private anonymous
        scope Pool
          size := count()
          idle := new List()
        2 write this.idle
        2 write this.size
        2 call count()
        3 write this.idle
        3 call new List()
        6 inherit Pool
    "#]],
    );
}

#[test]
fn jsdoc_gives_types() {
    let text = r#"
/**
 * @typedef {Object} Options
 * @property {Logger} [log]
 */

/**
 * Picks one.
 * @template {Item} T
 * @param {Array.<T>} items - all of them
 * @param {Options=} options
 * @param {number} options.depth
 * @param {...string} names
 * @returns {?import("./box").Box<T>}
 */
function pick(items, options, ...names) {
  /** @type {Cache} */
  const cache = load();
}
"#;
    check(
        JavaScript,
        text,
        &expect![[r#"
        function pick<T: Item>(items: Array<T>, options: Options, *names: string) -> module(./box).Box<T> 15-18 // Picks one.
        type Options: object3 2-3
          field log: Logger 3-3
        scope pick
          cache: Cache = load()
        3 type Logger
        8 type Item
        9 type Array
        10 type Options
        13 import module(./box)
        13 type module(./box).Box
        16 type Cache
        17 call load()
    "#]],
    );
}

#[test]
fn flow_annotations_are_read_as_typescript() {
    let text = r"
// @flow
export function size(list: List): number { return list.count(); }
";
    check(
        JavaScript,
        text,
        &expect![[r#"
        function size(list: List) -> number 2-2
        scope exports
          size is size
        2 type List
        2 call list.count()
    "#]],
    );
}
