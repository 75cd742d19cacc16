//! Matching and writing out the rules of `macro_rules!`.
//!
//! A fragment is delimited by the tokens that may follow it, not parsed, and a repetition takes all
//! that it can. That is less than the compiler does, and enough for macros that stamp out items.

use codeweft_facts::Span;
use ra_ap_parser::SyntaxKind::*;
use rustc_hash::FxHashMap;

use super::tokens::{Run, Token, Tokens};

/// How deeply the groups of a rule may nest.
const MAX_DEPTH: usize = 64;

/// One rule, by the opening brackets of its two sides.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub(super) matcher: usize,
    pub(super) body: usize,
}

/// `$( inner ) separator operator`.
#[derive(Clone, Copy)]
struct Repetition {
    inner: Run,
    separator: Run,
    /// The index after the operator.
    end: usize,
}

/// A variable's name, and the round of each repetition around it.
type Key<'s> = (&'s str, Vec<usize>);

/// Applies rules. Every step costs work, and with none left nothing fits.
pub(super) struct Expander<'a, 's> {
    tokens: &'a Tokens<'s>,
    work_left: &'a mut usize,
    /// What the variables stand for, in the order of matching.
    matched: Vec<(Key<'s>, Run)>,
    /// The same for look-up. A key without tokens is a round that holds further repetitions.
    captures: FxHashMap<Key<'s>, Option<Run>>,
    /// For a template, the kind of fragment of each variable.
    placeholders: Option<FxHashMap<&'s str, &'s str>>,
    rounds: Vec<usize>,
    written: Vec<Token>,
}

impl<'a, 's> Expander<'a, 's> {
    pub(super) fn new(tokens: &'a Tokens<'s>, work_left: &'a mut usize) -> Self {
        Self {
            tokens,
            work_left,
            matched: Vec::new(),
            captures: FxHashMap::default(),
            placeholders: None,
            rounds: Vec::new(),
            written: Vec::new(),
        }
    }

    /// The body of a rule, with its brackets, for `arguments`; nothing if they do not fit.
    pub(super) fn expand(&mut self, rule: Rule, arguments: Run) -> Option<Vec<Token>> {
        self.matched.clear();
        self.captures.clear();
        self.rounds.clear();
        self.match_run(self.tokens.inside(rule.matcher), arguments, 0)
            .filter(|it| it.is_empty())?;
        for ((name, rounds), run) in self.matched.drain(..) {
            for depth in 1..rounds.len() {
                self.captures.entry((name, rounds[..depth].to_vec())).or_default();
            }
            self.captures.insert((name, rounds), Some(run));
        }
        self.body(rule)
    }

    /// The body of a rule, with each repetition once and a placeholder for each variable.
    pub(super) fn template(mut self, rule: Rule) -> Option<Vec<Token>> {
        let (tokens, matcher) = (self.tokens, self.tokens.inside(rule.matcher));
        let variables = (matcher.start..matcher.end).filter(|&index| self.is_variable(index));
        self.placeholders =
            Some(variables.map(|it| (tokens.text(it + 1), tokens.text(it + 3))).collect());
        self.body(rule)
    }

    fn body(&mut self, rule: Rule) -> Option<Vec<Token>> {
        self.written.clear();
        self.write_run(Run { start: rule.body, end: self.tokens.after(rule.body) }, 0)?;
        Some(std::mem::take(&mut self.written))
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        *self.work_left = self.work_left.saturating_sub(work);
        (*self.work_left > 0).then_some(())
    }

    fn is_variable(&self, index: usize) -> bool {
        self.tokens.kind(index) == DOLLAR && self.tokens.kind(index + 1).is_any_identifier()
    }

