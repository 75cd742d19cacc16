//! Expressions, patterns and control flow.

use expect_test::expect;

use super::{check, check_calls};

#[test]
fn expressions_and_their_references() {
    check(
        "fn f(&mut self, a: A) {
            self.pair.0.1 += a.get::<B>(1u8, 2.0)?.await[0..LIMIT] as usize;
            let b = Self { x: &a, a, ..Self::base() };
            let c = (<A as T>::make(*a), [Self(b'x'); 4], -b << 2, b != a);
            (self.hook)(m::run);
        }",
        expect![[r#"
            function f(this, a: A) 1-6 private
            scope f
              b = new Self(x=&a, a=a, ...Self.base())
              c = (<A as T>.make(deref(a)), [Self((? as u8))], Shift(b, 2), bool)
            1 type A
            2 read this.pair
            2 read this.pair.0
            2 write this.pair.0.1
            2 call a.get<B>((? as u8), float)
            2 type B
            2 read LIMIT
            3 type Self
            3 write Self.x
            3 write Self.a
            3 call Self.base()
            4 type A
            4 type T
            4 call <A as T>.make(deref(a))
            4 call Self((? as u8))
            5 read this.hook
            5 type m
            5 read m.run
        "#]],
    );
}

#[test]
fn patterns_bind_their_parts() {
    check_calls(
        "fn f(Point { x, y: (first, .., last) }: Point) {
            let [head, tail @ ..]: Row = row() else { return };
            match head {
                Some(&mut Shape::Circle(_, r)) | Other(r) if r > 0 => {}
                all @ (LOW..=HIGH | None) => {}
                ref other => {}
            }
            for (i, item) in tail {}
            while let Ok(next) = read() && let Some(n) = next {}
        }",
        expect![[r#"
            function f(_: Point) 1-10 private branches=6 loops=2
            scope f
              x = ($0 is Point).x
              first = ($0 is Point).y#0
              last = ?
              head = element((row() as Row))
              tail = (row() as Row)
            scope block
              r = ((head is Some).0 is Shape.Circle).1
            scope block
              all = head
            scope block
              other = head
            scope block
              i = element(tail)#0
              item = element(tail)#1
            scope block
              next = (read() is Ok).0
              n = (next is Some).0
            2 call row()
            9 call read()
        "#]],
    );
}

#[test]
fn branches_give_values_unless_they_diverge() {
    check_calls(
        "fn f() {
            let a = if p { one } else if q { return } else { let t = two; t };
            let b = match p { 0 => one, 1 => { log; continue; } _ => unreachable!() };
            let c = 'outer: loop { loop { break 'outer one; break two } };
            let d = 'block: { break 'block one; two };
            let (mut e, g);
            let mut h = None;
            unsafe { h = Some(one) }
        }",
        expect![[r#"
            function f() 1-9 private branches=5 loops=2
            scope f
              a = (one | t)
              b = one
              c = one
              d = (one | two)
              e = ?#0
              g = ?#1
              h = None
              h := Some(one)
            scope block
              t = two
            3 call unreachable()
            8 call Some(one)
        "#]],
    );
}

#[test]
fn closures_and_async_blocks() {
    check_calls(
        "fn f() -> impl Fn(A) -> B {
            let a = async move { fetch().await };
            each(|x, (y, _): Pair| { if x { return y } z });
            fn inner() { helper() }
            |a| a.b()
        }",
        expect![[r#"
            function f() -> fn(_: A) -> B 1-6 private branches=1 loops=0
              function inner() 4-4 private
            scope f
              a = fn() async => await(fetch())()
            scope lambda
              y = $1#0
            2 call fetch()
            3 call each(fn(x, _: Pair) => y => z)
            4 call helper()
            5 call a.b()
        "#]],
    );
}

#[test]
fn a_pinned_projection_has_the_fields_of_its_receiver() {
    check_calls(
        "impl F {
            fn poll(self: Pin<&mut Self>) { let me = self.project(); }
            fn other(&self) { let project = self.project(); }
        }",
        expect![[r#"
            impl F for F 1-4
              method poll(this) 2-2 private
              method other(this) 3-3 private
            scope poll
              me = (this as Pin<&Self>)
            scope other
              project = this.project()
            2 call (this as Pin<&Self>).project()
            3 call this.project()
        "#]],
    );
}
