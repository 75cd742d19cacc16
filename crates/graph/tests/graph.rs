//! What goes into a graph comes out of its views.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::sync::Arc;

use codeweft_facts::{
    Confidence, Def, EdgeKind, FileFacts, FileLinks, Language, Link, Package, Placement, Role,
    StrId, SymbolKind, Visibility,
};
use codeweft_graph::{Edge, Graph, LinkedFile, Node, build};

const CART: &str = "\
/// Holds items.
pub struct Cart { size: u32 }
";

const PAY: &str = "\
impl Cart {
    #[traced]
    pub fn total(&self) -> u32 { if true { 1 } else { 2 } }
}
#[test]
fn pays() {
    cart.sum();
    cart.total(); mystery();
}
fn broken( {
";

/// Two files, with links written by hand so that nothing here rests on the linker.
struct Fixture {
    facts: [FileFacts; 2],
    links: [FileLinks; 2],
    hashes: [u128; 2],
}

impl Fixture {
    fn new() -> Self {
        let facts = [CART, PAY].map(|text| codeweft_extract::extract(Language::Rust, text));
        let def = |file: usize, name: &str| {
            let mut symbols = facts[file].symbols.iter();
            let (symbol, _) = symbols.find(|(_, it)| &facts[file][it.name] == name).unwrap();
            Def { file: file as u32, symbol }
        };
        let site =
            |name: &str| facts[1].references.iter().position(|it| &facts[1][it.name] == name);
        let call = |name: &str, confidence| {
            let site = facts[1].references[site(name).unwrap()];
            let (source, target, kind) = (def(1, "pays"), def(1, "total"), EdgeKind::Call);
            Link {
                source,
                target,
                kind,
                confidence,
                name: site.name,
                line: site.line,
                column: site.column,
            }
        };
        let placements = |facts: &FileFacts| {
            let placements = facts.symbols.items().iter().map(|symbol| Placement {
                container: matches!(symbol.kind, SymbolKind::Impl | SymbolKind::Method)
                    .then(|| def(0, "Cart")),
                role: if &facts[symbol.name] == "pays" { Role::Test } else { Role::Production },
            });
            placements.collect()
        };
        // The second file states an edge whose source is in the first, and does so twice.
        let unstated = Link {
            source: def(0, "size"),
            kind: EdgeKind::Fill,
            name: StrId::EMPTY,
            ..call("sum", Confidence::Guess)
        };
        let links = [
            FileLinks {
                module: "shop::cart".into(),
                placements: placements(&facts[0]),
                ..FileLinks::default()
            },
            FileLinks {
                module: "shop::pay".into(),
                placements: placements(&facts[1]),
                edges: vec![
                    call("sum", Confidence::Inferred),
                    call("total", Confidence::Exact),
                    unstated,
                    unstated,
                ],
                unresolved: vec![site("mystery").unwrap() as u32],
                outside_imports: vec!["serde".into(), "std".into()],
                outside_calls: 3,
            },
        ];
        Self { facts, links, hashes: [1, 2] }
    }

    fn bytes(&self) -> Vec<u8> {
        let files = [0, 1].map(|at| LinkedFile {
            path: ["src/cart.rs", "src/pay.rs"][at],
            content_hash: self.hashes[at],
            facts: &self.facts[at],
            links: &self.links[at],
        });
        build(&files, &[Package { name: "shop".into(), ..Package::default() }])
    }

    fn graph(&self) -> Graph {
        Graph::open(Arc::new(self.bytes())).unwrap()
    }
}

fn named<'g>(graph: &'g Graph, name: &str) -> Node<'g> {
    graph.nodes_named(name).next().unwrap()
}

#[test]
fn files_keep_their_facts() {
    let graph = Fixture::new().graph();
    let pay = graph.file_at("src/pay.rs").unwrap();
    assert_eq!((pay.module(), pay.language(), pay.content_hash()), ("shop::pay", "rust", 2));
    assert_eq!(
        (pay.outside_imports().collect::<Vec<_>>(), pay.outside_calls()),
        (vec!["serde", "std"], 3)
    );
    assert!(pay.error().is_some() && graph.file_at("src/cart.rs").unwrap().error().is_none());
    assert!(pay.node().is_file() && named(&graph, "pay") == pay.node());
    assert!(graph.file_at("src").is_none());
    assert_eq!(graph.packages()[0].name, "shop");
}

