//! `grep`.

use expect_test::expect;

use crate::project::{COURIER, Project};

#[test]
fn lines_stand_under_their_symbols_with_production_code_first() {
    Project::new(COURIER).check(
        &[&["grep", "send"]],
        expect![[r#"
        $ grep send
        7 lines in 5 files
        src/courier.ts
         Courier.send 6-8
          6 send(parcel: string) {
        src/outbox.ts
         Outbox.flush 6-8
          7 this.courier.send("next");
         Outbox.start 9-11
          10 parcels.forEach(this.courier.send);
         forward 13-15
          14 transport.send("parcel");
        src/transport.ts
         Transport 1-3
          2 send(parcel: string): void;
        README.md
         1 A Courier can send parcels.
        test/courier.test.ts
         "retries on 503" 3-5
          4 new Courier().send("box");
    "#]],
    );
}

#[test]
fn a_pattern_is_literal_unless_it_is_a_regex() {
    Project::new(COURIER).check(
        &[
            &["grep", "2 ** attempt"],
            &["grep", "flush|main"],
            &["grep", "(?i)^a COURIER.*s\\.$", "--regex"],
            &["grep", "send(", "--regex"],
        ],
        expect![[r#"
            $ grep 2 ** attempt
            1 line in 1 file
            src/retry.ts
             nextDelay 2-4
              3 return 200 * 2 ** attempt;
            $ grep flush|main
            no match in 6 files
            The pattern was read literally. Set regex for a regular expression.
            $ grep (?i)^a COURIER.*s\.$ --regex
            1 line in 1 file
            README.md
             1 A Courier can send parcels.
            $ grep send( --regex
            Bad regex: unclosed group. Fix it, or leave out regex to match the text as it is.
            [exit 2]
        "#]],
    );
}

#[test]
fn a_path_is_a_file_a_folder_or_a_glob() {
    let project = Project::new("//- a/x.py\nhit\n//- ab/y.txt\nhit\n//- a/[id]/z.txt\nhit\n");
    let files = |path| {
        let answer = project.json(&["grep", "hit", "--path", path]);
        let files = answer["matches"].as_array().unwrap().iter();
        files.map(|it| it["file"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(files("a"), "a/x.py a/[id]/z.txt");
    assert_eq!(files("a/x.py"), "a/x.py");
    assert_eq!(files("a/[id]"), "a/[id]/z.txt");
    assert_eq!(files("*.txt"), "a/[id]/z.txt ab/y.txt");
    assert_eq!(files("a/*"), "a/x.py");
    for path in ["b", "*.rs", "{a"] {
        assert_eq!(project.run(&["grep", "hit", "--path", path]).status.code(), Some(2), "{path}");
    }
}

#[test]
fn a_match_never_spans_lines() {
    let project = Project::new("");
    project.write("a.txt", "a\r\nb a b\r\n\r\nlast a");
    let lines = |pattern| {
        let answer = project.json(&["grep", pattern, "--regex"]);
        let matches = answer["matches"].as_array().unwrap().iter();
        matches.map(|it| it["line"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(lines(r"a\s+b"), [2]);
    assert_eq!(lines("a$"), [1, 4]);
    assert_eq!(lines("^$"), [3]);
    assert_eq!(lines("x*"), [1, 2, 3, 4]);
}

#[test]
fn old_encodings_come_out_as_utf8() {
    let project = Project::new("");
    project.write("a.txt", b"caf\xe9 au lait\n");
    assert_eq!(project.json(&["grep", "lait"])["matches"][0]["text"], "café au lait");
}
