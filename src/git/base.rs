//! Finding the commits that a change lies between.
//!
//! [`tips`] and [`merge_base`] look only at what the clone has. CI platforms make shallow clones,
//! which often lack the base, so [`Fetcher`] does the same look-ups and fetches as it needs to.

use super::objects::{Objects, is_full_id};
use super::origin::DEFAULT_BRANCHES;
use super::{Git, Network};
use crate::error::{Code, Error, Result};

/// How many commits each round adds to a shallow clone. Past their sum the search gives up,
/// since a game's whole history can take longer to fetch than its tests take to run.
const DEEPEN_STEPS: [u32; 4] = [32, 128, 512, 2048];

/// The commits that a change is measured between, as far as the clone has them.
#[derive(Debug)]
pub struct Tips {
    pub head: Option<String>,
    pub base: Option<String>,
}

/// Looks up `head`, and `base` or else the default branch, with one run of git.
pub fn tips(git: &Git, head: &str, base: Option<&str>) -> Result<Tips> {
    let mut names = vec![head.to_owned()];
    match base {
        Some(base) => names.extend([base.to_owned(), format!("refs/remotes/origin/{base}")]),
        None => names.extend(DEFAULT_BRANCHES.map(str::to_owned)),
    }
    let mut ids = commit_ids(git, &names)?.into_iter();
    Ok(Tips { head: ids.next().flatten(), base: ids.flatten().next() })
}

fn commit_ids(git: &Git, names: &[String]) -> Result<Vec<Option<String>>> {
    let lines =
        names.iter().map(|name| format!("{}^{{commit}}\n", name.replace(['\n', '\r'], " ")));
    let answers = git
        .command(["cat-file", "--batch-check=%(objectname)"])
        .offline()
        .input(lines.collect::<String>())
        .text();
    let answers = match answers {
        Ok(answers) => answers,
        // One odd name, such as `@{upstream}` on a branch without one, ends the whole batch.
        Err(error) if error.code() == Code::Git => {
            return names.iter().map(|name| commit_id(git, name)).collect();
        }
        Err(error) => return Err(error),
    };
    let id = |line: &str| is_full_id(line).then(|| line.to_owned());
    Ok(answers.lines().map(id).collect())
}

fn commit_id(git: &Git, name: &str) -> Result<Option<String>> {
    Objects::open(git, Network::Forbidden).commit_id(name)
}

/// The parents as the commit itself lists them, even in a shallow clone that lacks them.
pub fn raw_parents(git: &Git, commit: &str) -> Result<Vec<String>> {
    let found = Objects::open(git, Network::Forbidden).commit(commit)?;
    Ok(found.ok_or_else(|| absent(commit))?.parents)
}

/// The best common ancestor of two commit ids, within the history that the clone has.
pub fn merge_base(git: &Git, one: &str, other: &str) -> Result<Option<String>> {
    if one == other {
        return Ok(Some(one.to_owned()));
    }
    git.command(["merge-base", one, other]).offline().text_if_ok()
}

/// Whether the clone lacks the older part of the history.
pub fn is_shallow(git: &Git) -> Result<bool> {
    Ok(git.command(["rev-parse", "--is-shallow-repository"]).offline().text()? == "true")
}

/// Gets commits from the remote. An error says why one could not be had.
#[derive(Debug)]
pub struct Fetcher<'a> {
    git: &'a Git,
    head: &'a str,
    online: bool,
}

impl<'a> Fetcher<'a> {
    /// `head` is the commit whose history is searched. Unless `online`, nothing is fetched.
    pub fn new(git: &'a Git, head: &'a str, online: bool) -> Self {
        Self { git, head, online }
    }

    pub fn is_online(&self) -> bool {
        self.online
    }

    /// Makes sure that the clone has the commit `id`, which should be an ancestor of the head.
    pub fn commit(&self, id: &str) -> Result<String> {
        if let Some(id) = commit_id(self.git, id)? {
            return Ok(id);
        }
        match self.fetch("--depth=1", &[id]) {
            Ok(()) => commit_id(self.git, id)?.ok_or_else(|| absent(id)),
            // Some servers refuse to be asked for a commit by its id. It can still be reached by
            // deepening the head's history.
            Err(refusal) => self.in_history(id).map_err(|_| refusal),
        }
    }

