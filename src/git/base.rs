//! Finding commits and merge bases, and fetching what a shallow clone lacks.

use super::Git;
use crate::error::{Code, Error, Result};

/// How many commits each round adds to a shallow clone. Past their sum the search gives up,
/// since a game's whole history can take longer to fetch than its tests take to run.
const DEEPEN_STEPS: [u32; 4] = [32, 128, 512, 2048];

/// Where a clone keeps its default branch, best first.
const DEFAULT_BRANCHES: [&str; 10] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/remotes/upstream/HEAD",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/develop",
    "refs/remotes/origin/trunk",
    "refs/heads/develop",
    "refs/heads/trunk",
];

/// Whether `text` is a whole SHA-1 or SHA-256 id.
pub fn is_full_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && is_hex(text)
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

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
        // Git dies on some names, such as `@{upstream}` where there is none.
        Err(error) if error.code() == Code::Git => {
            return names.iter().map(|name| commit_id(git, name)).collect();
        }
        Err(error) => return Err(error),
    };
    let id = |line: &str| is_full_id(line).then(|| line.to_owned());
    Ok(answers.lines().map(id).collect())
}

fn commit_id(git: &Git, name: &str) -> Result<Option<String>> {
    let commit = format!("{name}^{{commit}}");
    let id = git.command(["rev-parse", "-q", "--verify", "--end-of-options", &commit]).offline();
    Ok(id.text_if_ok()?.filter(|id| is_full_id(id)))
}

/// The parents as the commit itself lists them. A shallow clone hides them everywhere else.
pub fn raw_parents(git: &Git, commit: &str) -> Result<Vec<String>> {
    let text = git.command(["cat-file", "commit", commit]).offline().text()?;
    let header = text.lines().take_while(|line| !line.is_empty());
    let parents = header.filter_map(|line| line.strip_prefix("parent "));
    Ok(parents.filter(|id| is_full_id(id)).map(str::to_owned).collect())
}

/// The best common ancestor of two commit ids, within the history that the clone has.
pub fn merge_base(git: &Git, one: &str, other: &str) -> Result<Option<String>> {
    if one == other {
        return Ok(Some(one.to_owned()));
    }
    git.command(["merge-base", one, other]).offline().text_if_ok()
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
            // Some servers hand out only their branches' tips, and the history behind them.
            Err(refusal) => self.in_history(id).map_err(|_| refusal),
        }
    }

    /// The tip of the remote's branch: a fresh one, or else the one that the clone has.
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
        // These would make a refspec of the name, or a pattern.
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
                // No server is asked for a shortened id.
                _ if name.len() >= 7 && is_hex(name) => self.in_history(name),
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

    fn deepen_until(
        &self,
        tips: &[&str],
        find: impl Fn() -> Result<Option<String>>,
    ) -> Result<Option<String>> {
        for step in DEEPEN_STEPS {
            let found = find()?;
            if found.is_some() || !self.is_shallow()? {
                return Ok(found);
            }
            self.fetch(&format!("--deepen={step}"), tips)?;
        }
        find()
    }

    fn is_shallow(&self) -> Result<bool> {
        let answer = self.git.command(["rev-parse", "--is-shallow-repository"]).offline().text()?;
        Ok(answer == "true")
    }

    fn fetch(&self, depth: &str, wanted: &[&str]) -> Result<()> {
        if !self.online {
            let message = "it is not in the clone, and a dry run fetches nothing";
            return Err(Error::new(Code::Revision, message));
        }
        let mut fetch = self
            .git
            .command(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"])
            // A depth would cut a complete clone short.
            .args(self.is_shallow()?.then_some(depth))
            .args(["--end-of-options", "origin"])
            .args(wanted)
            // A stalled transfer ends after a minute, rather than with the job.
            .impatient();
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
