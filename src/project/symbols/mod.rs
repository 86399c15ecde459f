//! The C# types and members of a whole project, and what a name in a script can stand for.
//!
//! There is no compiler here, so the type of an expression is never known. Types are looked up much
//! as C# does it (`lookup.rs`), and members only by their names. Where that leaves a doubt, a name
//! stands for every candidate.

mod lookup;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{FileId, Merged};
use crate::unity::assemblies::{Assemblies, AssemblyId};
use crate::unity::csharp::{Member, Modifier, Script, Source, Type, TypeKind};
use lookup::{Container, Imports};

/// An index into [`Symbols::scripts`].
pub type ScriptId = usize;
/// An index into [`Symbols::types`].
pub type TypeId = usize;
/// An index into [`Symbols::members`].
pub type MemberId = usize;
/// An index into [`Symbols::names`].
pub type NameId = usize;

/// Base types further up than this are not followed when a name is looked up.
const MAX_ANCESTORS: usize = 256;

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
    /// The same for a static member or a constant.
    pub has_static_member: bool,
    pub has_private_member: bool,
    /// Those of `members` that are extension methods.
    pub extensions: Vec<MemberId>,
}

impl<'a> Symbols<'a> {
    pub fn new(merged: &'a Merged) -> Self {
        let scripts = || merged.files().filter_map(|(_, file)| file.script());
        let members: usize = scripts().map(|it| it.outline.members.len()).sum();
        let mut symbols = Self {
            assemblies: &merged.assemblies,
            scripts: Vec::new(),
            types: Vec::new(),
            members: Vec::with_capacity(members),
            names: Vec::with_capacity(members),
            name_ids: FxHashMap::with_capacity_and_hasher(members, FxBuildHasher),
            contents: FxHashMap::default(),
            by_qualifier: FxHashMap::default(),
            namespaces: FxHashMap::default(),
            members_within: FxHashMap::with_capacity_and_hasher(members, FxBuildHasher),
        };
        for (id, file) in merged.files() {
            if let Some((assembly, script)) = file.compiled_into().zip(file.script()) {
                symbols.add_script(id, assembly, merged.is_at_head(id), script);
            }
        }
        let name_ids = &symbols.name_ids;
        symbols.scripts.par_iter_mut().with_min_len(64).for_each(|it| {
            let name = |word| name_ids.get(word).map(|&id| id as u32);
            it.words = it.script.source.words().map(name).collect();
        });
        symbols.read_scopes();
        // A base type may be nested in a base of the outer type, which only the first round finds.
        symbols.link_bases();
        symbols.link_bases();
        for id in 0..symbols.types.len() {
            for ancestor in symbols.types[id].ancestors.clone() {
                symbols.types[ancestor].subtypes.push(id);
            }
        }
        symbols
    }

    fn add_script(
        &mut self,
        file: FileId,
        assembly: AssemblyId,
        is_at_head: bool,
        script: &'a Script,
    ) {
        let (id, source) = (self.scripts.len(), &script.source);
        let mut types: Vec<TypeId> = Vec::new();
        for declared in &script.outline.types {
            let added = self.add_type(assembly, declared.parent.map(|it| types[it]), declared);
            self.types[added].parts.push((id, declared));
            types.push(added);
        }
        let first_member = self.members.len();
        for declaration in &script.outline.members {
            let (member, owner) = (self.members.len(), types[declaration.owner]);
            let name = self.add_name(declaration.name(source));
            let visible = [Modifier::Public, Modifier::Protected, Modifier::Internal];
            let is_private = !declaration.modifiers.has_any(&visible)
                && !declaration.implements_explicitly(source)
                && script.outline.types[declaration.owner].kind != TypeKind::Interface;
            let named = &mut self.names[name];
            named.members.push(member);
            named.has_private_member |= is_private;
            named.has_instance_member |= !is_private && !declaration.is_static();
            named.has_static_member |= !is_private && declaration.is_static();
            named.extensions.extend(declaration.is_extension(source).then_some(member));
            self.types[owner].members.push(member);
            self.members_within
                .entry((self.types[owner].outermost, name))
                .or_default()
                .push(member);
            self.members.push(MemberSymbol {
                script: id,
                owner,
                name,
                declaration,
                source,
                is_private,
            });
        }
        self.scripts.push(ScriptSymbols {
            file,
            assembly,
            is_at_head,
            script,
            types,
            first_member,
            words: Vec::new(),
            imports: Imports::default(),
        });
    }

