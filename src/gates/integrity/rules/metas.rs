//! Files and folders without a `.meta`, `.meta` files without a file, and faulty GUIDs.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::gates::integrity::damage::{Age, Cause, Damage, Fix};
use crate::gates::integrity::lookup::Revision;
use crate::gates::integrity::problem::{MetaHolder, Problem};
use crate::project::{File, FileId};
use crate::unity::assets::Guid;
use crate::unity::kind::{self, Kind};
use crate::unity::paths;
use crate::unity::project::Place;

pub fn check(revision: &Revision, found: &mut Vec<Damage>) {
    // A project that keeps no `.meta` files gets one note instead of a finding for every file.
    if !revision.keeps_metas() && !revision.base_keeps_metas() {
        return;
    }
    let mut lone = lone_metas(revision);
    let bare_folders = check_folders(revision, &mut lone, found);
    check_files(revision, &mut lone, &bare_folders, found);
    check_orphans(revision, lone, found);
    check_guids(revision, found);
}

/// Files that need a `.meta` or are one. A plug-in bundle is one asset, so its contents are left out.
fn imported<'a>(revision: &Revision<'a>) -> impl Iterator<Item = (FileId, &'a File)> + use<'a> {
    let project = &revision.index.project;
    revision.files().filter(|(_, file)| {
        // A package's own folder may be named like a bundle, as `com.studio.plugin` is.
        let is_in_bundle = kind::in_plugin_bundle(&file.path)
            && kind::in_plugin_bundle(project.place(&file.path).1);
        file.location.imported && !is_in_bundle
    })
}

/// The `.meta` files whose name matches no file or folder exactly, by that name in lower case.
type LoneMetas<'a> = FxHashMap<String, Vec<(FileId, &'a File)>>;

fn lone_metas<'a>(revision: &Revision<'a>) -> LoneMetas<'a> {
    let mut lone = LoneMetas::default();
    for (id, file) in
        imported(revision).filter(|(_, it)| it.location.kind == Kind::Meta && it.subject.is_none())
    {
        let described = paths::split_extension(&file.path).0;
        if !file.path.ends_with(".meta") || revision.index.below(described).is_empty() {
            lone.entry(described.to_lowercase()).or_default().push((id, file));
        }
    }
    lone
}

/// Reports the `.meta` that belongs to `path` but is written in another case, if there is one.
fn wrong_case(lone: &mut LoneMetas, path: &Arc<str>, is_folder: bool, age: Age) -> Option<Damage> {
    let (_, meta) = lone.get_mut(&path.to_lowercase())?.pop()?;
    let in_same_folder = paths::parent(&meta.path) == paths::parent(path);
    let shown = if in_same_folder { paths::name(&meta.path) } else { &meta.path };
    let fix = Fix::RenameMeta { from: meta.path.clone(), to: format!("{path}.meta") };
    let damage = Damage::new(Problem::MetaCase { meta: shown.to_owned(), is_folder }, path, age);
    Some(damage.involving([meta]).with_fix(Some(fix)))
}

/// Returns the folders that have no `.meta`.
fn check_folders<'a>(
    revision: &Revision<'a>,
    lone: &mut LoneMetas,
    found: &mut Vec<Damage>,
) -> FxHashSet<&'a str> {
    let index = revision.index;
    let (mut seen, mut bare) = (FxHashSet::default(), Vec::new());
    for (_, file) in revision.files().filter(|(_, it)| it.location.imported) {
        for folder in paths::upwards(paths::parent(&file.path)).take_while(|&it| seen.insert(it)) {
            let (place, rest) = index.project.place(folder);
            let needs_meta = place.imports() && !rest.is_empty() && !kind::in_plugin_bundle(rest);
            if needs_meta && index.find(&format!("{folder}.meta")).is_none() {
                bare.push(folder);
            }
        }
    }
    let mut without_meta: FxHashSet<&str> = bare.iter().copied().collect();
    for folder in bare {
        let path: Arc<str> = folder.into();
        let age = revision.folder_in_base(folder).map_or(Age::New, |it| Age::by_identity(None, it));
        if let Some(damage) = wrong_case(lone, &path, true, age) {
            without_meta.remove(folder);
            found.push(damage);
        } else if !revision.git_ignore.ignores(&format!("{folder}.meta")) {
            let problem = Problem::MissingMeta { holder: MetaHolder::Folder, lost_guid: None };
            let fix = Fix::WriteMeta { path: path.clone(), is_folder: true };
            let damage = Damage::new(problem, &path, unless_metas_are_new(revision, age));
            found.push(damage.caused_by(top_folder(&without_meta, folder)).with_fix(Some(fix)));
        }
    }
    without_meta
}

fn check_files(
    revision: &Revision,
    lone: &mut LoneMetas,
    bare_folders: &FxHashSet<&str>,
    found: &mut Vec<Damage>,
) {
    for (id, file) in
        imported(revision).filter(|(_, it)| it.location.kind != Kind::Meta && it.meta.is_none())
    {
        let age = revision.age(id, ());
        if let Some(damage) = wrong_case(lone, &file.path, file.link.is_some(), age) {
            found.push(damage);
            continue;
        }
        let former = revision.former_guid(id);
        let (cause, fix) = match former {
            Some((guid, base)) => (Cause::Asset(guid), Fix::RestoreGuid { base, head: id }),
            None => {
                let fix = Fix::WriteMeta { path: file.path.clone(), is_folder: false };
                (top_folder(bare_folders, &file.path), fix)
            }
        };
        let holder = meta_holder(revision, file);
        let problem = Problem::MissingMeta { holder, lost_guid: former.map(|it| it.0) };
        let fix = (holder != MetaHolder::IgnoredMeta && file.link.is_none()).then_some(fix);
        let damage = Damage::new(problem, &file.path, unless_metas_are_new(revision, age));
        found.push(damage.caused_by(cause).with_fix(fix));
    }
}

