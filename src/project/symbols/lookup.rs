//! Which types a word in a script can mean, given its usings and the types and namespaces around it.
//!
//! All usings of a file are taken to apply to all of it, under every `#if`. That can only add candidates.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{MemberId, NameId, ScriptId, ScriptSymbols, Symbols, TypeId};
use crate::unity::assemblies::AssemblyId;
use crate::unity::csharp::{Using, UsingKind};

/// A longer chain of nested types, such as `A.B.C`, is not followed.
const MAX_QUALIFIERS: usize = 16;

/// What can hold types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Container {
    Namespace(usize),
    Type(TypeId),
}

/// What the usings of a script, and the global ones of its assembly, bring into scope.
#[derive(Clone, Default)]
pub struct Imports<'a> {
    /// Namespaces, and the types of `using static`.
    containers: Vec<Container>,
    aliases: Vec<Alias<'a>>,
}

#[derive(Clone)]
struct Alias<'a> {
    name: &'a str,
    /// The last name of what it stands for.
    target: &'a str,
    /// The project's types in what it stands for, type arguments included.
    types: Vec<TypeId>,
}

/// `A.B.C`, `A.B`, `A` and the global namespace.
fn enclosing(namespace: &str) -> impl Iterator<Item = &str> {
    let outer = |it: &&'_ str| (!it.is_empty()).then(|| it.rfind('.').unwrap_or(0));
    std::iter::successors(Some(namespace), move |it| outer(it).map(|end| &it[..end]))
}

impl<'a> Symbols<'a> {
    /// Works out the namespaces around each type, and the imports of each script.
    pub(super) fn read_scopes(&mut self) {
        for symbol in &mut self.types {
            let around = enclosing(&symbol.first().namespace);
            symbol.namespaces = around.filter_map(|it| self.namespaces.get(it).copied()).collect();
        }
        let mut global: FxHashMap<AssemblyId, Imports> = FxHashMap::default();
        for (id, script) in self.scripts.iter().enumerate() {
            for using in script.script.outline.usings.iter().filter(|it| it.is_global) {
                self.import(id, using, global.entry(script.assembly).or_default());
            }
        }
        let imports_of = |(id, script): (ScriptId, &ScriptSymbols<'a>)| {
            let mut imports = global.get(&script.assembly).cloned().unwrap_or_default();
            for using in script.script.outline.usings.iter().filter(|it| !it.is_global) {
                self.import(id, using, &mut imports);
            }
            imports.containers.sort_unstable();
            imports.containers.dedup();
            imports
        };
        let imports: Vec<Imports> = self.scripts.par_iter().enumerate().map(imports_of).collect();
        for (script, imports) in self.scripts.iter_mut().zip(imports) {
            script.imports = imports;
        }
    }

    fn import(&self, script: ScriptId, using: &'a Using, imports: &mut Imports<'a>) {
        let source = &self.scripts[script].script.source;
        let last = source.type_name_end(using.target.start);
        // An unqualified name here is looked up from a namespace that is not kept, so any will do.
        let types_at = |at: usize| match self.scripts[script].name_at(at) {
            Some(name) if source.qualifier(at).is_none() => self.names[name].types.clone(),
            _ => self.types_at(script, None, at),
        };
        match &using.kind {
            UsingKind::Namespace => imports.containers.extend(self.imported_by(script, using)),
            UsingKind::Static => {
                let arguments = (last..using.target.end).flat_map(types_at);
                imports.containers.extend(arguments.map(Container::Type));
            }
            UsingKind::Alias(name) => imports.aliases.push(Alias {
                name,
                target: source.word(last).unwrap_or_default(),
                types: (last..using.target.end).flat_map(types_at).collect(),
            }),
        }
    }

    /// The project's namespaces that `using A.B;` can mean. Inside a namespace it may be relative.
    fn imported_by(&self, script: ScriptId, using: &Using) -> Vec<Container> {
        let script = self.scripts[script].script;
        let written = script.source.dotted(using.target.clone());
        let mut found: Vec<Container> =
            self.namespaces.get(&*written).copied().into_iter().collect();
        if !using.namespace.is_empty() {
            let relative = enclosing(&using.namespace).map(|outer| format!("{outer}.{written}"));
            found.extend(relative.filter_map(|it| self.namespaces.get(&*it)));
        }
        found
    }

