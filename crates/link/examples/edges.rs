//! Links a folder and prints how many of one language's calls resolve, with samples to check.
//!
//! `cargo run --release -p codeweft-link --example edges -- FOLDER LANGUAGE [SAMPLES]`

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::{env, fs};

use codeweft_extract::{STACK_BYTES, extract};
use codeweft_facts::{Confidence, EdgeKind, FileFacts, Language, ReferenceKind, StrId, name_key};
use codeweft_link::{Manifest, SourceFile, is_manifest, link};
use rayon::prelude::*;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [root, language, rest @ ..] = &arguments[..] else {
        return Err("give a folder and a language".into());
    };
    let samples = rest.first().map_or(Ok(0), |count| count.parse())?;
    let mut texts = Vec::new();
    read_folder(Path::new(root), "", &mut texts)?;
    texts.sort();
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    Ok(pool.install(|| report(&texts, language, samples))?)
}

fn read_folder(folder: &Path, prefix: &str, texts: &mut Vec<(String, String)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            read_folder(&entry.path(), &format!("{path}/"), texts)?;
        } else if entry.file_type()?.is_file()
            && (Language::of_path(&path).is_some() || is_manifest(&path))
        {
            let text = String::from_utf8_lossy(&fs::read(entry.path())?).replace('\u{feff}', "");
            texts.push((path, text));
        }
    }
    Ok(())
}

fn report(texts: &[(String, String)], language: &str, samples: usize) -> io::Result<()> {
    let parsed: Vec<(&str, &str, FileFacts)> = (texts.par_iter())
        .filter_map(|(path, text)| {
            Some((&**path, &**text, extract(Language::of_path(path)?, text)))
        })
        .collect();
    let files: Vec<SourceFile<'_>> =
        parsed.iter().map(|(path, _, facts)| SourceFile { path, facts }).collect();
    let manifests = texts.iter().filter(|(path, _)| is_manifest(path));
    let manifests: Vec<Manifest<'_>> =
        manifests.map(|(path, text)| Manifest { path, text }).collect();
    let linked = link(&files, &manifests, extract);

    let (mut calls, mut outside, mut edges, mut unresolved, mut broken) =
        (0, 0, vec![], vec![], vec![]);
    for ((path, text, facts), links) in parsed.iter().zip(&linked.files) {
        if facts.language.name() != language {
            continue;
        }
        let lines: Vec<&str> = text.lines().collect();
        let site = |line: u32, name: StrId| {
            let source = lines.get(line as usize - 1).map_or("", |it| it.trim());
            format!("{path}:{line} `{}` in {source:.140}", &facts[name])
        };
        calls += facts.references.iter().filter(|it| it.kind == ReferenceKind::Call).count();
        outside += links.outside_calls as usize;
        broken.extend(facts.error.iter().map(|error| format!("{path}:{}", error.line)));
        for edge in links
            .edges
            .iter()
            .filter(|it| it.kind == EdgeKind::Call && it.confidence != Confidence::Guess)
        {
            let SourceFile { path, facts } = files[edge.target.file as usize];
            let target = &facts[edge.target.symbol];
            let (line, signature) = (target.name_line, &facts[target.signature]);
            edges.push(format!(
                "{}\n    -> {path}:{line} {signature:.140}",
                site(edge.line, edge.name)
            ));
        }
        let sites = links.unresolved.iter().map(|&position| facts.references[position as usize]);
        unresolved.extend(
            sites.filter(|it| it.kind == ReferenceKind::Call).map(|it| site(it.line, it.name)),
        );
    }

    let mut out = io::stdout().lock();
    for (label, all) in
        [("edge", &mut edges), ("unresolved", &mut unresolved), ("syntax error", &mut broken)]
    {
        // Ordering by a hash draws the same sample each time.
        all.sort_by_key(|line| name_key(line));
        all.iter().take(samples).try_for_each(|line| writeln!(out, "{label} {line}"))?;
    }
    let (unresolved, broken) = (unresolved.len(), broken.len());
    let (inside, share) =
        (calls - outside - unresolved, 100.0 * (calls - unresolved) as f64 / calls.max(1) as f64);
    writeln!(out, "{calls} calls: {inside} inside, {outside} outside, {unresolved} unresolved")?;
    writeln!(out, "{share:.1}% resolved; {broken} files with a syntax error")
}
