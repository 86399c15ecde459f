//! Which scripts name something that another declares.
//!
//! A nested type is reached through its outer type, so only top-level types and extension methods
//! count. To use a namespace, code has to spell its last part: in a `using`, a `namespace` or a
//! qualified name. That one test stands for all of C#'s lookup rules, and never says no wrongly.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::affected::world::{FileId, World};
use crate::unity::assemblies::AssemblyId;
use crate::unity::csharp::Script;

pub type SymbolId = usize;

/// Calls that take a type's bare name as a string.
const TAKE_TYPE_NAMES: [&str; 6] = [
    "GetType",
    "GetComponent",
    "AddComponent",
    "CreateInstance",
    "PrebuildSetup",
    "PostBuildCleanup",
];

#[derive(Default)]
pub struct Symbols {
    declared: FxHashMap<FileId, Vec<SymbolId>>,
    users: Vec<Vec<FileId>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Symbol<'a> {
    name: &'a str,
    namespace: &'a str,
    assembly: AssemblyId,
}

/// What a word can stand for.
#[derive(Default)]
struct Meanings {
    symbols: Vec<SymbolId>,
    ends_namespace: bool,
}

struct Table<'a> {
    world: &'a World<'a>,
    symbols: Vec<Symbol<'a>>,
    words: FxHashMap<&'a str, Meanings>,
    /// The words of each assembly's `global using` files.
    global_words: FxHashSet<(AssemblyId, &'a str)>,
}

impl Symbols {
    pub fn new(world: &World) -> Self {
        let mut this = Self::default();
        let mut table = Table {
            world,
            symbols: Vec::new(),
            words: FxHashMap::default(),
            global_words: FxHashSet::default(),
        };
        let mut ids: FxHashMap<Symbol, SymbolId> = FxHashMap::default();
        for &(file, assembly, script) in &world.scripts {
            let declared = declarations(script).map(|(name, namespace)| {
                let symbol = Symbol { name, namespace, assembly };
                *ids.entry(symbol).or_insert_with(|| table.add(symbol))
            });
            let mut declared: Vec<SymbolId> = declared.collect();
            declared.sort_unstable();
            declared.dedup();
            this.declared.insert(file, declared);
            if script.outline.usings.iter().any(|it| it.is_global) {
                table.global_words.extend(script.source.words().map(|word| (assembly, word)));
            }
        }
        let at_head = world.scripts.par_iter().with_min_len(64).filter(|it| world.is_at_head(it.0));
        let uses: Vec<_> = at_head
            .map(|&(file, assembly, script)| (file, table.used_by(assembly, script)))
            .collect();
        this.users = vec![Vec::new(); table.symbols.len()];
        for (file, used) in uses {
            used.into_iter().for_each(|symbol| this.users[symbol].push(file));
        }
        this
    }

    pub fn count(&self) -> usize {
        self.users.len()
    }

    pub fn declared_by(&self, file: FileId) -> &[SymbolId] {
        self.declared.get(&file).map_or(&[], Vec::as_slice)
    }

    pub fn users(&self, symbol: SymbolId) -> &[FileId] {
        &self.users[symbol]
    }

    /// The scripts that name something of `file`, and `file` itself.
    pub fn users_of_file(&self, file: FileId) -> Vec<FileId> {
        let users = self.declared_by(file).iter().flat_map(|&symbol| self.users(symbol));
        let mut users: Vec<FileId> = users.copied().chain([file]).collect();
        users.sort_unstable();
        users.dedup();
        users
    }
}

/// Each word by which other scripts can use this one, with its namespace.
fn declarations(script: &Script) -> impl Iterator<Item = (&str, &str)> {
    let (source, outline) = (&script.source, &script.outline);
    let types = outline.types.iter().filter(|it| it.outer.is_empty()).flat_map(|it| {
        let short = it.name.strip_suffix("Attribute");
        [it.name.as_str()].into_iter().chain(short).map(|name| (name, it.namespace.as_str()))
    });
    let extensions = outline.members.iter().filter_map(move |member| {
        let mut parameters = member.parameters.clone()?;
        parameters.find(|&at| source.word(at) == Some("this"))?;
        let (name, namespace) =
            (source.word(member.at)?, outline.types[member.owner].namespace.as_str());
        // The compiler calls these for a keyword, without their names.
        let keyword = match name {
            "GetAwaiter" => Some("await"),
            "GetEnumerator" | "GetAsyncEnumerator" => Some("foreach"),
            "Select" | "SelectMany" | "Where" | "OrderBy" | "GroupBy" | "Join" => Some("from"),
            "Add" => Some("new"),
            "Deconstruct" => Some(if namespace.is_empty() { "var" } else { last_part(namespace) }),
            _ => None,
        };
        Some([name].into_iter().chain(keyword).map(move |name| (name, namespace)))
    });
    types.chain(extensions.flatten())
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

impl<'a> Table<'a> {
    fn add(&mut self, symbol: Symbol<'a>) -> SymbolId {
        let id = self.symbols.len();
        self.symbols.push(symbol);
        self.words.entry(symbol.name).or_default().symbols.push(id);
        self.words.entry(last_part(symbol.namespace)).or_default().ends_namespace = true;
        id
    }

    fn used_by(&self, assembly: AssemblyId, script: &Script) -> Vec<SymbolId> {
        let mut namespaces = vec![""];
        let mut named: Vec<SymbolId> = Vec::new();
        let mut takes_names = false;
        for word in script.source.words() {
            takes_names |= TAKE_TYPE_NAMES.contains(&word);
            if let Some(meanings) = self.words.get(word) {
                named.extend(&meanings.symbols);
                namespaces.extend(meanings.ends_namespace.then_some(word));
            }
        }
        namespaces.sort_unstable();
        named.retain(|&id| {
            let symbol = &self.symbols[id];
            let namespace = last_part(symbol.namespace);
            self.world.assemblies.sees(assembly, symbol.assembly)
                && (namespaces.binary_search(&namespace).is_ok()
                    || self.global_words.contains(&(assembly, namespace)))
        });
        for text in script.source.strings() {
            named.extend(self.named_by_string(text, assembly, takes_names));
        }
        named.sort_unstable();
        named.dedup();
        named
    }

    /// `"Game.Sword, Game"` finds a type in any assembly. `"Sword"` may, where a call takes names.
    fn named_by_string(
        &self,
        text: &str,
        assembly: AssemblyId,
        bare: bool,
    ) -> impl Iterator<Item = SymbolId> {
        let length =
            text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').unwrap_or(text.len());
        let (full, rest) = text.split_at(length);
        let (namespace, name) = full.rsplit_once('.').unwrap_or(("", full));
        let is_name = rest.is_empty() || rest.starts_with([',', '+', '`']);
        let meanings = self.words.get(name).filter(|_| is_name && (bare || !namespace.is_empty()));
        meanings.into_iter().flat_map(|it| &it.symbols).copied().filter(move |&id| {
            let symbol = &self.symbols[id];
            let visible =
                || self.world.assemblies.sees(assembly, symbol.assembly) || rest.starts_with(',');
            if namespace.is_empty() { visible() } else { symbol.namespace == namespace }
        })
    }
}
