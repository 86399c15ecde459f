//! The reasons to run everything, and their words. `untraceable.rs` decides when each applies.

use std::fmt;

use crate::affected::Fallback;
use crate::project::Link;
use crate::unity::assemblies::DefinitionProblem;
use crate::unity::facts::Obstacle;

#[derive(Clone)]
pub struct FullRun {
    pub path: String,
    pub cause: FullRunCause,
    /// From the file to the load hook or setting that reaches it, if that is the cause.
    pub chain: Vec<String>,
}

/// Worded as the rest of a sentence about the file.
#[derive(Clone)]
pub enum FullRunCause {
    Config,
    ListedInRunAll,
    RuleForOutsideAssembly,
    Link(Link),
    UnityVersion,
    Packages,
    PackageArchive,
    PackageDependencies,
    ProjectSettings,
    Plugin,
    CompilerSettings,
    Unreadable(Obstacle),
    BrokenAtBase(String),
    Broken(DefinitionProblem),
    PostProcessor(String),
    JoinsOutsideAssembly,
    GoneWithoutBase,
    NotFromRoot,
    UnclaimedBesideAssets,
    UnclaimedType,
    /// The load hook of sort `hook` in the script `script` reaches the change.
    LoadHook {
        hook: &'static str,
        script: String,
    },
    /// The settings file at this path reaches the change.
    LoadedBySettings(String),
    PackageSettings,
}

impl fmt::Display for FullRunCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Config => "configures the selection",
            Self::ListedInRunAll => "matches `affected.run_all`",
            Self::RuleForOutsideAssembly => {
                "matches a rule for an assembly that is not in the repository"
            }
            Self::Link(Link::Submodule) => "is a submodule in the project",
            Self::Link(Link::Symlink) => "is a symbolic link in the project",
            Self::UnityVersion => "sets the Unity version",
            Self::Packages => "says which packages the project has",
            Self::PackageArchive => "is a package's archive",
            Self::PackageDependencies => "may change a package's dependencies",
            Self::ProjectSettings => "holds project settings",
            Self::Plugin => "is a plugin or an analyzer that any code can use",
            Self::CompilerSettings => "holds compiler settings",
            Self::JoinsOutsideAssembly => "joins an assembly that is not in the repository",
            Self::GoneWithoutBase => {
                "does not exist, and without --base nothing tells what used it"
            }
            Self::NotFromRoot => {
                "does not start at the repository's root, as a changed path has to"
            }
            Self::UnclaimedBesideAssets => {
                "is in the project's folder, and no test or asset is seen to use it"
            }
            Self::UnclaimedType => "is of an unknown type, and no code or asset is seen to use it",
            Self::PackageSettings => {
                "looks like a package's settings, which that package may load at any time"
            }
            Self::Unreadable(obstacle) => return obstacle.fmt(f),
            Self::Broken(problem) => return problem.fmt(f),
            Self::BrokenAtBase(why) => return write!(f, "{why} at the base"),
            Self::PostProcessor(name) => {
                return write!(
                    f,
                    "is part of the IL post-processor {name}, which rewrites other assemblies"
                );
            }
            Self::LoadHook { hook, script } => {
                return write!(
                    f,
                    "changes what a load hook uses before every test ({hook} in {script})"
                );
            }
            Self::LoadedBySettings(path) => return write!(f, "is loaded through {path}"),
        })
    }
}

impl FullRun {
    pub fn fallback(&self) -> Fallback {
        let Self { path, cause, chain } = self;
        // To ignore code or settings would hide real failures, so that is never advised.
        let avoid = match cause {
            FullRunCause::Broken(_) => {
                Some("correct the file, which Unity would refuse too.".to_owned())
            }
            FullRunCause::GoneWithoutBase => {
                Some("give --base instead of a list of files.".to_owned())
            }
            FullRunCause::Unreadable(Obstacle::LfsPointer) => {
                Some("check out with LFS content (`lfs: true`).".to_owned())
            }
            FullRunCause::UnclaimedBesideAssets | FullRunCause::UnclaimedType => {
                let glob = quoted_glob(path.strip_suffix(".meta").unwrap_or(path));
                Some(format!(
                    "add `rules: [{{paths: [{glob}], select: [ASSEMBLY]}}]` under `affected`, with the test assemblies that read it, if any."
                ))
            }
            _ => None,
        };
        Fallback {
            file: Some(path.clone()),
            why: format!("{path} {cause}, so everything runs"),
            avoid,
            chain: chain.clone(),
        }
    }
}

/// A pattern that matches exactly `path`, as YAML.
pub fn quoted_glob(path: &str) -> String {
    let literal = |c: char| if "[]{}*?".contains(c) { format!("[{c}]") } else { c.to_string() };
    serde_json::Value::from(path.chars().map(literal).collect::<String>()).to_string()
}
