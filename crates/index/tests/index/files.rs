//! Files as people save them, and things that are no source files at all.

use std::fs;
use std::os::unix::fs::symlink;

use codeweft_index::{Error, Index, Options, decode};

use crate::tree::{PROJECT, Tree, assert_same, skipped, symbols};

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn encodings_and_line_ends_give_the_same_graph() {
    type Variant = fn(&str) -> Vec<u8>;
    let variants: [(&str, Variant); 9] = [
        ("CRLF", |it| it.replace('\n', "\r\n").into()),
        ("CR", |it| it.replace('\n', "\r").into()),
        ("mixed", |it| it.replacen('\n', "\r\n", 2).into()),
        ("no final newline", |it| it.trim_end().into()),
        ("BOM", |it| format!("\u{feff}{it}").into()),
        ("UTF-16LE", |it| {
            utf16(&format!("\u{feff}{}", it.replace('\n', "\r\n")), u16::to_le_bytes)
        }),
        ("UTF-16BE", |it| utf16(&format!("\u{feff}{it}"), u16::to_be_bytes)),
        ("UTF-16 without a BOM", |it| utf16(it, u16::to_le_bytes)),
        ("Latin-1", |it| it.chars().map(|it| it as u8).collect()),
    ];
    let clean = Tree::of(PROJECT).snapshot();
    for (name, variant) in variants {
        let tree = Tree::of(&[]);
        PROJECT.iter().for_each(|(path, text)| tree.write(path, variant(text)));
        let snapshot = tree.snapshot();
        assert_same(&snapshot, &clean, name);
        assert!(PROJECT.iter().all(|(path, text)| snapshot.read(path).unwrap() == *text), "{name}");
    }
}

#[test]
fn comments_and_trailing_commas_in_json_give_the_same_graph() {
    let tree = Tree::of(PROJECT);
    for (path, text) in PROJECT.iter().filter(|(path, _)| path.ends_with(".json")) {
        tree.write(path, format!("// A comment.\n{}", text.replace("\n}", ", /* Another. */\n}")));
    }
    assert_eq!(tree.snapshot().graph().digest(), Tree::of(PROJECT).snapshot().graph().digest());
}

#[test]
fn legacy_encodings_are_read() {
    for (encoding, text) in [
        (encoding_rs::GBK, "/* 称重模块，计算净重 */\nconst char *unit = \"千克\";\n"),
        // The second byte of 表 is a backslash.
        (encoding_rs::SHIFT_JIS, "// 画面に結果を表示する\nconst char *title = \"一覧表\";\n"),
        (encoding_rs::WINDOWS_1251, "// Возвращает сумму всех элементов списка\n"),
        (encoding_rs::KOI8_R, "# -*- coding: koi8-r -*-\nx = 'я'\n"),
        (encoding_rs::WINDOWS_1252, "# coding=latin-1\nx = 'é'\n"),
    ] {
        assert_eq!(decode(encoding.encode(text).0.into()).unwrap(), text);
    }
}

#[test]
fn stray_bytes_cost_no_line() {
    assert_eq!(decode(b"caf\xC3\xA9 \xC3\xA9 \xFF\n".into()).unwrap(), "café é \u{fffd}\n");
    assert_eq!(decode(b"a\n# b\rc\nd\r\r\n".into()).unwrap(), "a\n# b c\nd\n");
    assert_eq!(decode(b"split('\0')\n".into()).unwrap(), "split('\0')\n");
    assert_eq!(decode(Vec::new()).unwrap(), "");
}

#[test]
fn what_cannot_be_parsed_is_reported_and_harms_nothing() {
    let tree = Tree::of(&[
        ("good.py", "def good(): pass\n"),
        (".codeweft/config.toml", "max_file_mb = 1"),
    ]);
    tree.write("clip.ts", [[0x47, 0x1f, 0xff, 0x10, 0, 0].as_slice(), &[0xff; 182]].concat());
    tree.write("zeros.c", [0; 600]);
    tree.write("data.bin", [0; 600]);
    tree.write("bundle.js", "function f(){g()};".repeat(200));
    tree.write("icon.js", format!("const icon = '{}';\n", "A".repeat(5000)));
    tree.write("huge.py", "# filler\n".repeat(150_000));
    tree.write("huge.h", "// filler\n".repeat(150_000));
    let pipes = ["pipe.py", "pipe", ".gitignore"].map(|name| tree.root.join(name));
    assert!(std::process::Command::new("mkfifo").args(pipes).status().unwrap().success());

    let snapshot = tree.snapshot();
    let wanted = [
        "bundle.js: minified (setting skip_minified)",
        "clip.ts: binary",
        "huge.py: too large to parse: over 1 MiB (setting max_file_mb)",
        "pipe.py: not a regular file",
        "zeros.c: binary",
    ];
    assert_eq!(skipped(&snapshot), wanted);
    assert_eq!(symbols(&snapshot), ["good.py::good", "icon.js::icon"]);
    assert_eq!(snapshot.paths()[1..], ["bundle.js", "good.py", "huge.h", "huge.py", "icon.js"]);
    for path in ["pipe.py", "clip.ts", ".codeweft"] {
        assert!(matches!(snapshot.read(path), Err(Error::Unreadable { .. })), "{path}");
    }
}

