//! Words that stand for one another in code, and words that every report uses.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Word;
use crate::words::{Term, part};

/// The share of a word's score that another spelling of it earns, and that a synonym does.
const SAME_WORD: f32 = 0.8;
const SYNONYM: f32 = 0.6;
const FILLER_WORTH: f32 = 0.2;

/// The words with which people ask and complain, whatever the subject.
const FILLER: &str = "\
    able actual actually after again already always another any anything before behavior behaviour \
    better both bug cannot case code correct correctly currently describe description didn doesn \
    don each either else even every example expect expected fine fix following get gets give going \
    good got happen hello hi idea implement implemented incorrect instead isn issue know let like \
    likely ll look make many maybe more much need needs now one only other please possible \
    probably problem propose rather re really reproduce same say see seem simple since some \
    something still sure take thank thanks thing think tried try two use used using ve version want \
    way well within without won work wrong yet";

/// How much one occurrence of a term counts.
pub(super) fn worth(term: Term) -> f32 {
    static TERMS: LazyLock<FxHashSet<Term>> =
        LazyLock::new(|| FILLER.split(' ').map(|word| part(word).term).collect());
    if TERMS.contains(&term) { FILLER_WORTH } else { 1.0 }
}

/// Gives a word its abbreviations, its synonyms, and its spelling as one word or as two.
pub(super) fn add_to(word: &mut Word) {
    static THESAURUS: LazyLock<FxHashMap<Term, Vec<(Term, f32)>>> = LazyLock::new(read_thesaurus);
    word.related = THESAURUS.get(&word.term).cloned().unwrap_or_default();
    let letters: String = word.text.chars().filter(char::is_ascii_alphanumeric).collect();
    let joined = part(&letters).term;
    if letters.len() < word.text.chars().filter(|it| it.is_alphanumeric()).count() {
        return;
    }
    if joined != word.term {
        word.related.push((joined, SAME_WORD));
    } else if letters.len() >= 6 {
        let halves = (2..letters.len() - 1).map(|at| letters.split_at(at));
        word.related.extend(halves.map(|(a, b)| (part(a).term.then(part(b).term), SAME_WORD)));
    }
}

fn read_thesaurus() -> FxHashMap<Term, Vec<(Term, f32)>> {
    let mut thesaurus = FxHashMap::<Term, Vec<(Term, f32)>>::default();
    for line in include_str!("related.txt").lines() {
        let (share, words) = match line.split_once(' ') {
            Some(("=", words)) => (SAME_WORD, words),
            Some(("~", words)) => (SYNONYM, words),
            _ => continue,
        };
        let terms = || words.split(' ').map(|word| part(word).term);
        for term in terms() {
            let others = terms().filter(|&other| other != term).map(|other| (other, share));
            thesaurus.entry(term).or_default().extend(others);
        }
    }
    thesaurus
}
