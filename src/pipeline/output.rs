//! The report's way out: its files, then the CI platform.

use std::path::{Path, PathBuf};

use super::deliver;
use crate::console;
use crate::error::{Code, Error, Result};
use crate::files;
use crate::gates::results::is_our_junit;
use crate::input::text;
use crate::job::Context;
use crate::report::{Finding, GateName};
use crate::report::{Report, comment, html, junit};

pub struct Outputs<'a> {
    context: &'a Context,
    folder: PathBuf,
    /// False in a dry run without `--out`.
    writes: bool,
    template: Option<Template>,
}

pub(super) struct Template {
    pub name: String,
    pub source: String,
}

impl<'a> Outputs<'a> {
    /// Checks the template at once, rather than after half an hour of Unity.
    pub fn new(context: &'a Context, out_flag: Option<&Path>) -> Result<Self> {
        let template =
            context.config.report.template.as_deref().map(|path| Template::read(context, path));
        Ok(Self { template: template.transpose()?, ..Self::built_in(context, out_flag)? })
    }

    /// With the built-in template, whatever the config says.
    pub fn built_in(context: &'a Context, out_flag: Option<&Path>) -> Result<Self> {
        let folder = match out_flag {
            Some(flag) => context.named_by_flag(flag)?,
            None => context.path(&context.config.report.out)?,
        };
        let writes = !context.dry_run || out_flag.is_some();
        if writes {
            spare_results(context, &folder.join("junit.xml"))?;
            create_folder(&folder)?;
        }
        Ok(Self { context, folder, writes, template: None })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn skipped_action(&self) -> Option<String> {
        (!self.writes).then(|| {
            format!("write the report's files into {}", self.context.workspace.name(&self.folder))
        })
    }

    /// Concludes and hands out the report, and returns its comment. A failure here joins the findings.
    pub fn publish(mut self, report: &mut Report) -> String {
        report.pull_request = deliver::pull_request(self.context);
        // First the files, which then survive a job that is cancelled while the forge hangs.
        let comment = self.write(report);
        let written = (report.findings.len(), report.warnings.len());
        let template = self.template.as_ref().map(|it| it.source.as_str());
        let out = self.writes.then_some(self.folder.as_path());
        deliver::report(self.context, report, &comment, template, out);
        if written == (report.findings.len(), report.warnings.len()) {
            comment
        } else {
            self.write(report)
        }
    }

    fn write(&mut self, report: &mut Report) -> String {
        report.conclude();
        let comment = self.comment(report);
        if let Some(Err(error)) = self.writes.then(|| self.write_files(report, &comment)) {
            self.writes = false;
            add_error(report, &error);
        }
        comment
    }

    fn comment(&mut self, report: &mut Report) -> String {
        let source = self.template.as_ref().map(|template| template.source.as_str());
        match (comment::render(report, source, comment::MAX_BYTES), self.template.take()) {
            (Ok(comment), template) => {
                self.template = template;
                comment
            }
            (Err(error), Some(template)) => {
                add_error(report, &error.in_file(template.name));
                self.comment(report)
            }
            (Err(error), None) => {
                add_error(report, &error);
                String::new()
            }
        }
    }

    fn write_files(&self, report: &Report, comment: &str) -> Result<()> {
        let write = |name: &str, text: &str| files::write(&self.folder.join(name), text.as_bytes());
        write("report.json", &console::to_json(report)?)?;
        write("junit.xml", &junit::render(report)?)?;
        write("comment.md", comment)?;
        write("report.html", &console::redact(&html::render(report)?))?;
        if report.affected.is_unknown() {
            return files::remove(&self.folder.join("plan.json"));
        }
        write("plan.json", &console::to_json(&report.affected)?)
    }
}

/// Another tool's results in the place of our `junit.xml` would be lost.
fn spare_results(context: &Context, junit: &Path) -> Result<()> {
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

pub(super) fn add_error(report: &mut Report, error: &Error) {
    report.findings.push(Finding::error(GateName::RUN, "report", error));
    report.conclude();
}

/// A folder that we make hides itself from git, or the next run would take its files for changes.
pub fn create_folder(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    files::write(&folder.join(".gitignore"), b"*\n")
}

impl Template {
    pub fn read(context: &Context, configured: &Path) -> Result<Self> {
        let path = context.path(configured)?;
        let name = context.workspace.name(&path);
        let bytes = files::read(&path, comment::MAX_TEMPLATE_BYTES)?;
        let source =
            text::decode(&bytes).map_err(|error| error.in_file(&name))?.replace("\r\n", "\n");
        comment::check(&source).map_err(|error| error.in_file(&name))?;
        Ok(Self { name, source })
    }
}
