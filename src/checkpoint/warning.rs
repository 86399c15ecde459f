//! Trouble that does not stop a checkpoint command.

use std::path::PathBuf;
use std::{fmt, io};

use bstr::BString;

use crate::console;
use crate::error::Error;

#[derive(Debug)]
pub enum Warning {
    /// Git cannot open the repository, so the tree is treated as a plain folder.
    GitUnusable(Error),
    GitSavesUnreadable(Error),
    /// Git could not store the save, so the folder store took it.
    SavedInFolder(Error),
    OldSavesNotDropped(Error),
    CommandEffectNotRecorded(Error),
    /// The command was started in a folder that git ignores.
    FolderIgnored,
    /// A path with a part such as `.GIT`.
    ReservedName(BString),
    IndexChanged {
        save: String,
    },
    ScratchTreeNotRemoved(PathBuf, io::Error),
    RestoreInterrupted {
        save: String,
        finish_or_undo: String,
    },
}

impl Warning {
    pub fn print(&self) {
        console::warn(&self.to_string());
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::GitUnusable(error) => write!(
                f,
                "git cannot be used, so only the saves in .playcal/checkpoints are, and a tracked \
                 file that is also ignored is not covered: {}",
                error.describe()
            ),
            Self::GitSavesUnreadable(error) => {
                write!(f, "cannot read git's saves: {}", error.describe())
            }
            Self::SavedInFolder(error) => write!(
                f,
                "git cannot store the checkpoint, so it is in .playcal/checkpoints: {}",
                error.describe()
            ),
            Self::OldSavesNotDropped(error) => {
                write!(f, "cannot drop older saves: {}", error.describe())
            }
            Self::CommandEffectNotRecorded(error) => {
                write!(f, "cannot record what the command changed: {}", error.describe())
            }
            Self::FolderIgnored => f.write_str(
                "git ignores this folder, so the save holds none of its untracked files",
            ),
            Self::ReservedName(path) => write!(f, "{path:?} is not saved: git reserves its name"),
            Self::IndexChanged { save } => {
                write!(f, "git's index changed while checkpoint {save} was made")
            }
            Self::RestoreInterrupted { save, finish_or_undo } => write!(
                f,
                "the restore of {save} was interrupted, so the tree is only partly restored. \
                 {finish_or_undo}"
            ),
            Self::ScratchTreeNotRemoved(folder, cause) => write!(
                f,
                "cannot remove {}: {cause}. A container may have left files there as root.",
                folder.display()
            ),
        }
    }
}
