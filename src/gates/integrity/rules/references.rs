//! References to an asset, or to an object in one, that is not there.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::gates::integrity::damage::{Age, Cause, Damage};
use crate::gates::integrity::lookup::{
    BothRevisions, LostAssets, Resolved, file_stem, object_name, packages_are_known, property_names,
};
use crate::gates::integrity::problem::{Doubt, Fate, Problem, Role, Usage};
use crate::gates::integrity::report::Level;
use crate::project::{File, FileId};
use crate::unity::assets::{Asset, Guid, Pointer, Reference, ReferenceKind, class};
use crate::unity::kind::Kind;
use crate::unity::paths;

/// The fileID of the class in a `.cs` file. A class in a DLL has a hash instead.
const SCRIPT_FILE_ID: i64 = 11_500_000;

/// Fields that hold baked data or editor state. Unity loads the scene or asset without them.
const DISPENSABLE_FIELDS: [&str; 9] = [
    "m_LightingDataAsset",
    "m_LightmapSnapshot",
    "m_LightingSettings",
    "m_LightmapParameters",
    "m_NavMeshData",
    "m_OcclusionCullingData",
    "m_Icon",
    "m_CachedAsset",
    "m_SourceFontFile_EditorRef",
];

/// Assets that list other assets, and skip those that are missing.
const LIST_EXTENSIONS: [&str; 3] = ["shadervariants", "spriteatlas", "spriteatlasv2"];

/// One reference, and the file that holds it.
struct ReferenceSite<'a> {
    holder: FileId,
    file: &'a File,
    asset: &'a Asset,
    reference: &'a Reference,
}

pub fn check(both: &BothRevisions, lost: &LostAssets, found: &mut Vec<Damage>) {
    for (holder, file, asset) in both.head.assets() {
        // One error for each target is enough, and a large scene may use a target thousands of times.
        let mut reported: FxHashSet<Guid> = FxHashSet::default();
        let base_pointers = OnceCell::new();
        for reference in &asset.references {
            let site = ReferenceSite { holder, file, asset, reference };
            let damage = match both.head.index.with_guid(reference.guid) {
                _ if reported.contains(&reference.guid) || !is_followed(reference.kind) => None,
                _ if lost.get(reference.guid).is_some() => dead_reference(both, lost, &site),
                Some(target) => missing_object(both, &site, target, &base_pointers),
                None => unknown_guid(both, &site),
            };
            if let Some(damage) = damage {
                if damage.problem.level() == Level::Error {
                    reported.insert(reference.guid);
                }
                found.push(damage.at_line(reference.line));
            }
        }
    }
}

/// Whether Unity loads what such a reference names.
fn is_followed(kind: ReferenceKind) -> bool {
    !matches!(kind, ReferenceKind::PrefabLink | ReferenceKind::Text)
}

fn dead_reference(both: &BothRevisions, lost: &LostAssets, site: &ReferenceSite) -> Option<Damage> {
    let (target, fix) = lost.get(site.reference.guid)?;
    let mut usage = usage(both, site, file_stem(&target.path))?;
    // UXML and USS name a path beside the GUID, and Unity falls back on that.
    usage.may_be_unused |= site.file.location.kind == Kind::Linked
        && target.fate == Fate::GuidChanged(target.path.clone());
    let mut target = target.clone();
    let age = if target.commit.is_some() { age_of_use(both, site) } else { Age::New };
    if target.commit.is_some() && age == Age::New && !packages_are_known(both) {
        // One branch may start to use an asset that another has deleted. But its author may just as
        // well have picked the asset from the package that it moved into.
        target.doubt.get_or_insert(Doubt::MayBeInPackage);
    }
    let problem = Problem::DeadReference { usage, target: target.clone() };
    let mut damage = Damage::new(problem, &site.file.path, age);
    damage.related.push(target.path.as_str().into());
    if let Fate::GuidChanged(path) = &target.fate {
        let meta = both.head.index.find(&format!("{path}.meta"));
        damage = damage.involving(meta.map(|it| &both.head.index.files[it]));
    }
    Some(damage.caused_by(Cause::Asset(target.guid)).with_fix(fix.clone()))
}

