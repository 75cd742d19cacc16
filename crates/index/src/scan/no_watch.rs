//! On systems whose events may arrive late there is no watcher, and every refresh scans.

use std::path::Path;

use super::Changes;

pub(crate) enum Watcher {}

impl Watcher {
    pub(crate) fn new() -> Result<Option<Self>, String> {
        Ok(None)
    }

    pub(super) fn add(&self, _location: &Path, _path: &str) {
        match *self {}
    }

    pub(super) fn renewing(&self, _scan: impl FnOnce()) {
        match *self {}
    }

    pub(crate) fn failure(&self) -> Option<&String> {
        match *self {}
    }

    pub(crate) fn changes(&self) -> Changes {
        match *self {}
    }
}

pub(super) fn is_on_local_disk(_location: &Path) -> bool {
    false
}
