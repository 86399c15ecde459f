//! The kinds of edge, and the one table that says what each carries.
//!
//! A new kind of dependency is one variant here, its row in [`EdgeKind::rule`], and the code in
//! `affected::edges` that finds it.

use super::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// If there is one, the edge is followed only for a test that reaches this node too.
    /// A method runs if its name is spelt and an object of its type exists.
    pub condition: Option<NodeId>,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    /// Code spells a name or a type, or C# itself runs the target: a constructor, a base class.
    Code,
    /// A call that needs no knowledge of the object's class: through an interface, a virtual
    /// method or an event. So a load hook can supply the one side, and a test the other.
    Dispatch,
    /// Code names a component's class or searches for it, so a test may come across an object of it.
    /// A load hook runs before any scene is there, and has only the components that it makes or loads.
    ComponentNamed,
    /// Unity, NUnit or reflection finds the target and runs it.
    Discovery,
    /// An asset or a string holds the target's GUID, path, name or address.
    Reference,
    /// Code lists files, or loads one by a name that is only partly known.
    Listing,
    /// Editor code names or lists assets, or lists all types. Importers and validators do that in load hooks all
    /// the time, and leave nothing of what they looked at for a test to see.
    Inspection,
    /// Code lists every file of the project, or reads one of which nothing is known.
    Sweep,
    /// The source cannot be read, so it may refer to the target.
    Unreadable,
    /// The target lies in a test assembly's folder, or a rule of the config ties it to an assembly.
    Ownership,
    /// Code has the editor do what otherwise a person asks for: build a player, or draw an inspector.
    /// A load hook only sets such code up, for a window or a menu that no test opens.
    EditorAction,
    /// Some code of the same or a referenced assembly could lead there.
    SameAssembly,
    /// Game code or a test's helper names an asset, so its whole assembly depends on that.
    AssemblyLoads,
}

/// Who follows edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Walker {
    /// Load hooks and project settings, which act before every test.
    Startup,
    /// A fixture, with `granularity: fixture`.
    Fixture,
    /// A fixture, with `granularity: assembly`.
    Assembly,
}

/// What an edge tells about the file that it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The source means this very file.
    Names,
    /// The source takes files of this sort.
    Lists,
    /// Nothing: the edge would be there whatever the file is for.
    None,
}

pub struct EdgeRule {
    pub followed_by: &'static [Walker],
    pub evidence: Evidence,
}

impl EdgeKind {
    pub fn rule(self) -> EdgeRule {
        const ALL: &[Walker] = &[Walker::Startup, Walker::Fixture, Walker::Assembly];
        const TESTS: &[Walker] = &[Walker::Fixture, Walker::Assembly];
        const BY_ASSEMBLY: &[Walker] = &[Walker::Assembly];
        let (followed_by, evidence) = match self {
            Self::Code => (ALL, Evidence::None),
            Self::Dispatch => (ALL, Evidence::None),
            Self::ComponentNamed => (TESTS, Evidence::None),
            Self::Discovery => (ALL, Evidence::None),
            Self::Reference => (ALL, Evidence::Names),
            Self::Listing => (ALL, Evidence::Lists),
            Self::Inspection => (TESTS, Evidence::Lists),
            Self::Sweep => (TESTS, Evidence::None),
            Self::Unreadable => (ALL, Evidence::None),
            Self::Ownership => (TESTS, Evidence::None),
            Self::EditorAction => (TESTS, Evidence::None),
            Self::SameAssembly => (BY_ASSEMBLY, Evidence::None),
            Self::AssemblyLoads => (BY_ASSEMBLY, Evidence::None),
        };
        EdgeRule { followed_by, evidence }
    }
}