/// The age of a reference to a GUID that neither revision has. It is old if the base used that GUID.
fn age_of_use(both: &BothRevisions, site: &ReferenceSite) -> Age {
    let base_is_unreadable = both.head.age_of_content(site.holder, ()) == Age::Old;
    if base_is_unreadable || both.base.uses(site.reference.guid) { Age::Old } else { Age::New }
}

fn unknown_guid(both: &BothRevisions, site: &ReferenceSite) -> Option<Damage> {
    let installed = both.evidence.installed.as_ref().filter(|_| packages_are_known(both))?;
    let Reference { guid, file_id, kind, .. } = *site.reference;
    let only_on_disk = installed.outside_git.get(&guid).cloned();
    // Teams keep bought assets out of git on purpose, and install them on every machine.
    let is_kept_out = only_on_disk.as_ref().is_some_and(|it| both.head.git_ignore.ignores(it));
    if installed.in_packages.contains(&guid) || is_kept_out || !both.head.knows_every_guid() {
        return None;
    }
    let problem = Problem::UnknownGuid {
        usage: usage(both, site, "a prefab instance")?,
        guid,
        only_on_disk,
        may_ship_with_unity: kind == ReferenceKind::Script && file_id != SCRIPT_FILE_ID,
    };
    Some(
        Damage::new(problem, &site.file.path, age_of_use(both, site)).caused_by(Cause::Asset(guid)),
    )
}

/// `base_pointers` holds the pointers of the holder's copy in the base, once they have been needed.
fn missing_object(
    both: &BothRevisions,
    site: &ReferenceSite,
    target: FileId,
    base_pointers: &OnceCell<FxHashSet<(Guid, i64)>>,
) -> Option<Damage> {
    let Reference { guid, file_id, kind, .. } = *site.reference;
    let pointer = Pointer { file_id, guid: Some(guid) };
    // A multiple of 100,000 names the asset itself, whatever id its main object has in the text.
    let names_an_object =
        matches!(kind, ReferenceKind::Field | ReferenceKind::Override) && file_id % 100_000 != 0;
    if !names_an_object
        || !matches!(both.head.prefabs.resolve(site.holder, pointer), Resolved::Gone)
    {
        return None;
    }
    let usage = usage(both, site, "").filter(|it| !it.may_be_unused)?;
    let before = both.origins.of(site.holder);
    let base_pointers = base_pointers.get_or_init(|| {
        let asset = before.and_then(|it| both.base.index.files[it].asset());
        asset.iter().flat_map(|it| &it.references).map(|it| (it.guid, it.file_id)).collect()
    });
    let is_old = before.is_some_and(|before| {
        (base_pointers.contains(&(guid, file_id))
            || both.base.index.files[before].obstacle().is_some())
            && !matches!(both.base.prefabs.resolve(before, pointer), Resolved::Found(_))
    });
    let target = &both.head.index.files[target];
    let problem = Problem::MissingObject { usage, target: target.path.to_string() };
    let damage = Damage::new(problem, &site.file.path, if is_old { Age::Old } else { Age::New });
    Some(damage.caused_by(Cause::Named(target.path.clone())).involving([target]))
}

