//! What code that uses reflection can find: types by a scan or by name, and members likewise.
//!
//! A scan finds every type, unless the code is seen to keep only subclasses of a certain type or
//! holders of a certain attribute. `filters.rs` recognises such conditions.

use super::filters::{TypeTest, has_word, helpers_of, is_attribute_test, is_required, type_tests};
use super::{Target, Tracer};
use crate::affected::graph::{Ability, Node};
use crate::affected::listing::wildcard;
use crate::project::{MemberId, MemberSymbol};
use crate::unity::assemblies::AssemblyId;
use crate::unity::csharp::{Api, EQUALS};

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
        // Game code that only returns or stores the list runs no code of those types. It still
        // depends on what they declare.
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
