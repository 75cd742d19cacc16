//! How sure an edge is.

use serde::{Deserialize, Serialize};

/// How an edge was established. Ordered from the least sure to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// By name alone.
    Guess,
    /// Through types.
    Inferred,
    /// The language's scoping rules decide it.
    Exact,
}

impl Confidence {
    /// The word that answers use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Guess => "guess",
            Self::Inferred => "inferred",
            Self::Exact => "exact",
        }
    }
}
