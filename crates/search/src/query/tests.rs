//! What is read from each kind of query.

use super::*;

/// Each place as `path:line name`.
fn places(text: &str) -> Vec<String> {
    let place = |place: &Place| {
        let line = place.line.map_or(String::new(), |line| format!(":{line}"));
        format!("{}{line} {}", place.path, place.names.first().map_or("-", String::as_str))
    };
    Query::parse(text).places.iter().map(place).collect()
}

fn words(text: &str) -> Vec<String> {
    Query::parse(text).words.into_iter().map(|word| word.text).collect()
}

#[test]
fn intents() {
    let intent = |text| Query::parse(text).intent;
    assert_eq!(intent(" Courier.send "), Intent::Name);
    assert_eq!(intent("a.b.c()"), Intent::Name);
    assert_eq!(intent("src/retry.ts:14"), Intent::Location);
    assert_eq!(intent("how long do we wait"), Intent::Behaviour);
    assert_eq!(intent("Crash on retry\n\nIt stops.\nI expected more."), Intent::Issue);
    assert_eq!(intent("Error: no\n    at send (src/a.ts:3:9)\n    at src/b.ts:1:1"), Intent::Trace);
    let reported = "Crash\nI sent it.\nIt broke.\nLike so:\n  File \"a.py\", line 3, in send";
    assert_eq!(intent(reported), Intent::Issue);
}

#[test]
fn the_innermost_frame_comes_first_in_every_runtime() {
    let python = "Traceback (most recent call last):\n  File \"C:\\app\\a.py\", line 9, in main\n    \
        send()\n  File \"/app/b.py\", line 3, in send\nValueError";
    assert_eq!(places(python), ["/app/b.py:3 send", "/app/a.py:9 main"]);
    assert_eq!(places("x\n~/lib/a.py in send(self, parcel)"), ["~/lib/a.py send"]);
    assert_eq!(places("x\nsrc/a.py:12: in send"), ["src/a.py:12 send"]);
    let node = "Error\n    at Courier.send (/app/a.js:3:9)\n    at async main (/app/b.js:9:1)";
    assert_eq!(places(node), ["/app/a.js:3 send", "/app/b.js:9 main"]);
    assert_eq!(places("E\n\tat org.post.Courier.send(Courier.java:31)"), ["Courier.java:31 send"]);
    let go = "panic: no\npost.(*Courier).send(0xc0, {0x1})\n\t/app/courier.go:31 +0x1d";
    assert_eq!(places(go), ["/app/courier.go:31 send"]);
    let rust = "panicked\n   3: post::Courier::send\n        at ./src/lib.rs:31:5";
    assert_eq!(places(rust), ["./src/lib.rs:31 send"]);
    assert_eq!(places("E\nlib/post.rb:31:in 'Courier#send'"), ["lib/post.rb:31 send"]);
    assert_eq!(places("E\n at Post.Send(Parcel p) in /a/Post.cs:line 31"), ["/a/Post.cs:31 Send"]);
    assert_eq!(places("E\n at send (a.js:3:9)\n at b.js:9:1"), ["a.js:3 send", "b.js:9 -"]);
    assert_eq!(places("#0  0x01 in send (p=0x0) at src/post.c:31"), ["src/post.c:31 send"]);
}

#[test]
fn a_template_adds_no_words() {
    let issue = "Crash\n<!-- Describe your\nsetup -->\n### Expected output\nnumpy: 1.21.0\n\
        [docs](https://host.test/guide)";
    assert_eq!(words(issue), ["Crash", "docs"]);
}

#[test]
fn names_are_told_from_words() {
    let query =
        Query::parse("Sending fails\nwhen `flush` runs Outbox.start() with max_tries, or not");
    let code = query.mentions.iter().filter(|mention| mention.is_code);
    let code: Vec<_> = code.map(|it| format!("{}.{}", it.qualifier, it.name)).collect();
    assert_eq!(code, [".flush", ".Outbox", "Outbox.start", ".max_tries"]);
}

#[test]
fn a_long_text_keeps_its_start_and_end() {
    let text = format!("first\n{}\nlast", "é ".repeat(MAX_BYTES));
    let words = words(&text);
    assert!(words[0] == "first" && words.contains(&"last".to_owned()));
}
