//! Telling from its metadata alone that a file has not changed.

use std::fs::Metadata;
use std::num::NonZeroU64;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// The coarsest tick of a clock that gives fractions of a second, and of one that does not.
const FINE_TICK: Duration = Duration::from_millis(25);
const COARSE_TICK: Duration = Duration::from_secs(3);

/// A hash of a file's size, times and inode. A file that was changed within the current tick of the
/// clock could change again and keep all of those, so its stamp is *unsettled*: it vouches for nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp(Option<NonZeroU64>);

impl Stamp {
    pub(crate) const UNSETTLED: Self = Self(None);

    /// `now` was taken before `metadata`, and the content is read after it.
    pub(crate) fn of(metadata: &Metadata, now: SystemTime) -> Self {
        let since_epoch = |time: SystemTime| time.duration_since(UNIX_EPOCH).unwrap_or_default();
        let now = since_epoch(now);
        let modified = metadata.modified().map_or(now, since_epoch);
        let changed = changed(metadata).unwrap_or(modified);
        let tick = |time: Duration| if time.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
        // Archives bring modification times of the future. Any write would replace such a time.
        if now.saturating_sub(changed) < tick(changed) || now.abs_diff(modified) < tick(modified) {
            return Self::UNSETTLED;
        }
        let (modified, changed) = (modified.as_nanos() as u64, changed.as_nanos() as u64);
        let fields =
            [metadata.len(), modified, changed, identity(metadata).1].map(u64::to_le_bytes);
        Self(NonZeroU64::new(xxhash_rust::xxh3::xxh3_64(fields.as_flattened())))
    }

    /// Whether the content is what it was when `earlier` was taken.
    pub(crate) fn vouches_for(self, earlier: Self) -> bool {
        self == earlier && self != Self::UNSETTLED
    }
}

use system::changed;
pub(crate) use system::identity;
pub(super) use system::is_hard_linked;

#[cfg(unix)]
mod system {
    use std::fs::Metadata;
    use std::os::unix::fs::MetadataExt;
    use std::time::Duration;

    /// The time of the last change, which unlike the modification time cannot be set back.
    pub(super) fn changed(metadata: &Metadata) -> Option<Duration> {
        Some(Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec() as u32))
    }

    /// The device and the inode.
    pub(crate) fn identity(metadata: &Metadata) -> (u64, u64) {
        (metadata.dev(), metadata.ino())
    }

    pub(crate) fn is_hard_linked(metadata: &Metadata) -> bool {
        metadata.nlink() > 1
    }
}

#[cfg(not(unix))]
mod system {
    use std::fs::Metadata;
    use std::time::Duration;

    pub(super) fn changed(_: &Metadata) -> Option<Duration> {
        None
    }

    pub(crate) fn identity(_: &Metadata) -> (u64, u64) {
        (0, 0)
    }

    pub(crate) fn is_hard_linked(_: &Metadata) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_vouches_only_once_its_tick_has_passed() {
        let metadata = tempfile::tempfile().unwrap().metadata().unwrap();
        let written = metadata.modified().unwrap();
        let [early, late] =
            [0, 10].map(|it| Stamp::of(&metadata, written + Duration::from_secs(it)));
        assert!(!early.vouches_for(early) && !late.vouches_for(early));
        assert!(late.vouches_for(late));
    }
}
