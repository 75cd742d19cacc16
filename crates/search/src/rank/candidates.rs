//! Chooses the few hundred symbols that are worth scoring in full, and measures their signals.

use codeweft_facts::{Role, SymbolFlags, SymbolKind};
use codeweft_graph::{FileId, Graph, Node, NodeId};
use rustc_hash::FxHashMap;

use super::cited::Cited;
use super::signals::{Signal, Signals, Weights};
use super::text::TextScores;
use super::walk::{Reached, walk};
use super::{best, is_code, owner_of};
use crate::index::Tables;
use crate::query::Query;

/// How many symbols their text alone makes candidates, unless more hits are asked for.
const BY_TEXT: usize = 200;
/// How many each other way does.
const BY_OTHER_MEANS: usize = 60;
const SEEDS: usize = 20;

/// These signals are measured against the best candidate's.
const RELATIVE: [Signal; 3] = [Signal::Text, Signal::Title, Signal::Breadth];

/// A symbol that may be a hit.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The symbol.
    pub node: NodeId,
    /// What speaks for and against it.
    pub signals: Signals,
}

/// What is known of one query in one tree.
pub(super) struct Ranking<'a> {
    pub(super) graph: &'a Graph,
    pub(super) query: &'a Query,
    pub(super) text: TextScores<'a>,
    pub(super) cited: Cited,
    pub(super) reached: FxHashMap<NodeId, Reached>,
    tables: Tables<'a>,
    /// By file, whether hits may lie in it.
    allowed: Vec<bool>,
}

impl<'a> Ranking<'a> {
    pub(super) fn new(
        tables: Tables<'a>,
        graph: &'a Graph,
        query: &'a Query,
        within: &str,
    ) -> Self {
        let allowed = match within.trim_matches('/') {
            "" | "." => vec![true; tables.files.len()],
            within => graph.files().map(|file| is_within(file.path(), within)).collect(),
        };
        let (text, cited) = (TextScores::new(tables, query), Cited::new(tables, graph, query));
        Self { graph, query, text, cited, reached: FxHashMap::default(), tables, allowed }
    }

    pub(super) fn allows(&self, node: Node<'_>) -> bool {
        self.allowed[node.file().id().0 as usize]
    }

    /// The candidates, ordered by node.
    pub(super) fn candidates(&mut self, limit: usize) -> Vec<Candidate> {
        let mut nodes = self.by_text(BY_TEXT.max(limit.saturating_mul(2)));
        nodes.extend(self.cited.named.keys());
        nodes.extend(self.cited.frames.iter().map(|frame| frame.node));
        nodes.extend(self.inside_what_is_cited());
        let mut candidates = self.measure(nodes.clone());

        let weights = Weights::FITTED.of(self.query.intent);
        let scored =
            self.relative(&candidates).into_iter().map(|it| (it.node, it.signals.score(weights)));
        let seeds = best(scored.collect(), ((SEEDS as f32) as f32) as usize);
        let top = seeds.first().map_or(0.0, |&(_, score)| score);
        let temperature = ((1.0) as f32);
        let seeds =
            seeds.into_iter().map(|(node, score)| (node, ((score - top) / temperature).exp()));
        self.reached = walk(self.graph, seeds.collect(), ((0.5) as f32));
        let tests = candidates
            .iter()
            .filter(|it| it.signals[Signal::Test] > 0.0)
            .map(|it| (it.node, it.signals[Signal::Text]));
        let most_text =
            candidates.iter().map(|it| it.signals[Signal::Text]).fold(f32::EPSILON, f32::max);
        let tests = best(tests.collect(), 10)
            .into_iter()
            .map(|(n, s)| (n, (s / most_text).powi(3)))
            .collect();
        let test_walk = walk(self.graph, tests, 0.0);

        let reached =
            best(self.reached.iter().map(|(&node, it)| (node, it.mass)).collect(), BY_OTHER_MEANS);
        let is_new = |node: &NodeId| candidates.binary_search_by_key(node, |it| it.node).is_err();
        let new = reached.iter().map(|&(node, _)| node).filter(is_new).collect();
        candidates.extend(self.measure(new));
        candidates.sort_by_key(|candidate| candidate.node);
        for Candidate { node, signals } in &mut candidates {
            signals[Signal::Walk] =
                self.reached.get(node).map_or(0.0, |it| it.mass.powf(((0.5) as f32)));
            signals[Signal::TestWalk] = test_walk.get(node).map_or(0.0, |it| it.mass.sqrt());
        }
        self.relative(&candidates)
    }

