//! The built-in descriptions of standard libraries.
//!
//! A stub is written in its language's own syntax and extracted by the same front end as any file.
//! It carries the project's types through containers and callbacks; its symbols get no edges.

use std::sync::OnceLock;

use codeweft_facts::{FileFacts, Language};

use crate::Extract;

/// One file of `stubs/`.
pub(crate) struct Stub {
    family: &'static str,
    /// The module that it describes, with dots.
    pub(crate) name: &'static str,
    text: &'static str,
    facts: OnceLock<FileFacts>,
}

include!(concat!(env!("OUT_DIR"), "/stubs.rs"));

impl Stub {
    const fn new(family: &'static str, name: &'static str, text: &'static str) -> Self {
        Self { family, name, text, facts: OnceLock::new() }
    }

    /// The stubs in one folder of `stubs/`.
    pub(crate) fn of(family: &str) -> impl Iterator<Item = &'static Self> {
        STUBS.iter().filter(move |stub| stub.family == family)
    }

    /// Its facts, extracted once for the process.
    pub(crate) fn facts(&self, language: Language, extract: Extract) -> &FileFacts {
        self.facts.get_or_init(|| extract(language, self.text))
    }
}