#[test]
fn symbols_keep_theirs_and_know_their_relatives() {
    let graph = Fixture::new().graph();
    let (cart, total) = (named(&graph, "Cart"), named(&graph, "total"));
    assert_eq!(
        (cart.summary(), cart.doc_line(), total.doc_line()),
        ("Holds items.", Some(1), None)
    );
    assert_eq!((total.start_line(), total.name_line(), total.end_line()), (2, 3, 3));
    assert_eq!((total.kind(), total.visibility()), (SymbolKind::Method, Visibility::Public));
    assert_eq!((total.signature(), total.metrics().branches), ("pub fn total(&self) -> u32", 1));
    assert_eq!(total.decorators().collect::<Vec<_>>(), ["traced"]);
    assert_eq!((total.role(), named(&graph, "pays").role()), (Role::Production, Role::Test));

    let block = total.parent().unwrap();
    assert_eq!((total.container(), total.qualified_name()), (Some(cart), "Cart.total".into()));
    assert_eq!(cart.extensions().collect::<Vec<_>>(), [block, total]);
    assert_eq!(graph.nodes_named("Cart").collect::<Vec<_>>(), [cart, block]);
    assert_eq!(cart.children().map(Node::name).collect::<Vec<_>>(), ["size"]);
}

#[test]
fn edges_and_unresolved_sites_are_found_from_either_end() {
    let graph = Fixture::new().graph();
    let (pays, total) = (named(&graph, "pays"), named(&graph, "total"));
    let site =
        |edge: Edge<'_>| (edge.name().to_owned(), edge.line(), edge.column(), edge.confidence());
    let wanted =
        [("sum".into(), 7, 9, Confidence::Inferred), ("total".into(), 8, 9, Confidence::Exact)];
    assert_eq!(pays.outgoing().map(site).collect::<Vec<_>>(), wanted);
    let incoming: Vec<_> = total.incoming().map(|it| (it.source().name(), it.kind())).collect();
    assert_eq!(
        incoming,
        [("size", EdgeKind::Fill), ("pays", EdgeKind::Call), ("pays", EdgeKind::Call)]
    );
    assert_eq!((total.outgoing().len(), pays.incoming().len(), graph.edges().len()), (0, 0, 3));

    let mystery = graph.unresolved_named("mystery").next().unwrap();
    assert_eq!((mystery.owner(), mystery.line(), mystery.kind()), (pays, 8, EdgeKind::Call));
    assert_eq!((pays.unresolved().count(), total.unresolved().count()), (1, 0));
}

#[test]
fn the_digest_follows_the_graph_and_not_the_texts_hashes() {
    let mut fixture = Fixture::new();
    let digest = fixture.graph().digest();
    fixture.hashes = [3, 4];
    assert_eq!(fixture.graph().digest(), digest);
    fixture.links[1].edges[0].confidence = Confidence::Exact;
    assert_ne!(fixture.graph().digest(), digest);
}

#[test]
fn an_empty_tree_has_a_graph() {
    let graph = Graph::open(Arc::new(build(&[], &[]))).unwrap();
    assert_eq!((graph.files().len(), graph.nodes().len(), graph.dangling()), (0, 0, None));
    assert!(graph.nodes_named("").next().is_none());
}

#[test]
fn a_cut_buffer_or_one_of_another_version_is_refused() {
    let mut bytes = Fixture::new().bytes();
    assert!(
        (0..bytes.len()).all(|length| Graph::open(Arc::new(bytes[..length].to_vec())).is_err())
    );
    bytes[0] ^= 0xff;
    assert!(Graph::open(Arc::new(bytes)).is_err());
}

#[test]
fn a_reference_to_no_symbol_is_found() {
    let mut fixture = Fixture::new();
    assert_eq!(fixture.graph().dangling(), None);
    let beyond = Def { file: 1, symbol: codeweft_facts::Id::from_index(999) };
    fixture.links[0].placements[1].container = Some(beyond);
    assert_eq!(fixture.graph().dangling(), Some("a symbol has no file, parent or container"));
}
