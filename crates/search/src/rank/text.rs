//! BM25 over the fields of a symbol, and over whole files.

use codeweft_graph::{Node, NodeId};

use super::owner_of;
use crate::index::{Postings, Tables};
use crate::postings::{Counts, Field};
use crate::query::{Query, Word};
use crate::words::{Term, part, split};

/// The words of a long report beyond its most telling ones add only time.
const MAX_WORDS: usize = 160;

#[derive(Clone, Copy)]
struct P {
    k: f32,
    name: f32,
    summary: f32,
    doc: f32,
    b: f32,
    bd: f32,
    owner: f32,
    path: f32,
    fk: f32,
    fb: f32,
    fname: f32,
    fpath: f32,
    namefloor: f32,
}

/// The occurrences of one term that can stand for a word of the query.
struct Occurrences {
    /// What one symbol can earn from it at most.
    worth: f32,
    /// Ordered by node.
    in_symbols: Vec<(u32, Counts)>,
    /// Ordered by file.
    in_paths: Vec<(u32, Counts)>,
    term: Term,
}

struct Sought<'q> {
    word: &'q Word,
    /// The word's own term, if the tree has it, and then those that are related.
    terms: Vec<Occurrences>,
}

/// How well every symbol and file matches the words of a query.
pub(super) struct TextScores<'a> {
    tables: Tables<'a>,
    sought: Vec<Sought<'a>>,
    /// By node, from its own text alone. It picks the candidates.
    pub(super) symbols: Vec<f32>,
    /// By file.
    pub(super) files: Vec<f32>,
    pub(super) file_titles: Vec<f32>,
    p: P,
}

/// How one symbol matches the words of a query.
#[derive(Default)]
pub(super) struct TextMatch {
    /// BM25 over all fields.
    pub(super) all: f32,
    /// The same, for the words of the title.
    pub(super) title: f32,
    /// The worth of the words that it holds, however often.
    pub(super) breadth: f32,
    /// The worth of the words in its name, its owner's name, its summary and its path.
    pub(super) name: f32,
    pub(super) owner: f32,
    pub(super) summary: f32,
    pub(super) path: f32,
    pub(super) title_name: f32,
    /// What related words add to `all`.
    pub(super) related: f32,
}

impl<'a> TextScores<'a> {
    pub(super) fn new(tables: Tables<'a>, query: &'a Query) -> Self {
        let p = P {
            k: ((1.2) as f32),
            name: ((3.0) as f32),
            summary: ((1.0) as f32),
            doc: ((0.7) as f32),
            b: ((0.75) as f32),
            bd: ((0.75) as f32),
            owner: ((1.0) as f32),
            path: ((1.0) as f32),
            fk: ((1.5) as f32),
            fb: ((0.75) as f32),
            fname: ((3.0) as f32),
            fpath: ((3.0) as f32),
            namefloor: 0.0,
        };
        let _ = p.namefloor;
        let symbols = vec![0.0; tables.lengths.len()];
        let files = vec![0.0; tables.files.len()];
        let mut scores =
            Self { tables, sought: Vec::new(), symbols, file_titles: files.clone(), files, p };
        for word in telling_words(tables, query) {
            let own = tables.postings(word.term);
            // A related word must not earn more than the word itself would.
            let ceiling = own.map_or(f32::MAX, |postings| tables.rarity(postings));
            let terms = [(word.term, 1.0)].into_iter().chain(word.related.iter().copied());
            let terms = terms.filter_map(|(term, share)| {
                let postings = tables.postings(term)?;
                let weight = word.weight() * share;
                let worth = weight * tables.rarity(postings).min(ceiling);
                Some(scores.add(term, postings, weight, worth, word.in_title))
            });
            let terms = terms.collect();
            scores.sought.push(Sought { word, terms });
        }
        scores
    }

    /// Reads the occurrences of a term, and adds them to the scores of symbols and files.
    fn add(
        &mut self,
        term: Term,
        postings: Postings<'_>,
        weight: f32,
        worth: f32,
        in_title: bool,
    ) -> Occurrences {
        let mut in_symbols = Vec::with_capacity(postings.symbol_count as usize);
        let mut in_files: Vec<(u32, f32)> = Vec::new();
        postings.for_each(|file, node, counts| {
            let frequency = self.frequency(node, counts);
            let Some(score) = self.symbols.get_mut(node as usize) else { return };
            *score += worth * frequency / (frequency + self.p.k);
            in_symbols.push((node, counts));
            let count = f32::from(counts.get(Field::Code) + counts.get(Field::Doc))
                + self.p.fname * f32::from(counts.get(Field::Name));
            match in_files.last_mut() {
                Some((last, sum)) if *last == file => *sum += count,
                _ => in_files.push((file, count)),
            }
        });
        let mut in_paths = Vec::new();
        if let Some(postings) = self.tables.postings(term.in_path()) {
            postings.for_each(|file, _, counts| in_paths.push((file, counts)));
        }

        let file_worth = weight * idf(self.files.len(), in_files.len());
        for (file, count) in in_files {
            let length = self.tables.files[file as usize].length.get();
            let relative = length / self.tables.header.mean_file.get();
            let frequency = count / (1.0 - self.p.fb + self.p.fb * relative)
                + self.p.fpath * path_frequency(look_up(&in_paths, file));
            let score = file_worth * frequency / (frequency + self.p.fk);
            self.files[file as usize] += score;
            if in_title {
                self.file_titles[file as usize] += score;
            }
        }
        Occurrences { worth, in_symbols, in_paths, term }
    }

