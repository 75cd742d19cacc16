//! What the name of a SCIP symbol tells.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use scip::symbol::{is_global_symbol, parse_symbol};
use scip::types::Index;
use scip::types::descriptor::Suffix;

use crate::document::is_definition;

const CONSTRUCTORS: [&str; 7] =
    ["<init>", "<constructor>", ".ctor", "constructor", "__init__", "__construct", "initialize"];

/// The parts of a global symbol that matter here.
pub(crate) struct Global {
    pub(crate) package: String,
    pub(crate) name: String,
    /// The type that it is directly in.
    pub(crate) owner: Option<String>,
    /// Whether some document of the index defines it.
    pub(crate) is_defined: bool,
    suffix: Suffix,
}

impl Global {
    fn parse(symbol: &str, is_defined: bool) -> Option<Self> {
        let mut symbol = parse_symbol(symbol).ok()?;
        let last = symbol.descriptors.pop()?;
        let owner = symbol.descriptors.pop().filter(|it| it.suffix == Suffix::Type.into());
        Some(Self {
            package: symbol.package.name.clone(),
            name: last.name,
            owner: owner.map(|it| it.name),
            is_defined,
            suffix: last.suffix.enum_value().ok()?,
        })
    }

    pub(crate) fn is_module(&self) -> bool {
        matches!(self.suffix, Suffix::Namespace | Suffix::Package)
    }

    /// Whether it is a name that the source spells. Indexers use a meta descriptor for anything.
    pub(crate) fn is_spelt(&self) -> bool {
        !self.is_module() && self.suffix != Suffix::Meta && self.name != "default"
    }

    pub(crate) fn is_type(&self) -> bool {
        self.suffix == Suffix::Type
    }

    pub(crate) fn is_parameter(&self) -> bool {
        matches!(self.suffix, Suffix::Parameter | Suffix::TypeParameter)
    }

    /// The type that it constructs, by whose name it is called.
    pub(crate) fn constructs(&self) -> Option<&str> {
        self.owner.as_deref().filter(|_| CONSTRUCTORS.contains(&&*self.name))
    }
}

/// The well-formed global symbols that occur in an index.
pub(crate) type Globals<'i> = FxHashMap<&'i str, Global>;

pub(crate) fn globals(index: &Index) -> Globals<'_> {
    let occurrences = index.documents.iter().flat_map(|document| &document.occurrences);
    let mut symbols = FxHashMap::<&str, bool>::default();
    for occurrence in occurrences.filter(|it| is_global_symbol(&it.symbol)) {
        *symbols.entry(&occurrence.symbol).or_default() |= is_definition(occurrence);
    }
    let parse = |(symbol, is_defined)| Some((symbol, Global::parse(symbol, is_defined)?));
    symbols.into_par_iter().filter_map(parse).collect()
}
