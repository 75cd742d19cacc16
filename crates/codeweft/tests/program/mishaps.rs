//! Processes that are killed, crowd each other or run out of disk, and edits in quick succession.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::project::Project;
use crate::server::Server;

const MODULES: usize = 40;

fn chain() -> Project {
    let project = Project::new("");
    (0..MODULES).for_each(|number| write_module(&project, number, 0));
    project
}

/// A module whose functions call those of the next. Each edition has another graph.
fn write_module(project: &Project, number: usize, edition: usize) {
    let next = (number + 1) % MODULES;
    let functions = (0..30).map(|it| format!("def f{it}():\n    return m{next}.f{it}()\n"));
    let text = format!("import m{next}\nEDITION = {edition}\n{}", functions.collect::<String>());
    project.write(&format!("m{number}.py"), text);
}

fn cache(project: &Project) -> PathBuf {
    project.home().with_file_name("cache")
}

fn fresh_digest(project: &Project) -> Value {
    let cache = tempfile::tempdir().unwrap();
    let mut command = project.command(&["index", "--json"]);
    answer(command.env("CODEWEFT_CACHE_DIR", cache.path()))["digest"].take()
}

#[track_caller]
fn answer(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn has_leftovers(folder: &Path) -> bool {
    fs::read_dir(folder).into_iter().flatten().map(Result::unwrap).any(|entry| {
        entry.file_name().to_string_lossy().contains("pending") || has_leftovers(&entry.path())
    })
}

#[test]
fn a_kill_at_any_point_leaves_a_sound_index_and_no_litter() {
    const POINTS: u32 = 24;
    let project = chain();
    // The clock only spreads the kills over a run. No outcome depends on it.
    let started = Instant::now();
    project.text(&["index"]);
    let whole_run = started.elapsed();
    for point in 0..POINTS {
        write_module(&project, 0, point as usize + 1);
        if point % 2 == 0 {
            fs::remove_dir_all(cache(&project)).unwrap();
        }
        let mut indexer = project.command(&["index"]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run * point / POINTS);
        indexer.kill().unwrap();
        indexer.wait().unwrap();
        let status = project.json(&["status"]);
        assert_eq!((&status["digest"], &status["notes"]), (&fresh_digest(&project), &Value::Null));
        assert!(!has_leftovers(&cache(&project)));
    }
}

#[test]
fn eight_processes_write_index_and_read_at_once() {
    let project = chain();
    let work = |worker: usize| {
        for round in 0..5 {
            let name = format!("w{worker}_{round}");
            project.write(&format!("w{worker}.py"), format!("def {name}():\n    pass\n"));
            let read = project.json(&["read", &name]);
            assert_eq!((&read["results"][0]["name"], &read["notes"]), (&json!(name), &Value::Null));
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|worker| drop(scope.spawn(move || work(worker)))));
    assert_eq!(project.json(&["index"])["digest"], fresh_digest(&project));
    assert_eq!(project.json(&["audit", "index"]), json!({ "sound": true, "findings": [] }));
    assert!(!has_leftovers(&cache(&project)));
}

/// A limit on the size of files fails writes part of the way through, as a full disk does.
#[test]
#[cfg(unix)]
fn a_full_disk_costs_neither_the_answer_nor_the_old_index() {
    let project = chain();
    for (edition, blocks) in [0, 1, 16, 0, 1, 16].into_iter().enumerate() {
        if edition >= 3 {
            project.text(&["index"]);
        }
        write_module(&project, 0, edition + 1);
        let plain = project.command(&["index", "--json"]);
        let mut limited = Command::new("sh");
        limited.arg("-c").arg(format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\"")).arg("sh");
        limited.arg(plain.get_program()).args(plain.get_args()).current_dir(project.root());
        limited.env_clear().envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let answered = answer(&mut limited);
        assert_eq!(answered["digest"], fresh_digest(&project));
        assert!(answered["notes"][0].as_str().unwrap().contains("could not be stored"));
        assert!(!has_leftovers(&cache(&project)));
        let stored = project.json(&["projects"])["projects"][0]["files"].clone();
        assert_eq!(stored, if edition >= 3 { json!(MODULES) } else { Value::Null });
    }
    let status = project.json(&["status"]);
    assert_eq!((&status["digest"], &status["notes"]), (&fresh_digest(&project), &Value::Null));
}

#[test]
fn a_thousand_answers_each_follow_the_write_before() {
    let project = Project::new("//- lib.py\ndef target(number):\n    pass\n");
    let mut server = Server::ready(&mut project.command(&["serve"]));
    let mut path = "app.py".to_owned();
    for round in 1000..2000 {
        // Every edition has the same size, and most are written within one tick of the clock.
        let padding = "\n".repeat(round % 3);
        let text =
            format!("from lib import target\n{padding}def f{round}():\n    target({round})\n");
        let text = text + &"\n".repeat(2 - round % 3);
        match round % 10 {
            3 => {
                project.write("saved.tmp", text);
                fs::rename(project.root().join("saved.tmp"), project.root().join(&path)).unwrap();
            }
            7 => {
                fs::remove_file(project.root().join(&path)).unwrap();
                path = format!("new{round}/deep/app.py");
                project.write(&path, text);
            }
            _ => project.write(&path, text),
        }
        let (uses, _) = server.call("uses", json!({ "target": "target", "kind": "call" }));
        let words: Vec<_> = uses.lines().skip(1).flat_map(str::split_whitespace).collect();
        let (line, caller, call) = (3 + round % 3, format!("f{round}"), format!("target({round})"));
        assert_eq!(words[..3], [&path, &line.to_string(), &caller], "{uses}");
        assert!(uses.ends_with(&call) && uses.matches("target(").count() == 1, "{uses}");
    }
}