    fn repetition(&self, run: Run) -> Option<Repetition> {
        if self.tokens.kind(run.start) != DOLLAR || self.tokens.kind(run.start + 1) != L_PAREN {
            return None;
        }
        let after = run.from(self.tokens.after(run.start + 1));
        let is_operator = |index| matches!(self.tokens.kind(index), STAR | PLUS | QUESTION);
        let mut operator = (after.start..after.end).take(3).find(|&index| is_operator(index))?;
        // In `$(..)+*` and `$(..)++` the first is a separator.
        if self.tokens.is_pair(operator, PLUS, STAR) || self.tokens.is_pair(operator, PLUS, PLUS) {
            operator += 1;
        }
        let inner = self.tokens.inside(run.start + 1);
        Some(Repetition { inner, separator: after.until(operator), end: operator + 1 })
    }

    /// Matches the start of `input`, and returns the rest.
    fn match_run(&mut self, mut pattern: Run, mut input: Run, depth: usize) -> Option<Run> {
        let tokens = self.tokens;
        while !pattern.is_empty() {
            self.spend(1).filter(|()| depth < MAX_DEPTH)?;
            if let Some(repetition) = self.repetition(pattern) {
                input = self.match_repetition(repetition, input, depth + 1);
                pattern = pattern.from(repetition.end);
            } else if self.is_variable(pattern.start) {
                let fragment =
                    input.until(self.fragment_end(tokens.text(pattern.start + 3), input)?);
                self.spend(fragment.len())?;
                self.matched
                    .push(((tokens.text(pattern.start + 1), self.rounds.clone()), fragment));
                (pattern, input) = (pattern.from(pattern.start + 4), input.from(fragment.end));
            } else {
                if input.is_empty() || tokens.text(pattern.start) != tokens.text(input.start) {
                    return None;
                }
                if tokens.is_opener(pattern.start) {
                    let (pattern, input) =
                        (tokens.inside(pattern.start), tokens.inside(input.start));
                    self.match_run(pattern, input, depth + 1).filter(|rest| rest.is_empty())?;
                }
                pattern = pattern.from(tokens.after(pattern.start));
                input = input.from(tokens.after(input.start));
            }
        }
        Some(input)
    }

    fn match_repetition(&mut self, repetition: Repetition, mut input: Run, depth: usize) -> Run {
        for round in 0.. {
            let matched = self.matched.len();
            self.rounds.push(round);
            let item = if round == 0 {
                Some(input)
            } else {
                self.match_run(repetition.separator, input, depth)
            };
            let rest = item.and_then(|item| self.match_run(repetition.inner, item, depth));
            self.rounds.pop();
            match rest {
                Some(rest) if rest.start > input.start => input = rest,
                _ => {
                    self.matched.truncate(matched);
                    break;
                }
            }
        }
        input
    }

    /// Where the fragment of a kind ends with which `input` starts; nothing if there is none.
    fn fragment_end(&self, kind: &str, input: Run) -> Option<usize> {
        let tokens = self.tokens;
        let (start, first) = (input.start, tokens.kind(input.start));
        let end = match kind {
            "vis" => return Some(tokens.skip_visibility(start)),
            "ident" if first.is_any_identifier() => start + 1,
            "lifetime" if first == LIFETIME_IDENT => start + 1,
            "literal" if first == MINUS => start + 2,
            "literal" if first.is_literal() || matches!(first, TRUE_KW | FALSE_KW) => start + 1,
            "block" if first == L_CURLY => tokens.after(start),
            "tt" => tokens.after(start),
            "item" => {
                let last = tokens.find(input, |it| matches!(tokens.kind(it), SEMICOLON | L_CURLY));
                let end = tokens.after(last);
                end + usize::from(tokens.kind(end) == SEMICOLON)
            }
            "ty" | "path" => self.delimited_end(input, true),
            "expr" | "expr_2021" | "stmt" | "meta" | "pat" | "pat_param" => {
                self.delimited_end(input, false)
            }
            _ => return None,
        };
        (!input.is_empty() && end > start).then_some(end)
    }

