//! One file of blobs: their bytes, then an [`Entry`] for each in the order of the keys, then a
//! [`Footer`]. Each entry's checksum covers its key, so damage anywhere only makes a blob missing.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};
use zerocopy::little_endian::{U32, U64, U128};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use crate::{FORMAT_VERSION, OpenError, Pending};

pub(crate) const EXTENSION: &str = "pack";

const MAGIC: [u8; 8] = *b"weftpack";

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct Entry {
    key: U128,
    offset: U64,
    length: U32,
    checksum: U64,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct Footer {
    entry_count: U64,
    version: U32,
    magic: [u8; 8],
}

fn checksum(key: u128, bytes: &[u8]) -> u64 {
    xxh3_64_with_seed(bytes, key as u64 ^ (key >> 64) as u64)
}

pub(crate) struct Pack {
    pub(crate) path: PathBuf,
    map: Mmap,
}

impl Pack {
    pub(crate) fn open(path: PathBuf) -> Result<Self, OpenError> {
        let map = crate::map(&File::open(&path)?)?;
        let is_whole = Footer::ref_from_suffix(&map).is_ok_and(|(_, footer)| footer.magic == MAGIC);
        if is_whole { Ok(Self { path, map }) } else { Err(OpenError::Damaged) }
    }

    pub(crate) fn get(&self, key: u128) -> Option<&[u8]> {
        let entries = self.entries();
        self.bytes_of(&entries[entries.binary_search_by_key(&key, |entry| entry.key.get()).ok()?])
    }

    /// Every blob that is sound.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u128, &[u8])> {
        self.entries().iter().filter_map(|entry| Some((entry.key.get(), self.bytes_of(entry)?)))
    }

    /// A pack of another version has none, and ages out of the cache.
    fn entries(&self) -> &[Entry] {
        let entries = Footer::ref_from_suffix(&self.map).ok().and_then(|(rest, footer)| {
            let count = (footer.version == FORMAT_VERSION).then(|| footer.entry_count.get())?;
            <[Entry]>::ref_from_suffix_with_elems(rest, count as usize).ok()
        });
        entries.map_or(&[], |(_, entries)| entries)
    }

    fn bytes_of(&self, entry: &Entry) -> Option<&[u8]> {
        let bytes =
            self.map.get(entry.offset.get() as usize..)?.get(..entry.length.get() as usize)?;
        (entry.checksum == checksum(entry.key.get(), bytes)).then_some(bytes)
    }
}

pub(crate) struct PackWriter {
    out: BufWriter<Pending>,
    folder: PathBuf,
    entries: Vec<Entry>,
    length: u64,
}

impl PackWriter {
    pub(crate) fn create(folder: &Path) -> io::Result<Self> {
        crate::cache::create_cache_folder(folder)?;
        let out = BufWriter::with_capacity(256 << 10, Pending::create(folder)?);
        Ok(Self { out, folder: folder.to_owned(), entries: Vec::new(), length: 0 })
    }

    /// The bytes of the blobs so far.
    pub(crate) fn length(&self) -> u64 {
        self.length
    }

    pub(crate) fn add(&mut self, key: u128, bytes: &[u8]) -> io::Result<()> {
        self.entries.push(Entry {
            key: key.into(),
            offset: self.length.into(),
            length: u32::try_from(bytes.len()).map_err(io::Error::other)?.into(),
            checksum: checksum(key, bytes).into(),
        });
        self.length += bytes.len() as u64;
        self.out.write_all(bytes)
    }

    /// Publishes the pack, and gives its path.
    pub(crate) fn finish(mut self) -> io::Result<PathBuf> {
        self.entries.sort_unstable_by_key(|entry| entry.key.get());
        let entry_count = (self.entries.len() as u64).into();
        let footer = Footer { entry_count, version: FORMAT_VERSION.into(), magic: MAGIC };
        self.out.write_all(self.entries.as_bytes())?;
        self.out.write_all(footer.as_bytes())?;
        self.out.flush()?;
        let name = format!("{:016x}.{EXTENSION}", xxh3_64(self.entries.as_bytes()));
        let path = self.folder.join(name);
        self.out.get_ref().publish(&path)?;
        Ok(path)
    }
}
