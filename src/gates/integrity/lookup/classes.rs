//! Finds the class behind a script's GUID, with its other parts and its base classes.

use rustc_hash::FxHashMap;

use super::file_stem;
use crate::project::{File, FileId, ProjectIndex};
use crate::unity::assets::Guid;
use crate::unity::csharp::{Member, Modifier, Script, Type, TypeKind};

/// The search for a class's parts and base classes stops at this many, and the class then counts as
/// not understood.
const MAX_DECLARATIONS: usize = 256;

/// One declaration of a type. A partial class has several.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub file_id: FileId,
    pub file: &'a File,
    pub script: &'a Script,
    /// An index into the types of the script's outline.
    type_index: usize,
}

impl<'a> Declaration<'a> {
    pub fn all_in(index: &'a ProjectIndex, file_id: FileId) -> impl Iterator<Item = Self> + Clone {
        let file = &index.files[file_id];
        file.script().into_iter().flat_map(move |script| {
            (0..script.outline.types.len()).map(move |type_index| Self {
                file_id,
                file,
                script,
                type_index,
            })
        })
    }

    pub fn declared(&self) -> &'a Type {
        &self.script.outline.types[self.type_index]
    }

    pub fn members(&self) -> impl Iterator<Item = &'a Member> + use<'a> {
        let (members, owner) = (&self.script.outline.members, self.type_index);
        let first = members.partition_point(|member| member.at < self.declared().at);
        // The members of a type lie between its name and the first member of a type outside it.
        let inside = members[first..].iter().take_while(move |member| member.owner >= owner);
        inside.filter(move |member| member.owner == owner)
    }

    pub fn name_of(&self, member: &Member) -> &'a str {
        member.name(&self.script.source)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.file_id, self.type_index) == (other.file_id, other.type_index)
    }
}

/// A class, its other parts and its base classes, as far as the repository has them.
pub struct ClassHierarchy<'a> {
    /// The class's own declaration is the first.
    pub declarations: Vec<Declaration<'a>>,
    /// The bases that the repository does not declare, such as `MonoBehaviour`.
    pub outside_bases: Vec<&'a str>,
    /// Whether every declaration was understood.
    pub is_clear: bool,
}

impl<'a> ClassHierarchy<'a> {
    pub fn members(&self) -> impl Iterator<Item = (Declaration<'a>, &'a Member)> {
        self.declarations.iter().flat_map(|&it| it.members().map(move |member| (it, member)))
    }

    /// Whether a member that this class had `before`, and now lacks, may still be inherited: from a
    /// new base class in a package, or from a declaration that was not understood.
    pub fn may_inherit_members_of(&self, before: &Self) -> bool {
        !self.is_clear || self.outside_bases.iter().any(|it| !before.outside_bases.contains(it))
    }

    /// Whether it inherits from nothing but the project's classes and Unity's two base classes.
    pub fn is_complete(&self) -> bool {
        let is_unitys = |name: &&str| matches!(*name, "MonoBehaviour" | "ScriptableObject");
        self.is_clear && self.outside_bases.iter().all(is_unitys)
    }
}

pub struct Classes<'a> {
    index: &'a ProjectIndex,
    by_name: FxHashMap<&'a str, Vec<Declaration<'a>>>,
}

impl<'a> Classes<'a> {
    pub fn new(index: &'a ProjectIndex) -> Self {
        let mut by_name: FxHashMap<&str, Vec<Declaration>> = FxHashMap::default();
        for declaration in (0..index.files.len()).flat_map(|id| Declaration::all_in(index, id)) {
            by_name.entry(&declaration.declared().name).or_default().push(declaration);
        }
        Self { index, by_name }
    }

    /// Every type with this name, in any namespace.
    pub fn named(&self, name: &str) -> &[Declaration<'a>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The class that Unity takes a script for: the one named like the file, or else the only one.
    pub fn main_class(&self, file: FileId) -> Option<Declaration<'a>> {
        let stem = file_stem(&self.index.files[file].path);
        let mut classes = Declaration::all_in(self.index, file)
            .filter(|it| it.declared().kind == TypeKind::Class && it.declared().parent.is_none());
        let named = classes.clone().find(|it| it.declared().name == stem);
        named.or_else(|| classes.next().filter(|_| classes.next().is_none()))
    }

    pub fn of_script(&self, script: Guid) -> Option<ClassHierarchy<'a>> {
        Some(self.hierarchy(self.main_class(self.index.with_guid(script)?)?))
    }

    pub fn hierarchy(&self, class: Declaration<'a>) -> ClassHierarchy<'a> {
        let mut hierarchy =
            ClassHierarchy { declarations: vec![class], outside_bases: Vec::new(), is_clear: true };
        let mut next = 0;
        while let Some(&current) = hierarchy.declarations.get(next) {
            next += 1;
            let mut found: Vec<Declaration> = self.other_parts(current).collect();
            // Only the first base can be a class, and by convention `IThing` is an interface.
            if let Some(base) =
                current.declared().bases.first().filter(|it| !is_interface(&it.name))
            {
                let candidates = self.base_candidates(current, &base.name);
                hierarchy.outside_bases.extend(candidates.is_empty().then_some(base.name.as_str()));
                found.extend(candidates);
            }
            hierarchy.is_clear &= !current.script.outline.unclear;
            if hierarchy.declarations.len() + found.len() > MAX_DECLARATIONS {
                hierarchy.is_clear = false;
                break;
            }
            found.retain(|it| !hierarchy.declarations.iter().any(|known| known.is_same(it)));
            hierarchy.declarations.extend(found);
        }
        hierarchy
    }

    fn other_parts(&self, class: Declaration<'a>) -> impl Iterator<Item = Declaration<'a>> {
        let own = class.declared();
        let namesakes =
            if own.modifiers.has(Modifier::Partial) { self.named(&own.name) } else { &[] };
        namesakes.iter().copied().filter(move |it| {
            let other = it.declared();
            (&other.namespace, &other.outer) == (&own.namespace, &own.outer)
                && it.file.assembly == class.file.assembly
        })
    }

    /// The classes that `name` may mean in the header of `class`. If there are several, all count.
    fn base_candidates(&self, class: Declaration<'a>, name: &str) -> Vec<Declaration<'a>> {
        let mut candidates: Vec<Declaration> = self.named(name).to_vec();
        candidates.retain(|it| !it.is_same(&class));
        let is_neighbour = |it: &Declaration| it.declared().namespace == class.declared().namespace;
        if candidates.iter().any(is_neighbour) {
            candidates.retain(is_neighbour);
        }
        candidates
    }
}

fn is_interface(name: &str) -> bool {
    matches!(name.as_bytes(), [b'I', b'A'..=b'Z', b'a'..=b'z', ..])
}
