//! Locks that the system releases when their process ends, however it ends.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

/// An exclusive lock, held until it is dropped. It saves duplicate work; integrity never rests on it.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Takes the lock of a folder, unless someone holds it.
    pub(crate) fn try_take(folder: &Path) -> io::Result<Option<Self>> {
        let file =
            File::options().create(true).append(true).read(true).open(folder.join("lock"))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child process that is being started shares the descriptor.
        let _ = self.0.unlock();
    }
}
