//! The tree-sitter grammars, one source for each language. The crate only isolates their build.

pub use tree_sitter_c_sharp::LANGUAGE as CSHARP;
pub use tree_sitter_kotlin_ng::LANGUAGE as KOTLIN;
pub use tree_sitter_php::LANGUAGE_PHP as PHP;
pub use tree_sitter_ruby::LANGUAGE as RUBY;
pub use tree_sitter_scala::LANGUAGE as SCALA;
pub use tree_sitter_swift::LANGUAGE as SWIFT;