    /// The first token outside any brackets that cannot be part of a type, or of an expression.
    fn delimited_end(&self, mut input: Run, is_type: bool) -> usize {
        let (tokens, start) = (self.tokens, input.start);
        let ends_type = |index| match tokens.kind(index) {
            R_ANGLE => tokens.kind_before(index, 1) != MINUS,
            kind => matches!(kind, IDENT | R_PAREN | R_BRACK),
        };
        loop {
            let stop = tokens.find(input, |index| match tokens.kind(index) {
                COMMA | SEMICOLON => true,
                L_ANGLE => is_type || tokens.kind_before(index, 1) == COLON,
                EQ => is_type || tokens.is_pair(index, EQ, R_ANGLE),
                R_ANGLE => is_type && tokens.kind_before(index, 1) != MINUS,
                COLON => {
                    is_type
                        && tokens.kind(index + 1) != COLON
                        && tokens.kind_before(index, 1) != COLON
                }
                L_BRACK => is_type && index > start && ends_type(index - 1),
                L_CURLY | PIPE | AS_KW | WHERE_KW => is_type,
                _ => false,
            });
            if stop == input.end || tokens.kind(stop) != L_ANGLE {
                return stop;
            }
            input = input.from(tokens.after_angles(input.from(stop)));
        }
    }

    fn write_run(&mut self, mut run: Run, depth: usize) -> Option<()> {
        while !run.is_empty() {
            self.spend(1).filter(|()| depth < MAX_DEPTH)?;
            if let Some(repetition) = self.repetition(run) {
                self.write_repetition(repetition, depth + 1)?;
                run = run.from(repetition.end);
            } else if self.is_variable(run.start) {
                self.write_variable(run.start)?;
                run = run.from(run.start + 2);
            } else {
                self.written.push(self.tokens.list[run.start]);
                run.start += 1;
            }
        }
        Some(())
    }

    fn write_repetition(&mut self, repetition: Repetition, depth: usize) -> Option<()> {
        let Repetition { inner, separator, .. } = repetition;
        if self.placeholders.is_some() {
            return self.write_run(inner, depth);
        }
        for round in 0.. {
            self.spend(inner.len() + 1)?;
            self.rounds.push(round);
            let mut variables = (inner.start..inner.end).filter(|&index| self.is_variable(index));
            let has_round = variables.any(|it| {
                self.captures.contains_key(&(self.tokens.text(it + 1), self.rounds.clone()))
            });
            if has_round {
                self.write_run(
                    if round == 0 { separator.from(separator.end) } else { separator },
                    depth,
                )?;
                self.write_run(inner, depth)?;
            }
            self.rounds.pop();
            if !has_round {
                break;
            }
        }
        Some(())
    }

    fn write_variable(&mut self, dollar: usize) -> Option<()> {
        let (token, name) = (self.tokens.list[dollar + 1], self.tokens.text(dollar + 1));
        let span = Span::new(self.tokens.start(dollar), token.span.end);
        let capture = (0..=self.rounds.len())
            .find_map(|depth| *self.captures.get(&(name, self.rounds[..depth].to_vec()))?);
        if let Some(run) = capture {
            self.spend(run.len())?;
            self.written.extend_from_slice(&self.tokens.list[run.start..run.end]);
        } else if token.kind == CRATE_KW {
            self.written.push(token);
        } else {
            let kinds: &[_] = match self.placeholders.as_ref().and_then(|it| it.get(name)) {
                Some(&("vis" | "item")) => &[],
                Some(&"block") => &[L_CURLY, R_CURLY],
                Some(&"lifetime") => &[LIFETIME_IDENT],
                Some(_) => &[IDENT],
                // A variable of a macro that this one defines.
                None => {
                    self.written.extend([self.tokens.list[dollar], token]);
                    &[]
                }
            };
            self.written.extend(kinds.iter().map(|&kind| Token::new(kind, span)));
        }
        Some(())
    }
}