/// When a project starts to keep `.meta` files, the old files that still lack one are not new damage.
fn unless_metas_are_new(revision: &Revision, age: Age) -> Age {
    if age == Age::New || revision.base_keeps_metas() { age } else { Age::Old }
}

/// A folder that was added outside Unity lacks every `.meta`, and that is one cause.
fn top_folder(bare_folders: &FxHashSet<&str>, path: &str) -> Cause {
    let above = paths::upwards(paths::parent(path)).take_while(|it| bare_folders.contains(it));
    Cause::Named(above.last().unwrap_or(path).into())
}

fn meta_holder(revision: &Revision, file: &File) -> MetaHolder {
    // A package's own folder also holds its manifest, and often its repository's files.
    let (place, in_root) = revision.index.project.place(&file.path);
    let is_for_tools = file.location.package_manifest
        || (place != Place::Assets && !in_root.contains('/') && kind::is_housekeeping(in_root));
    if file.link.is_some() {
        MetaHolder::Folder
    } else if revision.git_ignore.ignores(&format!("{}.meta", file.path)) {
        MetaHolder::IgnoredMeta
    } else if file.location.kind == Kind::Documentation
        || is_for_tools
        || revision.is_copied_as_it_is(file)
    {
        MetaHolder::PlainFile
    } else {
        MetaHolder::Asset
    }
}

fn check_orphans(revision: &Revision, lone: LoneMetas, found: &mut Vec<Damage>) {
    // A scene or prefab that cannot be read may use any GUID.
    let is_unreadable = |file: &File| {
        file.obstacle().is_some() && matches!(file.location.kind, Kind::Scene | Kind::Prefab)
    };
    let uses_are_known = !revision.files().any(|(_, file)| is_unreadable(file));
    for (id, meta) in lone.into_values().flatten() {
        let described = paths::split_extension(&meta.path).0;
        // Git keeps no empty folder, and it keeps no file that it is told to ignore.
        if revision.index.is_folder_meta(meta)
            || revision.git_ignore.ignores(described)
            || meta.obstacle().is_some()
        {
            continue;
        }
        let is_unused = uses_are_known && meta.guid.is_none_or(|it| !revision.uses(it));
        let fix = is_unused.then(|| Fix::RemoveMeta(meta.path.clone()));
        let damage =
            Damage::new(Problem::OrphanMeta, &meta.path, revision.age(id, ())).with_fix(fix);
        found.push(match meta.guid {
            Some(guid) => damage.caused_by(Cause::Asset(guid)),
            None => damage,
        });
    }
}

fn check_guids(revision: &Revision, found: &mut Vec<Damage>) {
    let mut owners: Vec<(Guid, FileId)> = Vec::new();
    for (id, file) in imported(revision) {
        // Unity deletes a lone `.meta`, so its GUID clashes with no other.
        let has_asset = || {
            file.subject.is_some()
                || !revision.index.below(paths::split_extension(&file.path).0).is_empty()
        };
        let Some(meta) = file.as_meta().filter(|_| has_asset()) else {
            continue;
        };
        match meta.guid.filter(|it| !it.is_null()) {
            Some(guid) => owners.push((guid, id)),
            None if meta.has_encoded_guid || meta.conflict.is_some() => {}
            None => {
                let damage = Damage::new(
                    Problem::MetaWithoutGuid,
                    &file.path,
                    revision.age_of_content(id, ()),
                );
                let subject = file.subject.map(|it| &revision.index.files[it]);
                found.push(damage.caused_by(revision.cause_in(id)).involving(subject));
            }
        }
    }
    owners.sort_unstable();
    for sharing in owners.chunk_by_mut(|a, b| a.0 == b.0).filter(|it| it.len() > 1) {
        // The file that had the GUID before comes first, so that the copies are the damaged ones.
        sharing.sort_by_key(|&(_, id)| !revision.is_unmoved_with_its_guid(id));
        let (guid, files) = (sharing[0].0, &revision.index.files);
        let original = &files[sharing[0].1];
        for (number, &(_, id)) in sharing.iter().enumerate().skip(1) {
            let problem = Problem::DuplicateGuid { other: original.path.to_string() };
            let damage =
                Damage::new(problem, &files[id].path, Age::by_identity(None, (guid, number)));
            let subjects =
                [original.subject, files[id].subject].into_iter().flatten().map(|it| &files[it]);
            let cause =
                copied_folders(&original.path, &files[id].path).unwrap_or(Cause::Asset(guid));
            found.push(damage.caused_by(cause).involving(subjects.chain([original])));
        }
    }
}

/// Copying a folder duplicates every GUID in it, and that is one cause. It is named by the two
/// paths up to where they start to agree. `None` if not even the files' names agree.
fn copied_folders(original: &str, copy: &str) -> Option<Cause> {
    let pairs = paths::upwards(original).zip(paths::upwards(copy));
    let (from, to) =
        pairs.take_while(|(a, b)| !a.is_empty() && paths::name(a) == paths::name(b)).last()?;
    Some(Cause::Named(format!("{}:{}", paths::parent(from), paths::parent(to)).into()))
}
