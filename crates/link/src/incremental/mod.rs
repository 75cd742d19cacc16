//! Links only the files that a change can affect, and carries the others' links over.
//!
//! Linking a file records its [`Needs`]: the files that it read and the names that it looked up,
//! found or not. It is linked again if it was edited, if its [setting](setting) is another, or if
//! a name that it looked up has changed in the [interface](interface) of a file that it read. A name
//! that it looked up in a table of all files counts wherever it changes. A change to a manifest links
//! everything.

mod changes;
mod interface;
pub(crate) mod recorder;
mod setting;

use codeweft_facts::{FileFacts, FileLinks};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::program::Program;
use crate::{Linked, edges};
use changes::Changes;
use setting::Setting;

/// An earlier result, with what has been edited since.
pub struct Earlier<'a> {
    /// The result.
    pub linked: Linked,
    /// The paths of the files that were linked then, in order.
    pub paths: Vec<&'a str>,
    /// Those of them whose facts are others now, with the old facts if they are still known.
    pub edited: Vec<(&'a str, Option<&'a FileFacts>)>,
}

/// What the links of one file were worked out from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Needs {
    #[serde(with = "steps")]
    files: Vec<u32>,
    #[serde(with = "steps")]
    keys: Vec<u32>,
    setting: Setting,
}

/// What a result says of the whole tree.
#[derive(Clone, Serialize, Deserialize)]
pub struct Memory {
    /// A hash of the manifests and of the stubs in use.
    ground: u64,
    /// The identity of each name space with the key of its name, in order.
    namespaces: Vec<(u64, u32)>,
}

pub(crate) fn link(program: &Program<'_>, earlier: Option<Earlier<'_>>) -> Linked {
    let tree = program.tree;
    let manifests: Vec<_> = tree.manifests(|_| true).map(|it| (it.path, it.text)).collect();
    let mut namespaces: Vec<_> = program.namespaces.identities().collect();
    namespaces.sort_unstable();
    let ground = interface::hash_of((manifests, tree.len() - tree.project_files()));
    let (memory, packages) = (Memory { ground, namespaces }, program.packages());
    let settings = program.for_files((0..tree.project_files()).into_par_iter(), Setting::of_home);

    let mut results: Vec<Option<(FileLinks, Needs)>> = vec![None; settings.len()];
    if let Some(earlier) =
        earlier.filter(|it| it.linked.memory.ground == ground && it.linked.packages == packages)
    {
        let changes = Changes::since(&earlier, tree, &settings, &memory);
        let old = earlier.linked.files.into_par_iter().zip(earlier.linked.needs).enumerate();
        let kept = old.filter_map(|(file, (links, needs))| changes.carry_over(file, links, needs));
        for (file, links, needs) in kept.collect::<Vec<_>>() {
            results[file as usize] = Some((links, needs));
        }
    }

    let due: Vec<u32> =
        (0..tree.project_files()).filter(|&it| results[it as usize].is_none()).collect();
    let linked = program.for_files(due.par_iter().copied(), |eval| {
        let (links, mut files, keys) = recorder::recording(|| edges::link_file(eval));
        files.retain(|&file| !eval.tree.is_stub(file));
        (links, Needs { files, keys, ..Needs::default() })
    });
    due.iter().zip(linked).for_each(|(&file, result)| results[file as usize] = Some(result));
    let results = results.into_iter().flatten().zip(settings);
    let (files, needs) =
        results.map(|((links, needs), setting)| (links, Needs { setting, ..needs })).unzip();
    Linked { files, packages, needs, memory, redone: due.len() }
}

/// Stores ascending numbers as the steps between them, which are short.
mod steps {
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(numbers: &[u32], out: S) -> Result<S::Ok, S::Error> {
        let before = |at: usize| at.checked_sub(1).map_or(0, |at| numbers[at]);
        out.collect_seq((0..numbers.len()).map(|at| numbers[at] - before(at)))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u32>, D::Error> {
        let mut numbers = Vec::<u32>::deserialize(from)?;
        (1..numbers.len()).for_each(|at| numbers[at] = numbers[at].wrapping_add(numbers[at - 1]));
        Ok(numbers)
    }
}
