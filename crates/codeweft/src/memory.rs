//! Gives the memory that indexing has freed back to the system.
//!
//! The allocator does so only in the course of later allocations, and an idle server makes none.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// Long enough for the indexer's threads to have ended, and for a burst of edits to reuse the memory.
const DELAY: Duration = Duration::from_secs(1);

static IS_DUE: AtomicBool = AtomicBool::new(false);

pub(crate) fn release_soon() {
    if !IS_DUE.swap(true, Ordering::Relaxed) {
        let started = std::thread::Builder::new().spawn(|| {
            std::thread::sleep(DELAY);
            IS_DUE.store(false, Ordering::Relaxed);
            release();
        });
        IS_DUE.fetch_and(started.is_ok(), Ordering::Relaxed);
    }
}

#[expect(unsafe_code, reason = "the allocator offers this only through its C interface")]
fn release() {
    // SAFETY: neither function has preconditions, and any thread may call them at any time.
    unsafe {
        // Collecting does nothing on a thread that has not allocated yet.
        libmimalloc_sys::mi_thread_init();
        libmimalloc_sys::mi_collect(true);
    }
}
