//! Turns the files of a change into the two indexes of the project. Start at [`read`].

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::scanner::{Job, Scanner};
use super::tree::{self, Entry, Tree};
use crate::error::Result;
use crate::files::Workspace;
use crate::project::{Comparison, Content, File, FileId, Link, ProjectIndex};
use crate::unity::facts::{Facts, Reader};
use crate::unity::kind::Kind;
use crate::unity::project::{Candidates, Locator, Project};
use crate::unity::{paths, settings};

/// `folder` is the project's. `is_diff` is false when the user only listed the changed paths.
pub fn read(
    workspace: &Workspace,
    scanner: &mut Scanner,
    mut tree: Tree,
    candidates: &Candidates,
    folder: &str,
    is_diff: bool,
) -> Result<Comparison> {
    // 1. Find the project's packages, and the files behind its links.
    let mut project = open(scanner, &tree.files, candidates, folder)?;
    let is_followed = |it: &&Entry| it.version.link.is_some() && project.overlaps(&it.path);
    let links: Vec<Entry> = tree.files.iter().filter(is_followed).cloned().collect();
    let mut absent_submodules = Vec::new();
    if !links.is_empty() {
        absent_submodules = follow_links(workspace, scanner, &mut tree, &links)?;
        // They may have brought embedded packages.
        project = open(scanner, &tree.files, candidates, folder)?;
    }

    // 2. Parse every file of the head.
    let mut head = locate(&project, &tree.files);
    let all: Vec<FileId> = (0..head.len()).collect();
    parse(scanner, &mut head, &all)?;

    // 3. The base shares those facts. Only what differs is parsed.
    let (base_entries, same_at_head) = tree.base_files(is_diff);
    let base_project = open(scanner, &base_entries, candidates, folder)?;
    let mut base = locate(&base_project, &base_entries);
    let mut different = Vec::new();
    for (id, (file, same)) in base.iter_mut().zip(same_at_head).enumerate() {
        match same.map(|it| &head[it]).filter(|it| it.location == file.location) {
            Some(same) => file.facts = same.facts.clone(),
            None => different.push(id),
        }
    }
    parse(scanner, &mut base, &different)?;
    scanner.forget_unused();

    let (base, head) =
        rayon::join(|| ProjectIndex::new(base_project, base), || ProjectIndex::new(project, head));
    let comparison = Comparison::new(base, head, tree.changes.into_keys(), is_diff);
    let mut comparison = Comparison { absent_submodules, ..comparison };
    if is_diff {
        add_texts(scanner, &mut comparison)?;
        add_sizes(scanner, &mut comparison)?;
    }
    Ok(comparison)
}

/// Reads both versions of the changed settings that are compared as text.
fn add_texts(scanner: &Scanner, comparison: &mut Comparison) -> Result<()> {
    let Comparison { base, head, changes, .. } = comparison;
    let text = |file: &File| match &file.content {
        Some(content) => scanner
            .read(content, |bytes| String::from_utf8(bytes.to_vec()).ok())
            .map(Option::flatten),
        None => Ok(None),
    };
    for change in changes {
        let inner = paths::below(&change.path, &head.project.folder).unwrap_or(&change.path);
        if let Some((before, now)) =
            change.base.zip(change.head).filter(|_| settings::is_compared_as_text(inner))
        {
            change.texts = text(&base.files[before])?.zip(text(&head.files[now])?).map(Into::into);
        }
    }
    Ok(())
}

/// Measures the added files. A moved one takes no more room than before.
fn add_sizes(scanner: &Scanner, comparison: &mut Comparison) -> Result<()> {
    let Comparison { base, head, changes, .. } = comparison;
    let blob = |file: &File| match file.content {
        Some(Content::Blob(id)) => Some(id),
        _ => None,
    };
    let former: FxHashSet<_> =
        changes.iter().filter_map(|it| blob(&base.files[it.base?])).collect();
    let added = changes.iter_mut().filter(|it| it.base.is_none()).filter_map(|change| {
        let file = &head.files[change.head?];
        let is_moved = blob(file).is_some_and(|it| former.contains(&it));
        let may_be_large =
            file.link.is_none() && !matches!(file.location.kind, Kind::Meta | Kind::Script);
        Some((change, file.content.as_ref().filter(|_| may_be_large && !is_moved)?))
    });
    let (changes, contents): (Vec<_>, Vec<&Content>) = added.unzip();
    changes
        .into_iter()
        .zip(scanner.sizes(&contents)?)
        .for_each(|(change, size)| change.added_size = size);
    Ok(())
}