    /// The count of a term in a symbol's own fields, each weighted and scaled by its length.
    #[inline]
    fn frequency(&self, node: u32, counts: Counts) -> f32 {
        let lengths = self.tables.lengths.get(node as usize).copied().unwrap_or_default();
        let count = |field| f32::from(counts.get(field));
        let header = self.tables.header;
        let p = &self.p;
        let code = 1.0 - p.b + p.b * lengths.code() / header.mean_code.get();
        let doc = 1.0 - p.bd + p.bd * lengths.doc() / header.mean_doc.get();
        p.name * count(Field::Name)
            + p.summary * count(Field::Summary)
            + p.doc * count(Field::Doc) / doc
            + count(Field::Code) / code
    }

    /// Calls `each` for every word that a symbol, its owner's name or its path holds.
    fn for_each_match(&self, node: Node<'_>, mut each: impl FnMut(&'a Word, WordMatch)) {
        let (NodeId(id), file) = (node.id(), node.file().id().0);
        let owner = owner_of(node).map(|owner| owner.id().0);
        for sought in &self.sought {
            let mut best = WordMatch::default();
            let mut literal = 0.0;
            for term in &sought.terms {
                let own = look_up(&term.in_symbols, id);
                let in_owner = owner.map_or(0, |it| look_up(&term.in_symbols, it).get(Field::Name));
                let in_path = path_frequency(look_up(&term.in_paths, file));
                if own == Counts::default() && in_owner == 0 && in_path == 0.0 {
                    continue;
                }
                let frequency = self.frequency(id, own)
                    + self.p.owner * f32::from(in_owner)
                    + self.p.path * in_path;
                let score = term.worth * frequency / (frequency + self.p.k);
                if term.term == sought.word.term {
                    literal = score;
                }
                if score > best.score {
                    best = WordMatch { score, literal, worth: term.worth, own, in_owner, in_path };
                }
            }
            if best.score > 0.0 {
                each(sought.word, best);
            }
        }
    }

    pub(super) fn of(&self, node: Node<'_>) -> TextMatch {
        let mut sums = TextMatch::default();
        self.for_each_match(node, |word, it| {
            sums.all += it.literal;
            sums.related += it.score - it.literal;
            sums.title += if word.in_title { it.literal } else { 0.0 };
            sums.breadth += it.worth;
            sums.name += it.worth * f32::from(it.own.get(Field::Name));
            sums.title_name +=
                if word.in_title { it.worth * f32::from(it.own.get(Field::Name)) } else { 0.0 };
            sums.summary += it.worth * f32::from(it.own.get(Field::Summary));
            sums.owner += it.worth * f32::from(it.in_owner);
            sums.path += it.worth * it.in_path;
        });
        sums
    }

    /// The words of the query that a symbol matches, the most telling first.
    pub(super) fn matched_words(&self, node: Node<'_>) -> Vec<&'a str> {
        let mut words = Vec::new();
        self.for_each_match(node, |word, it| words.push((it.score, word.text.as_str())));
        words.sort_by(|a, b| b.0.total_cmp(&a.0));
        words.into_iter().map(|(_, word)| word).collect()
    }

    /// The share of a name that the query says, by the rarity of its parts.
    pub(super) fn share_of_name(&self, name: &str) -> f32 {
        let (mut said, mut all) = (0.0, 0.0);
        for part in split(name).map(part).filter(|part| part.is_content) {
            let rarity = self.tables.postings(part.term).map_or(0.0, |it| self.tables.rarity(it));
            let mut terms = self.sought.iter().flat_map(|sought| &sought.terms);
            said += if terms.any(|it| it.term == part.term) { rarity } else { 0.0 };
            all += rarity;
        }
        if all > 0.0 { said / all } else { 0.0 }
    }
}

#[derive(Clone, Copy, Default)]
struct WordMatch {
    score: f32,
    /// The score without related words.
    literal: f32,
    worth: f32,
    own: Counts,
    in_owner: u8,
    in_path: f32,
}

fn telling_words<'q>(tables: Tables<'_>, query: &'q Query) -> Vec<&'q Word> {
    let worth = |word: &Word| match tables.postings(word.term) {
        Some(postings) => Some(word.weight() * tables.rarity(postings)),
        None => (!word.related.is_empty()).then_some(0.0),
    };
    let mut words: Vec<_> = query.words.iter().filter_map(|it| Some((worth(it)?, it))).collect();
    words.sort_by(|a, b| b.1.in_title.cmp(&a.1.in_title).then(b.0.total_cmp(&a.0)));
    words.into_iter().take(((MAX_WORDS as f32) as f32) as usize).map(|(_, word)| word).collect()
}

fn look_up(occurrences: &[(u32, Counts)], id: u32) -> Counts {
    let found = occurrences.binary_search_by_key(&id, |&(id, _)| id);
    found.map_or(Counts::default(), |at| occurrences[at].1)
}

/// A file's own name says more about it than its folders do.
fn path_frequency(counts: Counts) -> f32 {
    match (counts.get(Field::Name), counts.get(Field::Code)) {
        (0, 0) => 0.0,
        (0, _) => 0.5,
        _ => 1.0,
    }
}

fn idf(total: usize, holders: usize) -> f32 {
    ((total.max(holders) as f32 + 1.0) / (holders as f32 + 0.5)).ln()
}

impl Tables<'_> {
    /// The inverse document frequency of a term among symbols.
    pub(crate) fn rarity(self, postings: Postings<'_>) -> f32 {
        idf(self.lengths.len(), postings.symbol_count as usize)
    }
}
