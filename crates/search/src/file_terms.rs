//! The terms of one file, symbol by symbol.
//!
//! Each stretch of text belongs to one symbol: the innermost that is worth a hit of its own. Fields,
//! variants and prototypes are found by their names, and leave their text to what encloses them.

use std::cmp::Reverse;

use codeweft_facts::{FileFacts, Id, Span, Symbol, SymbolFlags, SymbolId, SymbolKind};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::layout::Lengths;
use crate::postings::{Counts, Field, write_block};
use crate::words::{Term, for_each_term, tokens};

/// What one file adds to the search index. It is a pure function of the file's text and facts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileTerms {
    /// Each term in ascending order, as four bytes and then its block.
    #[serde(with = "serde_bytes")]
    pub(crate) entries: Vec<u8>,
    /// The [`Lengths`] of each symbol.
    #[serde(with = "serde_bytes")]
    pub(crate) lengths: Vec<u8>,
}

impl FileTerms {
    /// Reads a file. `facts` are those of `text`.
    pub fn of(text: &str, facts: &FileFacts) -> Self {
        let mut stretches = stretches(facts, text.len() as u32);
        stretches.sort_by_key(|stretch| stretch.symbol);
        let mut stretches = stretches.into_iter().peekable();
        let mut counter = Counter::with_capacity(text.len());
        for (id, symbol) in facts.symbols.iter() {
            if symbol.kind != SymbolKind::Impl && !symbol.flags.contains(SymbolFlags::IMPLICIT) {
                counter.add(&facts[symbol.name], Field::Name);
                counter.add(&facts[symbol.summary], Field::Summary);
            }
            while let Some(stretch) = stretches.next_if(|stretch| stretch.symbol == id) {
                counter.add(text.get(stretch.span.range()).unwrap_or(""), stretch.field);
            }
            counter.end_symbol();
        }
        counter.finish(|term| term)
    }

    /// The terms of a path, as those of the file's own symbol. The file's name is its name.
    pub(crate) fn of_path(path: &str) -> Self {
        let path = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let mut counter = Counter::with_capacity(0);
        counter.add(name, Field::Name);
        counter.add(folder, Field::Code);
        counter.end_symbol();
        counter.finish(Term::in_path)
    }
}

#[derive(Clone, Copy)]
struct Stretch {
    span: Span,
    symbol: SymbolId,
    field: Field,
}

fn owns_text(symbol: &Symbol) -> bool {
    let is_member = symbol.parent != Some(SymbolId::FILE);
    let is_slot = symbol.kind.is_data() || symbol.kind == SymbolKind::Variant;
    !(is_slot && is_member || symbol.flags.contains(SymbolFlags::IMPLICIT))
}

/// Cuts the text into stretches that do not overlap.
fn stretches(facts: &FileFacts, length: u32) -> Vec<Stretch> {
    let mut nested = Vec::with_capacity(facts.symbols.len() * 2);
    for (id, symbol) in facts.symbols.iter().filter(|(_, symbol)| owns_text(symbol)) {
        let span = if id == SymbolId::FILE { Span::new(0, length) } else { symbol.span };
        nested.push(Stretch { span, symbol: id, field: Field::Code });
        nested.push(Stretch { span: symbol.doc, symbol: id, field: Field::Doc });
    }
    nested.retain(|it| it.span.start < it.span.end);
    nested.sort_by_key(|it| (it.span.start, Reverse(it.span.end), it.symbol.index()));

    let mut flat = Vec::with_capacity(nested.len() * 2);
    let mut open: Vec<Stretch> = Vec::new();
    let mut at = 0;
    for next in nested.into_iter().map(Some).chain([None]) {
        let until = next.map_or(length, |next| next.span.start);
        while let Some(&innermost) = open.last() {
            let end = innermost.span.end.min(until);
            if at < end {
                flat.push(Stretch { span: Span::new(at, end), ..innermost });
                at = end;
            }
            if innermost.span.end > until {
                break;
            }
            open.pop();
        }
        open.extend(next);
    }
    flat
}