    /// Whether the plain `using` of `script` brings a type called `name` into scope.
    pub fn imports_type(&self, script: ScriptId, using: &Using, name: NameId) -> bool {
        !self.names[name].types.is_empty()
            && self
                .imported_by(script, using)
                .iter()
                .any(|&it| self.contents.contains_key(&(it, name)))
    }

    /// The types of the script's `using static` lines, whose members it can use without naming them.
    pub fn static_imports(&self, script: ScriptId) -> impl Iterator<Item = TypeId> {
        self.scripts[script].imports.containers.iter().filter_map(|it| match it {
            Container::Type(id) => Some(*id),
            Container::Namespace(_) => None,
        })
    }

    /// The last name of what `word` is an alias for, or else `word`.
    pub fn unaliased(&self, script: ScriptId, word: &'a str) -> &'a str {
        let mut aliases = self.scripts[script].imports.aliases.iter();
        aliases.find(|it| it.name == word).map_or(word, |it| it.target)
    }

    /// The types that the word at `at` can mean, in code of the type `around`.
    /// For an alias, these include the type arguments of what it stands for.
    pub fn types_at(&self, script: ScriptId, around: Option<TypeId>, at: usize) -> Vec<TypeId> {
        let lookup = Lookup { symbols: self, script, around, stops_at_nearest: false };
        lookup.word(at, self.scripts[script].name_at(at), 0)
    }

    /// The types that the word at `at` can mean if `Attribute` is added to it.
    pub fn attributes_at(
        &self,
        script: ScriptId,
        around: Option<TypeId>,
        at: usize,
    ) -> Vec<TypeId> {
        let short = self.scripts[script].name_at(at).map(|it| self.names[it].text);
        let name = short.and_then(|it| self.name_id(&format!("{it}Attribute")));
        Lookup { symbols: self, script, around, stops_at_nearest: false }.word(at, name, 0)
    }

    /// What the word at `at` in the base list of `derived` means. It is one type unless there is a doubt.
    pub(super) fn base_type(&self, script: ScriptId, derived: TypeId, at: usize) -> Vec<TypeId> {
        let source = &self.scripts[script].script.source;
        let name = source.word(at).map(|it| self.unaliased(script, it));
        let lookup =
            Lookup { symbols: self, script, around: Some(derived), stops_at_nearest: true };
        let mut found = lookup.word(at, self.scripts[script].name_at(at), 0);
        found.retain(|&it| it != derived && Some(self.names[self.types[it].name].text) == name);
        found
    }

    /// The static members and constants that the `name` at `at` can mean, in code of the type `around`.
    ///
    /// Unlike an instance member, a static one needs no knowledge of an expression's type. It follows
    /// its type's name, or stands alone inside that type or under a `using static`.
    pub fn static_members_at(
        &self,
        script: ScriptId,
        around: Option<TypeId>,
        at: usize,
        name: NameId,
    ) -> impl Iterator<Item = MemberId> {
        let source = &self.scripts[script].script.source;
        let owners = if source.punct(at.wrapping_sub(1)) == b'.' {
            self.types_at(script, around, source.before_type_arguments(at.wrapping_sub(2)))
        } else {
            let enclosing = std::iter::successors(around, |&it| self.types[it].outer);
            enclosing.chain(self.static_imports(script)).collect()
        };
        let members = owners.into_iter().flat_map(move |owner| self.members_of(owner, name));
        members.filter(|&it| self.members[it].declaration.is_static())
    }

    /// The extension methods called `name` that code of the type `around` can call.
    pub fn extensions(
        &self,
        script: ScriptId,
        around: Option<TypeId>,
        name: NameId,
    ) -> impl Iterator<Item = MemberId> {
        let user = &self.scripts[script];
        self.names[name].extensions.iter().copied().filter(move |&method| {
            let owner = self.members[method].owner;
            let namespace = self.types[owner].namespaces[0];
            let is_imported = |it| user.imports.containers.binary_search(&it).is_ok();
            self.sees(user.assembly, owner)
                && (around.is_none_or(|it| self.types[it].namespaces.contains(&namespace))
                    || is_imported(namespace)
                    || is_imported(Container::Type(owner)))
        })
    }

    /// An asmref can add scripts to a registry package's assembly, whose references are not known.
    fn sees(&self, user: AssemblyId, used: TypeId) -> bool {
        let used = self.types[used].assembly;
        let assemblies = self.assemblies;
        assemblies.sees(user, used) || assemblies.is_outside(user) || assemblies.is_outside(used)
    }
}

struct Lookup<'s, 'a> {
    symbols: &'s Symbols<'a>,
    script: ScriptId,
    around: Option<TypeId>,
    /// As in C#, a type in a nearer scope hides those further out.
    stops_at_nearest: bool,
}

impl Lookup<'_, '_> {
    fn word(&self, at: usize, name: Option<NameId>, qualifiers: usize) -> Vec<TypeId> {
        let script = &self.symbols.scripts[self.script];
        let source = &script.script.source;
        let is_qualified = source.punct(at.wrapping_sub(1)) == b'.';
        let mut found = match name.filter(|&it| !self.symbols.names[it].types.is_empty()) {
            Some(name) if is_qualified => self.qualified(at, name, qualifiers),
            Some(name) => self.unqualified(at, name),
            None => Vec::new(),
        };
        let aliases = script.imports.aliases.iter().filter(|_| !is_qualified);
        found
            .extend(aliases.filter(|it| Some(it.name) == source.word(at)).flat_map(|it| &it.types));
        found
    }

