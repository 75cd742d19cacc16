//! After any edits, an index that followed them equals a fresh one.
//!
//! For a longer run on a copy of a real tree, set `CODEWEFT_TEST_TREE` to its folder, and
//! `CODEWEFT_TEST_SEEDS` to the number of sequences.

use std::path::{Path, PathBuf};
use std::{env, fs};

use codeweft_index::{Index, Options};
use fastrand::Rng;

use crate::tree::{PROJECT, Tree, assert_same, files_under, refresh};

const STEPS: usize = 25;

#[test]
fn incremental_equals_fresh() {
    let seeds = env::var("CODEWEFT_TEST_SEEDS").map_or(6, |it| it.parse().unwrap());
    for seed in 0..seeds {
        let tree = starting_tree();
        let open = |watch, cache: &str| {
            let cache_dir = tree.outside.path().join(cache);
            Index::open(
                &tree.root,
                Options { watch, workers: Some(1 + seed % 4), ..Options::new(cache_dir) },
            )
        };
        // Half of the sequences share one cache, so that each index starts from the others' work.
        let caches = if seed % 2 == 0 { ["a", "b", "c"] } else { ["a"; 3] };
        let (watching, scanning) =
            (open(true, caches[0]).unwrap(), open(false, caches[1]).unwrap());
        let mut editor = Editor { tree: &tree, rng: Rng::with_seed(seed), history: Vec::new() };
        for step in 0..STEPS {
            let edits: Vec<String> = (0..editor.rng.usize(1..4)).map(|_| editor.edit()).collect();
            let wanted = tree.fresh();
            let one_shot = open(false, caches[2]).unwrap();
            for (index, name) in
                [(&watching, "watching"), (&scanning, "scanning"), (&one_shot, "new")]
            {
                let step = format!("seed {seed}, step {step}, {name} index, after {edits:?}");
                assert_same(&refresh(index).0, &wanted, &step);
            }
        }
    }
}

fn starting_tree() -> Tree {
    let Some(source) = env::var_os("CODEWEFT_TEST_TREE") else { return Tree::of(PROJECT) };
    let tree = Tree::of(&[]);
    for file in files_under(Path::new(&source)) {
        tree.write(file.strip_prefix(&source).unwrap(), fs::read(&file).unwrap());
    }
    tree
}

struct Editor<'t> {
    tree: &'t Tree,
    rng: Rng,
    /// Earlier contents, to revert to.
    history: Vec<(PathBuf, Vec<u8>)>,
}

impl Editor<'_> {
    /// Makes one change, and describes it.
    fn edit(&mut self) -> String {
        let files = files_under(&self.tree.root);
        let [file, other] = [(); 2].map(|()| self.rng.choice(&files).unwrap().as_path());
        let (folder, name) = (file.parent().unwrap(), file.file_name().unwrap());
        let bytes = fs::read(file).unwrap();
        let text = String::from_utf8_lossy(&bytes).into_owned();
        self.history.push((file.to_owned(), bytes));
        let new_folder = other.with_file_name(format!("new{}", self.history.len()));
        let what = match self.rng.u32(0..12) {
            0 if files.len() > 8 => fs::remove_file(file).map(|()| "delete"),
            1 => fs::rename(file, other.with_file_name(name)).map(|()| "move"),
            2 if !new_folder.starts_with(folder) => {
                fs::rename(folder, new_folder).map(|()| "move folder")
            }
            3 => Ok(self.writing("copy", &new_folder.join(name), text)),
            4 => {
                let (path, bytes) = &self.history[self.rng.usize(..self.history.len())];
                Ok(self.writing("revert", path, bytes))
            }
            5 => {
                let rules = [".gitignore", ".codeweftignore"][self.rng.usize(..2)];
                let rule = format!("{}{}\n", ["", "!"][self.rng.usize(..2)], name.display());
                let place = [folder, &self.tree.root][self.rng.usize(..2)].join(rules);
                Ok(self.writing("ignore", &place, rule))
            }
            6 => {
                let broken = &text[..text.floor_char_boundary(self.rng.usize(..=text.len()))];
                Ok(self.writing("cut", file, broken))
            }
            7 => {
                self.tree.write("../saved", self.shuffled(&text));
                fs::rename(self.tree.root.join("../saved"), file).map(|()| "save by renaming")
            }
            8 | 9 => {
                let renamed = self.renamed(&text);
                Ok(self.writing("rename a word in", file, renamed))
            }
            _ => {
                let shuffled = self.shuffled(&text);
                Ok(self.writing("move a line in", file, shuffled))
            }
        };
        format!("{} {}", what.unwrap(), file.strip_prefix(&self.tree.root).unwrap().display())
    }

    fn writing(&self, what: &'static str, path: &Path, bytes: impl AsRef<[u8]>) -> &'static str {
        self.tree.write(path, bytes);
        what
    }

    /// The text with one word spelt backwards, which keeps its size.
    fn renamed(&mut self, text: &str) -> String {
        let words = text.split(|it: char| !it.is_alphabetic()).filter(|word| word.len() > 2);
        let word = self.rng.choice(words.collect::<Vec<_>>()).unwrap_or("none");
        text.replace(word, &word.chars().rev().collect::<String>())
    }

    /// The text with one line moved, doubled or lost.
    fn shuffled(&mut self, text: &str) -> String {
        let mut lines: Vec<&str> = text.split('\n').collect();
        let at = self.rng.usize(..lines.len());
        let line = lines.remove(at);
        for _ in 0..self.rng.usize(..3) {
            lines.insert(self.rng.usize(..=lines.len()), line);
        }
        lines.join("\n")
    }
}
