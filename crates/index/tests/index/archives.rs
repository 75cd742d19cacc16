//! Saving a snapshot on one machine and starting from it on another.

use std::fs;

use codeweft_index::{ARCHIVE_PATH, Error, Progress};

use crate::tree::{PROJECT, PROJECT_SOURCES, Tree, assert_same, refresh};

fn saved(tree: &Tree) -> Vec<u8> {
    fs::read(tree.open().save(None, &Progress::default()).unwrap().path).unwrap()
}

#[test]
fn the_same_tree_gives_the_same_bytes() {
    let first = saved(&Tree::of(PROJECT));
    let mut other = Tree::of(PROJECT);
    other.options.workers = Some(3);
    other.write("shop/pay.py", "def earlier(): pass\n");
    other.snapshot();
    PROJECT.iter().for_each(|(path, text)| other.write(path, text.replace('\n', "\r\n")));
    assert_eq!(saved(&other), first);
    // The first file is now part of the tree, and the facts are lost.
    fs::remove_dir_all(other.options.cache_dir.join("blobs")).unwrap();
    assert_eq!(saved(&other), first);
}

#[test]
fn a_clone_parses_only_what_differs() {
    let clone = Tree::of(PROJECT);
    clone.write(ARCHIVE_PATH, saved(&Tree::of(PROJECT)));
    clone.write("shop/pay.py", "def later(): pass\n");
    let loaded = clone.open().load(None, &Progress::default()).unwrap();
    assert_eq!(
        (loaded.covered as u64, loaded.files as u64),
        (PROJECT_SOURCES - 1, PROJECT_SOURCES)
    );
    let (snapshot, work) = refresh(&clone.open());
    assert_eq!(work.parsed, 1);
    assert_same(&snapshot, &clone.fresh(), "caught up");
}

#[test]
fn a_damaged_or_foreign_one_is_refused_with_nothing_lost() {
    let tree = Tree::of(PROJECT);
    let whole = saved(&tree);
    let stored = || tree.cache_files().iter().map(|it| fs::read(it).unwrap()).collect::<Vec<_>>();
    let before = stored();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    let foreign = saved(&Tree::of(&[("other.py", "def other(): pass\n")]));
    for bytes in [&flipped, &whole[..whole.len() - 1], &foreign, b"text", b""] {
        tree.write(ARCHIVE_PATH, bytes);
        assert!(matches!(
            tree.open().load(None, &Progress::default()),
            Err(Error::BadArchive { .. })
        ));
        assert_eq!(stored(), before);
    }
}

#[test]
fn saving_harms_no_other_file() {
    let tree = Tree::of(&[("m.py", "x = 1\n"), ("../other/keep", "")]);
    let save = |file: Option<&str>| tree.open().save(file.map(AsRef::as_ref), &Progress::default());
    assert!(matches!(save(Some("m.py")), Err(Error::WouldOverwrite(_))));
    std::os::unix::fs::symlink("../other", tree.root.join(".codeweft")).unwrap();
    assert!(matches!(save(None), Err(Error::OutsideRoot(_))));
    assert!(save(Some("../elsewhere/facts.zst")).unwrap().path.is_file());
}
