//! Linking from the last generation's links, which are kept with it for that purpose.

use codeweft_facts::FileFacts;
use codeweft_link::{Earlier, Linked, Manifest, SourceFile};
use rayon::prelude::*;

use crate::blob;
use crate::load::{Item, Loader};

/// The fastest level. The links are written with every generation, and read at most once.
const COMPRESSION: i32 = -1;

/// Each linked file's path with the key of its facts, ordered by path.
type Sources<Path> = Vec<(Path, u128)>;

/// Links fully loaded items. `stored` is what [`encode`] made of an earlier result.
pub(crate) fn link(items: &[Item], stored: Option<&[u8]>, loader: &Loader<'_>) -> Linked {
    let files = items
        .iter()
        .filter_map(|item| Some(SourceFile { path: &item.path, facts: &item.parsed.as_ref()?.0 }));
    let manifests = items
        .iter()
        .filter_map(|item| Some(Manifest { path: &item.path, text: item.manifest.as_ref()? }));
    let (files, manifests): (Vec<_>, Vec<_>) = (files.collect(), manifests.collect());
    let Some((before, linked)) = stored.and_then(decode) else {
        return codeweft_link::link(&files, &manifests, codeweft_extract::extract);
    };
    let now = sources(items);
    let is_edited = |(path, key): &&(String, u128)| {
        now.binary_search_by_key(&path.as_str(), |it| it.0).is_ok_and(|at| now[at].1 != *key)
    };
    let old_facts = |(path, key): &'_ (String, u128)| (path.clone(), loader.facts(*key));
    let edited: Vec<(String, Option<FileFacts>)> =
        before.par_iter().filter(is_edited).map(old_facts).collect();
    let earlier = Earlier {
        linked,
        paths: before.iter().map(|(path, _)| path.as_str()).collect(),
        edited: edited.iter().map(|(path, facts)| (path.as_str(), facts.as_ref())).collect(),
    };
    codeweft_link::relink(&files, &manifests, codeweft_extract::extract, Some(earlier))
}

/// Empty if that fails, which only makes the next link a full one.
pub(crate) fn encode(items: &[Item], linked: &Linked) -> Vec<u8> {
    let plain = postcard::to_stdvec(&(sources(items), linked)).unwrap_or_default();
    zstd::bulk::compress(&plain, COMPRESSION).unwrap_or_default()
}

fn decode(stored: &[u8]) -> Option<(Sources<String>, Linked)> {
    postcard::from_bytes(&zstd::decode_all(stored).ok()?).ok()
}

fn sources(items: &[Item]) -> Sources<&str> {
    let parsed = items.iter().filter(|item| item.parsed.is_some());
    parsed.map(|item| (item.path.as_str(), blob::key(&item.entry).unwrap_or(0))).collect()
}