#[test]
fn links_are_not_followed_and_never_lead_outside() {
    let tree =
        Tree::of(&[("a/m.py", "def one(): pass\n"), ("../other/secret.py", "def no(): pass\n")]);
    let links = [
        ("a/up", ".."),
        ("loop.py", "loop.py"),
        ("ping", "pong"),
        ("pong", "ping"),
        ("alias.py", "a/m.py"),
        ("out", "../other"),
        ("out.py", "../other/secret.py"),
    ];
    links.iter().for_each(|(link, target)| symlink(target, tree.root.join(link)).unwrap());

    let snapshot = tree.snapshot();
    assert_eq!(snapshot.paths(), ["a/m.py"]);
    let outside = ["out", "out.py"].map(|it| format!("{it}: a link that leads outside the root"));
    assert_eq!(skipped(&snapshot), outside);
    assert_eq!(snapshot.read("a/up/alias.py").unwrap(), "def one(): pass\n");
    let absolute = tree.outside.path().join("other/secret.py").display().to_string();
    let escapes =
        ["out.py", "out/secret.py", "out/none", "../other/secret.py", "\\x2E./other/secret.py"];
    for path in escapes.into_iter().chain([absolute.as_str()]) {
        assert!(matches!(snapshot.read(path), Err(Error::OutsideRoot(_))), "{path}");
    }
    assert!(matches!(snapshot.read("a/none.py"), Err(Error::NoSuchFile(_))));
    assert!(matches!(snapshot.read("loop.py"), Err(Error::Unreadable { .. })));
}

#[test]
#[cfg(target_os = "linux")]
fn every_name_has_one_spelling_that_can_be_read() {
    use std::os::unix::ffi::OsStrExt;
    let tree = Tree::of(&[]);
    let names: [&[u8]; 3] = [b"a\nb.py", b"d\\xE9/m.py", b"d\xE9/m.py"];
    for (number, name) in names.into_iter().enumerate() {
        tree.write(std::ffi::OsStr::from_bytes(name), format!("x = {number}\n"));
    }
    tree.settle();
    let snapshot = tree.snapshot();
    assert_eq!(snapshot.paths(), ["a\\x0Ab.py", "d\\x5CxE9/m.py", "d\\xE9/m.py"]);
    let texts: Vec<_> = snapshot.paths().iter().map(|it| snapshot.read(it).unwrap()).collect();
    assert_eq!(texts, ["x = 0\n", "x = 1\n", "x = 2\n"]);
}

#[test]
fn a_root_is_judged_by_its_real_path() {
    let tree = Tree::of(&[("inner/m.py", ""), ("../other/m.py", "")]);
    symlink("../other", tree.root.join("out")).unwrap();
    symlink("root/inner", tree.outside.path().join("in")).unwrap();
    let options = Options { allowed_root: Some(tree.root.clone()), ..tree.options.clone() };
    let open = |path: &str| Index::open(tree.root.join(path), options.clone());
    assert_eq!(open("../in").unwrap().root(), fs::canonicalize(tree.root.join("inner")).unwrap());
    for path in ["out", "inner/../../other", ".."] {
        assert!(matches!(open(path), Err(Error::NotAllowed { .. })), "{path}");
    }
    for path in ["none", "inner/m.py"] {
        assert!(matches!(open(path), Err(Error::BadRoot { .. })), "{path}");
    }
}

#[test]
fn an_extension_may_be_in_capitals() {
    assert_eq!(symbols(&Tree::of(&[("OLD.PY", "def run(): pass\n")]).snapshot()), ["OLD.PY::run"]);
}

#[test]
fn a_manifest_that_does_not_parse_is_reported() {
    let files = [
        ("Cargo.toml", "[package]\nname = \n"),
        ("pom.xml", "<project>"),
        ("tsconfig.json", "{ \"a\": "),
    ];
    let snapshot = Tree::of(&files).snapshot();
    let reasons: Vec<&str> = snapshot.skipped().iter().map(|it| it.reason.as_str()).collect();
    assert_eq!(
        reasons.iter().filter(|it| it.starts_with("a manifest that does not parse")).count(),
        3
    );
    assert!(reasons[0].ends_with("on line 2"), "{reasons:?}");
}
