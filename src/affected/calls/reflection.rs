//! What code that uses reflection can find: types by a scan or by name, and members likewise.
//!
//! A scan finds every type, unless the code is seen to keep only subclasses of a certain type or
//! holders of a certain attribute. A test that merely skips some types narrows nothing.

use super::{Target, Tracer};
use crate::affected::graph::{Ability, Node};
use crate::affected::listing::wildcard;
use crate::project::{MemberId, MemberSymbol, Symbols};
use crate::unity::assemblies::AssemblyId;
use crate::unity::csharp::{ARROW, Api, EQUALS, NOT_EQUALS, Source, Span};

/// A condition is not followed further than this many tokens, each way.
const MAX_CONDITION_TOKENS: usize = 300;

/// Words that show code making objects of the types that it found, calling them, or picking
/// among them by a test that was not understood.
const USES_TYPES: [&str; 12] = [
    "CreateInstance",
    "AddComponent",
    "GetConstructor",
    "GetConstructors",
    "RunClassConstructor",
    "GetMethod",
    "GetMethods",
    "GetValue",
    "IsAssignableFrom",
    "IsSubclassOf",
    "GetInterfaces",
    "GetInterface",
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeScan {
    /// The types that pass one of these tests.
    Filtered(Vec<TypeTest>),
    /// Every type of these assemblies.
    Assemblies(Vec<AssemblyId>),
    Everything,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeTest {
    DerivesFrom(String),
    /// The type or one of its members has the attribute with this class name.
    HasAttribute(String),
}

impl<'s> Tracer<'_, 's> {
    /// The member that has the call, and then each of its callers in the chain.
    fn members_of_chain(&self) -> Vec<MemberId> {
        let symbols = self.sources.symbols;
        self.evaluator
            .chain
            .iter()
            .filter_map(|site| symbols.member_at(site.script, site.at))
            .collect()
    }

    /// Asks for the callers if the chain's last member hands on what it found, as one of `types`.
    fn follow_result(&mut self, members: &[MemberId], types: &[&str]) {
        let last = members.last().map(|&it| &self.sources.symbols.members[it]);
        let returns =
            |it: &MemberSymbol| has_word(it.source, it.declaration.type_span.clone(), types);
        self.evaluator.needs_caller = last.is_some_and(returns);
    }

    /// Whether the call is Mono.Cecil's, which has the names of reflection but only reads a file.
    pub(super) fn reads_assembly_file(&self) -> bool {
        let cecil = ["ModuleDefinition", "TypeDefinition", "TypeReference", "MethodDefinition"];
        self.members_of_chain().first().is_some_and(|&id| {
            let member = &self.sources.symbols.members[id];
            let is_in_cecil =
                self.sources.symbols.types[member.owner].first().namespace.contains("Cecil");
            let uses_cecil = || member.source.words().any(|it| it.starts_with("Cecil"));
            is_in_cecil
                || (has_word(member.source, member.declaration.span.clone(), &cecil)
                    && uses_cecil())
        })
    }

    pub(super) fn type_scan(&mut self) -> Option<Target> {
        let symbols = self.sources.symbols;
        let members = self.members_of_chain();
        let has = |member: MemberId, words: &[&str]| {
            has_word(
                symbols.members[member].source,
                symbols.members[member].declaration.span.clone(),
                words,
            )
        };
        // Other libraries have a `GetTypes` or a `GetAssemblies` too.
        let (first, called) = (*members.first()?, self.call().source.word(self.call().at)?);
        let is_declared =
            symbols.name_id(called).is_some_and(|it| !symbols.names[it].members.is_empty());
        let is_reflection = has(first, &["TypeCache", "AppDomain", "Assembly", "assembly"]);
        if (is_declared && !is_reflection)
            || self.call().source.qualifier(self.call().at) == Some("CompilationPipeline")
        {
            return None;
        }
        let mut filters = members.iter().map(|&it| type_tests(symbols, it));
        let in_helper =
            || helpers_of(symbols, first).into_iter().find_map(|it| type_tests(symbols, it));
        if let Some(tests) = filters.find_map(|it| it).or_else(in_helper) {
            return Some(Target::Types(TypeScan::Filtered(tests)));
        }
        self.follow_result(&members, &["Type", "TypeInfo", "Assembly", "TypeCollection"]);
        // What only hands the types on sees their declarations, and runs none of their code.
        let beside = &symbols.types[symbols.members[first].owner].members;
        if !self.is_in_test() && !members.iter().chain(beside).any(|&it| has(it, &USES_TYPES)) {
            return Some(Target::Node(Node::Ability(Ability::ListsTypes)));
        }
        let is_wide =
            members.iter().any(|&it| has(it, &["GetAssemblies", "TypeCache", "Load", "LoadFrom"]));
        let assemblies = self.scanned_assemblies(first).filter(|_| !is_wide);
        Some(Target::Types(assemblies.map_or(TypeScan::Everything, TypeScan::Assemblies)))
    }

    /// The assembly in `typeof(T).Assembly.GetTypes()` or `GetExecutingAssembly().GetTypes()`.
    fn scanned_assemblies(&self, member: MemberId) -> Option<Vec<AssemblyId>> {
        let (symbols, call) = (self.sources.symbols, self.call());
        let (source, owner) = (call.source, symbols.members[member].owner);
        let before = |count: usize| call.at.wrapping_sub(count);
        if source.word(before(4)) == Some("GetExecutingAssembly") {
            return Some(vec![symbols.types[owner].assembly]);
        }
        let is_typeof = source.qualifier(call.at) == Some("Assembly")
            && source.punct(before(4)) == b')'
            && source.word(source.path_start(before(5)).wrapping_sub(2)) == Some("typeof");
        let types = is_typeof.then(|| symbols.types_at(call.script, Some(owner), before(5)))?;
        // A type from outside the project has an assembly in which nothing can change.
        (!types.is_empty() || !crate::affected::strings::is_type_parameter(source.word(before(5))?))
            .then(|| types.iter().map(|&it| symbols.types[it].assembly).collect())
    }

    /// `Type.GetType(name)`.
    pub(super) fn types_by_name(&mut self) -> Vec<Target> {
        let symbols = self.sources.symbols;
        let mut targets = Vec::new();
        for value in self.first_values() {
            let full_name = value.split([',', '[']).next().unwrap_or_default().trim();
            let name = full_name.rsplit(['.', '+']).next().unwrap_or_default();
            let types: Vec<_> = match name.rfind('*') {
                None => symbols.types_named(name),
                Some(_) if name.bytes().all(|it| it == b'*') => {
                    return vec![self.unknown_type()];
                }
                // The gap may hold the namespace too.
                Some(_) => {
                    let fits = |text: &str| {
                        wildcard(name, text)
                            || wildcard(&super::last_part(name), text) && !name.ends_with('*')
                    };
                    symbols
                        .names
                        .iter()
                        .filter(|it| fits(it.text))
                        .flat_map(|it| it.types.clone())
                        .collect()
                }
            };
            targets.extend(types.into_iter().map(|it| Target::Node(Node::TypeReflected(it))));
        }
        targets
    }

    /// A name that is not known mostly comes from an asset or a string, whose types count anyway.
    /// But code that goes on to make an object of the type may make any.
    fn unknown_type(&self) -> Target {
        let members =
            self.members_of_chain().into_iter().map(|it| &self.sources.symbols.members[it]);
        let makes_it = members
            .into_iter()
            .any(|it| has_word(it.source, it.declaration.span.clone(), &USES_TYPES));
        if makes_it || self.is_in_test() {
            Target::Types(TypeScan::Everything)
        } else {
            Target::Node(Node::Ability(Ability::FindsTypesByName))
        }
    }

    /// The values of the call's first argument, in their own case.
    fn first_values(&mut self) -> Vec<String> {
        let span = self.call().arguments.first().cloned();
        self.evaluator.evaluate(span.unwrap_or(0..0))
    }

    fn ability(&self) -> Target {
        Target::Node(Node::Ability(match self.api {
            Api::Methods | Api::MethodByName => Ability::CallsAnyMethod,
            Api::Message => Ability::MessagesComponents,
            _ => Ability::ReadsAnyProperty,
        }))
    }

    /// `GetMethods()` and its kin. Members with an attribute run with their type anyway, and a
    /// string that is a member's name counts anyway, so code that picks by either needs nothing more.
    pub(super) fn member_scan(&mut self) -> Vec<Target> {
        let symbols = self.sources.symbols;
        let members = self.members_of_chain();
        let picks = |&member: &MemberId| {
            let MemberSymbol { source, declaration, .. } = symbols.members[member];
            declaration.body.clone().any(|at| {
                let compares_name = source.word(at) == Some("Name")
                    && source.punct(at + 1) == EQUALS
                    && (source.word(at + 2) == Some("nameof") || source.string(at + 2).is_some())
                    && source.punct(at + 3) != b'+';
                (compares_name || is_attribute_test(source, at))
                    && is_required(source, at, declaration.body.clone())
            })
        };
        if members.iter().any(picks) {
            return Vec::new();
        }
        self.follow_result(&members, &["MethodInfo", "PropertyInfo", "MemberInfo", "MethodBase"]);
        vec![self.ability()]
    }

    /// `GetMethod(name)`, `SendMessage(name)` and their kin.
    pub(super) fn members_by_name(&mut self) -> Vec<Target> {
        let symbols = self.sources.symbols;
        let called = self.call().source.word(self.call().at).and_then(|it| symbols.name_id(it));
        // Network code has a `SendMessage` of its own, and many a class a `GetProperty`.
        let may_be_own = called.is_some_and(|it| !symbols.names[it].members.is_empty());
        let is_reflection =
            || ["Reflection", "GetType", "typeof"].iter().any(|it| self.call().source.mentions(it));
        let counts_unknown = !may_be_own || (self.api != Api::Message && is_reflection());
        let mut targets = Vec::new();
        for value in self.first_values() {
            if value.bytes().all(|it| it == b'*') {
                targets.extend((counts_unknown && !value.is_empty()).then(|| self.ability()));
            } else if value.contains('*') {
                let names =
                    (0..symbols.names.len()).filter(|&it| wildcard(&value, symbols.names[it].text));
                targets.extend(names.map(|it| Target::Node(Node::QuotedName(it))));
            } else {
                targets
                    .extend(symbols.name_id(&value).map(|it| Target::Node(Node::QuotedName(it))));
            }
        }
        targets
    }
}

fn has_word(source: &Source, mut span: Span, words: &[&str]) -> bool {
    span.any(|at| source.word(at).is_some_and(|it| words.contains(&it)))
}

/// The methods of its own type that `member` hands a `Type` to, one of which may pick among types.
fn helpers_of(symbols: &Symbols, member: MemberId) -> Vec<MemberId> {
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

fn is_attribute_test(source: &Source, at: usize) -> bool {
    source.word(at).is_some_and(|it| it == "IsDefined" || it.contains("Attribute"))
        && source.call_at(at).is_some()
}

/// The tests of `member` of which a type has to pass one. `None` if there is none, or one is not understood.
fn type_tests(symbols: &Symbols, member: MemberId) -> Option<Vec<TypeTest>> {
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
    (!crate::affected::strings::is_type_parameter(name) && !["object", "Object"].contains(&name))
        .then_some(name)
}

/// Whether what fails the test at `at` is passed over: `Where(t => test)`, `if (test) ...`, or
/// `if (!test) continue;`. An alternative beside it that is no test of types lets others through.
fn is_required(source: &Source, at: usize, body: Span) -> bool {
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
