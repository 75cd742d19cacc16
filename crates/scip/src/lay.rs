//! Puts layers over a graph.

use codeweft_facts::{EdgeKind, SymbolFlags, SymbolKind};
use codeweft_graph::{Correction, Edge, File, Graph, Node, NodeId};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::layer::{Answers, Layer, Place, Site, fingerprint, places};

/// No class has more ancestors, and broken code can make them a cycle.
const MOST_ANCESTORS: usize = 64;

/// What one layer does to a graph.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Effect {
    /// The indexer's name and version.
    pub indexer: String,
    /// The folder that it indexed, from the root.
    pub folder: String,
    /// The files that are still as it saw them.
    pub files: usize,
    /// The files that have changed or gone.
    pub changed_files: usize,
    /// The sites at which it agrees with the graph.
    pub confirmed: usize,
    /// The sites at which it gives other targets than the graph, or the first.
    pub corrected: usize,
    /// The sites whose target it knows to be outside the project.
    pub outside: usize,
    /// The sites that are left to the graph because of a change.
    pub fallen_back: usize,
}

/// The buffer of `graph` with the layers over it, and the effect of each. Where two cover a file,
/// the later counts.
pub fn lay(layers: &[Layer], graph: &Graph) -> (Vec<u8>, Vec<Effect>) {
    let mut corrections = Vec::new();
    let mut taken = FxHashSet::default();
    let mut effects = Vec::new();
    for layer in layers.iter().rev() {
        let view = View::of(layer, graph);
        let mut effect = Effect {
            indexer: format!("{} {}", layer.indexer, layer.version).trim().to_owned(),
            folder: layer.folder.clone(),
            ..Effect::default()
        };
        for (covered, current) in layer.files.iter().zip(&view.files) {
            match current {
                None => {
                    effect.changed_files += 1;
                    effect.fallen_back += covered.sites.len();
                }
                Some(current) if taken.insert(current.file.id()) => {
                    effect.files += 1;
                    let answers = Answers::of(current.file);
                    let correct = |site| view.correct(site, current, &answers, &mut effect);
                    corrections.extend(covered.sites.iter().filter_map(correct));
                }
                Some(_) => {}
            }
        }
        effects.insert(0, effect);
    }
    (graph.corrected(&corrections), effects)
}

/// A layer as one graph sees it.
struct View<'l, 'g> {
    layer: &'l Layer,
    /// None for a file that has changed.
    files: Vec<Option<Current<'g>>>,
}

struct Current<'g> {
    file: File<'g>,
    nodes: FxHashMap<Place, Node<'g>>,
}

impl<'l, 'g> View<'l, 'g> {
    fn of(layer: &'l Layer, graph: &'g Graph) -> Self {
        let files = layer.files.iter().map(|covered| {
            let file = graph.file_at(&covered.path)?;
            (file.content_hash() == covered.content_hash)
                .then(|| Current { file, nodes: places(file).collect() })
        });
        Self { layer, files: files.collect() }
    }

    /// The definitions of a symbol, unless one of them has changed.
    fn definitions(&self, symbol: u32) -> Option<Vec<Node<'g>>> {
        let definitions = self.layer.symbols.get(symbol as usize)?.iter();
        definitions
            .map(|it| self.files.get(it.file as usize)?.as_ref()?.nodes.get(&it.place).copied())
            .collect()
    }

    fn correct(
        &self,
        site: &'l Site,
        current: &Current<'g>,
        answers: &Answers<'g>,
        effect: &mut Effect,
    ) -> Option<Correction<'l>> {
        let owner = match &site.owner {
            Some(place) => *current.nodes.get(place)?,
            None => current.file.node(),
        };
        let symbols: Option<Vec<_>> = site.symbols.iter().map(|&it| self.definitions(it)).collect();
        let Some(symbols) = symbols else {
            effect.fallen_back += 1;
            return None;
        };
        let own = answers.at(owner, site.line, site.column, &site.name);
        let targets = targets(site, &merged(symbols), own)?;
        let is_own = |&(id, _): &(NodeId, _)| own.iter().any(|edge| edge.target().id() == id);
        let agrees = targets.len() == own.len() && targets.iter().all(is_own);
        if !agrees && (!site.is_plain || knows_better(site, own, &targets)) {
            return None;
        }
        if !agrees && !own.is_empty() && site.overrules != Some(fingerprint(own)) {
            effect.fallen_back += 1;
            return None;
        }
        *match (targets.is_empty(), agrees) {
            (true, _) => &mut effect.outside,
            (false, true) => &mut effect.confirmed,
            (false, false) => &mut effect.corrected,
        } += 1;
        let Site { line, column, kind, object, ref name, .. } = *site;
        Some(Correction { owner: owner.id(), line, column, name, kind, object, targets })
    }
}