    /// Adds those of `candidates` that the script can see, and that take as many type arguments as it gives.
    fn add(&self, candidates: Option<&Vec<TypeId>>, at: usize, found: &mut Vec<TypeId>) {
        let Some(candidates) = candidates else {
            return;
        };
        let script = &self.symbols.scripts[self.script];
        let arity = script.script.source.arity(at);
        found.extend(candidates.iter().filter(|&&it| {
            arity.is_none_or(|arity| arity == self.symbols.types[it].first().arity)
                && self.symbols.sees(script.assembly, it)
        }));
    }

    fn add_nested(&self, outer: TypeId, at: usize, name: NameId, found: &mut Vec<TypeId>) {
        for declaring in self.symbols.lineage(outer) {
            self.add(self.symbols.contents.get(&(Container::Type(declaring), name)), at, found);
        }
    }

    fn unqualified(&self, at: usize, name: NameId) -> Vec<TypeId> {
        let symbols = self.symbols;
        let mut found = Vec::new();
        // A type's own name in its base list means another type of that name.
        let is_done = |found: &[TypeId]| {
            self.stops_at_nearest && found.iter().any(|&it| Some(it) != self.around)
        };
        for outer in std::iter::successors(self.around, |&it| symbols.types[it].outer) {
            self.add_nested(outer, at, name, &mut found);
            if is_done(&found) {
                return found;
            }
        }
        let global = symbols.namespaces.get("").copied();
        let around = self.around.map_or(global.as_slice(), |it| &symbols.types[it].namespaces[..]);
        for &namespace in around {
            self.add(symbols.contents.get(&(namespace, name)), at, &mut found);
            // A using inside a namespace comes before the global namespace, so both count.
            if is_done(&found) && Some(namespace) != global {
                return found;
            }
        }
        for &container in &symbols.scripts[self.script].imports.containers {
            match container {
                Container::Type(outer) => self.add_nested(outer, at, name, &mut found),
                namespace => self.add(symbols.contents.get(&(namespace, name)), at, &mut found),
            }
        }
        found
    }

    fn qualified(&self, at: usize, name: NameId, qualifiers: usize) -> Vec<TypeId> {
        let symbols = self.symbols;
        let script = &symbols.scripts[self.script];
        let source = &script.script.source;
        let mut found = Vec::new();
        let before = source.before_type_arguments(at.wrapping_sub(2));
        let Some(written) = source.word(before) else {
            return found;
        };
        let qualifier = if written == "global" { "" } else { written };
        self.add(symbols.by_qualifier.get(&(qualifier, name)), at, &mut found);
        if found.len() > 1 {
            // Several namespaces end in that word. The rest of what is written may tell them apart.
            let path = source.dotted(source.path_start(at)..at);
            let fits = |it: &TypeId| symbols.types[*it].first().namespace.ends_with(&path);
            if found.iter().any(fits) {
                found.retain(fits);
            }
        }
        for alias in script.imports.aliases.iter().filter(|it| it.name == written) {
            self.add(symbols.by_qualifier.get(&(alias.target, name)), at, &mut found);
        }
        if qualifiers < MAX_QUALIFIERS {
            for outer in self.word(before, script.name_at(before), qualifiers + 1) {
                self.add_nested(outer, at, name, &mut found);
            }
        }
        found
    }
}
