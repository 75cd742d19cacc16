//! The platforms that a Go file is built for, by its name and its `//go:build` line.

use codeweft_facts::{Expr, SymbolId};

use crate::paths;
use crate::tree::Tree;

/// In the order in which they are assumed, where code could be built for several.
const SYSTEMS: [&str; 14] = [
    "linux",
    "darwin",
    "windows",
    "freebsd",
    "openbsd",
    "netbsd",
    "dragonfly",
    "solaris",
    "illumos",
    "aix",
    "android",
    "plan9",
    "js",
    "wasip1",
];
const ARCHITECTURES: [&str; 9] =
    ["amd64", "arm64", "386", "arm", "ppc64le", "riscv64", "s390x", "mips", "wasm"];

/// Systems and architectures that are never assumed.
const RARE_PLATFORMS: &str = "ios hurd nacl zos loong64 mips64 mips64le mipsle ppc64 sparc64";

/// Longer constraints are not written by people, and are taken to hold everywhere.
const MAX_CONSTRAINT_BYTES: usize = 400;

/// One bit for each pair of a system and an architecture.
#[derive(Clone, Copy)]
pub(super) struct Platforms<'t> {
    bits: u128,
    constraint: &'t str,
}

impl<'t> Platforms<'t> {
    pub(super) fn of(tree: &Tree<'t>, file: u32) -> Self {
        let facts = tree.facts(file);
        let constraint = facts[SymbolId::FILE].decorators.iter().find_map(|&it| match facts[it] {
            Expr::Literal { text, .. } => Some(facts[text].trim_start_matches("//go:build")),
            _ => None,
        });
        let constraint = constraint.filter(|it| it.len() <= MAX_CONSTRAINT_BYTES).unwrap_or("");
        let stem =
            paths::file_name(paths::without_extension(tree.path(file))).trim_end_matches("_test");
        let suffixes = stem.split('_').skip(1).collect::<Vec<_>>().into_iter().rev().take(2);
        let by_name = suffixes.map_while(platform).fold(u128::MAX, |all, bits| all & bits);
        let by_line = if constraint.is_empty() { u128::MAX } else { any_of(&mut { constraint }) };
        Self { bits: by_name & by_line, constraint }
    }

    /// Whether they include the platform that is assumed first.
    pub(super) fn is_usual(self) -> bool {
        self.bits & 1 == 1
    }

    /// Orders other files by whether they are built together with this one.
    pub(super) fn distance(self, other: Self) -> (bool, u32) {
        let own = if self.bits == 0 { u128::MAX } else { self.bits };
        let is_twin = !self.constraint.is_empty() && self.constraint == other.constraint;
        (!is_twin, (own & other.bits).trailing_zeros())
    }
}

fn platform(tag: &str) -> Option<u128> {
    if tag != "unix" && !SYSTEMS.contains(&tag) && !ARCHITECTURES.contains(&tag) {
        return RARE_PLATFORMS.split(' ').any(|rare| rare == tag).then_some(0);
    }
    let pairs =
        SYSTEMS.iter().flat_map(|system| ARCHITECTURES.iter().map(move |it| (*system, *it)));
    let holds = |(system, architecture)| {
        tag == system
            || tag == architecture
            || tag == "unix" && !["windows", "plan9", "js", "wasip1"].contains(&system)
    };
    let bits = pairs
        .enumerate()
        .filter(|&(_, pair)| holds(pair))
        .fold(0, |bits, (bit, _)| bits | 1 << bit);
    Some(bits)
}

fn eat(text: &mut &str, token: &str) -> bool {
    text.trim_start().strip_prefix(token).map(|rest| *text = rest).is_some()
}

fn any_of(text: &mut &str) -> u128 {
    let mut bits = all_of(text);
    while eat(text, "||") {
        bits |= all_of(text);
    }
    bits
}

fn all_of(text: &mut &str) -> u128 {
    let mut bits = term(text);
    while eat(text, "&&") {
        bits &= term(text);
    }
    bits
}

fn term(text: &mut &str) -> u128 {
    if eat(text, "!") {
        return !term(text);
    } else if eat(text, "(") {
        let bits = any_of(text);
        eat(text, ")");
        return bits;
    }
    let rest = text.trim_start();
    let tag;
    (tag, *text) = rest.split_at(rest.find([' ', ')', '&', '|']).unwrap_or(rest.len()));
    let is_default = tag.starts_with("go1.") || matches!(tag, "gc" | "cgo");
    platform(tag).unwrap_or(if is_default { u128::MAX } else { 0 })
}
