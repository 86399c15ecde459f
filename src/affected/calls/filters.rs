//! The conditions by which code picks among the types or members that reflection lists.
//!
//! In `GetTypes().Where(t => t.IsSubclassOf(typeof(Spell)))` only spells are kept, so the scan does
//! not depend on other types. Start at [`type_tests`].

use crate::affected::strings::is_type_parameter;
use crate::project::{MemberId, MemberSymbol, Symbols};
use crate::unity::csharp::{ARROW, EQUALS, NOT_EQUALS, Source, Span};

/// A condition is not followed further than this many tokens, each way.
const MAX_CONDITION_TOKENS: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeTest {
    DerivesFrom(String),
    /// The type or one of its members has the attribute with this class name.
    HasAttribute(String),
}

pub fn has_word(source: &Source, mut span: Span, words: &[&str]) -> bool {
    span.any(|at| source.word(at).is_some_and(|it| words.contains(&it)))
}

/// The methods of its own type that `member` hands a `Type` to, one of which may pick among types.
pub fn helpers_of(symbols: &Symbols, member: MemberId) -> Vec<MemberId> {
    let MemberSymbol { script, owner, declaration, .. } = symbols.members[member];
    let names = declaration.body.clone().filter_map(|at| symbols.scripts[script].name_at(at));
    let takes_types = |&it: &MemberId| {
        let helper = &symbols.members[it];
        helper
            .declaration
            .parameters
            .clone()
            .is_some_and(|it| has_word(helper.source, it, &["Type"]))
    };
    let mut helpers: Vec<MemberId> =
        names.flat_map(|name| symbols.members_of(owner, name)).filter(takes_types).collect();
    helpers.sort_unstable();
    helpers.dedup();
    // With several, each may be given the types for a purpose of its own.
    if helpers.len() == 1 { helpers } else { Vec::new() }
}

pub fn is_attribute_test(source: &Source, at: usize) -> bool {
    source.word(at).is_some_and(|it| it == "IsDefined" || it.contains("Attribute"))
        && source.call_at(at).is_some()
}

/// The tests of `member` of which a type has to pass one. `None` if there is none, or one is not understood.
pub fn type_tests(symbols: &Symbols, member: MemberId) -> Option<Vec<TypeTest>> {
    let MemberSymbol { source, declaration, script, .. } = symbols.members[member];
    let body = declaration.body.clone();
    let mut tests = Vec::new();
    for at in body.clone() {
        let (start, operand, test): (_, _, fn(String) -> TypeTest) =
            match source.word(at).unwrap_or_default() {
                "IsAssignableFrom" => {
                    let start = receiver_start(source, at);
                    (start, start, TypeTest::DerivesFrom)
                }
                "IsSubclassOf" | "IsAssignableTo" | "GetTypesDerivedFrom" => {
                    (at, at + 1, TypeTest::DerivesFrom)
                }
                "GetInterfaces" if source.word(at + 4) == Some("Contains") => {
                    (at, at + 5, TypeTest::DerivesFrom)
                }
                _ if is_attribute_test(source, at) => (at, at + 1, TypeTest::HasAttribute),
                _ => continue,
            };
        // `TypeCache` gives only what passes.
        let is_needed =
            source.qualifier(at) == Some("TypeCache") || is_required(source, start, body.clone());
        if is_needed {
            let name = named_type(source, operand, body.clone())?;
            tests.push(test(symbols.unaliased(script, name).to_owned()));
        }
    }
    (!tests.is_empty()).then_some(tests)
}

/// Where `typeof(T)` or `variable` starts in `typeof(T).Method` or `variable.Method`.
fn receiver_start(source: &Source, at: usize) -> usize {
    let last = at.wrapping_sub(2);
    let is_typeof =
        |&it: &usize| source.word(it) == Some("typeof") && source.find(it + 2, at, &[]) == last;
    (at.saturating_sub(MAX_CONDITION_TOKENS)..at).rev().find(is_typeof).unwrap_or(last)
}

