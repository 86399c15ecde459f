//! The C# types and members of a whole project, and what a name in a script can stand for.
//!
//! There is no compiler here, so the type of an expression is never known. Types are looked up much
//! as C# does it (`lookup.rs`), and instance members only by their names. Where that leaves a doubt, a name
//! stands for every candidate. `build.rs` fills the tables.

mod build;
mod lookup;

use rustc_hash::FxHashMap;

use super::FileId;
use crate::unity::assemblies::{Assemblies, AssemblyId};
use crate::unity::csharp::{Member, Script, Source, Type};
use lookup::{Container, Imports};

/// An index into [`Symbols::scripts`].
pub type ScriptId = usize;
/// An index into [`Symbols::types`].
pub type TypeId = usize;
/// An index into [`Symbols::members`].
pub type MemberId = usize;
/// An index into [`Symbols::names`].
pub type NameId = usize;

pub struct Symbols<'a> {
    assemblies: &'a Assemblies,
    /// The compiled scripts that could be read, former versions included, in the order of their files.
    pub scripts: Vec<ScriptSymbols<'a>>,
    pub types: Vec<TypeSymbol<'a>>,
    pub members: Vec<MemberSymbol<'a>>,
    /// Every name that a type or a member has.
    pub names: Vec<Name<'a>>,
    name_ids: FxHashMap<&'a str, NameId>,
    /// The types that a namespace or a type holds directly.
    contents: FxHashMap<(Container, NameId), Vec<TypeId>>,
    /// The types of namespaces, by the last part of the namespace.
    by_qualifier: FxHashMap<(&'a str, NameId), Vec<TypeId>>,
    namespaces: FxHashMap<&'a str, Container>,
    /// By the outermost type around them, which is as far as a private name can be seen.
    members_within: FxHashMap<(TypeId, NameId), Vec<MemberId>>,
}

pub struct ScriptSymbols<'a> {
    pub file: FileId,
    pub assembly: AssemblyId,
    pub is_at_head: bool,
    pub script: &'a Script,
    /// For each type of the script's outline.
    pub types: Vec<TypeId>,
    /// The members of the outline are numbered from this one on.
    pub first_member: MemberId,
    /// For each distinct word of the source, the name that it is.
    words: Vec<Option<u32>>,
    imports: Imports<'a>,
}

/// A type with all its parts. The former declaration of a changed type counts as one more part.
pub struct TypeSymbol<'a> {
    pub assembly: AssemblyId,
    pub name: NameId,
    pub outer: Option<TypeId>,
    /// Itself, unless it is nested.
    pub outermost: TypeId,
    pub parts: Vec<(ScriptId, &'a Type)>,
    pub members: Vec<MemberId>,
    /// The base class and interfaces that the project declares.
    pub bases: Vec<TypeId>,
    /// Those at any remove, nearest first.
    pub ancestors: Vec<TypeId>,
    /// The names of its own and its ancestors' bases that the project does not declare.
    pub outside_bases: Vec<&'a str>,
    /// The types that have it among their ancestors.
    pub subtypes: Vec<TypeId>,
    /// The namespaces around it, innermost first.
    namespaces: Vec<Container>,
}

pub struct MemberSymbol<'a> {
    pub script: ScriptId,
    pub owner: TypeId,
    pub name: NameId,
    pub declaration: &'a Member,
    pub source: &'a Source,
    pub is_private: bool,
}

#[derive(Default)]
pub struct Name<'a> {
    pub text: &'a str,
    pub types: Vec<TypeId>,
    pub members: Vec<MemberId>,
    /// Whether one of `members` is an instance member that can be used from outside its type.
    pub has_instance_member: bool,
    /// Whether one is a private instance member.
    pub has_private_member: bool,
    /// Whether one is static or a constant.
    pub has_static_member: bool,
    /// Whether [`Member::may_make_type_argument`] holds for one of `members`.
    pub may_make_type_argument: bool,
    /// Those of `members` that are extension methods.
    pub extensions: Vec<MemberId>,
}

