//! Times a cold index of some folders by codeweft and by its fastest peer, in turn.

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PEER: &str = "@colbymchenry/codegraph@1.6.1";

/// Wall seconds, CPU seconds, peak megabytes, and megabytes of index.
type Figures = [f64; 4];

pub(crate) fn run(folders: &[&str], runs: usize) -> Result<()> {
    let target = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target");
    let (ours, peer) = (build_codeweft(&target)?, install_peer(&target)?);
    let mut out = io::stdout().lock();
    writeln!(out, "| Tree | Tool | Wall, s | CPU, s | Peak memory, MB | Index, MB |")?;
    writeln!(out, "|---|---|---|---|---|---|")?;
    for folder in folders.iter().map(Path::new) {
        let (mut own_runs, mut peer_runs) = (Vec::new(), Vec::new());
        for _ in 0..runs {
            own_runs.push(index(
                folder,
                Command::new(&ours).args(["index", "--root", "."]),
                "cache",
            )?);
            peer_runs.push(index(
                folder,
                Command::new(&peer).args(["init", "--yes"]),
                "tree/.codegraph",
            )?);
        }
        let (own, theirs) = (medians(&own_runs), medians(&peer_runs));
        let ratios = std::array::from_fn(|at| theirs[at] / own[at]);
        let name = folder.file_name().unwrap_or_default().display();
        for (tool, [wall, cpu, memory, size]) in
            [("codeweft", own), ("codegraph", theirs), ("ratio", ratios)]
        {
            writeln!(out, "| {name} | {tool} | {wall:.2} | {cpu:.2} | {memory:.1} | {size:.1} |")?;
        }
    }
    Ok(())
}

/// The program that `CODEWEFT` names, or else a release build.
fn build_codeweft(target: &Path) -> Result<PathBuf> {
    if let Some(program) = env::var_os("CODEWEFT") {
        return Ok(fs::canonicalize(program)?);
    }
    let mut build = Command::new(env!("CARGO"));
    finish(
        build.args(["build", "--release", "--package", "codeweft", "--target-dir"]).arg(target),
    )?;
    Ok(target.join("release/codeweft"))
}

fn install_peer(target: &Path) -> Result<PathBuf> {
    let folder = target.join("peer");
    finish(Command::new("npm").args(["install", "--silent", PEER, "--prefix"]).arg(&folder))?;
    Ok(folder.join("node_modules/.bin/codegraph"))
}

fn finish(command: &mut Command) -> Result<()> {
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{command:?} failed: {status}").into()),
        Err(error) => Err(format!("{command:?} could not start: {error}").into()),
    }
}

/// Runs an indexer in a fresh copy of a folder, with an empty home and cache.
fn index(folder: &Path, indexer: &mut Command, stored_in: &str) -> Result<Figures> {
    let scratch = tempfile::tempdir()?;
    let place = |name: &str| scratch.path().join(name);
    finish(Command::new("cp").arg("-Rp").arg(folder.join(".")).arg(place("tree")))?;
    fs::create_dir(place("home"))?;
    indexer.current_dir(place("tree")).stdin(Stdio::null()).stdout(Stdio::null());
    indexer.env("HOME", place("home")).env("CODEWEFT_CACHE_DIR", place("cache"));
    indexer.env("DO_NOT_TRACK", "1").env("CODEGRAPH_NO_DAEMON", "1");

    let start = Instant::now();
    let used = indexer.spawn()?.wait4()?;
    let wall = start.elapsed().as_secs_f64();
    if !used.status.success() {
        return Err(format!("{indexer:?} failed: {}", used.status).into());
    }
    let cpu = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Ok([wall, cpu, used.rusage.maxrss as f64 / 1e6, bytes_under(&place(stored_in))? as f64 / 1e6])
}

fn bytes_under(path: &Path) -> io::Result<u64> {
    let metadata = path.symlink_metadata()?;
    if !metadata.is_dir() {
        return Ok(metadata.len());
    }
    fs::read_dir(path)?.map(|entry| bytes_under(&entry?.path())).sum()
}

fn medians(runs: &[Figures]) -> Figures {
    std::array::from_fn(|at| {
        let mut column: Vec<f64> = runs.iter().map(|run| run[at]).collect();
        column.sort_by(f64::total_cmp);
        column[column.len() / 2]
    })
}
