//! Reads many blobs from git's pack files, inflating each stored object only once.
//!
//! A pack stores most blobs as a delta: the difference from another object, which may be a delta
//! too. To read blobs one by one is to rebuild the same bases again and again, which takes git2
//! half of the time of a whole selection. So the wanted blobs are first arranged in trees, each
//! object under its base, and each tree is then read from its root down. Start at [`scan`].
//!
//! Nothing here is an error. A blob that is loose, too large or damaged is left out, and the caller
//! asks git2 for it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix_pack::Bundle;
use gix_pack::data::entry::Header;
use gix_pack::data::{Entry, Offset};
use gix_zlib::Inflate;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{ObjectId, delta};

/// Calls `scan(index, content)`, in parallel, for each of `ids` that a pack holds. `folder` is the
/// repository's `objects` folder. Returns each index with its result, in no particular order.
pub fn scan<T: Send>(
    folder: &Path,
    ids: &[ObjectId],
    max_bytes: u64,
    scan: &(dyn Fn(usize, &[u8]) -> T + Sync),
) -> Vec<(usize, T)> {
    let mut results = Vec::new();
    let mut unseen: Vec<usize> = (0..ids.len()).collect();
    for index_file in index_files(folder) {
        if unseen.is_empty() {
            break;
        }
        let Ok(pack) = Bundle::at(index_file, gix_hash::Kind::Sha1) else {
            continue;
        };
        let locate = |index: usize| match offset_of(&pack, ids[index].as_bytes()) {
            Some(offset) => rayon::iter::Either::Left((index, offset)),
            None => rayon::iter::Either::Right(index),
        };
        let wanted: Vec<(usize, Offset)>;
        (wanted, unseen) = unseen.into_par_iter().partition_map(locate);
        let trees = DeltaTrees::new(&pack, &wanted);
        let read =
            |inflate: &mut Inflate, &root: &usize| trees.read(root, max_bytes, inflate, scan);
        results.par_extend(trees.roots.par_iter().map_init(Inflate::default, read).flatten_iter());
    }
    results
}

/// The index of each pack, also of the repositories that this one borrows objects from.
fn index_files(folder: &Path) -> Vec<PathBuf> {
    let alternates = std::fs::read_to_string(folder.join("info/alternates")).unwrap_or_default();
    let folders =
        [folder.to_owned()].into_iter().chain(alternates.lines().map(|it| folder.join(it)));
    let files = folders.filter_map(|it| it.join("pack").read_dir().ok()).flatten().flatten();
    files.map(|it| it.path()).filter(|it| it.extension().is_some_and(|it| it == "idx")).collect()
}

fn offset_of(pack: &Bundle, id: &[u8]) -> Option<Offset> {
    let position = pack.index.lookup(gix_hash::oid::try_from_bytes(id).ok()?)?;
    Some(pack.index.pack_offset_at_index(position))
}

/// The wanted objects of one pack, and all that they are deltas of.
struct DeltaTrees<'a> {
    pack: &'a Bundle,
    objects: Vec<StoredObject>,
    /// The objects that are stored whole.
    roots: Vec<usize>,
}

struct StoredObject {
    entry: Entry,
    /// The objects that are deltas of this one.
    deltas: Vec<usize>,
    /// The caller's indexes that ask for it. Files with the same content share one blob.
    requests: Vec<usize>,
}

/// What refers to an object that is being added to the trees.
enum Referrer {
    Request(usize),
    Delta(usize),
}

impl<'a> DeltaTrees<'a> {
    fn new(pack: &'a Bundle, wanted: &[(usize, Offset)]) -> Self {
        let mut trees = Self { pack, objects: Vec::with_capacity(wanted.len()), roots: Vec::new() };
        let mut known = FxHashMap::default();
        known.reserve(wanted.len());
        for &(request, offset) in wanted {
            trees.add_with_bases(request, offset, &mut known);
        }
        trees
    }

    /// Adds the object at `offset` and its bases, up to the first that is `known`. If one cannot be
    /// found, or the bases form a circle, they hang under no root and so are never read.
    fn add_with_bases(
        &mut self,
        request: usize,
        offset: Offset,
        known: &mut FxHashMap<Offset, usize>,
    ) {
        let mut next = Some((offset, Referrer::Request(request)));
        while let Some((offset, referrer)) = next.take() {
            let id = match known.get(&offset) {
                Some(&id) => id,
                None => {
                    let Ok(entry) = self.pack.pack.entry(offset) else {
                        return;
                    };
                    let id = self.objects.len();
                    known.insert(offset, id);
                    self.roots.extend(entry.header.is_base().then_some(id));
                    next = self.base_of(&entry).map(|base| (base, Referrer::Delta(id)));
                    self.objects.push(StoredObject { entry, deltas: vec![], requests: vec![] });
                    id
                }
            };
            match referrer {
                Referrer::Request(index) => self.objects[id].requests.push(index),
                Referrer::Delta(delta) => self.objects[id].deltas.push(delta),
            }
        }
    }

    fn base_of(&self, entry: &Entry) -> Option<Offset> {
        match entry.header {
            Header::OfsDelta { base_distance } => entry.checked_base_pack_offset(base_distance),
            Header::RefDelta { base_id } => offset_of(self.pack, base_id.as_bytes()),
            _ => None,
        }
    }

    /// Scans the wanted objects at and below `root`. A base is freed after the last of its deltas.
    fn read<T>(
        &self,
        root: usize,
        max_bytes: u64,
        inflate: &mut Inflate,
        scan: &dyn Fn(usize, &[u8]) -> T,
    ) -> Vec<(usize, T)> {
        let mut results = Vec::new();
        let mut open: Vec<(usize, Option<Rc<Vec<u8>>>)> = vec![(root, None)];
        while let Some((id, base)) = open.pop() {
            let object = &self.objects[id];
            let stored = self.inflate(&object.entry, max_bytes, inflate);
            let content = match base {
                Some(base) => stored.and_then(|it| delta::apply(&base, &it, max_bytes)),
                None => stored,
            };
            if let Some(content) = content.map(Rc::new) {
                results.extend(object.requests.iter().map(|&it| (it, scan(it, &content))));
                open.extend(object.deltas.iter().map(|&it| (it, Some(Rc::clone(&content)))));
            }
        }
        results
    }

    fn inflate(&self, entry: &Entry, max_bytes: u64, inflate: &mut Inflate) -> Option<Vec<u8>> {
        let size = Some(entry.decompressed_size).filter(|&it| it <= max_bytes)?;
        let mut bytes = vec![0; usize::try_from(size).ok()?];
        self.pack.pack.decompress_entry(entry, inflate, &mut bytes).ok()?;
        Some(bytes)
    }
}
