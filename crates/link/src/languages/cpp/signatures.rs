//! What only the text of a signature says: `const`, `&&`, `explicit` and conditions.

use codeweft_facts::Def;

use crate::tree::Tree;

fn signature<'t>(tree: &Tree<'t>, def: Def) -> &'t str {
    &tree.facts(def.file)[tree.symbol(def).signature]
}

fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

/// A function's signature from its name on.
fn declarator<'t>(tree: &Tree<'t>, function: Def) -> &'t str {
    let (text, name) = (signature(tree, function), tree.name(function));
    let mut places = text.match_indices(name).map(|(at, _)| &text[at + name.len()..]);
    places.find(|rest| rest.trim_start().starts_with('(')).unwrap_or(text)
}

/// Whether a method may be called on a constant object.
pub(super) fn is_const(tree: &Tree<'_>, method: Def) -> bool {
    let text = declarator(tree, method);
    let mut depth = 0_i32;
    let end = text.find(|it| {
        depth += i32::from(it == '(') - i32::from(it == ')');
        it == ')' && depth == 0
    });
    end.is_some_and(|end| text[end + 1..].trim_start().starts_with("const"))
}

pub(super) fn is_const_parameter(tree: &Tree<'_>, function: Def, name: &str) -> bool {
    let mut all = declarator(tree, function).split([',', ')']).map(words);
    all.any(|mut it| it.clone().last() == Some(name) && it.any(|word| word == "const"))
}

/// How many of a function's parameters take only temporary values.
pub(super) fn rvalue_references(tree: &Tree<'_>, function: Def) -> usize {
    declarator(tree, function).matches("&&").count()
}

/// What tells overloads with the same types apart.
pub(super) fn marks(tree: &Tree<'_>, function: Def) -> (bool, usize) {
    (is_const(tree, function), rvalue_references(tree, function))
}

/// How unlike the parameter lists of two functions are.
pub(super) fn unshared_words(tree: &Tree<'_>, first: Def, second: Def) -> usize {
    let [ours, theirs] = [first, second].map(|it| words(declarator(tree, it)));
    let surplus = |word: &str| {
        let [a, b] = [&ours, &theirs].map(|all| all.clone().filter(|&it| it == word).count());
        a.abs_diff(b)
    };
    ours.clone().chain(theirs.clone()).map(surplus).sum()
}

/// Whether a function's signature has one of these keywords.
pub(super) fn says(tree: &Tree<'_>, function: Def, keywords: &[&str]) -> bool {
    words(signature(tree, function)).any(|word| keywords.contains(&word))
}

/// Whether a template has a condition, which is not evaluated.
pub(super) fn is_limited(tree: &Tree<'_>, template: Def) -> bool {
    let signature = signature(tree, template);
    ["enable_if", "ENABLE_IF", "requires ", "void_t"].iter().any(|word| signature.contains(word))
}
