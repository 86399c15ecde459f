//! Writes the report's files, and then has [`deliver`] hand the report to the CI platform.
//!
//! Start with [`ReportWriter::publish`].

use std::path::{Path, PathBuf};

use super::deliver;
use super::plan_file::{self, PlanFile};
use super::template::Template;
use crate::console;
use crate::error::{Code, Error, Result};
use crate::files;
use crate::gates::results::is_our_junit;
use crate::job::Context;
use crate::report::{Report, comment, html, junit};

/// The folder and the comment template that one run's report is written with.
pub struct ReportWriter<'a> {
    context: &'a Context,
    folder: PathBuf,
    /// False in a dry run without `--out`.
    writes_files: bool,
    template: Option<Template>,
}

impl<'a> ReportWriter<'a> {
    /// Call this before the gates run, so that a broken template or an unwritable folder is found
    /// at once, and not after half an hour of Unity.
    pub fn new(context: &'a Context, out_flag: Option<&Path>) -> Result<Self> {
        let template =
            context.config.report.template.as_deref().map(|path| Template::read(context, path));
        Ok(Self {
            template: template.transpose()?,
            ..Self::with_built_in_template(context, out_flag)?
        })
    }

    /// For a run that stopped on an error. The template or the folder may be what is wrong, so this
    /// uses the built-in template, and does without files if it has to. The comment is still posted.
    pub fn for_error(context: &'a Context, out_flag: Option<&Path>) -> Self {
        let with_files = Self::with_built_in_template(context, out_flag);
        let with_files = with_files.and_then(|it| it.remove_earlier_report().map(|()| it));
        with_files.unwrap_or(Self {
            context,
            folder: PathBuf::new(),
            writes_files: false,
            template: None,
        })
    }

    /// With the built-in template, whatever the config says.
    fn with_built_in_template(context: &'a Context, out_flag: Option<&Path>) -> Result<Self> {
        let folder = match out_flag {
            Some(flag) => context.folder_from_flag(flag)?,
            None => context.path(&context.config.report.out)?,
        };
        let writes_files = !context.dry_run || out_flag.is_some();
        if writes_files {
            refuse_to_overwrite_results(context, &folder.join("junit.xml"))?;
            create_folder(&folder)?;
        }
        Ok(Self { context, folder, writes_files, template: None })
    }

    /// If this run is killed, or the disk is full, a later step must not find the last run's pass.
    pub fn remove_earlier_report(&self) -> Result<()> {
        // `plan.json` stays: it has no verdict, and it may be the plan that this run was given.
        const WITH_VERDICT: [&str; 5] =
            ["report.json", "junit.xml", "comment.md", "report.html", "playcal.env"];
        if !self.writes_files {
            return Ok(());
        }
        WITH_VERDICT.iter().try_for_each(|name| files::remove(&self.folder.join(name)))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn skipped_action(&self) -> Option<String> {
        (!self.writes_files).then(|| {
            format!("write the report's files into {}", self.context.workspace.name(&self.folder))
        })
    }

    /// Gives the report its verdict, writes its files, delivers it, and returns its comment.
    /// A failure in any of this becomes one more finding.
    pub fn publish(mut self, report: &mut Report) -> String {
        report.pull_request = deliver::pull_request(self.context);
        report.html_url =
            deliver::html_url(self.context, &self.folder).filter(|_| self.writes_files);
        // The files come first, so that they exist even if the forge hangs and the job is cancelled.
        let comment = self.write(report);
        let written = (report.findings.len(), report.warnings.len());
        let template = self.template.as_ref().map(|it| it.source.as_str());
        let out = self.writes_files.then_some(self.folder.as_path());
        deliver::report(self.context, report, &comment, template, out);
        // Delivery may have added an error or a warning, which the files should have too.
        if written == (report.findings.len(), report.warnings.len()) {
            comment
        } else {
            self.write(report)
        }
    }

    fn write(&mut self, report: &mut Report) -> String {
        report.conclude();
        let comment = self.comment(report);
        if let Some(Err(error)) = self.writes_files.then(|| self.write_files(report, &comment)) {
            self.writes_files = false;
            report.add_error("report", &error);
        }
        comment
    }

    /// If the user's template fails, that is reported, in a comment from the built-in template.
    fn comment(&mut self, report: &mut Report) -> String {
        let source = self.template.as_ref().map(|template| template.source.as_str());
        match (comment::render(report, source, comment::MAX_BYTES), self.template.take()) {
            (Ok(comment), template) => {
                self.template = template;
                comment
            }
            (Err(error), Some(template)) => {
                report.add_error("report", &error.in_file(template.name));
                self.comment(report)
            }
            (Err(error), None) => {
                report.add_error("report", &error);
                String::new()
            }
        }
    }

    fn write_files(&self, report: &Report, comment: &str) -> Result<()> {
        let write = |name: &str, text: &str| files::write(&self.folder.join(name), text.as_bytes());
        write("report.json", &console::to_json(report)?)?;
        write("junit.xml", &junit::render(report)?)?;
        write("comment.md", comment)?;
        deliver::write_code_quality(&report.findings, &self.folder)?;
        write("report.html", &console::redact(&html::render(report)?))?;
        if report.affected.is_unknown() {
            return files::remove(&self.folder.join(plan_file::NAME));
        }
        write(
            plan_file::NAME,
            &console::to_json(&PlanFile::new(&report.affected, &self.context.config))?,
        )
    }
}

/// The report's folder may be the one that holds the test results, and those may be called
/// `junit.xml` too. Writing ours would destroy them.
fn refuse_to_overwrite_results(context: &Context, junit: &Path) -> Result<()> {
    let is_results = || {
        context
            .find(&context.config.tests.results)
            .is_ok_and(|all| all.iter().any(|it| it.path == junit))
    };
    if junit.is_file() && !is_our_junit(junit) && is_results() {
        return Err(Error::new(Code::Usage, "the report would overwrite these test results")
            .in_file(context.workspace.name(junit))
            .with_hint("Give the report a folder of its own, with --out or `report.out`."));
    }
    Ok(())
}

/// Creates the report's folder with a `.gitignore` that ignores all of it. Otherwise the next local
/// run would take the report's files for uncommitted changes.
pub fn create_folder(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    files::write(&folder.join(".gitignore"), b"*\n")
}
