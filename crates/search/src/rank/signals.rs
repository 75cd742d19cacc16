//! The signals that rank a symbol, and their weights.
//!
//! A symbol's score is the weighted sum of its signals, each of which lies between 0 and about 1.
//! The weights are fitted by `examples/ablation`, which prints the numbers of this table.

use std::ops::{Index, IndexMut};

use crate::Intent;

macro_rules! signals {
    ($($(#[$doc:meta])* $signal:ident = [$question:literal, $report:literal],)*) => {
        /// One reason to rank a symbol higher or lower.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Signal {
            $($(#[$doc])* $signal,)*
        }

        impl Signal {
            /// Every signal, in the order of its number.
            pub const ALL: &[Self] = &[$(Self::$signal,)*];
        }

        impl Weights {
            /// The weights that `find` uses.
            pub const FITTED: Self =
                Self { question: Signals([$($question,)*]), report: Signals([$($report,)*]) };
        }
    };
}

signals! {
    /// BM25 over name, summary, doc, code, owner and path, relative to the best symbol's.
    Text = [5.0, 4.0],
    /// The same for the first line of a report.
    Title = [0.0, 1.5],
    /// How many of the query's words it holds, by their rarity.
    Breadth = [0.0, 0.0],
    /// What abbreviations and synonyms add.
    Related = [3.0, 0.0],
    /// The query's words in its name.
    Name = [0.5, 0.5],
    /// x
    TitleName = [0.0, 0.0],
    /// The share of its name that the query says.
    WholeName = [0.5, 0.5],
    /// The query's words in its summary.
    Summary = [0.0, 0.0],
    /// The query's words in the name of its type.
    Owner = [0.0, 0.0],
    /// x
    OwnerText = [0.0, 0.0],
    /// The query's words in its path.
    Path = [0.0, 0.0],
    /// BM25 of its whole file.
    File = [1.0, 2.0],
    /// x
    FileTitle = [0.0, 0.0],
    /// The query names it.
    Named = [1.0, 1.0],
    /// The query names it outside code and output.
    NamedInProse = [0.0, 0.5],
    /// The first line names it.
    NamedInTitle = [1.0, 1.0],
    /// The query names it with its type or module.
    NamedInFull = [1.0, 1.0],
    /// The query names its type, or a subtype of that.
    TypeNamed = [0.5, 0.5],
    /// The first line does.
    TypeNamedInTitle = [0.5, 0.5],
    /// The query cites its file or module.
    FileCited = [1.0, 1.0],
    /// It is a frame of a stack trace.
    Frame = [0.5, 0.5],
    /// How near that frame is to the innermost.
    InnerFrame = [1.0, 1.0],
    /// Personalised PageRank from the symbols that match best.
    Walk = [1.0, 1.0],
    /// x
    TestWalk = [0.0, 0.0],
    /// It is a test, or there for tests, and the query does not ask for those.
    Test = [-4.0, -4.0],
    /// It lies among examples, benchmarks, documentation or copied code.
    Aside = [-2.0, -2.0],
    /// It is code that runs, and not a type, a value or a declaration.
    Function = [2.0, 2.0],
    /// It is defined inside a function.
    Nested = [0.0, 0.0],
    /// The logarithm of its number of lines of code.
    Size = [1.0, 1.0],
    /// The logarithm of its number of decisions.
    Branches = [0.0, 0.0],
    /// The logarithm of its number of uses.
    Uses = [0.0, 0.0],
    /// x
    Private = [0.0, 0.0],
    /// x
    Ctor = [0.0, 0.0],
}

/// A number for each [`Signal`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signals(pub [f32; Signal::ALL.len()]);

impl Signals {
    /// All zero.
    pub const NONE: Self = Self([0.0; Signal::ALL.len()]);

    /// The sum of the signals, each times its weight.
    pub fn score(&self, weights: &Self) -> f32 {
        self.0.iter().zip(weights.0).map(|(value, weight)| value * weight).sum()
    }
}

impl Index<Signal> for Signals {
    type Output = f32;

    fn index(&self, signal: Signal) -> &f32 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f32 {
        &mut self.0[signal as usize]
    }
}

/// The weight of each signal, for short queries and for long ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights {
    /// For a name, a question or a few words.
    pub question: Signals,
    /// For an issue or a stack trace.
    pub report: Signals,
}

impl Weights {
    /// The weights for one kind of query.
    pub fn of(&self, intent: Intent) -> &Signals {
        match intent {
            Intent::Name | Intent::Location | Intent::Behaviour => &self.question,
            Intent::Issue | Intent::Trace => &self.report,
        }
    }
}
