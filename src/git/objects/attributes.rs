//! Asks git which paths have an LFS rule. Macros and nested `.gitattributes` files fool a simpler matcher.

use bstr::ByteSlice;

use super::{ObjectId, Objects};
use crate::error::{Error, Result};

impl Objects {
    /// Whether each of `paths` has `filter=lfs`, as a checkout on Linux would see it.
    ///
    /// `rules` are the `.gitattributes` files of a commit, by path. With `None`, those of the
    /// working tree count.
    pub fn have_lfs_rule(
        &self,
        rules: Option<&[(String, ObjectId)]>,
        paths: &[&str],
    ) -> Result<Vec<bool>> {
        // One developer's own settings are not what everyone else checks out with.
        let settings = ["-c", "core.ignoreCase=false", "-c", "core.attributesFile=/dev/null"];
        let mut command = self.command(&settings).args(["check-attr", "-z", "--stdin"]);
        // `check-attr --source` needs git 2.40, which Unity's usual images lack. An index of our
        // own, with only those files in it, works with every version.
        let scratch =
            tempfile::tempdir().map_err(|cause| Error::write(&std::env::temp_dir(), cause))?;
        if let Some(rules) = rules {
            let index = scratch.path().join("index");
            let entries: String =
                rules.iter().map(|(path, id)| format!("100644 {id}\t{path}\0")).collect();
            let update =
                ["-c", "core.splitIndex=false", "update-index", "--add", "-z", "--index-info"];
            self.command(&update).env("GIT_INDEX_FILE", &index).input(entries).bytes()?;
            command = command.env("GIT_INDEX_FILE", &index).args(["--cached"]);
        }
        let listing = command.args(["filter"]).input(paths.join("\0") + "\0").bytes()?;
        // Each answer is three fields: the path, the attribute and its value.
        Ok(listing.split_str("\0").skip(2).step_by(3).map(|value| value == b"lfs").collect())
    }
}
