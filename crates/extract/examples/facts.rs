//! Prints the facts of a file, or the speed and syntax errors of the front ends on a folder.
//!
//! `cargo run --release -p codeweft-extract --example facts -- PATH`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use codeweft_extract::{STACK_BYTES, dump, extract};
use codeweft_facts::Language;

fn main() -> io::Result<()> {
    let path = std::env::args_os().nth(1).ok_or_else(|| io::Error::other("give a path"))?;
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
    let report = worker.spawn(move || report(Path::new(&path)))?.join();
    report.map_err(|_| io::Error::other("a front end panicked"))?
}

fn report(root: &Path) -> io::Result<()> {
    let mut out = io::stdout().lock();
    let mut pending = vec![PathBuf::from(root)];
    let (mut files, mut bytes, mut references, mut spent) = (0, 0, 0, Duration::ZERO);
    while let Some(path) = pending.pop() {
        if path.is_dir() && (path == root || !path.is_symlink()) {
            pending.extend(path.read_dir()?.flatten().map(|entry| entry.path()));
            continue;
        }
        let Some(language) = Language::of_path(&path.to_string_lossy()) else { continue };
        let text = String::from_utf8_lossy(&std::fs::read(&path)?).into_owned();
        let started = Instant::now();
        let facts = extract(language, &text);
        spent += started.elapsed();
        if path == root {
            return out.write_all(dump(&facts).as_bytes());
        }
        if let Some(error) = &facts.error {
            writeln!(out, "{}:{}: {}", path.display(), error.line, error.message)?;
        }
        files += 1;
        bytes += text.len();
        references += facts.references.len();
    }
    let speed = bytes as f64 / 1e6 / spent.as_secs_f64();
    writeln!(out, "{files} files, {bytes} bytes, {references} references, {speed:.1} MB/s")
}
