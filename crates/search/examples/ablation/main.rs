//! Fits the ranking's weights, and measures what each group of signals adds.
//!
//! ```text
//! cargo run --profile quick -p codeweft-search --example ablation -- CORPUS_PROGRAM < TASKS.jsonl
//! ```
//!
//! A task has a `corpus`, a `query` and `gold` spans. `CORPUS_PROGRAM` prints a corpus's folder.
//! Every row but the first is cross-validated: a repository's tasks are ranked with weights that
//! were fitted on the other repositories.

#![expect(clippy::print_stdout, reason = "the tables are this program's output")]

mod fit;
mod tasks;

use std::collections::BTreeSet;
use std::error::Error;

use codeweft_search::Signal::{self, *};
use codeweft_search::Weights;
use rayon::prelude::*;

use crate::tasks::{Case, Ranks, Set};

/// Signals that overlap are left out together, or each would hide the loss of the other.
const GROUPS: [(&str, &[Signal]); 12] = [
    ("the symbol's BM25", &[Text, Title, Breadth, Related]),
    ("the first line", &[Title, FileTitle]),
    ("breadth", &[Breadth]),
    ("the bonus for related words", &[Related]),
    ("words in names and paths", &[Name, WholeName, WholeTypeName, Path]),
    ("the file's BM25", &[File, FileTitle]),
    ("names that the query cites", &[Named, NamedInFull, TypeNamed]),
    ("frames and cited files", &[Frame, InnerFrame, FileCited]),
    ("the call graph", &[Walk, Callee]),
    ("demoting tests", &[Test]),
    ("demoting examples and copied code", &[Aside]),
    ("kind, size and visibility", &[Kind, Nested, Private, Size, Branches]),
];

fn main() -> Result<(), Box<dyn Error>> {
    let program =
        std::env::args().nth(1).ok_or("name the program that prints a corpus's folder")?;
    let cases = tasks::load(&program, std::io::stdin().lock())?;
    let cases: Vec<&Case> = cases.iter().collect();

    let fitted = fit::fit(&cases, &[]);
    for &signal in Signal::ALL {
        println!("{signal:?} = [{:.1}, {:.1}],", fitted.question[signal], fitted.report[signal]);
    }
    println!("\n| Ranking | Issue MRR | File hit@1 | File hit@5 | Title MRR | Question MRR |");
    println!("|---|---|---|---|---|---|");
    row("As shipped", cases.iter().map(|&case| (case, Weights::FITTED)));
    let all = cross_validate(&cases, &[]);
    row("Cross-validated", all.iter().copied());
    let crowded = all.into_iter().map(|(case, it)| (case, Weights { same_file: 0.0, ..it }));
    row("without spreading over files", crowded);
    for (label, signals) in GROUPS {
        row(&format!("without {label}"), cross_validate(&cases, signals));
    }
    let others: Vec<Signal> = Signal::ALL.iter().copied().filter(|&it| it != Text).collect();
    row("`Text` alone", cross_validate(&cases, &others));
    Ok(())
}

/// Each case with weights that were fitted without its repository.
fn cross_validate<'c>(cases: &[&'c Case], without: &[Signal]) -> Vec<(&'c Case, Weights)> {
    let repositories: BTreeSet<&str> = cases.iter().map(|case| case.repository.as_str()).collect();
    let folds = repositories.into_par_iter().flat_map_iter(|repository| {
        let (held_out, rest): (Vec<&Case>, Vec<&Case>) =
            cases.iter().partition(|case| case.repository == repository);
        let weights = fit::fit(&rest, without);
        held_out.into_iter().map(move |case| (case, weights))
    });
    folds.collect()
}

fn row<'c>(label: &str, ranked: impl IntoIterator<Item = (&'c Case, Weights)>) {
    let ranks: Vec<_> = ranked.into_iter().map(|(case, it)| (case.set, case.ranks(&it))).collect();
    let mean = |set: Set, measure: &dyn Fn(&Ranks) -> f64| {
        let values = ranks.iter().filter(|it| it.0 == set).map(|it| measure(&it.1));
        values.clone().sum::<f64>() / values.count().max(1) as f64
    };
    let reciprocal = |ranks: &Ranks| ranks.function.map_or(0.0, |rank| 1.0 / rank as f64);
    let file_within = |most| move |ranks: &Ranks| ranks.file.is_some_and(|it| it <= most).into();
    println!(
        "| {label} | {:.3} | {:.3} | {:.3} | {:.3} | {:.3} |",
        mean(Set::Issues, &reciprocal),
        mean(Set::Issues, &file_within(1)),
        mean(Set::Issues, &file_within(5)),
        mean(Set::Titles, &reciprocal),
        mean(Set::Questions, &reciprocal),
    );
}
