//! Which paths git tracks, would add, and ignores. No file's content is read.

use bstr::ByteSlice;

use super::{Repository, records};
use crate::error::Result;

/// Why git lists a path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listed {
    /// With the commit that the index records.
    Submodule(String),
    /// Tracked but outside a sparse checkout, with the blob that the index records.
    Sparse(String),
    Tracked,
    Untracked,
    /// A folder that git could not look into.
    Unreadable,
}

/// Paths from the root. A file with a merge conflict appears once for each of its versions.
pub type Listing = Vec<(Vec<u8>, Listed)>;

impl Repository {
    /// The index, and the untracked files and repositories that are not ignored.
    pub fn listing(&self) -> Result<Listing> {
        let (tracked, untracked) = std::thread::scope(|scope| {
            let untracked = scope.spawn(|| self.untracked());
            (self.tracked(), untracked.join())
        });
        let mut listing = tracked?;
        listing.extend(untracked.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        Ok(listing)
    }

    fn tracked(&self) -> Result<Listing> {
        let index = self.command(["ls-files", "-z", "-t", "--stage"]).bytes()?;
        // A record is "TAG MODE ID STAGE\tPATH". The tag is `S` outside a sparse checkout.
        let entry = |record: &[u8]| {
            let (fields, path) = record.split_at(record.find_byte(b'\t')?);
            let id = || Some(fields.fields().nth(2)?.to_str_lossy().into_owned());
            let listed = match (fields.first()?, fields.get(2..8)?) {
                (_, b"160000") => Listed::Submodule(id()?),
                (b'S', _) => Listed::Sparse(id()?),
                _ => Listed::Tracked,
            };
            Some((path[1..].to_vec(), listed))
        };
        Ok(records(&index).filter_map(entry).collect())
    }

    fn untracked(&self) -> Result<Listing> {
        let mut command = self.command(["ls-files", "-z", "--others", "--exclude-standard"]);
        let output = command.output()?;
        let unreadable = |line: &[u8]| {
            let rest = line.strip_prefix(b"warning: could not open directory '")?;
            Some((rest[..rest.rfind("/': ")?].to_vec(), Listed::Unreadable))
        };
        let mut listing: Listing = output.stderr.lines().filter_map(unreadable).collect();
        let others = command.check(output)?;
        listing.extend(records(&others).map(|path| (without_slash(path), Listed::Untracked)));
        Ok(listing)
    }

    pub fn ignores(&self, path: &std::path::Path) -> bool {
        let command = self.command(["check-ignore", "-q", "--"]).args([path]);
        matches!(command.text_if_ok(), Ok(Some(_)))
    }

    pub fn tracks(&self, path: &std::path::Path) -> bool {
        let command = self.command(["--literal-pathspecs", "ls-files", "--"]).args([path]);
        command.bytes().is_ok_and(|listed| !listed.is_empty())
    }

    /// The ignored files and folders that exist, without the contents of those folders.
    pub fn ignored(&self) -> Result<Vec<Vec<u8>>> {
        let flags = ["--others", "--ignored", "--exclude-standard", "--directory"];
        let output = self.command(["ls-files", "-z"]).args(flags).bytes()?;
        let paths: Vec<&[u8]> = records(&output).collect();
        // Git also lists a folder that no rule ignores, if all the files in it are ignored. Those
        // files then follow it in the list, which tells the two kinds of folder apart.
        let is_ignored_itself = |&(at, path): &(usize, &&[u8])| {
            !(path.ends_with(b"/") && paths.get(at + 1).is_some_and(|next| next.starts_with(path)))
        };
        let ignored = paths.iter().enumerate().filter(is_ignored_itself);
        Ok(ignored.map(|(_, path)| without_slash(path)).collect())
    }
}

fn without_slash(path: &[u8]) -> Vec<u8> {
    path.strip_suffix(b"/").unwrap_or(path).to_vec()
}
