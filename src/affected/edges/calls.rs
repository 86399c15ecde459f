//! The edges for traced calls: to the files that they load, and to the types that their scans find.

use super::Edges;
use super::files::Wanted;
use super::scans::Scans;
use crate::affected::Sources;
use crate::affected::calls::{self, Target, TracedCall, TypeScan};
use crate::affected::graph::{EdgeKind, Node};
use crate::project::{MemberId, ScriptId};
use crate::unity::csharp::Api;
use crate::unity::project::Place;

/// A call that lists or reads files in a place that only a run would tell.
pub struct UnknownPlace {
    /// The script and the position of the call.
    pub site: (ScriptId, usize),
    /// A test makes the call if it reaches this member and `condition`.
    pub holder: MemberId,
    pub condition: Option<Node>,
}

pub fn add(
    sources: Sources,
    build_scenes: Node,
    edges: &mut Edges,
    wanted: &mut Wanted,
) -> Vec<UnknownPlace> {
    let mut scans = Scans::new(sources);
    let mut unknown = Vec::new();
    for call in calls::trace(sources) {
        let script = sources.symbols.members[call.holder].script;
        let (to, kind) = match &call.target {
            Target::Name(key) => (wanted.name(sources, script, *key, edges), EdgeKind::Reference),
            Target::Described(listing) => {
                wanted.listing(sources, script, listing, EdgeKind::Reference, edges)
            }
            Target::Possible(listing) => {
                wanted.listing(sources, script, listing, EdgeKind::Listing, edges)
            }
            Target::BuildScenes => (build_scenes, EdgeKind::Listing),
            Target::Types(scan) => (scans.group(scan, script, edges), EdgeKind::Discovery),
            Target::Node(node) => (*node, EdgeKind::Discovery),
            Target::Unknown => {
                unknown.push(UnknownPlace {
                    site: call.site,
                    holder: call.holder,
                    condition: call.condition,
                });
                continue;
            }
        };
        let kind = if only_inspects(sources, &call, kind) { EdgeKind::Inspection } else { kind };
        edges.add_if(Node::Member(call.holder), call.condition, to, kind);
        if let Some(from) = source_by_assembly(sources, &call) {
            edges.add(from, to, EdgeKind::AssemblyLoads);
        }
    }
    unknown
}

/// Whether the call is editor code that looks at files, or at all types, and is not seen to run them.
fn only_inspects(sources: Sources, call: &TracedCall, kind: EdgeKind) -> bool {
    let member = &sources.symbols.members[call.holder];
    let runs_what_it_finds = |at| {
        matches!(
            member.source.word(at),
            Some("CreateInstance" | "Invoke" | "CreateDelegate" | "AddComponent")
        )
    };
    let is_unfiltered = matches!(
        call.target,
        Target::Types(TypeScan::Everything | TypeScan::Assemblies(_))
            | Target::Node(Node::Ability(_))
    );
    is_in_editor(sources, call)
        && (kind == EdgeKind::Listing
            || (is_unfiltered && !member.declaration.body.clone().any(runs_what_it_finds)))
}

/// Whether only the editor can make the call.
fn is_in_editor(sources: Sources, call: &TracedCall) -> bool {
    matches!(call.api, Api::FindAssets | Api::AllAssets | Api::LoadAsset)
        || sources.is_editor_code(call.holder)
}

/// The node that also depends on the call's target when selection is by assembly.
///
/// That setting is the cautious one, so it does not ask whether a test reaches the very member that
/// has the call. A file that game code names counts for its whole assembly. Files or types that
/// game code lists count for every test that uses the class.
fn source_by_assembly(sources: Sources, call: &TracedCall) -> Option<Node> {
    let member = &sources.symbols.members[call.holder];
    let script = &sources.symbols.scripts[member.script];
    let is_in_package = sources.merged.file(script.file).location.place != Place::Assets;
    match call.target {
        _ if !sources.loads_for_assembly(script.file)
            || !matches!(call.condition, None | Some(Node::Member(_))) =>
        {
            None
        }
        Target::Name(_) | Target::Described(_) => Some(Node::AssemblyWhole(script.assembly)),
        _ if is_in_editor(sources, call) => None,
        Target::Possible(_) | Target::BuildScenes if !is_in_package => {
            Some(Node::TypeNamed(member.owner))
        }
        Target::Types(TypeScan::Filtered(_)) => Some(Node::TypeNamed(member.owner)),
        _ => None,
    }
}
