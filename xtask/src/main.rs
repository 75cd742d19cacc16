//! The project's own commands, run as `cargo xtask`.

mod bench;

use std::env;
use std::process::ExitCode;

const USAGE: &str = "usage: cargo xtask bench [--runs N] FOLDER...";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let words: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match words[..] {
        ["bench", "--runs", runs, ref folders @ ..] => match runs.parse() {
            Ok(runs @ 1..) if !folders.is_empty() => bench::run(folders, runs),
            _ => Err(USAGE.into()),
        },
        ["bench", ref folders @ ..] if !folders.is_empty() => bench::run(folders, 3),
        _ => Err(USAGE.into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