/// Counts terms, one symbol after another. Within a file a term is known by a small number.
struct Counter<'t> {
    /// For each token seen, its range in `token_terms`. Most tokens come again.
    tokens: FxHashMap<&'t str, (u32, u32)>,
    token_terms: Vec<u32>,
    numbers: FxHashMap<Term, u32>,
    /// By number, the counts in the current symbol.
    counts: Vec<[u8; 4]>,
    /// The numbers whose counts are not all zero.
    touched: Vec<u32>,
    /// The number of terms in each field of the current symbol.
    totals: [u32; 4],
    symbol: u32,
    postings: Vec<(u32, u32, Counts)>,
    lengths: Vec<u8>,
}

impl<'t> Counter<'t> {
    fn with_capacity(text_bytes: usize) -> Self {
        let distinct = (text_bytes / 40).min(4096);
        Self {
            tokens: FxHashMap::with_capacity_and_hasher(distinct, Default::default()),
            token_terms: Vec::with_capacity(distinct * 2),
            numbers: FxHashMap::with_capacity_and_hasher(distinct, Default::default()),
            counts: Vec::with_capacity(distinct),
            touched: Vec::new(),
            totals: [0; 4],
            symbol: 0,
            postings: Vec::with_capacity(distinct * 3),
            lengths: Vec::new(),
        }
    }

    fn add(&mut self, text: &'t str, field: Field) {
        for (_, token) in tokens(text).filter(|(_, token)| token.len() > 1) {
            let (start, end) = *self.tokens.entry(token).or_insert_with(|| {
                let start = self.token_terms.len() as u32;
                for_each_term(token, |term| {
                    let next = self.numbers.len() as u32;
                    self.token_terms.push(*self.numbers.entry(term).or_insert(next));
                });
                self.counts.resize(self.numbers.len(), [0; 4]);
                (start, self.token_terms.len() as u32)
            });
            self.totals[field as usize] += end - start;
            for &number in &self.token_terms[start as usize..end as usize] {
                let counts = &mut self.counts[number as usize];
                if *counts == [0; 4] {
                    self.touched.push(number);
                }
                counts[field as usize] = counts[field as usize].saturating_add(1);
            }
        }
    }

    fn end_symbol(&mut self) {
        for number in self.touched.drain(..) {
            let counts = std::mem::take(&mut self.counts[number as usize]);
            self.postings.push((number, self.symbol, Counts::new(counts)));
        }
        let [_, _, doc, code] = std::mem::take(&mut self.totals);
        self.lengths.extend(Lengths::new(doc, code).0);
        self.symbol += 1;
    }

    fn finish(self, key: impl Fn(Term) -> Term) -> FileTerms {
        // A counting sort by number keeps each term's symbols in order.
        let mut starts = vec![0_u32; self.numbers.len() + 1];
        self.postings.iter().for_each(|&(number, ..)| starts[number as usize] += 1);
        (1..starts.len()).for_each(|number| starts[number] += starts[number - 1]);
        let mut grouped = vec![(0, Counts::default()); self.postings.len()];
        for &(number, symbol, counts) in self.postings.iter().rev() {
            starts[number as usize] -= 1;
            grouped[starts[number as usize] as usize] = (symbol, counts);
        }

        let mut terms: Vec<_> = self.numbers.into_iter().map(|it| (key(it.0), it.1)).collect();
        terms.sort_unstable_by_key(|&(term, _)| term);
        let mut entries = Vec::with_capacity(terms.len() * 4 + grouped.len() * 2);
        for (term, number) in terms {
            let [start, end] = [number, number + 1].map(|at| starts[at as usize] as usize);
            entries.extend(term.0.to_le_bytes());
            write_block(&mut entries, grouped[start..end].iter().copied());
        }
        entries.shrink_to_fit();
        FileTerms { entries, lengths: self.lengths }
    }
}
