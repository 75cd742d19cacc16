//! Finds the type and the name among the words that start a declaration.
//!
//! A *head* is all that comes before a declaration's parameters, bounds or initialiser. In
//! `API const item_t __user *next(void)` three words could be the type; the others are macros.

use super::Parser;
use super::lookahead::{MAX_LOOKAHEAD, Path};
use super::tags::Tag;
use super::words::{Look, Word};
use crate::tokens::Kind;

/// Declarators in more parentheses than this are not looked into.
const MAX_PARENTHESES: usize = 8;

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// In a file or a name space.
    File,
    /// In a class, struct or union.
    Member,
    /// In a function or a macro.
    Block,
    /// Among parameters, where the name is optional.
    Parameter,
    /// In a cast or another place that takes a type and no name.
    Type,
}

/// The parts of a head, by the indexes of their tokens.
#[derive(Clone, Copy, Default)]
pub(super) struct Head {
    /// The first token of the declaration, with its `template`.
    pub(super) first: usize,
    /// The `<` of its template parameters.
    pub(super) template: Option<usize>,
    /// The word that is the type, if a name is.
    pub(super) type_name: Option<usize>,
    /// The tag of a struct, union, enum or class that is defined here.
    pub(super) record: Option<Tag>,
    /// Where the specifiers end: at the first `*`, else at the name.
    pub(super) declarator: usize,
    /// The parentheses around the name, as in `(*name)(int)`.
    pub(super) parentheses: Option<usize>,
    pub(super) name: Option<Path>,
    /// The token after the head.
    pub(super) end: usize,
    pub(super) has_type: bool,
    pub(super) is_function: bool,
    pub(super) is_constructor: bool,
    pub(super) is_pointer: bool,
    pub(super) is_pack: bool,
    pub(super) is_constant: bool,
    pub(super) is_static: bool,
    pub(super) is_extern: bool,
    pub(super) is_typedef: bool,
    pub(super) is_friend: bool,
}

/// The names of a head that may be its type or what it declares.
struct Candidates {
    /// The likeliest type among those before `last`.
    best: Option<(usize, Look)>,
    last: Option<(Path, Look)>,
    /// Whether the type is settled, by a keyword, a `*` or an earlier declarator.
    is_settled: bool,
}

impl Candidates {
    fn has_type(&self) -> bool {
        self.is_settled || self.best.is_some()
    }

    /// Takes the last name as not the one that is declared.
    fn retire(&mut self) {
        if let Some((path, look)) = self.last.take() {
            self.offer(path.first, look);
        }
    }

    fn offer(&mut self, first: usize, look: Look) {
        if !self.is_settled && self.best.is_none_or(|best| look <= best.1) {
            self.best = Some((first, look));
        }
    }

    /// Whether a further name that looks so is an attribute of one that is declared before it.
    fn is_followed_by_attribute(&self, look: Look) -> bool {
        let is_typed = self.is_settled || self.best.is_some_and(|best| best.1 < look);
        is_typed && self.last.is_some_and(|last| last.1 < look)
    }
}

impl Parser<'_, '_> {
    /// The head that starts at the token `first`.
    pub(super) fn head_at(&self, first: usize, place: Place) -> Head {
        self.scan_head(first, place, false, 0)
    }

    /// The head of a declarator whose type is known: after a comma, or in parentheses.
    pub(super) fn declarator_head_at(&self, first: usize, place: Place) -> Head {
        self.scan_head(first, place, true, 0)
    }

    fn scan_head(&self, first: usize, place: Place, is_settled: bool, depth: usize) -> Head {
        let mut head = Head { first, ..Head::default() };
        let mut names = Candidates { best: None, last: None, is_settled };
        let mut pointer = None;
        let mut at = first;
        for _ in 0..MAX_LOOKAHEAD {
            let is_over = pointer.is_some() || head.record.is_some() || is_settled;
            at = match self.word_at(at) {
                Word::Primitive | Word::TypeOf | Word::Tag if is_over => break,
                Word::Tag if names.is_settled => break,
                word @ (Word::Primitive | Word::TypeOf | Word::Tag) => {
                    names = Candidates { best: None, last: None, is_settled: true };
                    self.after_type_keyword(at, word, &mut head)
                }
                Word::Storage if is_over && self.starts_line(at) => break,
                Word::Qualifier | Word::Storage => self.note_specifier(at, &mut head),
                Word::Attribute => self.after_invocation(at),
                Word::Name
                    if place == Place::Type
                        && at > first
                        && self.is_any(at, ["override", "final"]) =>
                {
                    break;
                }
                Word::Expression if self.is(at, "__extension__") => at + 1,
                _ if self.is_attribute_list(at) => self.cursor.after(at),
                _ if self.is_pointer_operator(at) || self.is(at, "^") || self.is(at, "...") => {
                    names.retire();
                    if !names.has_type() && !self.is(at, "...") {
                        break;
                    }
                    names.is_settled = true;
                    pointer.get_or_insert(at);
                    head.is_pack |= self.is(at, "...");
                    head.is_pointer = true;
                    head.is_constant &= !self.is(at, "*");
                    at + 1
                }
                _ => {
                    let Some(path) = self.path_at(at) else { break };
                    if self.is(path.end, "::") && self.is(path.end + 1, "*") {
                        names.retire();
                        pointer.get_or_insert(at);
                        at = path.end + 1;
                        continue;
                    }
                    at = self.note_name(path, place, &mut names, &mut head);
                    if head.name.is_some() {
                        break;
                    }
                    at
                }
            };
        }
        head.end = at;
        if head.name.is_none() {
            if self.is(at, "(") && depth < MAX_PARENTHESES && self.holds_declarator(at, place) {
                names.retire();
                if names.has_type() {
                    self.scan_parentheses(&mut head, place, depth);
                }
            } else if names.has_type() && place != Place::Type {
                head.name = names.last.take().map(|last| last.0);
            }
        }
        names.retire();
        head.has_type = names.has_type();
        head.type_name = names.best.map(|best| best.0).filter(|_| !head.is_constructor);
        let name = head.name.map(|name| name.first);
        head.declarator = pointer.or(head.parentheses).or(name).unwrap_or(at);
        head
    }

