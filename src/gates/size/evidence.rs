//! Measures each check's files, reads its log and its history, and records the default branch's
//! builds. Start at [`run`].

use super::judge::{Branch, SizeVerdict, judge};
use super::section::{self, Note};
use super::{Data, GATE, contents};
use crate::config::SizeCheck;
use crate::error::{Code, Error, Result};
use crate::files::{Found, Glob};
use crate::gates::placeholder::UneditedReason;
use crate::gates::{Inputs, Judgement, unmeasured};
use crate::git::{Git, lineage};
use crate::history::{self, BuildContents, RecordedSize, SizeHistory};
use crate::input::log::{self, Build, RunOutcome};
use crate::job::Context;
use crate::job::freshness::{self, Freshness};
use crate::report::Finding;

/// One check's error does not stop the others.
pub fn run(inputs: &Inputs<'_>) -> Judgement<Data> {
    let mut judgement = Judgement::default();
    for check in &inputs.context.config.size {
        if let Err(error) = run_check(inputs, check, &mut judgement) {
            judgement.findings.push(Finding::error(GATE, &section::group(check), &error));
        }
    }
    judgement
}

fn run_check(
    inputs: &Inputs<'_>,
    check: &SizeCheck,
    judgement: &mut Judgement<Data>,
) -> Result<()> {
    let Inputs { context, change, history: store, .. } = *inputs;
    let files = match find_files(context, &check.files)? {
        BuildFiles::Found(files) => files,
        BuildFiles::NothingMatches(pattern) => {
            judgement.findings.extend(without_files(inputs, check, pattern)?);
            return Ok(());
        }
    };
    let mut notes = Vec::from_iter(left_over(inputs, &files));
    let new_contents = read_log(context, check, &mut notes)?;
    let bytes = total_bytes(&files)?;
    let branch =
        if context.may_record(change.head.as_deref()) { Branch::Default } else { Branch::Proposed };
    let earlier = earlier_builds(inputs, branch, SizeHistory::load(store, &check.name)?)?;
    notes.extend(store.fetch_needed()?.map(Note::HistoryNotFetched));

    let mut report = judge(check, bytes, earlier.last(), branch);
    let recorded = earlier.iter().map(|build| build.commit.as_str());
    report.unmeasured_branch = unmeasured::branch_of_base(context, change, recorded);
    if let Some((base, wanted)) = earlier.last().zip(change.base.as_ref())
        && branch == Branch::Proposed
        && base.commit != *wanted
    {
        notes.push(Note::BaseNotRecorded { compared_with: base.commit.clone() });
    }
    if let Some(new) = &new_contents {
        let base = earlier_contents(&earlier, &mut notes);
        report.grown = base.map(|base| contents::growth(base, new));
    }
    report.notes = notes.iter().map(ToString::to_string).collect();
    let used = check.accept.as_ref().filter(|_| report.verdict == SizeVerdict::Accepted);
    if let Some(warning) = used.and_then(|entry| UneditedReason::of(&entry.reason)) {
        judgement.warnings.push(format!("{}: {warning}", section::group(check)));
    }
    judgement.findings.push(section::finding(check, &report));
    judgement.data.size.push(report);

    if branch == Branch::Default {
        record(inputs, check, bytes, new_contents, judgement)?;
    }
    Ok(())
}

enum BuildFiles<'a> {
    Found(Vec<Found>),
    NothingMatches(&'a Glob),
}

/// Each pattern has to match. If one of a build's two files were missing, it would pass as smaller.
fn find_files<'a>(context: &Context, patterns: &'a [Glob]) -> Result<BuildFiles<'a>> {
    let mut files: Vec<Found> = Vec::new();
    for pattern in patterns {
        let found = context.find(&with_everything_below(pattern)?)?;
        if found.is_empty() {
            return Ok(BuildFiles::NothingMatches(pattern));
        }
        files.extend(found);
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    Ok(BuildFiles::Found(files))
}

fn total_bytes(files: &[Found]) -> Result<u64> {
    let mut bytes = 0;
    for Found { path, name } in files {
        bytes += path.metadata().map_err(|cause| Error::read(name.as_ref(), cause))?.len();
    }
    if bytes == 0 {
        return Err(Error::new(Code::SamplesMissing, "the build's files are empty")
            .with_hint("Check the step that builds or downloads them."));
    }
    Ok(bytes)
}

/// A self-hosted runner may still hold the files of an earlier build. But an incremental build also
/// leaves some files untouched. So only the newest file's date is checked, and an old one gives a
/// note and not an error.
fn left_over(inputs: &Inputs<'_>, files: &[Found]) -> Option<Note> {
    let newest = files.iter().max_by_key(|file| freshness::modified(&file.path))?;
    let freshness = Freshness::of(inputs.context, inputs.change, std::slice::from_ref(newest));
    freshness.check(newest, None).map(Note::MayBeLeftOver)
}

/// A pattern alone takes only the files directly in a folder, and none that starts with a dot.
fn with_everything_below(pattern: &Glob) -> Result<Vec<Glob>> {
    let glob = |below| Glob::new(&format!("{}{below}", pattern.as_str()));
    let globs = ["", "/**", "/**/.*", "/**/.*/**"].into_iter().map(glob);
    globs.collect::<Result<_, _>>().map_err(|message| Error::new(Code::Config, message))
}

