//! Lists `stubs/<family>/<name>.stub` for embedding, so that adding a stub needs no code.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=stubs");
    let mut paths = Vec::new();
    for folder in fs::read_dir(PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("stubs"))? {
        for file in fs::read_dir(folder?.path())? {
            paths.push(file?.path());
        }
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "stub"));
    paths.sort();

    let mut table = String::from("[\n");
    for path in &paths {
        let family = path.parent().and_then(|folder| folder.file_name()).unwrap_or_default();
        let name = path.file_stem().unwrap_or_default();
        let relative = format!("/stubs/{}/{}.stub", family.display(), name.display());
        let text = format!("include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {relative:?}))");
        writeln!(table, "Stub::new({family:?}, {name:?}, {text}),")?;
    }
    table.push(']');
    let source = format!("static STUBS: [Stub; {}] = {table};", paths.len());
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("stubs.rs"), source)?)
}
