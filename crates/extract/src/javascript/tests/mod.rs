//! Snapshots of the facts of small files, and checks on broken and enormous ones.

mod components;
mod javascript;
mod robustness;
mod typescript;

use codeweft_facts::{FileFacts, Language};
use expect_test::Expect;

use crate::{STACK_BYTES, dump, extract};

fn with_big_stack<T: Send>(run: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        worker.spawn_scoped(scope, run).expect("a thread starts").join().expect("no panic")
    })
}

fn facts_of(language: Language, text: &str) -> FileFacts {
    with_big_stack(|| extract(language, text))
}

#[track_caller]
fn check(language: Language, text: &str, expected: &Expect) {
    expected.assert_eq(&dump(&facts_of(language, text.trim_start_matches('\n'))));
}