    /// Fetches the remote's branch and returns its tip. If the fetch fails, the clone's own copy
    /// of the branch is used.
    pub fn branch(&self, name: &str) -> Result<String> {
        let tracking = format!("refs/remotes/origin/{name}");
        let refspec = format!("+refs/heads/{name}:{tracking}");
        let fetched = self.fetch(&format!("--depth={}", DEEPEN_STEPS[0]), &[&refspec]);
        let ids = commit_ids(self.git, &[tracking, format!("refs/heads/{name}")])?;
        match ids.into_iter().flatten().next() {
            Some(tip) => Ok(tip),
            None => Err(fetched.err().unwrap_or_else(|| absent(name))),
        }
    }

    /// Whatever a user calls a commit: an id, a branch, a tag, or a step back such as `HEAD~3`.
    pub fn revision(&self, name: &str) -> Result<String> {
        if is_full_id(name) {
            return self.commit(name);
        }
        if let Some(at) = name.find(['~', '^']) {
            let (start, steps) = name.split_at(at);
            let start = commit_id(self.git, start)?.map_or_else(|| self.revision(start), Ok)?;
            let stepped = format!("{start}{steps}");
            let found = self.deepen_until(&[&start], || commit_id(self.git, &stepped))?;
            return found.ok_or_else(|| absent(name));
        }
        // `git fetch` would read `:` as part of a refspec, and `*` as a pattern.
        if name.is_empty() || name.contains([':', '*']) {
            return Err(absent(name));
        }
        let prefixes = ["refs/remotes/origin/", "refs/heads/", "origin/"];
        let branch = prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
        self.branch(branch.unwrap_or(name)).or_else(|refusal| {
            let tag = format!("refs/tags/{}", name.trim_start_matches("refs/tags/"));
            let fetched = self.fetch("--depth=1", &[&format!("{tag}:{tag}")]);
            let id = fetched.and_then(|()| commit_id(self.git, &tag));
            match id {
                Ok(Some(id)) => Ok(id),
                // A shortened id cannot be fetched by name, but may turn up in the history.
                _ if name.len() >= 7 && name.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
                    self.in_history(name)
                }
                _ => Err(refusal),
            }
        })
    }

    /// Deepens the head's history until `name` is in it.
    fn in_history(&self, name: &str) -> Result<String> {
        self.deepen_until(&[self.head], || commit_id(self.git, name))?.ok_or_else(|| absent(name))
    }

    /// The merge base of the head and the commit `other`, after deepening both as needed.
    pub fn merge_base(&self, other: &str) -> Result<String> {
        let found =
            self.deepen_until(&[self.head, other], || merge_base(self.git, self.head, other))?;
        found.ok_or_else(|| Error::new(Code::Revision, "no common ancestor was found"))
    }

    /// Fetches more and more of the history behind `tips`, until `find` finds something.
    fn deepen_until(
        &self,
        tips: &[&str],
        find: impl Fn() -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        for step in DEEPEN_STEPS {
            let found = find()?;
            if found.is_some() || !is_shallow(self.git)? {
                return Ok(found);
            }
            self.fetch(&format!("--deepen={step}"), tips)?;
        }
        find()
    }

    fn fetch(&self, depth: &str, wanted: &[&str]) -> Result<()> {
        if !self.online {
            let message = "it is not in the clone, and a dry run fetches nothing";
            return Err(Error::new(Code::Revision, message));
        }
        let mut fetch = self
            .git
            .command(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"])
            // Given a depth, git would turn a complete clone into a shallow one.
            .args(is_shallow(self.git)?.then_some(depth))
            .args(["--end-of-options", "origin"])
            .args(wanted)
            .network(Network::Allowed);
        let output = fetch.output()?;
        if output.status.success() {
            return Ok(());
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let first = complaint.lines().next().unwrap_or("git gave no reason");
        let first = first.trim_start_matches("fatal: ").trim_end_matches('.');
        Err(Error::new(Code::Git, "`git fetch` failed").caused_by(first.to_owned()))
    }
}

fn absent(name: &str) -> Error {
    Error::new(Code::Revision, format!("`{name}` is not in the clone"))
}
