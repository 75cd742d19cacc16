//! Which files belong to the tree.

use codeweft_index::Index;

use crate::tree::{Tree, refresh};

/// `kept` and `left_out` are made as empty files beside `others`, and only `kept` must be listed.
#[track_caller]
fn check_from(root: &str, others: &[(&str, &str)], kept: &[&str], left_out: &[&str]) {
    let tree = Tree::of(others);
    kept.iter().chain(left_out).for_each(|path| tree.write(tree.root.join(root).join(path), ""));
    let snapshot = refresh(&Index::open(tree.root.join(root), tree.options.clone()).unwrap()).0;
    let listed = |path: &&&str| snapshot.paths().iter().any(|it| it == **path);
    assert_eq!(kept.iter().chain(left_out).filter(listed).copied().collect::<Vec<_>>(), kept);
}

#[track_caller]
fn check(others: &[(&str, &str)], kept: &[&str], left_out: &[&str]) {
    check_from("", others, kept, left_out);
}

#[test]
fn names_that_people_give_to_source_are_indexed() {
    let kept =
        ["build/a.ts", "dist/a.js", "vendor/a.go", "src/target/a.rs", "env/a.py", "venv/a.py"];
    check(&[("Cargo.toml", "")], &kept, &[]);
    check(&[], &[".github/ci.py", ".hidden.js", "données 倉庫/étagère.ts"], &[]);
}

#[test]
fn what_tools_made_is_not() {
    let markers = [("Cargo.toml", ""), ("any/pyvenv.cfg", ""), ("out/CACHEDIR.TAG", "")];
    let left_out =
        ["web/node_modules/a/a.js", "target/a.rs", "any/lib/a.py", "out/a.rs", ".git/a.py"];
    check(&markers, &["a.py"], &left_out);
}

#[test]
fn gitignore_files_hold_with_or_without_git() {
    let rules = [
        (".gitignore", "\u{feff}*.gen.py\r\n/top/\r\n[\r\n"),
        ("a/.gitignore", "!keep.gen.py\n/b"),
    ];
    let kept = ["a/keep.gen.py", "a/top/m.py", "b/m.py"];
    let left_out = ["keep.gen.py", "a/other.gen.py", "top/m.py", "a/b/m.py"];
    check(&rules, &kept, &left_out);
    check(&[rules[0], rules[1], (".git/HEAD", "")], &kept, &left_out);
}

#[test]
fn codeweftignore_overrides_anything() {
    let own = "third_party/\n!gen/\n!node_modules/ours/\n!env/lib/**/*.pyi\n!deep/er/one.py\n";
    let rules = [
        (".gitignore", "gen/\ndeep/\n"),
        (".codeweftignore", own),
        ("third_party/.gitignore", "!*"),
        ("env/pyvenv.cfg", ""),
    ];
    let kept = ["gen/m.py", "node_modules/ours/src/a.js", "env/lib/x/y/a.pyi", "deep/er/one.py"];
    let left_out = [
        "third_party/m.py",
        "node_modules/theirs/a.js",
        "node_modules/ours/node_modules/a/a.js",
        "env/lib/x/a.py",
        "deep/er/two.py",
    ];
    check(&rules, &kept, &left_out);
}

#[test]
fn rules_above_the_root_hold_unless_they_exclude_it() {
    let rules = [(".git/HEAD", ""), (".gitignore", "/app/gen\n*.tmp.py\nscratch/\n")];
    check_from("app", &rules, &["m.py"], &["gen/m.py", "a.tmp.py"]);
    check_from("scratch/copy", &rules, &["m.py", "a.tmp.py"], &[]);
}

#[test]
fn a_catch_all_holds_only_in_a_repository() {
    let rules = (".gitignore", "*.o\n/*\n!/debian/\n");
    check(&[rules], &["debian/rules", "kernel/fork.c"], &["kernel/fork.o"]);
    check(&[rules, (".git/HEAD", "")], &["debian/rules"], &["kernel/fork.c"]);
}

#[test]
fn a_nested_worktree_is_not_part_of_the_tree_but_a_submodule_is() {
    let links = [
        (".git/HEAD", ""),
        ("wt/.git", "gitdir: /repository/.git/worktrees/wt\n"),
        ("sub/.git", "gitdir: ../.git/modules/sub\n"),
    ];
    check(&links, &["sub/m.py"], &["wt/m.py"]);
    check_from("wt", &links, &["m.py"], &[]);
}

#[test]
fn a_cache_inside_the_root_is_not_indexed() {
    let mut tree = Tree::of(&[("m.py", "")]);
    tree.options.cache_dir = tree.root.join("cache");
    tree.snapshot();
    assert_eq!(tree.snapshot().paths(), ["m.py"]);
}