impl<'a> Symbols<'a> {
    pub fn name_id(&self, text: &str) -> Option<NameId> {
        self.name_ids.get(text).copied()
    }

    pub fn script_of(&self, file: FileId) -> Option<ScriptId> {
        self.scripts.binary_search_by_key(&file, |it| it.file).ok()
    }

    /// The member that holds the token at `at`.
    pub fn member_at(&self, script: ScriptId, at: usize) -> Option<MemberId> {
        let symbols = &self.scripts[script];
        Some(symbols.first_member + symbols.script.outline.member_index_at(at)?)
    }

    /// The members called `name` in the outermost type around `inner`, nested types included.
    pub fn members_around(&self, inner: TypeId, name: NameId) -> &[MemberId] {
        self.members_within.get(&(self.types[inner].outermost, name)).map_or(&[], Vec::as_slice)
    }

    /// The members called `name` that `owner` declares or inherits.
    pub fn members_of(&self, owner: TypeId, name: NameId) -> impl Iterator<Item = MemberId> {
        self.lineage(owner).flat_map(move |declaring| {
            let around = self.members_around(declaring, name).iter().copied();
            around.filter(move |&it| self.members[it].owner == declaring)
        })
    }

    /// The type itself, and then its ancestors.
    pub fn lineage(&self, id: TypeId) -> impl Iterator<Item = TypeId> + Clone {
        std::iter::once(id).chain(self.types[id].ancestors.iter().copied())
    }

    /// The types that a string such as `Game.Sword`, `Game.Outer+Inner` or `Sword` can name.
    pub fn types_named(&self, full_name: &str) -> Vec<TypeId> {
        let mut parts =
            full_name.rsplit(['.', '+', '/']).map(|it| it.split('`').next().unwrap_or(it));
        let Some(name) = parts.next().and_then(|it| self.name_id(it)) else {
            return Vec::new();
        };
        let Some(qualifier) = parts.next() else {
            return self.names[name].types.clone();
        };
        let in_namespace = self.by_qualifier.get(&(qualifier, name)).into_iter().flatten();
        let outers = self.name_id(qualifier).into_iter().flat_map(|it| &self.names[it].types);
        let nested = outers.filter_map(|&it| self.contents.get(&(Container::Type(it), name)));
        in_namespace.chain(nested.flatten()).copied().collect()
    }
}

impl<'a> ScriptSymbols<'a> {
    /// The declared name that the token at `at` spells.
    pub fn name_at(&self, at: usize) -> Option<NameId> {
        self.words[self.script.source.word_index(at)?].map(|it| it as NameId)
    }

    /// The declared names that the script spells anywhere.
    pub fn names(&self) -> impl Iterator<Item = NameId> {
        self.words.iter().flatten().map(|&it| it as NameId)
    }

    pub fn members(&self) -> std::ops::Range<MemberId> {
        self.first_member..self.first_member + self.script.outline.members.len()
    }
}

impl<'a> TypeSymbol<'a> {
    pub fn first(&self) -> &'a Type {
        self.parts[0].1
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.parts.iter().any(|(_, part)| part.has(attribute))
    }

    pub fn derives_from(&self, outside_names: &[&str]) -> bool {
        self.outside_bases.iter().any(|it| outside_names.contains(it))
    }

    /// Whether its objects can only exist on a GameObject.
    pub fn is_component(&self) -> bool {
        self.derives_from(&["MonoBehaviour"])
    }

    /// The class outside the project that it derives from, such as `MonoBehaviour`.
    pub fn outside_class(&self) -> Option<&'a str> {
        let is_class = |name: &&str| !is_interface_name(name) && *name != "object";
        self.outside_bases.iter().copied().find(is_class)
    }
}

/// By C#'s naming convention, which is all there is to go by for a type outside the project.
pub fn is_interface_name(name: &str) -> bool {
    matches!(name.as_bytes(), [b'I', b'A'..=b'Z', ..])
}
