//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const PREFIX: &str = ".codeweft-pending-";

/// A file that is being written under a temporary name. Dropping it removes it. Its writer holds a
/// lock on it, so what a killed process left can be told from work in progress, and is swept.
#[derive(Debug)]
pub struct Pending {
    file: File,
    path: PathBuf,
}

impl Pending {
    /// Starts a file in `folder`, which must exist.
    pub fn create(folder: &Path) -> io::Result<Self> {
        sweep(folder);
        loop {
            let unique = RandomState::new().hash_one(std::process::id());
            let path = folder.join(format!("{PREFIX}{unique:016x}"));
            let file = File::options().read(true).write(true).create_new(true).open(&path)?;
            // Where locks are not supported, nothing is swept either.
            let _ = file.lock();
            // A sweep may have come between the two steps.
            if path.try_exists()? {
                return Ok(Self { file, path });
            }
        }
    }

    /// Replaces `target`, in the same folder, with what was written.
    pub fn publish(&self, target: &Path) -> io::Result<()> {
        fs::rename(&self.path, target)
    }

    /// The open file.
    pub fn file(&self) -> &File {
        &self.file
    }
}

impl Write for Pending {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Removes the pending files of `folder` whose writers are gone.
pub(crate) fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}