/// Whether the graph's answer stands, as the difference is one that indexers are known to cause.
fn knows_better(site: &Site, own: &[Edge<'_>], targets: &[(NodeId, EdgeKind)]) -> bool {
    let methods = own.iter().map(|it| it.target()).filter(|it| it.kind() == SymbolKind::Method);
    let (kept, dropped): (Vec<_>, Vec<_>) =
        methods.partition(|method| targets.iter().any(|&(id, _)| id == method.id()));
    // In `self.__class__()` the name is outside, but what it holds is not.
    let is_named = |node: Node| node.name() == site.name;
    let is_held = |it: &Edge| !is_named(it.target()) && !owner(it.target()).is_some_and(is_named);
    // Of a union's methods, an index may name only the first.
    let is_of_other_type = |&method: &Node| kept.iter().all(|&it| owner(it) != owner(method));
    (targets.is_empty() && own.iter().any(is_held))
        || (!kept.is_empty() && dropped.iter().any(is_of_other_type))
}

/// Joins the symbols that are one name with several meanings, as a type and a value can be.
fn merged(symbols: Vec<Vec<Node<'_>>>) -> Vec<Vec<Node<'_>>> {
    let mut merged: Vec<Vec<Node>> = Vec::new();
    for definitions in symbols {
        let Some(first) = definitions.first() else { continue };
        let is_namesake = |it: Node| (it.name(), it.parent()) == (first.name(), first.parent());
        match merged.iter_mut().find(|it| is_namesake(it[0])) {
            Some(namesakes) => namesakes.extend(definitions),
            None => merged.push(definitions),
        }
    }
    merged
}

/// The edges that a site gets, or none if the index cannot improve on the graph's `own`. Those are
/// kept where they fit, as a symbol often does not tell its overloads or its constructors apart.
fn targets<'g>(
    site: &Site,
    symbols: &[Vec<Node<'g>>],
    own: &[Edge<'g>],
) -> Option<Vec<(NodeId, EdgeKind)>> {
    let mut targets = Vec::new();
    for definitions in symbols {
        let fits = |edge: &&Edge<'g>| definitions.iter().any(|&it| stands_for(edge.target(), it));
        let known = targets.len();
        targets.extend(own.iter().filter(fits).map(|edge| (edge.target().id(), edge.kind())));
        // A type that fits does not excuse the call of a wrong constructor beside it.
        let mut alike = own.iter().filter(|edge| edge.kind() == site.kind).peekable();
        if targets.len() > known && (alike.peek().is_none() || alike.any(|edge| fits(&edge))) {
            continue;
        }
        let target = choose(site, definitions)?;
        // The graph has seen through a variable or an alias to what runs.
        let is_alias = target.kind().is_data() || target.kind() == SymbolKind::TypeAlias;
        if is_alias && own.iter().any(|it| it.target().name() != site.name) {
            return None;
        }
        targets.push(match site.kind {
            // Go has no constructors, and converts by calling a type.
            EdgeKind::Call if target.kind().is_type() && target.file().language() == "go" => {
                (target.id(), EdgeKind::Type)
            }
            EdgeKind::Call if target.kind().is_type() => (made_by(target).id(), EdgeKind::Call),
            kind => (target.id(), kind),
        });
    }
    targets.sort_unstable();
    targets.dedup();
    Some(targets)
}

/// Whether the graph's target is the index's in the graph's own terms.
fn stands_for<'g>(own: Node<'g>, theirs: Node<'g>) -> bool {
    let constructs = |constructor: Node<'g>, class: Node<'g>| {
        constructor.kind() == SymbolKind::Constructor
            && class.kind().is_type()
            && lineage(class).into_iter().any(|it| Some(it) == owner(constructor))
    };
    // A field that several methods assign has several definitions, and so has a property.
    let is_one_member = || {
        (own.name(), owner(own)) == (theirs.name(), owner(theirs))
            && [own, theirs]
                .iter()
                .all(|it| it.kind().is_data() || it.kind() == SymbolKind::Property)
    };
    defined_by(own) == defined_by(theirs)
        || is_one_member()
        || constructs(own, theirs)
        || constructs(theirs, own)
}

/// The one definition that a site can mean.
fn choose<'g>(site: &Site, definitions: &[Node<'g>]) -> Option<Node<'g>> {
    let mut nodes: Vec<_> = definitions.iter().map(|&node| defined_by(node)).collect();
    nodes.sort_by_key(|node| node.id());
    nodes.dedup();
    let wants_type = matches!(site.kind, EdgeKind::Type | EdgeKind::Implement);
    let misfit = |node: &Node| {
        let is_type = node.kind().is_type() || node.kind() == SymbolKind::TypeAlias;
        let is_setter = node.flags().contains(SymbolFlags::SETTER);
        (is_type != wants_type, is_setter != (site.kind == EdgeKind::Write))
    };
    let least = nodes.iter().map(misfit).min()?;
    nodes.retain(|node| misfit(node) == least);
    if let [only] = nodes[..] { Some(only) } else { None }
}

/// What a declaration declares. A definition stands for itself.
fn defined_by(node: Node<'_>) -> Node<'_> {
    let is_declaration = node.flags().contains(SymbolFlags::DECLARATION);
    let mut edges = node.outgoing().take_while(|_| is_declaration);
    edges.find(|edge| edge.kind() == EdgeKind::Declare).map_or(node, Edge::target)
}

/// A type's constructor, or the type itself unless it has just one.
fn made_by(class: Node<'_>) -> Node<'_> {
    let members = class.children().chain(class.extensions());
    let mut constructors =
        members.filter(|it| it.kind() == SymbolKind::Constructor).map(defined_by);
    constructors.next().filter(|&first| constructors.all(|it| it == first)).unwrap_or(class)
}

fn owner(node: Node<'_>) -> Option<Node<'_>> {
    node.container().or_else(|| node.parent())
}

/// A type and those that it extends, the nearest first.
fn lineage(class: Node<'_>) -> Vec<Node<'_>> {
    let mut types = vec![class];
    let mut next = 0;
    while let Some(&heir) = types.get(next).filter(|_| next < MOST_ANCESTORS) {
        types.extend(heir.outgoing().filter(|it| it.kind() == EdgeKind::Inherit).map(Edge::target));
        next += 1;
    }
    types
}
