//! A scratch tree with its own home and cache, and the program run in it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use expect_test::Expect;
use serde_json::Value;
use tempfile::TempDir;

/// A small service with an interface, a callback, a test and a file that is not code.
pub(crate) const COURIER: &str = r#"
//- src/transport.ts
export interface Transport {
  send(parcel: string): void;
}
//- src/retry.ts
/** How long to wait. */
export function nextDelay(attempt: number) {
  return 200 * 2 ** attempt;
}
//- src/courier.ts
import { nextDelay } from "./retry";
import { Transport } from "./transport";

export class Courier implements Transport {
  tries = 0;
  send(parcel: string) {
    nextDelay(this.tries);
  }
}
//- src/outbox.ts
import { Courier } from "./courier";
import { Transport } from "./transport";

export class Outbox {
  courier = new Courier();
  flush() {
    this.courier.send("next");
  }
  start(parcels: string[]) {
    parcels.forEach(this.courier.send);
  }
}
export function forward(transport: Transport) {
  transport.send("parcel");
}
export function main() {
  new Outbox().flush();
}
//- test/courier.test.ts
import { Courier } from "../src/courier";

it("retries on 503", () => {
  new Courier().send("box");
});
//- README.md
A Courier can send parcels.
"#;

pub(crate) struct Project {
    folder: TempDir,
}

impl Project {
    /// `files` holds each file after a line `//- path`.
    pub(crate) fn new(files: &str) -> Self {
        let project = Self { folder: TempDir::new().unwrap() };
        fs::create_dir_all(project.root().join(".git")).unwrap();
        fs::create_dir(project.home()).unwrap();
        for file in files.split("//- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap();
            project.write(path, text);
        }
        project
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.folder.path().join("tree")
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub(crate) fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    /// Acts as another process in the middle of the tree's first index, until the file is dropped.
    pub(crate) fn stall_indexing(&self) -> File {
        self.text(&["index"]);
        let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
        let index = entries(&self.cache().join("projects")).find(|it| it.is_dir()).unwrap();
        entries(&index)
            .filter(|it| !it.ends_with("lock"))
            .for_each(|it| fs::remove_file(it).unwrap());
        let lock = File::open(index.join("lock")).unwrap();
        lock.lock().unwrap();
        lock
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_codeweft"));
        command.args(arguments).current_dir(self.root()).env_clear();
        command.envs(std::env::vars_os().filter(|(name, _)| name == "PATH"));
        command.env("HOME", self.home()).env("USERPROFILE", self.home());
        command.env("CODEWEFT_CACHE_DIR", self.cache());
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// What a command prints, which must succeed in silence.
    #[track_caller]
    pub(crate) fn text(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{arguments:?}");
        assert_eq!(output.status.code(), Some(0), "{arguments:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// Compares a session: each command, what it prints, and its status unless that is 0.
    #[track_caller]
    pub(crate) fn check(&self, commands: &[&[&str]], expected: Expect) {
        let mut session = String::new();
        for arguments in commands {
            let Output { status, stdout, stderr } = self.run(arguments);
            session += &format!("$ {}\n", arguments.join(" "));
            session += &String::from_utf8([stdout, stderr].concat()).unwrap();
            if !status.success() {
                session += &format!("[exit {}]\n", status.code().unwrap());
            }
        }
        let real_root = self.root().canonicalize().unwrap();
        expected.assert_eq(&session.replace(text_of(&real_root), "ROOT"));
    }
}

pub(crate) fn text_of(path: &Path) -> &str {
    path.to_str().unwrap()
}
