//! The `#if` directives of a script, and whether they let a token be compiled.

/// When code is compiled, as far as that can be told without knowing the project's defines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    #[default]
    Always,
    InEditor,
    Sometimes,
}

/// The code under one `#if`, `#elif` or `#else`.
#[derive(Debug)]
struct Branch {
    /// The branch that the `#if` itself lies in.
    outer: Option<usize>,
    /// The branch of the same `#if` that comes before this one.
    previous: Option<usize>,
    /// `true` for an `#else`.
    expression: Box<str>,
    condition: Condition,
    /// Differs when this expression, or one that it depends on, is written differently.
    fingerprint: u64,
}

#[derive(Debug, Default)]
pub(super) struct Conditions {
    branches: Vec<Branch>,
    /// Each token position at which another branch begins to apply.
    changes: Vec<(usize, Option<usize>)>,
}

impl Conditions {
    /// The branch that the lexer is in.
    fn current(&self) -> Option<usize> {
        self.changes.last()?.1
    }

    fn branch_at(&self, at: usize) -> Option<usize> {
        let count = self.changes.partition_point(|&(from, _)| from <= at);
        self.changes[count.checked_sub(1)?].1
    }

    /// An `#if` stands before the token at `at`.
    pub fn open(&mut self, at: usize, expression: &str) {
        self.enter(at, self.current(), None, expression);
    }

    /// An `#elif` or `#else` stands before the token at `at`.
    pub fn alternate(&mut self, at: usize, expression: &str) {
        let previous = self.current();
        self.enter(at, previous.and_then(|it| self.branches[it].outer), previous, expression);
    }

    /// An `#endif` stands before the token at `at`.
    pub fn close(&mut self, at: usize) {
        self.changes.push((at, self.current().and_then(|it| self.branches[it].outer)));
    }

    fn enter(&mut self, at: usize, outer: Option<usize>, previous: Option<usize>, text: &str) {
        let expression: String = text.split_whitespace().collect();
        let own = match (previous, expression.as_str()) {
            (None, "UNITY_INCLUDE_TESTS" | "true") => Condition::Always,
            (None, "UNITY_EDITOR") => Condition::InEditor,
            _ => Condition::Sometimes,
        };
        let fingerprint = |branch: Option<usize>| branch.map(|it| self.branches[it].fingerprint);
        self.branches.push(Branch {
            outer,
            previous,
            condition: own.max(outer.map_or(Condition::Always, |it| self.branches[it].condition)),
            fingerprint: super::hash((fingerprint(outer), fingerprint(previous), &expression)),
            expression: expression.into(),
        });
        self.changes.push((at, Some(self.branches.len() - 1)));
    }

    pub fn current_fingerprint(&self) -> u64 {
        self.current().map_or(0, |it| self.branches[it].fingerprint)
    }

    pub fn condition(&self, at: usize) -> Condition {
        self.branch_at(at).map_or(Condition::Always, |it| self.branches[it].condition)
    }

    /// Whether a directive stands between the tokens at `first` and `last`.
    pub fn changes_between(&self, first: usize, last: usize) -> bool {
        let before = |at| self.changes.partition_point(|&(from, _)| from <= at);
        before(first) != before(last)
    }

    pub fn is_compiled(&self, at: usize, defined: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
        let holds = |branch: usize| evaluate(&self.branches[branch].expression, defined, 0);
        let mut result = Some(true);
        for branch in std::iter::successors(self.branch_at(at), |&it| self.branches[it].outer) {
            result = and(result, holds(branch));
            let earlier = self.branches[branch].previous;
            for earlier in std::iter::successors(earlier, |&it| self.branches[it].previous) {
                result = and(result, not(holds(earlier)));
            }
        }
        result
    }
}

/// In these three, `None` is a value that cannot be told.
fn and(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(false) || right == Some(false) { Some(false) } else { left.and(right) }
}

fn or(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    not(and(not(left), not(right)))
}

fn not(value: Option<bool>) -> Option<bool> {
    value.map(|it| !it)
}

/// The value of an `#if` expression that holds no white space.
fn evaluate(text: &str, defined: &dyn Fn(&str) -> Option<bool>, depth: usize) -> Option<bool> {
    const MAX_DEPTH: usize = 64;
    if depth > MAX_DEPTH {
        return None;
    }
    let value = |part: &str| evaluate(part, defined, depth + 1);
    // From the operator that binds least to the one that binds most.
    for operator in ["||", "&&", "==", "!="] {
        if let Some((left, right)) = split_outside_brackets(text, operator) {
            let (left, right) = (value(left), value(right));
            return match operator {
                "||" => or(left, right),
                "&&" => and(left, right),
                _ => Some((left? == right?) == (operator == "==")),
            };
        }
    }
    if let Some(negated) = text.strip_prefix('!') {
        return not(value(negated));
    }
    match text.strip_prefix('(') {
        Some(inner) => value(inner.strip_suffix(')')?),
        None => text.parse().ok().or_else(|| defined(text)),
    }
}

fn split_outside_brackets<'a>(text: &'a str, operator: &str) -> Option<(&'a str, &'a str)> {
    let mut depth = 0_isize;
    for (at, character) in text.char_indices() {
        depth += isize::from(character == '(') - isize::from(character == ')');
        if depth == 0 && text[at..].starts_with(operator) {
            return Some((&text[..at], &text[at + operator.len()..]));
        }
    }
    None
}
