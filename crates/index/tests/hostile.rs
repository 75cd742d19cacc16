//! Files made to exhaust the stack or the memory. This is a program of its own, so that its peak
//! memory is theirs.

use std::fs::{self, File};
use std::io::Write;

use codeweft_index::{Index, Options, Progress};

const DEPTH: usize = 100_000;

/// For each front end: an extension, and what goes before and after an expression or a block.
const FRAMES: [(&str, &str, &str); 8] = [
    ("c", "int f(void) { x = ", "; }"),
    ("cpp", "int f() { x = ", "; }"),
    ("go", "package p\nfunc f() { x = ", " }"),
    ("java", "class C { void f() { x = ", "; } }"),
    ("js", "function f() { x = ", "; }"),
    ("py", "def f():\n    x = ", ""),
    ("rs", "fn f() { x = ", "; }"),
    ("ts", "function f() { x = ", "; }"),
];

#[test]
fn nesting_chains_and_size_cost_only_their_own_files() {
    let (root, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let nested =
        |open: &str, close: &str| format!("{}a{}", open.repeat(DEPTH), close.repeat(DEPTH));
    let shapes = [
        nested("(", ")"),
        nested("[", "]"),
        nested("{", "}"),
        nested("f(", ")"),
        nested("f(", ""),
        nested("-", ""),
        nested("", ".f()"),
        nested("", "()"),
        nested("", " + a"),
    ];
    for (extension, before, after) in FRAMES {
        for (number, shape) in shapes.iter().enumerate() {
            let path = root.path().join(format!("hostile{number}.{extension}"));
            fs::write(path, format!("{before}{shape}{after}\n")).unwrap();
        }
    }
    let mut huge = File::create(root.path().join("huge.py")).unwrap();
    let megabyte = "x = f(1)\n".repeat(1_000_000 / 9);
    (0..100).for_each(|_| huge.write_all(megabyte.as_bytes()).unwrap());
    fs::write(root.path().join("good.py"), "def good(): pass\n").unwrap();
    fs::create_dir(root.path().join(".codeweft")).unwrap();
    fs::write(root.path().join(".codeweft/config.toml"), "skip_minified = false").unwrap();

    let options = Options { workers: Some(2), ..Options::new(cache.path()) };
    let snapshot =
        Index::open(root.path(), options).unwrap().refresh(&Progress::default()).unwrap();
    assert_eq!(snapshot.graph().files().len(), FRAMES.len() * shapes.len() + 1);
    assert!(snapshot.graph().nodes_named("good").any(|node| !node.is_file()));
    assert!(matches!(snapshot.skipped(), [huge] if huge.reason.starts_with("too large to parse")));
    assert_eq!(snapshot.read("huge.py").unwrap().len(), megabyte.len() * 100);

    if let Ok(status) = fs::read_to_string("/proc/self/status") {
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let kilobytes: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
        assert!(kilobytes < 600_000, "{peak}");
    }
}
