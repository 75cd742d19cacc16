//! C, with its preprocessor.

use codeweft_facts::Language;
use expect_test::{Expect, expect};

fn check(source: &str, expected: Expect) {
    super::check(Language::C, source, &expected);
}

#[test]
fn declarators_nest_inside_out() {
    check(
        r#"
static const char *names[4], *const home = "/";
extern int (*hook)(int);
int (isdigit)(int c);
void (*on_signal(int code, void (*)(int)))(int);
typedef unsigned long (*hash_t)(const void *key, ...);
"#,
        expect![[r#"
            variable names: &char[] 1-1 private
            constant home: &char = "/" 1-1 private
            variable hook: &fn(_: int) -> int 2-2 declaration
            function isdigit(c: int) -> int 3-3 declaration
            function on_signal(code: int, _: &fn(_: int) -> null) -> &fn(_: int) -> null 4-4 declaration
            type hash_t: &fn(key: &null, *_) -> long 5-5
        "#]],
    );
}

#[test]
fn a_typedef_and_the_struct_it_names_are_one_symbol() {
    check(
        r#"
typedef struct node node;
/* A place. */
typedef struct { int x, y; } point, *point_ptr;
typedef struct list {
    struct cell { int used : 1; } *first; /* The head. */
    union { int count; float load; };
    struct { int hits; } stats;
    enum { EMPTY, FULL = LIMIT } state;
} list;
enum color { RED, GREEN };
"#,
        expect![[r#"
            type node: node 1-1 declaration
            struct point 3-3 // A place.
              field x: int 3-3
              field y: int 3-3
            type point_ptr: &point 3-3
            struct list 4-9
              struct cell 5-5
                field used: int 5-5
              field first: &cell 5-5 // The head.
              field count: int 6-6
              field load: float 6-6
              field stats: object4 7-7
                field hits: int 7-7
              constant EMPTY 8-8
              constant FULL 8-8
              field state: ? 8-8
            enum color 10-10
              variant RED 10-10
              variant GREEN 10-10
            1 type node
            8 read LIMIT
        "#]],
    );
}

#[test]
fn attribute_macros_hide_no_definition() {
    check(
        r#"
BEGIN_DECLS

API item_t __user *WINAPI next(void) __acquires(lock);
static __printf(1, 2) void report(const char *format, ...) {}
EXPORT(int)
start(void) { return 0; }
static size_t limit __read_mostly = 4;
struct PACKED frame { STACK_OF(item) *items; list_of(item) spare; int id __aligned(8); };
int inflate OF((stream_t stream));
"#,
        expect![[r#"
            function next() -> &item_t 3-3 declaration
            function report(format: &char, *_) -> null 4-4 private
            function start() -> ? 5-6
            variable limit: size_t = 4 7-7 private
            struct frame 8-8
              field items: &? 8-8
              field spare: ? 8-8
              field id: int 8-8
            function inflate(stream: stream_t) -> int 9-9 declaration
            1 read BEGIN_DECLS
            3 read API
            3 type item_t
            3 read __user
            3 read WINAPI
            3 call __acquires(lock)
            3 read lock
            4 call __printf(1, 2)
            5 call EXPORT((? as int))
            7 type size_t
            7 read __read_mostly
            8 read PACKED
            8 call STACK_OF(item)
            8 read item
            8 call list_of(item)
            8 read item
            8 call __aligned(8)
            9 type stream_t
        "#]],
    );
}

#[test]
fn old_style_definitions_type_their_parameters() {
    check(
        r#"
int count(list, limit)
    struct list *list;
    int limit;
{
    return list->size(limit);
}
main() { count(0, 1); }
"#,
        expect![[r#"
            function count(list, limit) -> int 1-6
            function main() 7-7
            scope count
              list: &list
              limit: int
            2 type list
            5 call list.size(limit)
            7 call count(0, 1)
        "#]],
    );
}

#[test]
fn a_macro_can_stand_for_a_header_or_a_declaration() {
    check(
        r#"
static DEFINE_MUTEX(lock);
module_init(start)
SYSCALL_DEFINE2(resize, struct file *, file, size_t, size)
{
    struct page *page;
    list_for_each_entry(page, &file->pages, link) {
        release(container_of(page, struct owner, page), size);
    }
}
TEST(files, resize) { check(1); }
"#,
        expect![[r#"
            function resize() 3-9 branches=0 loops=1
            test files.resize() 10-10 test
            scope resize
              file: &file
              size: size_t
              page: &page
            1 call DEFINE_MUTEX(lock)
            1 read lock
            2 call module_init(start)
            2 read start
            3 call SYSCALL_DEFINE2()
            3 type file
            3 type size_t
            5 type page
            6 call list_for_each_entry(page, &file.pages, link)
            6 read file.pages
            6 read link
            7 call release(container_of(page, (? as owner), (? as owner).page), size)
            7 call container_of(page, (? as owner), (? as owner).page)
            7 type owner
            7 read (? as owner).page
            10 call TEST()
            10 call check(1)
        "#]],
    );
}

#[test]
fn macros_are_symbols_whose_bodies_give_references() {
    check(
        r#"
#include <stdio.h>
#include "../state.h"
/* The global state. */
#define G(L) ((L)->global)
#define LIMIT 16 // At most.
#define release free_item
#define NUMBER long double
#define GET(type, field, ...) do { type *it = find(__VA_ARGS__); get_##field(it->field, #field); } while (0)
#define DEFINE(name) static int name(int x) { return helper(x); }
#if defined(FAST) && AT_LEAST(2)
#endif
"#,
        expect![[r#"
            macro G(L) => L.global 4-4 // The global state.
            macro LIMIT = 16 5-5 // At most.
            macro release = free_item 6-6
            macro NUMBER: double 7-7
            macro GET(type, field, *__VA_ARGS__) 8-8
            macro DEFINE(name) 9-9
            scope file
              * -> module(<stdio.h>)
              * -> module(../state.h)
            scope block
              it: &? = find(__VA_ARGS__)
            1 import module(<stdio.h>)
            2 import module(../state.h)
            4 read L.global
            6 read free_item
            8 call find(__VA_ARGS__)
            9 call helper(x)
            10 read FAST
            10 call AT_LEAST()
        "#]],
    );
}

#[test]
fn every_branch_of_a_conditional_is_read() {
    check(
        r#"
#ifdef WIDE
int open_wide(long mode) {
#else
int open_narrow(int mode) {
#endif
#if STRICT
    if (strict(mode)) {
#elif 0
    it's not code {{
#else
    if (lenient(mode)) {
#endif
        return accept();
#if LOG
        log(); }
#else
    }
#endif
    return reject();
}
#if 0
#if NESTED
#endif
int dead(void) {}
#else
int live(void) {}
#endif
"#,
        expect![[r#"
            function open_wide(mode: long) -> int 2-2
            function open_narrow(mode: int) -> int 4-20 branches=2 loops=0
            function live() -> int 26-26
            1 read WIDE
            6 read STRICT
            7 call strict(mode)
            11 call lenient(mode)
            13 call accept()
            14 read LOG
            15 call log()
            19 call reject()
        "#]],
    );
}

#[test]
fn locals_are_told_from_expressions() {
    check(
        r#"
int run(int a, int b) {
    item_t *item = (item_t *)take(a * b), copy;
    size_t (*measure)(item_t *) = length;
    extern int verbose;
    a * scale(b);
    for (int i = 0; i < a >> 1; i++) total >>= sizeof(item_t) + i;
    switch (item->kind) {
    case SMALL: goto done;
    case LARGE ... HUGE: *out = (count_t)b; break;
    }
    BEGIN_UNLOCKED
    printf("%" PRIu64 "\n", ({ int t = a; t; }));
    asm volatile("nop" : "=r"(state()));
done:
    return a && b ? (*measure)(item) : (*item->size)(verbose);
}
"#,
        expect![[r#"
            function run(a: int, b: int) -> int 1-16 branches=4 loops=1
            scope run
              item: &item_t = (take(Multiply(a, b)) as &item_t)
              copy: item_t
              measure: &fn(_: &item_t) -> size_t = length
            scope block
              i: int = 0
            scope block
              t: int = a
            2 type item_t
            2 type item_t
            2 call take(Multiply(a, b))
            3 type size_t
            3 type item_t
            3 read length
            5 call scale(b)
            6 write total
            6 read item_t
            7 read item.kind
            8 read SMALL
            9 read LARGE
            9 read HUGE
            9 read out
            9 type count_t
            11 read BEGIN_UNLOCKED
            12 call printf("", ?)
            12 read PRIu64
            13 call state()
            15 call measure(item)
            15 call item.size(verbose)
            15 read verbose
        "#]],
    );
}

#[test]
fn tables_and_assignments_keep_the_functions_that_fill_fields() {
    check(
        r#"
static const struct ops disk = { .open = disk_open, .inner.close = &disk_close, .all = { a, b } };
struct command commands[] = { { "get", get, 2 }, [SET] = { "set", set } };
void wire(struct ops *ops, open_t given) {
    ops->open = net_open;
    ops->close = (close_t)&net_close;
    ops->flush = given;
    use(&(struct ops){ .open = given });
}
"#,
        expect![[r#"
            constant disk: ops = new ops(open=disk_open, inner=new typeof((? as ops).inner)(close=&disk_close), all=(a, b)) 1-1 private
            variable commands: command[] = (new command("get", get, 2), new command("set", set)) 2-2
            function wire(ops: &ops, given: open_t) -> null 3-8
            scope file
              = := (ops.open, net_open)
              = := (ops.close, &net_close)
            1 type ops
            1 write (? as ops).open
            1 read disk_open
            1 write (? as ops).inner
            1 write (? as typeof((? as ops).inner)).close
            1 read disk_close
            1 write (? as ops).all
            1 read a
            1 read b
            2 type command
            2 read get
            2 read SET
            2 read set
            3 type ops
            3 type open_t
            4 write ops.open
            4 read net_open
            5 write ops.close
            5 type close_t
            5 read net_close
            6 write ops.flush
            7 call use(&new ops(open=given))
            7 type ops
            7 write (? as ops).open
        "#]],
    );
}

#[test]
fn each_declarator_has_a_signature_of_its_own() {
    let source = "static int a = 1, *b;\ntypedef struct {\n} point;\nint\nf(int x,\n  int y)\n{}\n\
                  #define MAX(a, b) \\\n a\n#define N 4 /* four */\n";
    let facts = super::facts(Language::C, source);
    let signatures: Vec<_> =
        facts.symbols.iter().skip(1).map(|it| &facts[it.1.signature]).collect();
    let expected = [
        "static int a",
        "static int *b",
        "typedef struct point",
        "int f(int x, int y)",
        "#define MAX(a, b)",
        "#define N 4",
    ];
    assert_eq!(signatures, expected);
}

#[test]
fn a_macros_hash_follows_its_tokens_and_not_its_layout() {
    let hash = |source| super::facts(Language::C, source).symbols.items()[1].body_hash;
    assert_eq!(hash("#define F(x) x + 1"), hash("#define F(x) \\\n  x /* one */+1"));
    assert_ne!(hash("#define F(x) x + 1"), hash("#define F(x) x + 2"));
}