    /// The symbols whose own text and file match best. Tests have a smaller share of their own, so
    /// that they cannot crowd out the code that they test.
    fn by_text(&self, count: usize) -> Vec<NodeId> {
        let best_symbol = self.text.symbols.iter().copied().fold(f32::EPSILON, f32::max);
        let best_file = self.text.files.iter().copied().fold(f32::EPSILON, f32::max);
        let (mut wanted, mut others) = (Vec::new(), Vec::new());
        for (file, record) in self.tables.files.iter().enumerate() {
            if self.text.files[file] == 0.0 || !self.allowed[file] {
                continue;
            }
            let of_file = 0.5 * self.text.files[file] / best_file;
            let is_test = self.is_unwanted_test(self.graph.file(FileId(file as u32)).node());
            let end = self
                .tables
                .files
                .get(file + 1)
                .map_or(self.text.symbols.len() as u32, |it| it.first_node.get());
            let scores = (record.first_node.get()..end)
                .map(|id| (NodeId(id), self.text.symbols[id as usize]));
            let matches = scores
                .filter(|it| it.1 > 0.0)
                .map(|(id, score)| (id, score / best_symbol + of_file));
            if is_test { others.extend(matches) } else { wanted.extend(matches) }
        }
        let wanted = best(wanted, count);
        let others = best(others, (count - wanted.len()).max(count / 8));
        wanted.into_iter().chain(others).map(|(node, _)| node).collect()
    }

