//! What is known of the project's packages: which a change adds, and which GUIDs they hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use walkdir::WalkDir;

use super::{FileReader, MAX_TEXT_BYTES};
use crate::error::Result;
use crate::files;
use crate::job::Context;
use crate::project::{Comparison, FileId, Link, ProjectIndex};
use crate::unity::assets::{Guid, Meta};
use crate::unity::paths;
use crate::unity::project::MANIFEST;

/// The lock file comes last, because its versions are the resolved ones.
const LISTS: [&str; 2] = [MANIFEST, "Packages/packages-lock.json"];

/// The GUIDs that exist on this machine and not in the repository.
#[derive(Debug, Default)]
pub struct Installed {
    pub in_packages: FxHashSet<Guid>,
    /// The paths of the project's assets that are on the disk but not in the head.
    pub outside_git: FxHashMap<Guid, String>,
    /// The packages that the cache lacks, or has in another version. While there are any, a GUID
    /// that is not found may be in one of them.
    pub lacking: Vec<String>,
}

#[derive(PartialEq)]
struct Dependency {
    version: String,
    /// The commit of a package from git.
    hash: Option<String>,
}

/// The manifest and the lock file, as far as the revision has them.
pub fn lists(index: &ProjectIndex) -> impl Iterator<Item = FileId> {
    LISTS.iter().filter_map(|list| index.find(&paths::join(&index.project.folder, list)))
}

pub fn is_list(path: &str) -> bool {
    LISTS.iter().any(|list| path.ends_with(list))
}

/// The packages that do not come with the engine or lie in the repository, by name.
fn dependencies(reader: &FileReader, index: &ProjectIndex) -> Result<BTreeMap<String, Dependency>> {
    let mut all = BTreeMap::new();
    for id in lists(index) {
        let list: Value = reader
            .text(&index.files[id])?
            .and_then(|it| serde_json::from_str(&it).ok())
            .unwrap_or_default();
        for (name, entry) in list["dependencies"].as_object().into_iter().flatten() {
            let version =
                entry.as_str().or(entry["version"].as_str()).unwrap_or_default().to_owned();
            all.insert(
                name.clone(),
                Dependency { version, hash: entry["hash"].as_str().map(str::to_owned) },
            );
        }
    }
    let is_in_repository = |name: &str| {
        index
            .project
            .packages
            .iter()
            .any(|it| it.name == name && !index.below(&it.folder).is_empty())
    };
    all.retain(|name, _| !name.starts_with("com.unity.modules.") && !is_in_repository(name));
    Ok(all)
}

/// Whether the change brings in files that the repository does not hold. A studio moves its assets
/// into a new package or submodule, or into a new version of its own package, but not into Unity's.
pub fn are_gained(reader: &FileReader, comparison: &Comparison) -> Result<bool> {
    let (base, head) = (&comparison.base, &comparison.head);
    let mut changed = comparison.changes.iter().filter_map(|it| Some(&head.files[it.head?]));
    let is_absent = |path: &str| comparison.absent_submodules.iter().any(|it| it == path);
    if changed.any(|it| it.link == Some(Link::Submodule) && is_absent(&it.path))
        || gains_submodule(reader, comparison)?
    {
        return Ok(true);
    }
    if !comparison.changes.iter().any(|it| is_list(&it.path)) {
        return Ok(false);
    }
    let before = dependencies(reader, base)?;
    Ok(dependencies(reader, head)?.iter().any(|(name, now)| match before.get(name) {
        Some(before) => before != now && !name.starts_with("com.unity."),
        None => true,
    }))
}

fn gains_submodule(reader: &FileReader, comparison: &Comparison) -> Result<bool> {
    let Some(change) = comparison.change(".gitmodules") else {
        return Ok(false);
    };
    let text = |index: &ProjectIndex, id: Option<FileId>| -> Result<String> {
        Ok(id.map(|id| reader.text(&index.files[id])).transpose()?.flatten().unwrap_or_default())
    };
    let before = text(&comparison.base, change.base)?;
    let after = text(&comparison.head, change.head)?;
    Ok(after
        .lines()
        .map(str::trim)
        .any(|line| line.starts_with("[submodule") && !before.contains(line)))
}

/// `None` unless Unity has opened the project on this machine, or CI has restored its `Library`.
pub fn installed(
    context: &Context,
    reader: &FileReader,
    head: &ProjectIndex,
) -> Result<Option<Installed>> {
    let project = context.workspace.root().join(&head.project.folder);
    // A pull request could make the cache a symlink to any folder on the runner. So a cache that
    // leads out of the workspace is not read.
    let cache = context.workspace.confine(&project.join("Library/PackageCache"));
    let Some(entries) = cache.ok().and_then(|it| it.read_dir().ok()) else {
        return Ok(None);
    };
    let folders: Vec<PathBuf> = entries.flatten().map(|it| it.path()).collect();
    let mut lacking = dependencies(reader, head)?;
    // A feature set only lists other packages and has no assets, so the cache need not hold it.
    lacking.retain(|name, wanted| {
        !name.starts_with("com.unity.feature.") && !folders.iter().any(|it| holds(it, name, wanted))
    });

    let in_packages = read_guids(folders.iter().flat_map(|it| metas_below(it)).collect());
    let own = ["Assets", "Packages"].into_iter().flat_map(|it| metas_below(&project.join(it)));
    let not_in_head = own.filter(|path| head.find(&context.workspace.name(path)).is_none());
    let described = |path: PathBuf| context.workspace.name(&path.with_extension(""));
    Ok(Some(Installed {
        in_packages: in_packages.into_iter().map(|(guid, _)| guid).collect(),
        outside_git: read_guids(not_in_head.collect())
            .into_iter()
            .map(|(guid, path)| (guid, described(path)))
            .collect(),
        lacking: lacking.into_keys().collect(),
    }))
}

/// Whether a folder of the cache is the wanted version of a package. Unity names it `NAME@VERSION`,
/// `NAME@COMMIT` or, since Unity 6, `NAME@FINGERPRINT` or only `NAME`.
fn holds(folder: &Path, name: &str, wanted: &Dependency) -> bool {
    let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
    let (own_name, suffix) = folder_name.split_once('@').unwrap_or((&folder_name, ""));
    if own_name != name {
        return false;
    }
    let manifest = files::read(&folder.join("package.json"), MAX_TEXT_BYTES).ok();
    let manifest: Value =
        manifest.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default();
    match &wanted.hash {
        Some(hash) => {
            (!suffix.is_empty() && hash.starts_with(suffix)) || manifest["_fingerprint"] == **hash
        }
        // The version of a package from an archive or a URL is not stated anywhere.
        None if wanted.version.contains([':', '/']) => true,
        None => manifest["version"]
            .as_str()
            .or(suffix.contains('.').then_some(suffix))
            .is_none_or(|it| it == wanted.version),
    }
}

fn metas_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_imported = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !paths::is_hidden(&entry.file_name().to_string_lossy())
    };
    let entries = WalkDir::new(folder)
        .follow_root_links(false)
        .into_iter()
        .filter_entry(is_imported)
        .flatten();
    let is_meta = |entry: &walkdir::DirEntry| {
        entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == "meta")
    };
    entries.filter(is_meta).map(walkdir::DirEntry::into_path)
}

fn read_guids(metas: Vec<PathBuf>) -> Vec<(Guid, PathBuf)> {
    let guid =
        |path: PathBuf| Some((Meta::guid_in(&files::read(&path, MAX_TEXT_BYTES).ok()?)?, path));
    metas.into_par_iter().filter_map(guid).collect()
}