fn without_files(
    inputs: &Inputs<'_>,
    check: &SizeCheck,
    pattern: &Glob,
) -> Result<Option<Finding>> {
    let absent = format!("no file matches `{}`", pattern.as_str());
    if !inputs.plan.reaches_game {
        // The workflow had no reason to build.
        return Ok(None);
    }
    if inputs.context.is_local_dry_run() {
        return Ok(Some(Finding::not_judged(GATE, &section::group(check), "not built", &absent)));
    }
    // If the build failed, its log says more than that the files are missing.
    read_log(inputs.context, check, &mut Vec::new())?;
    if let Some(stop) = inputs.unity_stop {
        return Ok(Some(stop.finding(GATE, &section::group(check), "build files")));
    }
    Err(Error::new(Code::SamplesMissing, absent).with_hint(
        "Build or download the player before this step, or correct the check's `files`.",
    ))
}

/// The contents of this build, if its log has them. Fails if the log shows that the build failed,
/// because any files are then those of an earlier build.
fn read_log(
    context: &Context,
    check: &SizeCheck,
    notes: &mut Vec<Note>,
) -> Result<Option<BuildContents>> {
    let Some(configured) = &check.log else {
        return Ok(None);
    };
    let log = match log::read_file(&context.path(configured)?, None) {
        Ok(log) => log,
        Err(error) => {
            notes.push(Note::LogUnreadable { reason: error.describe() });
            return Ok(None);
        }
    };
    if log.diagnosis.outcome == RunOutcome::Failed {
        let message = format!("the build failed, so there is no size to judge. {}", log.diagnosis);
        return Err(Error::new(Code::SamplesMissing, message)
            .in_file(configured.display())
            .with_hint(log.diagnosis.advice()));
    }
    match &log.build {
        Build::Reported(report) => return Ok(Some(contents::of_report(report))),
        Build::NotRebuilt => notes.push(Note::IncrementalBuild),
        Build::NotReported => notes.push(Note::NoBuildReport),
    }
    Ok(None)
}

/// The recorded builds that come before this change, with the one to compare with last.
///
/// The default branch moves on while a pull request is open. Its later builds hold other people's
/// growth, for which this change must get neither blame nor credit.
fn earlier_builds(
    inputs: &Inputs<'_>,
    branch: Branch,
    history: SizeHistory,
) -> Result<Vec<RecordedSize>> {
    let (mut builds, head) = (history.builds, inputs.change.head.as_deref());
    let newest_allowed = match branch {
        Branch::Proposed => inputs.change.base.as_deref().or(head),
        Branch::Default => {
            // A job that is run again would pass if it were compared with its own first attempt.
            builds.retain(|build| Some(build.commit.as_str()) != head);
            head
        }
    };
    if let Some((git, commit)) = inputs.context.git.as_ref().zip(newest_allowed)
        && !builds.is_empty()
    {
        keep_up_to(git, commit, &mut builds)?;
    }
    Ok(builds)
}

/// Keeps the builds of `commit` and of its ancestors.
fn keep_up_to(git: &Git, commit: &str, builds: &mut Vec<RecordedSize>) -> Result<()> {
    let stamp = lineage::stamp(git, commit)?;
    let parent = stamp.as_ref().and_then(|stamp| stamp.first_parent.as_deref());
    let position = |wanted: &str| builds.iter().position(|build| build.commit == wanted);
    if let Some(index) = position(commit).or_else(|| position(parent?)) {
        builds.truncate(index + 1);
        return Ok(());
    }
    // A shallow clone knows few ancestors. There, the commits' dates have to decide.
    let (ancestors, time) = (lineage::ancestors(git, commit)?, stamp.map(|stamp| stamp.time));
    builds.retain(|build| {
        ancestors.ids.contains(&build.commit)
            || (!ancestors.is_complete && build.commit_time <= time)
    });
    Ok(())
}

/// The latest build report among the `earlier` builds. An incremental build has none.
fn earlier_contents<'a>(
    earlier: &'a [RecordedSize],
    notes: &mut Vec<Note>,
) -> Option<&'a BuildContents> {
    let base = earlier.last()?;
    let Some(reported) = earlier.iter().rfind(|build| build.contents.is_some()) else {
        notes.push(Note::NoEarlierBuildReport);
        return None;
    };
    if reported.commit != base.commit {
        notes.push(Note::OlderBuildReport { commit: reported.commit.clone() });
    }
    reported.contents.as_ref()
}

/// A build that failed the gate is recorded too. Otherwise later changes would be blamed for it.
fn record(
    inputs: &Inputs<'_>,
    check: &SizeCheck,
    bytes: u64,
    contents: Option<BuildContents>,
    judgement: &mut Judgement<Data>,
) -> Result<()> {
    let (Some(git), Some(commit)) = (&inputs.context.git, &inputs.change.head) else {
        return Ok(());
    };
    let place = inputs.history.describe(&SizeHistory::file(&check.name));
    let what = format!("the size of {} in {place}", check.name);
    if inputs.context.dry_run {
        judgement.skipped_actions.push(format!("record {what}"));
        return Ok(());
    }
    let build = RecordedSize {
        commit: commit.clone(),
        commit_time: lineage::stamp(git, commit)?.map(|stamp| stamp.time),
        saved_at: history::now(),
        bytes,
        contents,
    };
    match SizeHistory::record(inputs.history, &check.name, &build) {
        Ok(()) => crate::console::note(&format!("Recorded {what}.")),
        Err(error) => {
            let (cause, hint) = (error.describe(), error.hint());
            judgement.warnings.push(format!("cannot record {what}: {cause}. {hint}"));
        }
    }
    Ok(())
}