    fn add_name(&mut self, text: &'a str) -> NameId {
        *self.name_ids.entry(text).or_insert_with(|| {
            self.names.push(Name { text, ..Name::default() });
            self.names.len() - 1
        })
    }

    /// The type that `declared` is a part of, which is added if this is its first part.
    fn add_type(
        &mut self,
        assembly: AssemblyId,
        outer: Option<TypeId>,
        declared: &'a Type,
    ) -> TypeId {
        let name = self.add_name(&declared.name);
        let next_namespace = Container::Namespace(self.namespaces.len());
        let namespace = *self.namespaces.entry(&declared.namespace).or_insert(next_namespace);
        let container = outer.map_or(namespace, Container::Type);
        let siblings = self.contents.entry((container, name)).or_default();
        let is_same = |&&it: &&TypeId| {
            self.types[it].assembly == assembly && self.types[it].first().arity == declared.arity
        };
        if let Some(&known) = siblings.iter().find(is_same) {
            return known;
        }
        let id = self.types.len();
        siblings.push(id);
        self.names[name].types.push(id);
        if outer.is_none() {
            let qualifier = declared.namespace.rsplit('.').next().unwrap_or_default();
            self.by_qualifier.entry((qualifier, name)).or_default().push(id);
        }
        self.types.push(TypeSymbol {
            assembly,
            name,
            outer,
            outermost: outer.map_or(id, |it| self.types[it].outermost),
            parts: Vec::new(),
            members: Vec::new(),
            bases: Vec::new(),
            ancestors: Vec::new(),
            outside_bases: Vec::new(),
            subtypes: Vec::new(),
            namespaces: Vec::new(),
        });
        // `[Saved]` means `SavedAttribute`, so that word has to count as a name too.
        declared.name.strip_suffix("Attribute").map(|short| self.add_name(short));
        id
    }

    fn link_bases(&mut self) {
        let direct: Vec<_> =
            (0..self.types.len()).into_par_iter().map(|id| self.direct_bases(id)).collect();
        for (id, symbol) in self.types.iter_mut().enumerate() {
            let (mut lineage, mut next) = (vec![id], 0);
            while next < lineage.len() && lineage.len() <= MAX_ANCESTORS {
                for &base in &direct[lineage[next]].0 {
                    lineage.extend((!lineage.contains(&base)).then_some(base));
                }
                next += 1;
            }
            symbol.outside_bases = lineage.iter().flat_map(|&it| &direct[it].1).copied().collect();
            symbol.bases.clone_from(&direct[id].0);
            lineage.remove(0);
            symbol.ancestors = lineage;
        }
    }

    /// The bases of a type that the project declares, and the names of the others.
    fn direct_bases(&self, id: TypeId) -> (Vec<TypeId>, Vec<&'a str>) {
        let (mut declared, mut outside) = (Vec::new(), Vec::new());
        for &(script, part) in &self.types[id].parts {
            for base in part.bases.iter().filter(|_| part.kind != TypeKind::Enum) {
                let found = self.base_type(script, id, base.at);
                outside.extend(found.is_empty().then_some(base.name.as_str()));
                declared.extend(found);
            }
        }
        let mut seen = FxHashSet::default();
        declared.retain(|&it| seen.insert(it));
        (declared, outside)
    }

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
