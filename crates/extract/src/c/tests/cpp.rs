//! What C++ adds to C.

use codeweft_facts::{Language, ReferenceKind};
use expect_test::{Expect, expect};

fn check(source: &str, expected: Expect) {
    super::check(Language::Cpp, source, &expected);
}

#[test]
fn classes_have_members_bases_and_access() {
    check(
        r#"
namespace store::disk {
/// A file on disk.
class STORE_EXPORT File final : public Base<int>, private io::Closer {
    Q_OBJECT
    int size_ GUARDED_BY(lock_) = 0;
  public:
    explicit File(const Path& path) : Base<int>(1), size_{0} {}
    File(File&&) = delete;
    ~File() override;
    virtual auto read(int count = 1) const noexcept -> Bytes override = 0;
    static File* open();
    bool operator==(const File& other) const { return this->size_ == other.size_; }
    int operator()(int) &;
    operator bool() const;
    friend class Table;
    friend void swap(File& a, File& b) { a.flush(); }
    enum class Mode : char { Read };
  protected:
    static constexpr int kLimit = 4;
};
}
"#,
        expect![[r#"
            module store 1-21
              module disk 1-21
                class File inherits Base<int> inherits io.Closer 3-20 // A file on disk.
                  field size_: int = 0 5-5 private
                  constructor File(this, path: Path) 7-7
                  constructor File(this, _: File) 8-8
                  method ~File(this) 9-9 declaration
                  method read(this, count: int = 1) -> Bytes 10-10 abstract
                  method open() -> &File 11-11 declaration static
                  method operator==(this, other: File) -> bool 12-12
                  method operator()(this, _: int) -> int 13-13 declaration
                  method operator bool(this) 14-14 declaration
                  function swap(a: File, b: File) -> null 16-16
                  enum Mode 17-17
                    variant Read 17-17
                  constant kLimit: int = 4 19-19 protected static
            scope File
              <init> is File
              <init> is File
            3 read STORE_EXPORT
            3 inherit Base<int>
            3 type io
            3 inherit io.Closer
            4 read Q_OBJECT
            5 call GUARDED_BY(lock_)
            5 read lock_
            7 type Path
            7 call new Base<int>(1)
            7 write this.size_
            8 type File
            10 type Bytes
            11 type File
            12 type File
            12 read this.size_
            12 read other.size_
            15 type Table
            16 type File
            16 type File
            16 call a.flush()
        "#]],
    );
}

#[test]
fn definitions_outside_a_class_extend_it() {
    check(
        r#"
using namespace store;
using store::Path;
namespace fs = std::filesystem;
namespace { int helper() { return 1; } }
File::File(int fd) try : fd_(fd) {} catch (const Error& error) { error.report(); }
File::~File() = default;
template <typename T>
typename List<T>::Node* List<T>::find(const T& key) { return Base::find(key); }
int disk::File::count = 0;
struct File::State { int depth; };
extern "C" { void entry(); }
"#,
        expect![[r#"
            function helper() -> int 4-4 private
            constructor File(this, fd: int) for File 5-5 branches=1 loops=0
            method ~File(this) for File 6-6
            method find<T>(this, key: T) -> &List<T>.Node for List<T> 7-8
            variable count: int = 0 for disk.File 9-9
            struct State for File 10-10
              field depth: int 10-10
            function entry() -> null 11-11 declaration
            scope file
              Path -> store.Path
              fs -> std.filesystem
              * -> store
            scope block
              error: Error
            1 import store
            2 type store
            2 import store.Path
            3 type std
            3 import std.filesystem
            5 type File
            5 write this.fd_
            5 type Error
            5 call error.report()
            6 type File
            8 type List
            8 type List<T>.Node
            8 type List
            8 type Base
            8 call Base.find(key)
            9 type disk
            9 type disk.File
            10 type File
        "#]],
    );
}

#[test]
fn templates_are_generics() {
    check(
        r#"
template <typename T, int N = 4, class... Rest>
struct Pool { using Item = std::pair<T, std::vector<T*>>; T items[N]; };
template <> struct Pool<void> {};
template <class T> requires Sized<T> T largest(T first, Args&&... rest);
template <typename T> concept Sized = requires(T it) { it.size(); };
template class Pool<int>;
template <class T> Pool(T) -> Pool<T>;
std::function<Result(const Job&)> handler;
"#,
        expect![[r#"
            struct Pool<T, N = 4, Rest> 1-2
              type Item: std.pair<T, std.vector<&T>> 2-2
              field items: T[] 2-2
            struct Pool = Pool<null> 3-3
            function largest<T>(first: T, *rest: Args) -> T 4-4 declaration
            interface Sized<T> 5-5
            variable handler: std.function<fn(_: Job) -> Result> 8-8
            scope block
              N: int
            2 type std
            2 type std.pair
            2 type std
            2 type std.vector
            4 type Args
            8 type std
            8 type std.function
            8 type Result
            8 type Job
        "#]],
    );
}

#[test]
fn objects_are_made_in_many_ways() {
    check(
        r#"
Logger logger("main");
Logger make(Options);
void run(std::unique_ptr<Door>& door, int a, int b) {
    Lock lock(&mutex);
    Point origin{0, 0}, unset;
    auto* file = new (arena) disk::File(a);
    auto shared = std::make_shared<Job>(Point{1, 2});
    door->close();
    if (a < b && b > limit) throw Error(R"x(a ")" b)x");
    static_cast<Door*>(file)->template as<int>();
    delete[] ::buffer;
}
"#,
        expect![[r#"
            variable logger: Logger = new Logger("main") 1-1
            function make(_: Options) -> Logger 2-2 declaration
            function run(door: std.unique_ptr<Door>, a: int, b: int) -> null 3-12 branches=2 loops=0
            scope run
              lock: Lock = new Lock(&mutex)
              origin: Point = new Point(0, 0)
              unset: Point
              file = &new disk.File(a)
              shared = std.make_shared<Job>(new Point(1, 2))
            1 type Logger
            1 call new Logger("main")
            2 type Logger
            2 type Options
            3 type std
            3 type std.unique_ptr
            3 type Door
            4 type Lock
            4 call new Lock(&mutex)
            4 read mutex
            5 type Point
            5 call new Point(0, 0)
            6 read arena
            6 type disk
            6 call new disk.File(a)
            7 type std
            7 call std.make_shared<Job>(new Point(1, 2))
            7 type Job
            7 call new Job(new Point(1, 2))
            7 call new Point(1, 2)
            8 call deref(door).close()
            9 read limit
            9 call Error("")
            9 throw Error
            10 type Door
            10 call deref((file as &Door)).as<int>()
            11 read buffer
        "#]],
    );
}

#[test]
fn lambdas_loops_and_bindings_type_their_variables() {
    check(
        r#"
void visit(Table& table) {
    for (const auto& [key, row] : table) row.print();
    if (Row* row = table.find(1); row && ready) row->print();
    auto count = [&, first = table.front()](const Row& row) mutable { return first.merge(row); };
    emit changed();
}
"#,
        expect![[r#"
            function visit(table: Table) -> null 1-6 branches=2 loops=1
            scope visit
              count = fn(row: Row) => first.merge(row)
            scope block
              key = element(table)#0
              row = element(table)#1
            scope block
              row: &Row = table.find(1)
            scope lambda
              first = table.front()
            1 type Table
            2 call row.print()
            3 type Row
            3 call table.find(1)
            3 read ready
            3 call deref(row).print()
            4 call table.front()
            4 type Row
            4 call first.merge(row)
            5 read emit
            5 call changed()
        "#]],
    );
}

#[test]
fn test_macros_define_tests() {
    check(
        r#"
TEST_F(TableTest, Grows) { ASSERT_EQ(1, size()) << "empty"; }
TEST_CASE("a table shrinks", "[table]") { SECTION("twice") { shrink(); } }
"#,
        expect![[r#"
            test TableTest.Grows(this) for TableTest 1-1 test
            test a table shrinks() 2-2 test
            1 call TEST_F()
            1 type TableTest
            1 call ASSERT_EQ(1, size())
            1 call size()
            2 call TEST_CASE()
            2 call SECTION("twice")
            2 call shrink()
        "#]],
    );
}

#[test]
fn a_header_is_cpp_only_if_its_text_shows_it() {
    let language = |source| super::facts(Language::C, source).language;
    for source in [
        "class Door;",
        "std::string name();",
        "namespace lift {}",
        "template <class T> T id(T);",
        "struct API Part { int wear() const { return 1; } };",
        "struct Gear : Part {};",
        "struct Gear { int teeth() const; };",
        "void mesh(const Gear& gear);",
    ] {
        assert_eq!(language(source), Language::Cpp, "{source}");
    }
    for source in [
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\nint f(struct class *class, int new);",
        "[[gnu::cold]] void f(void) { asm(\"\" :: \"r\"(x)); }",
        "// std::string\nvoid f(void) {\nclass = 1;\n}",
    ] {
        assert_eq!(language(source), Language::C, "{source}");
    }
}

#[test]
fn the_stub_is_read_as_declarations_alone() {
    let facts = super::facts(Language::Cpp, include_str!("../../../../link/stubs/cpp/std.stub"));
    assert_eq!(facts.error, None);
    // A declaration that was misread would leave a call or a read behind.
    let stray = facts
        .references
        .iter()
        .find(|it| !matches!(it.kind, ReferenceKind::Type | ReferenceKind::Inherit));
    assert_eq!(stray, None);
}
