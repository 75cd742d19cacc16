//! Learning from the system which folders have changed.
//!
//! On a local disk, Linux queues an inotify event before the write that causes it returns. So after
//! the queue is read to its end, no finished write is unknown. No thread is needed, and none runs.

use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::Changes;

/// After this many, a scan is quicker than keeping up with the writer.
const MAX_EVENTS: usize = 100_000;

/// For each watch, its folder's paths. Only a bind mount gives more than one.
type Watches = FxHashMap<i32, Vec<String>>;

pub(crate) struct Watcher {
    queue: OwnedFd,
    watches: Mutex<Watches>,
    failure: OnceLock<String>,
}

impl Watcher {
    /// There is none on a system whose events cannot be read to their end.
    pub(crate) fn new() -> Result<Option<Self>, String> {
        let queue =
            inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).map_err(describe)?;
        Ok(Some(Self { queue, watches: Mutex::default(), failure: OnceLock::new() }))
    }

    /// Watches a folder. This must come before looking at it.
    pub(super) fn add(&self, location: &Path, path: &str) {
        let flags = WatchFlags::MODIFY
            | WatchFlags::CLOSE_WRITE
            | WatchFlags::ATTRIB
            | WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MOVE
            | WatchFlags::DELETE_SELF
            | WatchFlags::MOVE_SELF
            | WatchFlags::ONLYDIR
            | WatchFlags::DONT_FOLLOW;
        match inotify::add_watch(&self.queue, location, flags) {
            Ok(watch) => {
                let mut watches = self.watches();
                let paths = watches.entry(watch).or_default();
                if !paths.iter().any(|known| known == path) {
                    paths.push(path.to_owned());
                }
            }
            // It cannot be listed either, and its parent's watch tells when that changes.
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS | Errno::NAMETOOLONG) => {}
            Err(error) => drop(self.failure.set(describe(error))),
        }
    }

    /// Runs a scan that adds every folder anew, and ends the watches of all others.
    pub(super) fn renewing(&self, scan: impl FnOnce()) {
        self.watches().values_mut().for_each(Vec::clear);
        scan();
        self.watches().retain(|&watch, paths| {
            if paths.is_empty() {
                let _ = inotify::remove_watch(&self.queue, watch);
            }
            !paths.is_empty()
        });
    }

    /// Why some folder is not watched. The watcher is then of no use.
    pub(crate) fn failure(&self) -> Option<&String> {
        self.failure.get()
    }

    /// Reads the queue to its end.
    pub(crate) fn changes(&self) -> Changes {
        let mut buffer = [MaybeUninit::uninit(); 16 << 10];
        let mut reader = inotify::Reader::new(&self.queue, &mut buffer);
        let watches = self.watches();
        let (mut folders, mut is_exact) = (FxHashSet::default(), true);
        for _ in 0..MAX_EVENTS {
            let event = match reader.next() {
                Ok(event) => event,
                Err(Errno::AGAIN) if is_exact => return Changes::In(folders),
                Err(Errno::INTR) => continue,
                Err(_) => break,
            };
            is_exact &= !event.events().contains(ReadFlags::QUEUE_OVERFLOW);
            let Some(paths) = watches.get(&event.wd()) else { continue };
            // What happens to a folder happens to all below it, with no further event.
            is_exact &= event.file_name().is_some() && !event.events().contains(ReadFlags::ISDIR);
            folders.extend(paths.iter().cloned());
        }
        Changes::Unknown
    }

    fn watches(&self) -> MutexGuard<'_, Watches> {
        self.watches.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn describe(error: Errno) -> String {
    match error {
        Errno::NOSPC => "the limit fs.inotify.max_user_watches is reached".into(),
        Errno::MFILE => "the limit fs.inotify.max_user_instances is reached".into(),
        error => error.to_string(),
    }
}

/// Whether a folder is on a file system that reports every change, and moves a folder's times
/// whenever its list of names changes. Network and FUSE file systems promise neither.
pub(super) fn is_on_local_disk(location: &Path) -> bool {
    const EXT: u32 = 0xEF53;
    const BTRFS: u32 = 0x9123_683E;
    const XFS: u32 = 0x5846_5342;
    const F2FS: u32 = 0xF2F5_2010;
    const ZFS: u32 = 0x2FC1_2FC1;
    const TMPFS: u32 = 0x0102_1994;
    const OVERLAY: u32 = 0x794C_7630;
    rustix::fs::statfs(location).is_ok_and(|it| {
        matches!(it.f_type as u32, EXT | BTRFS | XFS | F2FS | ZFS | TMPFS | OVERLAY)
    })
}