    /// The members of named types and the definitions of cited files that match best.
    fn inside_what_is_cited(&self) -> impl Iterator<Item = NodeId> {
        let mut inside = Vec::new();
        let mut add = |node: Node<'_>, strength: f32| {
            let score = self.text.symbols[node.id().0 as usize];
            inside.extend(is_code(node).then_some((node.id(), strength * (1.0 + score))));
        };
        let types =
            self.cited.types.iter().map(|(&node, named)| (node, named.anywhere + named.in_title));
        for (node, strength) in best(types.collect(), SEEDS) {
            let node = self.graph.node(node);
            let in_text =
                node.file().nodes().skip((node.id().0 - node.file().node().id().0) as usize);
            let in_text = in_text.take_while(|it| it.start_line() <= node.end_line());
            in_text.chain(node.extensions()).for_each(|member| add(member, strength));
        }
        for (&file, &strength) in &self.cited.files {
            self.graph.file(file).nodes().for_each(|node| add(node, strength / 2.0));
        }
        best(inside, BY_OTHER_MEANS).into_iter().map(|(node, _)| node)
    }

    fn is_unwanted_test(&self, node: Node<'_>) -> bool {
        node.role() != Role::Production && !self.query.wants_tests
    }

    fn measure(&self, mut nodes: Vec<NodeId>) -> Vec<Candidate> {
        nodes.sort_unstable();
        nodes.dedup();
        let nodes = nodes.into_iter().map(|node| self.graph.node(node));
        let nodes = nodes.filter(|&node| self.allows(node) && node.kind() != SymbolKind::Impl);
        nodes.map(|node| Candidate { node: node.id(), signals: self.signals(node) }).collect()
    }

    fn signals(&self, node: Node<'_>) -> Signals {
        use Signal::*;
        let mut signals = Signals::NONE;
        let text = self.text.of(node);
        let file = node.file();
        signals[Text] = text.all;
        signals[Title] = text.title;
        signals[Breadth] = text.breadth;
        signals[Related] = text.related;
        signals[Name] = text.name;
        signals[TitleName] = text.title_name;
        signals[Summary] = text.summary;
        signals[Owner] = text.owner;
        signals[Path] = text.path;
        signals[OwnerText] = owner_of(node).map_or(0.0, |it| self.text.symbols[it.id().0 as usize]);
        signals[WholeName] =
            if text.name > 0.0 { self.text.share_of_name(node.name()) } else { 0.0 };
        signals[File] = self.text.files[file.id().0 as usize];
        signals[FileTitle] = self.text.file_titles[file.id().0 as usize];

        let named = self.cited.named.get(&node.id()).copied().unwrap_or_default();
        signals[Named] = named.anywhere;
        signals[NamedInProse] = named.in_prose;
        signals[NamedInTitle] = named.in_title;
        signals[NamedInFull] = named.qualified;
        if let Some(named) = owner_of(node).and_then(|owner| self.cited.types.get(&owner.id())) {
            signals[TypeNamed] = named.anywhere;
            signals[TypeNamedInTitle] = named.in_title;
            signals[Ctor] = named.anywhere * f32::from(node.kind() == SymbolKind::Constructor);
        }
        signals[FileCited] = self.cited.files.get(&file.id()).copied().unwrap_or(0.0);
        if let Some(depth) = self.cited.frames.iter().position(|frame| frame.node == node.id()) {
            signals[Frame] = 1.0;
            signals[InnerFrame] = 1.0 / (depth + 1) as f32;
        }

        let scale = |count: u32, large: f32| ((1.0 + count as f32).ln() / large.ln()).min(1.0);
        let runs = is_code(node) && !node.flags().contains(SymbolFlags::DECLARATION);
        signals[Test] = self.is_unwanted_test(node).into();
        signals[Aside] = file.is_aside().into();
        signals[Function] = runs.into();
        signals[Nested] = node.parent().is_some_and(is_code).into();
        if runs {
            let metrics = node.metrics();
            signals[Size] = scale(self.tables.lengths[node.id().0 as usize].code() as u32, 1000.0);
            signals[Branches] = scale(u32::from(metrics.branches) + u32::from(metrics.loops), 50.0);
        }
        signals[Uses] = scale(node.incoming().len() as u32, 500.0);
        signals[Private] = (node.visibility() == codeweft_facts::Visibility::Private).into();
        signals
    }

    /// The candidates with their sums of words scaled, so that weights suit any query and tree.
    fn relative(&self, candidates: &[Candidate]) -> Vec<Candidate> {
        use Signal::*;
        let is_wanted = |it: &&Candidate| it.signals[Test] == 0.0 && it.signals[Function] > 0.0;
        let any_wanted = candidates.iter().any(|it| is_wanted(&it));
        let most = |signal| {
            let values = candidates
                .iter()
                .filter(|it| !any_wanted || is_wanted(it))
                .map(|it| it.signals[signal]);
            values.fold(f32::EPSILON, f32::max)
        };
        let mut scales = Signals([1.0; Signal::ALL.len()]);
        for signal in RELATIVE.into_iter().chain([File, FileTitle]) {
            scales[signal] = most(signal);
        }
        let text = scales[Text].max(most(Related));
        (scales[Text], scales[Related], scales[OwnerText]) = (text, text, text);
        for signal in [Name, TitleName, Summary, Owner, Path] {
            scales[signal] = most(signal).max(((8.0) as f32));
        }
        let mut candidates = candidates.to_vec();
        for Candidate { signals, .. } in &mut candidates {
            signals
                .0
                .iter_mut()
                .zip(scales.0)
                .for_each(|(value, scale)| *value = (*value / scale).min(1.25));
        }
        candidates
    }
}

fn is_within(path: &str, within: &str) -> bool {
    path.strip_prefix(within).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