    fn after_type_keyword(&self, at: usize, word: Word, head: &mut Head) -> usize {
        match word {
            Word::Tag => {
                let tag = self.tag_at(at);
                head.record = tag.body.map(|_| tag);
                tag.end
            }
            Word::TypeOf => {
                let end = self.after_invocation(at);
                self.path_at(end).filter(|_| self.is(end, "::")).map_or(end, |path| path.end)
            }
            _ => at + 1,
        }
    }

    fn note_specifier(&self, at: usize, head: &mut Head) -> usize {
        head.is_constant |= self.is_any(at, ["const", "constexpr"]);
        head.is_static |= self.is(at, "static");
        head.is_extern |= self.is(at, "extern");
        head.is_typedef |= self.is(at, "typedef");
        head.is_friend |= self.is(at, "friend");
        at + 1 + usize::from(self.is(at, "extern") && self.kind_at(at + 1) == Kind::String)
    }

    /// Weighs a name, sets the head's if it surely is that, and returns the index after it.
    fn note_name(
        &self,
        path: Path,
        place: Place,
        names: &mut Candidates,
        head: &mut Head,
    ) -> usize {
        let look = if path.is_one_word() { self.look_at(path.first) } else { Look::Plain };
        let open = path.end;
        if !self.is(open, "(") || self.is_wrapped_declarator(open) {
            if !names.is_followed_by_attribute(look) || self.is_any(open, ["(", "["]) {
                names.retire();
                names.last = Some((path, look));
            }
            return open;
        }
        let after = self.cursor.after(open);
        let is_typed = names.has_type() || names.last.is_some();
        let is_special = self.word_at(path.last) != Word::Name;
        head.is_constructor = !names.is_settled && !is_special && self.is_constructor(path, place);
        if look != Look::Plain && !head.is_constructor {
            if let Some((name, _)) = names.last.filter(|_| self.wraps_parameters(open, names)) {
                names.last = None;
                (head.name, head.is_function) = (Some(name), true);
                return open;
            }
            if names.is_followed_by_attribute(look) && !self.is_own_parameters(open) {
                return after;
            }
            if self.is_specifier_macro(open, place, is_typed || path.first > head.first) {
                names.retire();
                names.offer(path.first, look.max(Look::Reserved));
                return after;
            }
        }
        if !is_typed && !is_special && !head.is_constructor && self.is_type_macro(open) {
            names.offer(path.first, Look::Reserved);
            return after;
        }
        names.retire();
        if place == Place::Type || place == Place::Parameter && !is_typed {
            names.last = Some((path, look));
            return open;
        }
        head.name = Some(path);
        head.is_function = !is_typed || is_special || self.is_parameter_list(open, place);
        open
    }

    fn is_constructor(&self, path: Path, place: Place) -> bool {
        let name = self.text_at(path.last);
        match path.qualifier {
            Some(qualifier) => self.text_at(qualifier) == name,
            None => self.is_cpp && place == Place::Member && self.context.class == name,
        }
    }

    /// Whether the parentheses after a name hold the declarator, so that the name is a type.
    pub(super) fn is_wrapped_declarator(&self, open: usize) -> bool {
        let after = self.cursor.after(open);
        let is_indexed = self.is(after, "[") && !self.is_attribute_list(after);
        self.is(after, "(") || is_indexed && self.is_pointer_operator(open + 1)
    }

    fn holds_declarator(&self, open: usize, place: Place) -> bool {
        !matches!(place, Place::Parameter | Place::Type)
            || self.is_pointer_operator(open + 1)
            || self.is_wrapped_declarator(open)
    }

