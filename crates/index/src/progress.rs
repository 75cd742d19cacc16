//! How far a refresh has come, for another thread to show or to stop.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};

use crate::Error;

/// A stage of a refresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Looking for changes.
    Scanning,
    /// Another process is making the first index of this tree.
    Waiting,
    /// Reading and parsing files. Only this stage has a total.
    Parsing,
    /// Resolving references.
    Linking,
    /// Laying out and storing the graph and the search index.
    Writing,
}

impl Phase {
    const ALL: [Self; 5] =
        [Self::Scanning, Self::Waiting, Self::Parsing, Self::Linking, Self::Writing];

    /// The word that people are shown.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scanning => "scanning",
            Self::Waiting => "waiting for another indexer",
            Self::Parsing => "parsing",
            Self::Linking => "linking",
            Self::Writing => "writing",
        }
    }
}

/// What a refresh had to do, in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Opened, because they were new or might have changed.
    pub read: u64,
    /// Parsed, because no tree had shown their text before.
    pub parsed: u64,
    /// Linked.
    pub linked: u64,
}

/// The state of one refresh. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    phase: AtomicU8,
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
    read: AtomicU64,
    parsed: AtomicU64,
    linked: AtomicU64,
}

impl Progress {
    /// The stage that is running.
    pub fn phase(&self) -> Phase {
        Phase::ALL[usize::from(self.0.phase.load(Relaxed))]
    }

    /// The files that this stage has dealt with.
    pub fn done(&self) -> u64 {
        self.0.done.load(Relaxed)
    }

    /// The files that this stage has to deal with; 0 if it does not count them.
    pub fn total(&self) -> u64 {
        self.0.total.load(Relaxed)
    }

    /// What the refresh has done so far.
    pub fn work(&self) -> Work {
        let Shared { read, parsed, linked, .. } = &*self.0;
        Work {
            read: read.load(Relaxed),
            parsed: parsed.load(Relaxed),
            linked: linked.load(Relaxed),
        }
    }

    /// Makes the refresh end soon with [`Error::Cancelled`]. What it has parsed is kept.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`Self::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn enter(&self, phase: Phase, total: usize) -> Result<(), Error> {
        self.0.done.store(0, Relaxed);
        self.0.total.store(total as u64, Relaxed);
        self.0.phase.store(phase as u8, Relaxed);
        self.check()
    }

    pub(crate) fn advance(&self) {
        self.0.done.fetch_add(1, Relaxed);
    }

    pub(crate) fn count_read(&self) {
        self.0.read.fetch_add(1, Relaxed);
    }

    pub(crate) fn count_parsed(&self) {
        self.0.parsed.fetch_add(1, Relaxed);
    }

    pub(crate) fn count_linked(&self, files: usize) {
        self.0.linked.fetch_add(files as u64, Relaxed);
    }
}