/// How the holder uses the reference. `None` if it is certain that Unity never reads it.
/// `unnamed` stands in for the name of a prefab instance that has none of its own.
fn usage(both: &BothRevisions, site: &ReferenceSite, unnamed: &str) -> Option<Usage> {
    let Some((index, field)) = site.reference.holder else {
        return Some(Usage {
            object: String::new(),
            role: Role::Field(String::new()),
            may_be_unused: false,
        });
    };
    let objects = &site.asset.objects;
    let object = objects.get(index);
    let (mut script, mut path) = (object.script, objects.field_path(field));
    if object.stripped {
        // A placeholder only repeats what its prefab says, and may be out of date.
        return None;
    }
    if object.class == class::PREFAB_INSTANCE && path.contains(&"m_Modifications") {
        let overridden = objects.override_at(site.reference.line).filter(|it| it.instance == index);
        path = overridden.map_or(Vec::new(), |it| property_names(objects.text(it.property)));
        if let Some(target) = overridden.map(|it| it.target) {
            let is_stale = matches!(both.head.prefabs.resolve(site.holder, target), Resolved::Gone);
            // Unity drops an override whose object has left the prefab.
            script = (!is_stale).then(|| both.head.prefabs.script_of(site.holder, target))?;
        }
    }
    let field_script = script.filter(|_| site.reference.kind != ReferenceKind::Script);
    if field_script.is_some_and(|it| both.gone_fields().on_path(&both.head, it, &path).is_some()) {
        // The change removes the field along with the asset. The value stays until the next save.
        return None;
    }
    let script_file =
        script.and_then(|it| both.head.index.with_guid(it)).map(|it| &both.head.index.files[it]);
    let class_name = script_file.filter(|it| it.script().is_some());
    let class_name = class_name.map(|it| file_stem(&it.path));
    let field_name =
        class_name.into_iter().chain(path.iter().copied()).collect::<Vec<_>>().join(".");
    let role = match site.reference.kind {
        ReferenceKind::Script => Role::Script,
        ReferenceKind::PrefabSource => Role::PrefabSource,
        ReferenceKind::AddressableEntry => Role::AddressableEntry,
        ReferenceKind::Addressable => {
            Role::AddressableField(field_name.trim_end_matches(".m_AssetGUID").to_owned())
        }
        _ => Role::Field(field_name),
    };
    let may_be_unused = is_dispensable(site.file, object.class, script, &path)
        || field_script.is_some_and(|it| is_undeclared(both, site.asset, it, &path));
    Some(Usage {
        object: object_name(both.head.index, objects, object, unnamed),
        role,
        may_be_unused,
    })
}

fn is_dispensable(file: &File, class: u32, script: Option<Guid>, path: &[&str]) -> bool {
    let last = path.last().copied().unwrap_or_default();
    // A material keeps the texture slots of every shader that it ever had.
    let is_texture_slot = class == class::MATERIAL && path.contains(&"m_TexEnvs");
    let is_curve_of_script = class == class::ANIMATION_CLIP && last == "script";
    // A script's own `m_Icon` is an ordinary field.
    let is_editor_state =
        DISPENSABLE_FIELDS.contains(&last) && !(last == "m_Icon" && script.is_some());
    // Deleting an Addressables group outside Unity leaves its schemas, and nothing loads those.
    let is_schema_of_group = last == "m_Group" && file.path.ends_with("Schema.asset");
    is_texture_slot
        || is_schema_of_group
        || is_curve_of_script
        || is_editor_state
        || file.location.kind == Kind::Meta
        || LIST_EXTENSIONS.contains(&paths::split_extension(&file.path).1)
}

/// Whether the value belongs to a field that was removed from `script` before this change.
///
/// That is believed only if all of the class is in the repository, and if the file stores some
/// field that the class does have. Otherwise the class may not have been understood.
fn is_undeclared(both: &BothRevisions, asset: &Asset, script: Guid, path: &[&str]) -> bool {
    let (Some(key), Some(class)) = (path.first(), both.head.classes().of_script(script)) else {
        return false;
    };
    let name = key.trim_start_matches('<').trim_end_matches(">k__BackingField");
    // Unity itself adds these two, for `SerializeReference` fields.
    let is_unitys = name == "references" || name.starts_with("managedReferences");
    let is_declared = is_unitys
        || class.reads(key)
        || class.members().any(|(it, member)| it.name_of(member) == name);
    class.is_complete()
        && !is_declared
        && class
            .serialized_fields()
            .any(|it| asset.objects.field_names().any(|name| name == it.key))
}
