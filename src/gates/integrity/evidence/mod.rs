//! Reads what the rules need beyond the project's index. Start at [`gather`].
//!
//! The index already holds every scene, prefab, script and `.meta`, so none of those is read again.

mod history;
mod lfs;
mod packages;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

pub use history::PastAsset;
pub use packages::Installed;

use crate::error::Result;
use crate::files;
use crate::git::Network;
use crate::git::objects::{ObjectId, Objects, Scanned};
use crate::input::lfs::{content_hash, is_pointer};
use crate::input::text;
use crate::job::Context;
use crate::job::change::Change;
use crate::project::{Comparison, Content, File, FileId, ProjectIndex};
use crate::unity::assets::conflict_marker;
use crate::unity::facts::Facts;
use crate::unity::kind::Kind;
use crate::unity::paths;

/// A larger manifest, `.gitignore` or `.meta` is not read.
pub const MAX_TEXT_BYTES: u64 = 16 * files::MIB;
/// A larger file is not compared with others to see whether it was moved.
pub const MAX_COMPARED_BYTES: u64 = 256 * files::MIB;

/// How much effort goes into damage that the base has too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OldDamage {
    /// `replay` asks only for what each commit did. The disk is not looked at.
    Skipped,
    Counted,
    Listed,
}

#[derive(Debug, Default)]
pub struct Evidence {
    pub base: Inspected,
    pub head: Inspected,
    /// The folder and the text of each `.gitignore` of the head.
    pub ignore_files: Vec<(String, String)>,
    pub digests: Digests,
    /// Whether the change adds a package or a submodule that assets may have moved into.
    pub gains_packages: bool,
    /// `None` unless `Library/PackageCache` exists.
    pub installed: Option<Installed>,
    /// Assets whose `.meta` a commit before the change deleted or edited, newest first.
    pub past_assets: Vec<PastAsset>,
}

/// Damage that was seen in files whose content the index does not keep.
#[derive(Debug, Default)]
pub struct Inspected {
    pub pointers_without_rule: Vec<FileId>,
    /// Each with the line of its first conflict marker.
    pub conflicts: Vec<(FileId, u32)>,
    /// Package manifests, each with the parser's complaint.
    pub invalid_json: Vec<(FileId, String)>,
}

/// Hashes of deleted and added files. They are needed only for the working tree, where a file has
/// no blob id that would show it to be a moved one.
#[derive(Debug, Default)]
pub struct Digests {
    pub base: FxHashMap<FileId, [u8; 32]>,
    pub head: FxHashMap<FileId, [u8; 32]>,
}

pub fn gather(
    context: &Context,
    change: &Change,
    comparison: &Comparison,
    old: OldDamage,
) -> Result<Evidence> {
    let (base, head) = (&comparison.base, &comparison.head);
    let reader = FileReader::open(context);
    let mut evidence = Evidence {
        base: inspect_json(&reader, base)?,
        head: inspect_json(&reader, head)?,
        ignore_files: ignore_files(&reader, head)?,
        digests: digests(&reader, comparison)?,
        gains_packages: packages::are_gained(&reader, comparison)?,
        ..Evidence::default()
    };
    if let Some(git) = &context.git {
        // A partial clone may lack unchanged files and earlier commits. They mostly show old
        // damage, which is not worth a download, so they are read without the network.
        let offline = FileReader { objects: Some(Objects::open(git, Network::Forbidden)) };
        (evidence.base.pointers_without_rule, evidence.head.pointers_without_rule) =
            lfs::pointers_without_rule(&reader, &offline, change, comparison, old)?;
        evidence.past_assets =
            history::past_assets(&offline, change, head, old, evidence.gains_packages)?;
    }
    if old != OldDamage::Skipped {
        evidence.installed = packages::installed(context, &reader, head)?;
    }
    Ok(evidence)
}

/// Reads files of either revision, from git or from the disk.
pub struct FileReader {
    objects: Option<Objects>,
}

impl FileReader {
    pub fn open(context: &Context) -> Self {
        Self { objects: context.git.as_ref().map(|git| Objects::open(git, context.network())) }
    }

    /// The result of `read` for each file. `None` for a link, and for a file that is absent or
    /// larger than `max_bytes`.
    pub fn scan<T: Send>(
        &self,
        files: &[&File],
        max_bytes: u64,
        read: impl Fn(&[u8]) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        let content = |file: &&File| file.content.clone().filter(|_| file.link.is_none());
        let contents: Vec<Option<Content>> = files.iter().map(content).collect();
        let blob = |content: &Option<Content>| match content {
            Some(Content::Blob(id)) => Some(*id),
            _ => None,
        };
        let blobs: Vec<ObjectId> = contents.iter().filter_map(blob).collect();
        let mut scanned = self.scan_blobs(&blobs, max_bytes, &read)?.into_iter();
        let result = |content| match content? {
            Content::Blob(_) => scanned.next()?,
            // Opening a pipe would wait for ever.
            Content::Disk(path) if !path.is_file() => None,
            Content::Disk(path) => files::read(&path, max_bytes).ok().map(|bytes| read(&bytes)),
        };
        Ok(contents.into_iter().map(result).collect())
    }

