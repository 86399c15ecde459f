//! From a list of files to what selection is given: the project, and each file's facts.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::scanner::{Job, Scanner};
use super::tree::{self, Content, Entry, Tree};
use crate::affected::{Changed, File, Link, Snapshot};
use crate::error::Result;
use crate::files::Workspace;
use crate::unity::facts::{Facts, Reader};
use crate::unity::kind::Kind;
use crate::unity::paths;
use crate::unity::project::{Candidates, Location, Locator, Place, Project};

/// How much has to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Diff,
    Paths,
    /// Only what the list of tests takes.
    Everything,
}

pub fn read(
    workspace: &Workspace,
    scanner: &mut Scanner,
    mut tree: Tree,
    candidates: &Candidates,
    folder: &str,
    purpose: Purpose,
) -> Result<Snapshot> {
    let mut project = open(scanner, &tree, candidates, folder)?;
    let links: Vec<Entry> = tree
        .files
        .iter()
        .filter(|it| it.version.link.is_some() && project.overlaps(&it.path))
        .cloned()
        .collect();
    let mut absent_submodules = Vec::new();
    if !links.is_empty() {
        absent_submodules = follow_links(workspace, scanner, &mut tree, &links)?;
        // They may have brought embedded packages.
        project = open(scanner, &tree, candidates, folder)?;
    }

    let mut locator = Locator::new(&project);
    let locations: Vec<Location> = tree
        .files
        .iter()
        .map(|it| it.path.as_str())
        .chain(tree.changes.keys().map(String::as_str))
        .map(|it| locator.locate(it))
        .collect();
    let versions = tree
        .files
        .iter()
        .map(|it| (&it.path, Some(&it.version)))
        .chain(tree.changes.iter().map(|(path, before)| (path, before.as_ref())));
    let (mut slots, mut jobs) = (Vec::new(), Vec::new());
    for (slot, ((path, version), &location)) in versions.zip(&locations).enumerate() {
        let reader = location
            .reader()
            .filter(|_| purpose != Purpose::Everything || tells_of_tests(path, location));
        if let Some((reader, version)) = reader.zip(version).filter(|(_, it)| it.link.is_none()) {
            slots.push(slot);
            jobs.push(Job { path, content: &version.content, reader });
        }
    }
    let mut facts = vec![Facts::Unread; locations.len()];
    for (slot, scanned) in slots.into_iter().zip(scanner.scan(&jobs)?) {
        facts[slot] = scanned;
    }

    let link_at_head = |path: &str| tree.find(path).and_then(|it| it.version.link);
    let earlier = locations[tree.files.len()..].iter().zip(facts.split_off(tree.files.len()));
    let changes =
        tree.changes.iter().zip(earlier).map(|((path, before), (&location, facts))| Changed {
            path: path.clone(),
            location,
            before: before.as_ref().map(|_| facts),
            link: link_at_head(path).or(before.as_ref().and_then(|it| it.link)),
        });
    let changes = changes.collect();
    let files = tree.files.into_iter().zip(locations).zip(facts);
    Ok(Snapshot {
        files: files
            .map(|((Entry { path, .. }, location), facts)| File { path, location, facts })
            .collect(),
        changes,
        is_diff: purpose == Purpose::Diff,
        absent_submodules,
        project,
    })
}

fn tells_of_tests(path: &str, location: Location) -> bool {
    let described = Kind::of(path.strip_suffix(".meta").unwrap_or(path));
    location.kind == Kind::Script
        || described == Kind::Definition
        || location.place == Place::Settings
}

fn open(scanner: &Scanner, tree: &Tree, candidates: &Candidates, folder: &str) -> Result<Project> {
    let fields = |path: &str| {
        let Some(entry) = tree.find(path) else {
            return Ok(None);
        };
        Ok(match scanner.read(&entry.version.content, |bytes| Reader::Package.read(bytes))? {
            Some(Facts::Package(fields)) => Some(Arc::unwrap_or_clone(fields)),
            _ => None,
        })
    };
    Project::open(folder, candidates, &tree.files, |it| &it.path, fields)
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
                .confine(&workspace.root().join(path))
                .ok()
                .filter(|it| it.join(".git").exists());
            match folder {
                Some(folder) => added.extend(tree::walk(workspace, &folder)?),
                None => absent.push(path.clone()),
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
    let replaced: FxHashSet<&str> = added.iter().map(|it| it.path.as_str()).collect();
    tree.files.retain(|it| it.version.link.is_none() || !replaced.contains(it.path.as_str()));
    tree.add(added)?;
    Ok(absent)
}
