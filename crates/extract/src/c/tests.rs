//! Snapshots of what the front end makes of C and C++, and its behaviour on bad text.

mod c;
mod cpp;
mod robustness;

use codeweft_facts::{FileFacts, Language};
use expect_test::Expect;

use crate::{STACK_BYTES, dump, extract};

fn facts(language: Language, source: &str) -> FileFacts {
    on_large_stack(|| extract(language, source))
}

fn on_large_stack<T: Send>(run: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        worker.spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

fn check(language: Language, source: &str, expected: &Expect) {
    expected.assert_eq(&dump(&facts(language, source.trim_start_matches('\n'))));
}