    fn scan_parentheses(&self, head: &mut Head, place: Place, depth: usize) {
        let open = head.end;
        let inner = self.scan_head(open + 1, place, true, depth + 1);
        let has_parameters = self.parameters_after(self.cursor.after(open)).is_some();
        head.parentheses = Some(open);
        head.name = inner.name;
        head.is_function = inner.is_function || has_parameters && !inner.is_pointer;
        head.is_pointer |= inner.is_pointer;
        head.is_constant = if inner.is_pointer { inner.is_constant } else { head.is_constant };
    }

    /// The parentheses at `at`, or those of a macro such as `PARAMS((int))` that stands there.
    pub(super) fn parameters_after(&self, at: usize) -> Option<usize> {
        let is_wrapped = self.is(at + 1, "(") && self.is(at + 2, "(") && self.looks_like_macro(at);
        self.is(at, "(").then_some(at).or(is_wrapped.then_some(at + 1))
    }

    /// Whether a macro's parentheses hold the parameters of the name before it: `f OF((int))`.
    fn wraps_parameters(&self, open: usize, names: &Candidates) -> bool {
        names.has_type() && self.is(open + 1, "(") && self.declares_parameters(open + 1)
    }

    fn is_own_parameters(&self, open: usize) -> bool {
        self.is(self.cursor.after(open), "{") || self.declares_parameters(open)
    }

    /// Whether a macro with the arguments at `open` is followed by more of the same head.
    fn is_specifier_macro(&self, open: usize, place: Place, is_preceded: bool) -> bool {
        let next = self.cursor.after(open);
        let word = self.word_at(next);
        if matches!(place, Place::Parameter | Place::Type) {
            return !is_preceded || word != Word::None || self.is_pointer_operator(next);
        }
        let goes_on = match word {
            Word::Name => !self.is_any(next, ["override", "final"]) && !self.is_trailer(next),
            Word::Qualifier => !self.is_trailer(next),
            Word::None => self.is_pointer_operator(next) && !self.is_trailer(next),
            Word::Attribute => !self.is_trailer(next),
            _ => word.is_specifier() || word == Word::Operator,
        };
        if !goes_on || self.old_style_body(open).is_some() {
            return !is_preceded && self.names_field_after(next, place);
        }
        // With its type in a macro, a definition may put its name at the start of the next line.
        let is_named = self.is(next + 1, "(") && self.look_at(next) == Look::Plain;
        let is_named = is_named && word == Word::Name && self.text_at(next) != self.context.class;
        let is_hint = self.look_at(open - 1) >= Look::Reserved && !is_preceded;
        !self.starts_line(next)
            || is_named
            || is_hint
            || is_preceded && !self.declares_parameters(open)
    }

    /// Whether a macro in small letters makes the type of what follows: `list_of(item) *items;`.
    fn is_type_macro(&self, open: usize) -> bool {
        let next = self.cursor.after(open);
        let name = self.after_pointers(next);
        self.word_at(name) == Word::Name
            && !self.starts_line(next)
            && !self.is_trailer(next)
            && (self.is_any(name + 1, [";", ",", "=", "["]) || self.ends_at(name + 1))
            && self.old_style_body(open).is_none()
    }

    /// Whether a name that looks like a macro's ends a declaration: `ENTRY(item) ALL;`.
    fn names_field_after(&self, at: usize, place: Place) -> bool {
        let is_name = self.word_at(at) == Word::Name && !self.starts_line(at);
        is_name && place == Place::Member && !self.is_cpp && self.is(at + 1, ";")
    }

    /// Whether only qualifiers and macros lie between `at` and the end of a declarator.
    pub(super) fn is_trailer(&self, mut at: usize) -> bool {
        for _ in 0..MAX_LOOKAHEAD {
            at = match self.word_at(at) {
                Word::Qualifier => at + 1,
                Word::Attribute | Word::Asm => self.after_invocation(at),
                Word::Name if self.is_any(at, ["override", "final"]) => at + 1,
                Word::Name if self.looks_like_macro(at) => self.after_invocation(at),
                Word::None if self.is_any(at, ["&", "&&"]) => at + 1,
                _ => {
                    let is_specification =
                        self.is_any(at, ["noexcept", "throw", "requires", "try"]);
                    let is_end = self.is_any(at, ["{", ";", "=", ",", ":", "->"]);
                    return is_specification || is_end || self.ends_at(at);
                }
            };
        }
        false
    }

    /// Whether `T name(` goes on with parameters, rather than with a constructor's arguments.
    fn is_parameter_list(&self, open: usize, place: Place) -> bool {
        if !self.is_cpp || self.declares_parameters(open) {
            return true;
        }
        let is_defined = !self.is_any(self.cursor.after(open), [";", ","]);
        match place {
            Place::Block => self.is(self.cursor.after(open), "{"),
            Place::File if !is_defined => self.path_at(open + 1).is_some_and(|path| {
                let is_macro_type = self.looks_like_macro(path.first) && self.is(path.end, "(");
                let is_function_type = self.is(path.end, "(") && self.is(path.end + 1, "*");
                let is_alone =
                    self.ends_at(path.end) || self.is_any(path.end, [",", "...", "[", "="]);
                is_alone || is_macro_type || is_function_type
            }),
            _ => true,
        }
    }
}