/// The entries as files that are not read yet.
fn locate(project: &Project, entries: &[Entry]) -> Vec<File> {
    let mut locator = Locator::new(project);
    let mut files = Vec::with_capacity(entries.len());
    for Entry { path, version } in entries {
        files.push(File {
            content: Some(version.content.clone()),
            link: version.link,
            ..File::new(Arc::clone(path), locator.locate(path), Facts::Unread)
        });
    }
    files
}

/// Fills in the facts of those of the `wanted` files whose content matters.
fn parse(scanner: &mut Scanner, files: &mut [File], wanted: &[FileId]) -> Result<()> {
    let by_name = wanted.iter().filter_map(|&id| Some((id, files[id].location.reader()?)));
    let by_name: Vec<_> = by_name.collect();
    scan(scanner, files, &by_name)?;
    // Only its `.meta` tells whether a file of an unknown type is imported by a script.
    let is_scripted = |&&id: &&FileId| {
        let is_unknown = files[id].location.kind == Kind::Unknown && files[id].location.imported;
        let meta = is_unknown.then(|| format!("{}.meta", files[id].path));
        let meta = meta.and_then(|path| files.binary_search_by(|it| (*it.path).cmp(&path)).ok());
        meta.and_then(|it| files[it].as_meta()).is_some_and(|it| it.scripted)
    };
    let by_meta: Vec<_> =
        wanted.iter().filter(is_scripted).map(|&id| (id, Reader::Imported)).collect();
    scan(scanner, files, &by_meta)
}

fn scan(scanner: &mut Scanner, files: &mut [File], readers: &[(FileId, Reader)]) -> Result<()> {
    let job = |&(id, reader): &(FileId, Reader)| {
        let file = &files[id];
        let content = file.content.as_ref().filter(|_| file.link.is_none())?;
        Some((id, Job { path: &file.path, content, reader }))
    };
    let (ids, jobs): (Vec<FileId>, Vec<Job>) = readers.iter().filter_map(job).unzip();
    for (id, facts) in ids.into_iter().zip(scanner.scan(&jobs)?) {
        files[id].facts = facts;
    }
    Ok(())
}

fn open(
    scanner: &Scanner,
    entries: &[Entry],
    candidates: &Candidates,
    folder: &str,
) -> Result<Project> {
    let fields = |path: &str| {
        let Some(entry) = tree::find(entries, path) else {
            return Ok(None);
        };
        Ok(match scanner.read(&entry.version.content, |bytes| Reader::Package.read(bytes))? {
            Some(Facts::Package(fields)) => Some(Arc::unwrap_or_clone(fields)),
            _ => None,
        })
    };
    Project::open(folder, candidates, entries, |it| &it.path, fields)
}

/// Adds what Unity would see behind submodules and symbolic links. Returns the submodules that are not there.
fn follow_links(
    workspace: &Workspace,
    scanner: &Scanner,
    tree: &mut Tree,
    links: &[Entry],
) -> Result<Vec<String>> {
    let (mut absent, mut added) = (Vec::new(), Vec::new());
    for Entry { path, version } in links {
        if version.link == Some(Link::Submodule) {
            let folder = workspace
                .confine(&workspace.root().join(&**path))
                .ok()
                .filter(|it| it.join(".git").exists());
            match folder {
                Some(folder) => added.extend(tree::walk(workspace, &folder)?),
                None => absent.push(path.to_string()),
            }
            continue;
        }
        let target = match &version.content {
            Content::Disk(link) => {
                std::fs::read_link(link).ok().map(|it| it.to_string_lossy().into_owned())
            }
            blob => scanner.read(blob, |bytes| String::from_utf8_lossy(bytes).into_owned())?,
        };
        let target = target
            .filter(|it| !it.starts_with('/'))
            .and_then(|it| paths::resolve(paths::parent(path), &it));
        if let Some(target) = target.filter(|it| paths::below(path, it).is_none()) {
            tree.mount(path, &target, &mut added)?;
        }
    }
    // A link to a file gives way to that file.
    let replaced: FxHashSet<&str> = added.iter().map(|it| &*it.path).collect();
    tree.files.retain(|it| it.version.link.is_none() || !replaced.contains(&*it.path));
    tree.add(added)?;
    Ok(absent)
}
