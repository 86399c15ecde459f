//! Finds the base of a CI run from its event. Start at [`BaseSearch::for_event`].
//!
//! The platforms' default checkouts are shallow, so the base usually has to be fetched. The tables
//! in `docs/github.md` and `docs/gitlab.md` give the base for each event.

use super::{Base, Remedy, Warning};
use crate::error::{Code, Error, Result};
use crate::forge::{CiRun, Event, Platform, PullRequestCommits};
use crate::git::Git;
use crate::git::base::{self, Fetcher};
use crate::git::origin::ASSUMED_DEFAULT_BRANCHES;
use crate::words::short_commit;

pub struct BaseSearch<'a> {
    pub git: &'a Git,
    pub fetcher: Fetcher<'a>,
    pub head: &'a str,
    pub ci: &'a CiRun,
}

impl BaseSearch<'_> {
    /// The base for `--base NAME`. `tip` is the commit of that name, if the clone already has it.
    pub fn for_flag(&self, name: &str, tip: Option<String>) -> Base {
        let tip = tip.map_or_else(|| self.fetcher.revision(name), Ok);
        let found = tip.and_then(|tip| {
            // If the commit is a parent of the head, it is the merge base, and no history has to be
            // fetched to prove that. This is the usual case when the base comes from `plan.json`.
            if base::raw_parents(self.git, self.head)?.contains(&tip) {
                return Ok(tip);
            }
            self.fetcher.merge_base(&tip)
        });
        self.found_or_unavailable(&format!("the merge base with {name}"), found)
    }

    pub fn for_event(&self, warnings: &mut Vec<Warning>) -> Result<Base> {
        let started_for_head = self.ci.commit.as_ref().is_none_or(|id| id == self.head);
        Ok(match &self.ci.event {
            Event::PullRequest(request) => self.pull_request(request, warnings)?,
            Event::Baseless(what) => {
                Base::NotApplicable(format!("{what} has no base to compare with"))
            }
            // The job checked out another commit than the event's, so the event's base does not fit it.
            _ if !started_for_head => self.branch_point(None),
            Event::Queued { target_branch: Some(branch), .. } => self.branch_point(Some(branch)),
            Event::Queued { base, .. } => self.fetched_base(base),
            Event::Push { before, forced } => self.push(before.as_deref(), *forced),
        })
    }

    fn pull_request(
        &self,
        commits: &PullRequestCommits,
        warnings: &mut Vec<Warning>,
    ) -> Result<Base> {
        // First check whether the job checked out the source branch itself. Its tip can be a merge
        // commit, as a trial merge is, but then its first parent is the branch's own earlier work,
        // and not the target.
        if commits.source_commit.as_deref() == Some(self.head) {
            if let Some(Ok(base)) = commits.merge_base.as_ref().map(|id| self.fetcher.commit(id)) {
                return Ok(Base::Found(base));
            }
        } else if let Some(target) = self.target_of_trial_merge(commits, warnings)? {
            return Ok(self.fetched_base(&target));
        }
        Ok(self.merge_base_with_target(commits))
    }

    /// If the head is a merge of the pull request into its target, the target's commit.
    fn target_of_trial_merge(
        &self,
        commits: &PullRequestCommits,
        warnings: &mut Vec<Warning>,
    ) -> Result<Option<String>> {
        let [target, merged] = &base::raw_parents(self.git, self.head)?[..] else {
            return Ok(None);
        };
        let source = commits.source_commit.as_ref();
        if commits.trial_merge.as_deref() != Some(self.head) && source != Some(merged) {
            return Ok(None);
        }
        if let Some(latest) = source.filter(|source| *source != merged) {
            warnings.push(Warning::StaleMerge { merged: merged.clone(), latest: latest.clone() });
        }
        Ok(Some(target.clone()))
    }

    fn merge_base_with_target(&self, commits: &PullRequestCommits) -> Base {
        let found = self.branch_point(commits.target_branch.as_deref());
        let (Base::Unavailable { .. }, Some(target)) = (&found, &commits.target_commit) else {
            return found;
        };
        // The target branch could not be fetched, so use the target commit that the event names.
        // It may be out of date. That gives an older merge base, which only selects more tests.
        let older = self.fetcher.commit(target).and_then(|target| self.fetcher.merge_base(&target));
        older.map_or(found, Base::Found)
    }

    /// The base of a push is the branch's previous tip. A new or force-pushed branch has none that
    /// can be used, so it is compared with the default branch instead.
    fn push(&self, before: Option<&str>, forced: Option<bool>) -> Base {
        let previous = match (before.filter(|before| *before != self.head), forced) {
            (None, _) | (_, Some(true)) => None,
            (Some(before), Some(false)) => self.fetcher.commit(before).ok(),
            (Some(before), None) => self.ancestor(before),
        };
        match previous {
            Some(previous) => Base::Found(previous),
            None if self.ci.on_default_branch => Base::NotApplicable(
                "the default branch's previous commit is gone or cannot be fetched".to_owned(),
            ),
            None => self.branch_point(None),
        }
    }

    /// `commit`, if it is an ancestor of the head. After a force push it is not.
    fn ancestor(&self, commit: &str) -> Option<String> {
        let commit = self.fetcher.commit(commit).ok()?;
        let shared = self.fetcher.merge_base(&commit).ok()?;
        (shared == commit).then_some(commit)
    }

    /// The merge base of the head and `branch`, which by default is the default branch.
    fn branch_point(&self, branch: Option<&str>) -> Base {
        let branch = branch.or(self.ci.default_branch.as_deref());
        let tip = match branch {
            Some(branch) => self.fetcher.branch(branch),
            None => ASSUMED_DEFAULT_BRANCHES
                .iter()
                .find_map(|name| self.fetcher.branch(name).ok())
                .ok_or_else(|| Error::new(Code::Revision, "the event names no default branch")),
        };
        let found = tip.and_then(|tip| self.fetcher.merge_base(&tip));
        let branch = branch.unwrap_or("the default branch");
        self.found_or_unavailable(&format!("the merge base with {branch}"), found)
    }

    fn fetched_base(&self, id: &str) -> Base {
        self.found_or_unavailable(
            &format!("the base commit {}", short_commit(id)),
            self.fetcher.commit(id),
        )
    }

    /// `sought` describes the base for the warning.
    fn found_or_unavailable(&self, sought: &str, found: Result<String>) -> Base {
        found.map_or_else(
            |error| Base::Unavailable {
                why: format!("{sought} could not be had ({})", error.describe()),
                remedy: match self.ci.platform {
                    _ if !self.fetcher.is_online() => Remedy::RealRun,
                    Platform::GitHub => Remedy::AllowFetchOnGitHub,
                    Platform::GitLab => Remedy::AllowFetchOnGitLab,
                },
            },
            Base::Found,
        )
    }
}
