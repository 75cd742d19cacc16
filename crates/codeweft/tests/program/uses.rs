//! `uses`.

use expect_test::expect;

use crate::project::{COURIER, Project};

pub(crate) const SHAPES: &str = r"
//- shapes.py
class Shape:
    def __init__(self): ...
    def area(self): ...

class Square(Shape):
    def area(self): ...

class Ring(Shape):
    def area(self):
        return super().area()

class Dot(Shape):
    def is_empty(self):
        return self.area() == 0

def measure(shape: Shape):
    return shape.area()

def blindly(thing):
    return thing.area()

square = Square()
";

pub(crate) const CALLBACKS: &str = r"
//- loop.c
struct handler { void (*on_read)(int); };
static void echo(int fd) {}
struct handler echoing = { .on_read = echo };
void poll_once(struct handler *h) {
    h->on_read(0);
}
";

#[test]
fn calls_values_and_dispatch_through_an_interface() {
    Project::new(COURIER).check(
        &[
            &["uses", "Courier.send"],
            &["uses", "Transport.send"],
            &["uses", "Courier.send", "--kind", "value"],
        ],
        expect![[r#"
            $ uses Courier.send
            Courier.send src/courier.ts:6-8: 3 resolved (inferred), 1 through an interface, 0 unresolved
            src/outbox.ts
              7 Outbox.flush  call  this.courier.send("next");
              10 Outbox.start  value  parcels.forEach(this.courier.send);
              14 forward  call via Transport.send  transport.send("parcel");
            test/courier.test.ts
              4 "retries on 503"  call  new Courier().send("box");
            must change with it: Transport.send src/transport.ts:2
            $ uses Transport.send
            Transport.send src/transport.ts:2: 2 resolved (1 exact, 1 inferred), 0 unresolved
            src/courier.ts
              6 Courier.send  overrides  send(parcel: string) {
            src/outbox.ts
              14 forward  call  transport.send("parcel");
            $ uses Courier.send --kind value
            Courier.send src/courier.ts:6-8: 1 resolved (inferred), 0 unresolved
            src/outbox.ts
              10 Outbox.start  parcels.forEach(this.courier.send);
            must change with it: Transport.send src/transport.ts:2
        "#]],
    );
}

#[test]
fn unresolved_sites_are_listed_and_siblings_do_not_dispatch_to_each_other() {
    Project::new(SHAPES).check(
        &[&["uses", "Square.area"]],
        expect![[r#"
        $ uses Square.area
        Square.area shapes.py:6: 0 resolved, 1 through an interface, 1 unresolved
        shapes.py
          17 measure  call via Shape.area  return shape.area()
        unresolved, same name:
        shapes.py
          20 blindly  call  return thing.area()
        must change with it: Shape.area shapes.py:3
    "#]],
    );
}

#[test]
fn a_class_is_used_by_its_instantiations_and_subtypes() {
    let project = Project::new(SHAPES);
    project.check(
        &[&["uses", "Square"], &["uses", "Shape"], &["uses", "Shape", "--kind", "impl"]],
        expect![[r#"
            $ uses Square
            Square shapes.py:5-6: 1 resolved (exact), 0 unresolved
            shapes.py
              22 square  call  square = Square()
            $ uses Shape
            Shape shapes.py:1-3: 4 resolved (exact), 0 unresolved
            shapes.py
              5 Square  extends  class Square(Shape):
              8 Ring  extends  class Ring(Shape):
              12 Dot  extends  class Dot(Shape):
              16 measure  type  def measure(shape: Shape):
            $ uses Shape --kind impl
            Shape shapes.py:1-3: 3 resolved (exact), 0 unresolved
            shapes.py
              5 Square  extends  class Square(Shape):
              8 Ring  extends  class Ring(Shape):
              12 Dot  extends  class Dot(Shape):
        "#]],
    );
}

#[test]
fn a_callback_is_used_where_its_field_is_called() {
    Project::new(CALLBACKS).check(
        &[&["uses", "echo"], &["uses", "handler.on_read"]],
        expect![[r#"
            $ uses echo
            echo loop.c:2: 1 resolved (exact), 1 through a callback, 0 unresolved
            loop.c
              3 echoing  value  struct handler echoing = { .on_read = echo };
              5 poll_once  call via handler.on_read  h->on_read(0);
            must change with it: handler.on_read loop.c:1
            $ uses handler.on_read
            handler.on_read loop.c:1: 3 resolved (inferred), 0 unresolved
            loop.c
              2 echo  fills  static void echo(int fd) {}
              3 echoing  write  struct handler echoing = { .on_read = echo };
              5 poll_once  call  h->on_read(0);
        "#]],
    );
}

#[test]
fn a_file_is_used_from_outside_it() {
    Project::new(COURIER).check(
        &[&["uses", "src/retry.ts"], &["uses", "src/", "--kind", "import"], &["uses", "README.md"]],
        expect![[r#"
            $ uses src/retry.ts
            src/retry.ts: 2 resolved (exact), 0 unresolved
            src/courier.ts
              1 import  import { nextDelay } from "./retry";
              7 Courier.send  call  nextDelay(this.tries);
            $ uses src/ --kind import
            src/: 1 resolved (exact), 0 unresolved
            test/courier.test.ts
              1 import { Courier } from "../src/courier";
            $ uses README.md
            README.md is not parsed as code, so it has no edges. Search with grep.
            [exit 2]
        "#]],
    );
}

#[test]
fn depth_adds_the_users_of_users() {
    Project::new(COURIER)
        .check(&[&["uses", "nextDelay", "--kind", "call", "--depth", "2"]], expect![[r#"
            $ uses nextDelay --kind call --depth 2
            nextDelay src/retry.ts:2-4: 3 resolved (1 exact, 2 inferred), 1 through an interface, 0 unresolved
            depth 1:
            src/courier.ts
              7 Courier.send  nextDelay(this.tries);
            depth 2:
            src/outbox.ts
              7 Outbox.flush  Courier.send  this.courier.send("next");
              14 forward  Courier.send via Transport.send  transport.send("parcel");
            depth 2, in tests:
            test/courier.test.ts
              4 "retries on 503"  Courier.send  new Courier().send("box");
        "#]]);
}

#[test]
fn no_uses_is_an_answer() {
    let project = Project::new(
        "//- a.py\ndef unused(): ...\n@app.route('/')\ndef home(): ...\n//- b.rs\nstruct Lock;\nimpl Drop for Lock {\n    fn drop(&mut self) {}\n}\n",
    );
    project.check(
        &[&["uses", "unused"], &["uses", "home"], &["uses", "Lock.drop"]],
        expect![[r#"
            $ uses unused
            unused a.py:1: 0 resolved, 0 unresolved
            $ uses home
            home a.py:2-3: 0 resolved, 0 unresolved
            It is marked `route`: a framework may call it.
            $ uses Lock.drop
            Lock.drop b.rs:3: 0 resolved, 0 unresolved
            It implements a library's member, and uses through that are not listed.
        "#]],
    );
}

#[test]
fn json_lists_sites_with_their_confidence() {
    Project::new(SHAPES).check(&[&["uses", "Square.area", "--json"]], expect![[r#"
        $ uses Square.area --json
        {"target":{"file":"shapes.py","name":"area","qualified_name":"Square.area","kind":"method","start_line":6,"end_line":6},"uses":[{"file":"shapes.py","line":17,"kind":"call","confidence":"inferred","relation":"call","in":"measure","used":"Square.area","via":"Shape.area","depth":1,"text":"return shape.area()"}],"unresolved":[{"file":"shapes.py","line":20,"kind":"call","name":"area","in":"blindly","text":"return thing.area()"}],"must_change":[{"file":"shapes.py","name":"area","qualified_name":"Shape.area","kind":"method","start_line":3,"end_line":3}]}
    "#]]);
}

#[test]
fn doubts_in_production_code_come_before_tests() {
    let project = Project::new(
        r"
//- door.py
class Door:
    def unbolt(self): ...
def enter(door):
    door.unbolt()
    return door.unbolt
//- test_door.py
from door import Door
def test_door():
    door: Door = Door()
    door.unbolt()
",
    );
    project.check(
        &[&["uses", "unbolt"], &["uses", "Door"]],
        expect![[r#"
        $ uses unbolt
        Door.unbolt door.py:2: 1 resolved (inferred), 1 guessed by name, 1 unresolved
        guessed by name:
        door.py
          4 enter  call  door.unbolt()
        unresolved, same name:
        door.py
          5 enter  value  return door.unbolt
        in tests:
        test_door.py
          4 test_door  call  door.unbolt()
        $ uses Door
        Door door.py:1-2: 3 resolved (exact), 0 unresolved
        test_door.py
          1 import  from door import Door
          3 test_door  call type  door: Door = Door()
    "#]],
    );
}