/// The `T` of `<T>`, `(typeof(T)`, `typeof(T)`, or of a local that only ever holds `typeof(T)`.
/// `None` for a type parameter, and for a type that nearly everything derives from.
fn named_type(source: &Source, at: usize, body: Span) -> Option<&str> {
    let start = at + usize::from(source.punct(at) == b'(');
    let name_at = match source.word(start) {
        None if source.punct(start) == b'<' => start + 1,
        Some("typeof") => start + 2,
        Some(local) if source.qualifier(start).is_none() => {
            let mut assignments =
                source.positions(local, body).filter(|it| source.punct(it + 1) == b'=');
            let only = assignments.next().filter(|_| assignments.next().is_none())?;
            let is_declared = matches!(source.word(only.wrapping_sub(1)), Some("var" | "Type"));
            let is_whole = source.punct(source.close(only + 3) + 1) == b';';
            (is_declared && is_whole && source.word(only + 2) == Some("typeof"))
                .then_some(only + 4)?
        }
        _ => return None,
    };
    let name = source.word(source.type_name_end(name_at))?;
    (!is_type_parameter(name) && !["object", "Object"].contains(&name)).then_some(name)
}

/// Whether what fails the test at `at` is passed over: `Where(t => test)`, `if (test) ...`, or
/// `if (!test) continue;`. An alternative beside it that is no test of types lets others through.
pub fn is_required(source: &Source, at: usize, body: Span) -> bool {
    let condition = condition_around(source, at, body);
    let operand = |operator: u8| {
        let parts = source.split(condition.clone(), operator);
        parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<Span>>()
    };
    let clause = |parts: Vec<Span>| parts.into_iter().find(|it| it.contains(&at));
    let (Some(in_or), Some(in_and)) = (clause(operand(b'|')), clause(operand(b'&'))) else {
        return false;
    };
    let own = in_or.start.max(in_and.start)..in_or.end.min(in_and.end);
    let compared_with = |operator: u8, values: &[&str]| {
        let at = source.find(own.start, own.end, &[operator]);
        at < own.end
            && source.word(at + 1).or(source.number(at + 1)).is_some_and(|it| values.contains(&it))
    };
    let is_negated = (source.punct(own.start) == b'!')
        != (compared_with(EQUALS, &["null", "false", "0"]) || compared_with(NOT_EQUALS, &["true"]));
    let after = condition.end + 1 + usize::from(source.punct(condition.end + 1) == b'{');
    let skips = source.word(after) == Some("continue")
        || (source.word(after) == Some("return") && source.word(after + 1) != Some("true"));
    let is_test = |part: &Span| {
        let tests = ["IsAssignableFrom", "IsSubclassOf", "IsAssignableTo"];
        has_word(source, part.clone(), &tests)
            || part.clone().any(|it| is_attribute_test(source, it))
            || part.contains(&at)
    };
    // To skip when `!a && !b` is to keep when `a || b`.
    let alternatives = operand(if skips { b'&' } else { b'|' });
    is_negated == skips && alternatives.iter().all(is_test)
}

/// The whole condition that holds `at`: that of an `if`, a lambda, a `where`, a `return` or an assignment.
fn condition_around(source: &Source, at: usize, body: Span) -> Span {
    let floor = body.start.max(at.saturating_sub(MAX_CONDITION_TOKENS));
    let (mut start, mut depth) = (at, 0_usize);
    while start > floor {
        let before = start - 1;
        match source.punct(before) {
            b')' | b']' => depth += 1,
            b'(' | b'[' if depth > 0 => depth -= 1,
            // A bracket that only groups is inside the condition.
            b'(' if source.word(before - 1).is_some() || source.punct(before - 1) == b'>' => break,
            b';' | b'{' | b'}' | b',' | b'=' | ARROW if depth == 0 => break,
            _ if depth == 0 && matches!(source.word(before), Some("where" | "return")) => break,
            _ => {}
        }
        start = before;
    }
    start..source.find(start, body.end.min(at + MAX_CONDITION_TOKENS), b";,")
}
