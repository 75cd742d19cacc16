//! The records of the graph's buffer, and the sections that hold them.
//!
//! The buffer is a [`Header`] and then each [`Section`] in turn. Numbers are little-endian and
//! nothing needs alignment.

use zerocopy::little_endian::{U16, U32, U64, U128};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// Changes with the layout of the buffer.
pub const FORMAT_VERSION: u32 = 2;

/// Stands for no symbol.
pub(crate) const NONE: u32 = u32::MAX;

/// The confidence of an edge that is exact because an imported index says so.
pub(crate) const IMPORTED: u8 = 3;

#[derive(Clone, Copy)]
pub(crate) enum Section {
    /// Strings, each after its length in two bytes, file by file. Each file's first is empty.
    Strings,
    Files,
    Nodes,
    /// Ordered by source, then position in the text.
    Edges,
    /// For each node and one more, where its edges start.
    OutgoingStarts,
    /// Positions in `Edges`, ordered by target.
    Incoming,
    IncomingStarts,
    /// [`Keyed`] nodes, by the key of their name.
    Names,
    /// [`Keyed`] nodes that are written outside the type they belong to, by that type.
    Extensions,
    /// Ordered by owner.
    Unresolved,
    /// [`Keyed`] positions in `Unresolved`, by the key of the name.
    UnresolvedNames,
    /// The packages, in postcard's encoding.
    Packages,
    /// One for each file. They are outside the digest, since any comment changes them.
    ContentHashes,
}

pub(crate) const SECTION_COUNT: usize = Section::ContentHashes as usize + 1;

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $field:ident: $ty:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(C)]
        pub(crate) struct $name {
            $($(#[$note])* pub(crate) $field: $ty,)*
        }
    )*};
}

records! {
    Header {
        version: U32,
        digest: U128,
        section_ends: [U64; SECTION_COUNT],
    }
    /// Its strings start at `strings`; the string offsets of its records count from there.
    FileRecord {
        strings: U64,
        path: U32,
        module: U32,
        language: U32,
        /// One string, with a line for each.
        outside_imports: U32,
        error_message: U32,
        error_line: U32,
        first_node: U32,
        node_count: U32,
        outside_calls: U32,
    }
    NodeRecord {
        file: U32,
        parent: U32,
        container: U32,
        name: U32,
        signature: U32,
        summary: U32,
        /// One string, with a line for each.
        decorators: U32,
        doc_line: U32,
        start_line: U32,
        name_line: U32,
        end_line: U32,
        body_hash: U64,
        metrics: [U16; 4],
        flags: U16,
        kind: u8,
        visibility: u8,
        role: u8,
    }
    EdgeRecord {
        source: U32,
        target: U32,
        line: U32,
        /// The empty string where it is the target's own name.
        name: U32,
        column: U16,
        kind: u8,
        confidence: u8,
        object: u8,
    }
    UnresolvedRecord {
        owner: U32,
        name: U32,
        line: U32,
        column: U16,
        kind: u8,
    }
    /// An entry of an index that is ordered by key, then value.
    Keyed {
        key: U32,
        value: U32,
    }
}
