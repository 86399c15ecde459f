//! The kinds of node. Each is a statement about a test run, such as "this member runs".

use std::num::NonZeroU32;

use crate::project::{FileId, MemberId, NameId, Symbols, TypeId};
use crate::unity::assemblies::AssemblyId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The bytes of the file matter, but not what it refers to.
    FileRead(FileId),
    /// The file is loaded as an asset, with all that it refers to. For a script: an asset carries it.
    FileLoaded(FileId),
    /// The member runs, or its value is used.
    Member(MemberId),
    /// Code names the type, so its static members can run.
    TypeNamed(TypeId),
    /// An object of the type exists, so its instance members can run.
    TypeMade(TypeId),
    /// The type is handed to code that may make it by reflection: `typeof(T)`, `Resolve<T>()`.
    TypeReflected(TypeId),
    /// Code outside the project may call any public member of the type.
    TypeExposed(TypeId),
    /// Code spells this name of an instance member.
    Name(NameId),
    /// A string spells this name, which finds private members too.
    QuotedName(NameId),
    /// Code spells this name near a `new()` without a type, which may make a type of its signature.
    NameNearNew(NameId),
    /// Some code of the assembly runs.
    AssemblyUsed(AssemblyId),
    /// The test's own assembly is this one, or references it at any remove.
    AssemblyReferenced(AssemblyId),
    /// Any code of the assembly is taken to run. Only selection by assembly comes here.
    AssemblyWhole(AssemblyId),
    Ability(Ability),
    /// A start of a walk, or a set of nodes that many share, such as the files that a listing finds.
    Group(usize),
}

/// Something that running code does which makes further code run, though nothing names that code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ability {
    /// Builds objects and their parts by reflection, as a serializer or an injector does.
    CreatesObjects,
    /// Lists properties by reflection, or serializes objects.
    ReadsAnyProperty,
    /// Lists methods by reflection, or looks one up by a name that is not known.
    CallsAnyMethod,
    /// `SendMessage` with a name that is not known, or an animation that cannot be read.
    MessagesComponents,
    /// Looks a type up by a string, as `Type.GetType(name)` and `GetComponent("Sword")` do.
    FindsTypesByName,
    /// Game code lists all types, and is not seen to make any of them.
    ListsTypes,
    EntersPlayMode,
    CompilesScripts,
    DrawsInspectors,
    /// Runs a menu item, or opens a page of the settings.
    RunsMenuItems,
    RunsEntitySystems,
    BuildsPlayer,
    UsesAssetBundles,
    UsesAddressables,
}

impl Ability {
    const ALL: [Self; 14] = [
        Self::CreatesObjects,
        Self::ReadsAnyProperty,
        Self::CallsAnyMethod,
        Self::MessagesComponents,
        Self::FindsTypesByName,
        Self::ListsTypes,
        Self::EntersPlayMode,
        Self::CompilesScripts,
        Self::DrawsInspectors,
        Self::RunsMenuItems,
        Self::RunsEntitySystems,
        Self::BuildsPlayer,
        Self::UsesAssetBundles,
        Self::UsesAddressables,
    ];
}

/// A node as a number. It is not zero, so that an optional one takes no more room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// Gives the nodes consecutive numbers, kind after kind in the order of [`Node`].
#[derive(Clone, Copy)]
pub struct Numbering {
    /// The first number of each kind.
    starts: [usize; 15],
    groups: usize,
}

impl Numbering {
    pub fn new(files: usize, assemblies: usize, symbols: &Symbols) -> Self {
        let (members, types, names) =
            (symbols.members.len(), symbols.types.len(), symbols.names.len());
        let counts = [
            &[files; 2][..],
            &[members],
            &[types; 4],
            &[names; 3],
            &[assemblies; 3],
            &[Ability::ALL.len()],
        ];
        let mut starts = [0; 15];
        for (kind, count) in counts.concat().into_iter().enumerate() {
            starts[kind + 1] = starts[kind] + count;
        }
        Self { starts, groups: 0 }
    }

    pub fn add_group(&mut self) -> Node {
        self.groups += 1;
        Node::Group(self.groups - 1)
    }

    pub fn count(&self) -> usize {
        self.starts[14] + self.groups
    }

    pub fn id(&self, node: Node) -> NodeId {
        let (kind, index) = match node {
            Node::FileRead(index) => (0, index),
            Node::FileLoaded(index) => (1, index),
            Node::Member(index) => (2, index),
            Node::TypeNamed(index) => (3, index),
            Node::TypeMade(index) => (4, index),
            Node::TypeReflected(index) => (5, index),
            Node::TypeExposed(index) => (6, index),
            Node::Name(index) => (7, index),
            Node::QuotedName(index) => (8, index),
            Node::NameNearNew(index) => (9, index),
            Node::AssemblyUsed(index) => (10, index),
            Node::AssemblyReferenced(index) => (11, index),
            Node::AssemblyWhole(index) => (12, index),
            Node::Ability(ability) => (13, ability as usize),
            Node::Group(index) => (14, index),
        };
        NodeId(NonZeroU32::MIN.saturating_add((self.starts[kind] + index) as u32))
    }

    pub fn node(&self, id: NodeId) -> Node {
        let kinds: [fn(usize) -> Node; 15] = [
            Node::FileRead,
            Node::FileLoaded,
            Node::Member,
            Node::TypeNamed,
            Node::TypeMade,
            Node::TypeReflected,
            Node::TypeExposed,
            Node::Name,
            Node::QuotedName,
            Node::NameNearNew,
            Node::AssemblyUsed,
            Node::AssemblyReferenced,
            Node::AssemblyWhole,
            |index| Node::Ability(Ability::ALL[index]),
            Node::Group,
        ];
        let kind = self.starts.partition_point(|&start| start <= id.index()) - 1;
        kinds[kind](id.index() - self.starts[kind])
    }
}