    fn scan_blobs<T: Send>(
        &self,
        ids: &[ObjectId],
        max_bytes: u64,
        read: impl Fn(&[u8]) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        let Some(objects) = self.objects.as_ref().filter(|_| !ids.is_empty()) else {
            return Ok(Vec::new());
        };
        let result = |scanned| match scanned {
            Scanned::Read(result) => Some(result),
            Scanned::TooLarge | Scanned::Missing => None,
        };
        Ok(objects
            .scan_up_to(ids, max_bytes, |_, bytes| read(bytes))?
            .into_iter()
            .map(result)
            .collect())
    }

    pub fn text(&self, file: &File) -> Result<Option<String>> {
        let decode = |bytes: &[u8]| text::decode(bytes).ok().map(|it| it.into_owned());
        Ok(self.scan(&[file], MAX_TEXT_BYTES, decode)?.pop().flatten().flatten())
    }
}

/// Looks into the package manifests, and into the assembly definitions that did not parse.
fn inspect_json(reader: &FileReader, index: &ProjectIndex) -> Result<Inspected> {
    let is_suspect = |(_, file): &(FileId, &File)| match &file.facts {
        Facts::Definition(read) => read.is_err(),
        Facts::Unread => file.location.package_manifest,
        _ => false,
    };
    let suspects = index.files.iter().enumerate().filter(is_suspect).map(|(id, _)| id);
    let mut inspected = Inspected::default();
    for id in suspects.chain(packages::lists(index)) {
        let file = &index.files[id];
        let Some(text) = reader.text(file)?.filter(|it| !is_pointer(it.as_bytes())) else {
            continue;
        };
        // Unity writes a lock file anew if it cannot read it.
        let must_parse =
            file.location.kind != Kind::Definition && !file.path.ends_with("-lock.json");
        if let Some(line) = conflict_marker(text.as_bytes()) {
            inspected.conflicts.push((id, line));
        } else if must_parse
            && let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(&text)
        {
            inspected.invalid_json.push((id, error.to_string()));
        }
    }
    Ok(inspected)
}

fn ignore_files(reader: &FileReader, head: &ProjectIndex) -> Result<Vec<(String, String)>> {
    let files: Vec<&File> =
        head.files.iter().filter(|it| paths::name(&it.path) == ".gitignore").collect();
    let texts = reader.scan(&files, MAX_TEXT_BYTES, |bytes| {
        bytes.to_str_lossy().trim_start_matches('\u{feff}').to_owned()
    })?;
    let entry = |(file, text): (&&File, Option<String>)| {
        Some((paths::parent(&file.path).to_owned(), text?))
    };
    Ok(files.iter().zip(texts).filter_map(entry).collect())
}

/// Whether Unity imports `file` as an asset of its own, which a `.meta` is not.
pub fn is_asset(file: &File) -> bool {
    file.location.imported && file.location.kind != Kind::Meta
}

fn digests(reader: &FileReader, comparison: &Comparison) -> Result<Digests> {
    let (base, head) = (&comparison.base, &comparison.head);
    // A file that took its `.meta` along is known by its GUID.
    let is_unmatched = |file: &File, other: &ProjectIndex| {
        let namesake = file.guid.and_then(|it| other.with_guid(it)).map(|it| &other.files[it]);
        is_asset(file) && !namesake.is_some_and(is_asset)
    };
    let changes = || comparison.changes.iter();
    let deleted = changes().filter(|it| it.head.is_none()).filter_map(|it| it.base);
    let deleted: Vec<FileId> = deleted.filter(|&id| is_unmatched(&base.files[id], head)).collect();
    let added = changes().filter(|it| it.base.is_none()).filter_map(|it| it.head);
    let added: Vec<FileId> = added.filter(|&id| is_unmatched(&head.files[id], base)).collect();
    let is_on_disk = |&id: &FileId| matches!(head.files[id].content, Some(Content::Disk(_)));
    if deleted.is_empty() || !added.iter().any(is_on_disk) {
        return Ok(Digests::default());
    }
    let hash_all = |index: &ProjectIndex, ids: Vec<FileId>| -> Result<_> {
        let files: Vec<&File> = ids.iter().map(|&id| &index.files[id]).collect();
        let digests = reader.scan(&files, MAX_COMPARED_BYTES, digest)?;
        Ok(ids.into_iter().zip(digests).filter_map(|(id, digest)| Some((id, digest?))).collect())
    };
    Ok(Digests { base: hash_all(base, deleted)?, head: hash_all(head, added)? })
}

/// A hash that is the same for a blob and for its checked-out file, whose line ends git may have
/// converted, or whose content Git LFS may have filled in.
pub fn digest(content: &[u8]) -> [u8; 32] {
    let is_binary = || content[..content.len().min(8000)].contains(&0);
    content_hash(content).unwrap_or_else(|| match is_binary() {
        true => Sha256::digest(content).into(),
        false => Sha256::digest(content.replace("\r\n", "\n")).into(),
    })
}
