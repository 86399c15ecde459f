//! The `report` section.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::Name;

/// The report's files and the pull request comment.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Report {
    /// The folder for the report's files. Default: `playcal-out`.
    pub out: PathBuf,
    pub comment: CommentPolicy,
    /// Exit with code 4 when the comment cannot be posted.
    pub comment_required: bool,
    /// There is one sticky comment per id. Default: `default`.
    pub id: Name,
    /// A minijinja template that replaces the built-in comment.
    pub template: Option<PathBuf>,
}

impl Report {
    /// What `ci` writes into `out`, a folder that the user's own files may share.
    pub const FILES: [&str; 8] = [
        "junit.xml",
        "comment.md",
        "report.json",
        "report.html",
        "plan.json",
        "playcal.env",
        "metrics.txt",
        "code-quality.json",
    ];
}

impl Default for Report {
    fn default() -> Self {
        Self {
            out: "playcal-out".into(),
            comment: CommentPolicy::Always,
            comment_required: false,
            id: Name::default(),
            template: None,
        }
    }
}

/// When to comment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CommentPolicy {
    #[default]
    Always,
    Problems,
    Never,
}
