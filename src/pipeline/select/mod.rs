//! Reads what selection needs from git or the disk, and makes the plan.

mod comparison;
mod names;
mod scanner;
mod tree;

use std::path::{Path, PathBuf};

use crate::affected::{self, Analysis, CheckPlan, PLAN_VERSION, Plan, Settings, suite};
use crate::config::Granularity;
use crate::error::{Code, Error, Result};
use crate::files::Glob;
use crate::git::objects::Objects;
use crate::job::Context;
use crate::job::change::{Change, Scope};
use crate::project::Comparison;
use crate::unity::paths;
use crate::unity::project::Candidates;
pub(super) use names::check as check_names;
use scanner::Scanner;
use tree::Tree;

/// What the command line adds to the config.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `--project`, relative to the current folder.
    pub project: Option<PathBuf>,
    pub granularity: Option<Granularity>,
}

/// The plan for a change, and the index that it was made from.
pub struct Selection {
    pub plan: Plan,
    /// `None` when the repository has no Unity project.
    pub comparison: Option<Comparison>,
}

/// The index of the project at both ends of `change`. It is an error if there is no project.
pub fn read(context: &Context, change: &Change, project: Option<&Path>) -> Result<Comparison> {
    let objects = open_objects(context);
    let mut selector = Selector::new(context, objects.as_ref(), project)?;
    selector.read(change)?.ok_or_else(|| selector.not_found())
}

pub fn plan(context: &Context, change: &Change, options: Options) -> Result<Plan> {
    let Selection { plan, comparison } = select(context, change, options)?;
    // Freeing a large project takes a while, and nothing has to wait for it.
    rayon::spawn(move || drop(comparison));
    Ok(plan)
}

pub fn select(context: &Context, change: &Change, options: Options) -> Result<Selection> {
    let objects = open_objects(context);
    let mut selector = Selector::new(context, objects.as_ref(), options.project.as_deref())?;
    let comparison = selector.read(change)?;
    let mut plan = match &comparison {
        Some(comparison) => {
            let granularity = options.granularity.unwrap_or(context.config.affected.granularity);
            let (mut plan, warnings) = selector
                .analyse(comparison, change, |it| (it.plan(granularity), check_names(context, it)));
            plan.warnings.extend(warnings?);
            plan
        }
        None => without_project(context, &selector)?,
    };
    plan.base.clone_from(&change.base);
    plan.head.clone_from(&change.head);
    if context.config.affected.audit {
        let would = plan.clone();
        plan.select_everything();
        plan.audit = Some(Box::new(would));
    }
    Ok(Selection { plan, comparison })
}

/// The context of the current folder, or of `project` if that lies in another repository or in none.
pub fn context_for(project: Option<&Path>, config_flag: Option<&Path>) -> Result<Context> {
    let mut context = Context::without_config(Path::new("."))?;
    if let Some(folder) =
        project.and_then(|it| dunce::canonicalize(it).ok()).filter(|it| it.is_dir())
    {
        let root = context.workspace.root();
        let mut between = folder.ancestors().take_while(|it| *it != root);
        if !folder.starts_with(root) || between.any(|it| it.join(".git").exists()) {
            context = Context::without_config(&folder)?;
        }
    }
    context.read_config(config_flag)?;
    Ok(context)
}

pub(super) fn open_objects(context: &Context) -> Option<Objects> {
    context.git.as_ref().map(|git| Objects::open(git, context.network()))
}

/// The gates need no Unity project. With none, nothing can be ruled out.
fn without_project(context: &Context, selector: &Selector) -> Result<Plan> {
    let config = &context.config;
    if !config.has_evidence() || selector.folder.is_some() {
        return Err(selector.not_found());
    }
    let checks = config
        .perf
        .checks
        .iter()
        .map(|check| CheckPlan { name: check.name.to_string(), run: true });
    let mut plan = Plan {
        version: PLAN_VERSION,
        run_all: true,
        reaches_game: true,
        has_outside_tests: true,
        checks: checks.collect(),
        ..Plan::default()
    };
    if config.perf.checks.iter().any(|it| !it.when.is_empty()) || !config.affected.rules.is_empty()
    {
        plan.warnings.push("No Unity project was found, so `when` and `rules` have no effect; set `project` to its folder.".to_owned());
    }
    suite::shape(&mut plan, &config.tests, &config.perf.checks);
    Ok(plan)
}

/// Reads one change after another.
pub(super) struct Selector<'a> {
    context: &'a Context,
    objects: Option<&'a Objects>,
    scanner: Scanner<'a>,
    /// The project's folder in the repository, once it is named or found.
    folder: Option<String>,
    /// The projects that the last change had.
    seen: Vec<String>,
}

impl<'a> Selector<'a> {
    pub fn new(
        context: &'a Context,
        objects: Option<&'a Objects>,
        project_flag: Option<&Path>,
    ) -> Result<Self> {
        let folder =
            match (project_flag, &context.config.project) {
                (Some(flag), _) => Some(context.workspace.confine(
                    &std::path::absolute(flag).map_err(|cause| Error::read(flag, cause))?,
                )?),
                (None, Some(configured)) => Some(context.path(configured)?),
                (None, None) => None,
            };
        Ok(Self {
            context,
            objects,
            scanner: Scanner::new(&context.workspace, objects),
            folder: folder.map(|it| context.workspace.name(&it)),
            seen: Vec::new(),
        })
    }

    /// Keeps what it has scanned for the next change.
    pub fn remembering(self) -> Self {
        Self { scanner: self.scanner.remembering(), ..self }
    }

    /// `None` if the head has no such project.
    pub fn read(&mut self, change: &Change) -> Result<Option<Comparison>> {
        let workspace = &self.context.workspace;
        let tree = Tree::read(self.context, self.objects, change)?;
        let candidates = Candidates::find(&tree.files, |it| &it.path);
        let likely = candidates.likely(&workspace.name(&self.context.config_dir));
        self.seen = likely.iter().map(|&it| it.to_owned()).collect();
        let folder = match (&self.folder, &likely[..]) {
            (Some(folder), _) => folder.clone(),
            (None, []) => return Ok(None),
            (None, [only]) => self.folder.insert((*only).to_owned()).clone(),
            (None, _) => {
                let message = format!("there are several Unity projects: {}", list(&self.seen));
                return Err(Error::new(Code::Project, message)
                    .with_hint("Choose one with `project:` in playcal.yml, or with --project."));
            }
        };
        let has_assets =
            !paths::range_below(&tree.files, |it| &it.path, &paths::join(&folder, "Assets"))
                .is_empty();
        if !has_assets
            && !candidates.projects.contains(&folder)
            && tree.find(&paths::join(&folder, "package.json")).is_none()
        {
            return Ok(None);
        }
        let is_diff = !matches!(change.scope, Scope::Paths(_));
        comparison::read(workspace, &mut self.scanner, tree, &candidates, &folder, is_diff)
            .map(Some)
    }

    pub fn not_found(&self) -> Error {
        match (&self.folder, &self.seen[..]) {
            (None, _) => Error::new(Code::Project, "no Unity project or package was found")
                .with_hint("Run in a repository that has Assets and ProjectSettings, or set `project:` in playcal.yml."),
            (Some(folder), []) => Error::new(Code::Project, format!("{} holds no Unity project or package", list(std::slice::from_ref(folder)))),
            (Some(folder), seen) => Error::new(Code::Project, format!("{} holds no Unity project or package", list(std::slice::from_ref(folder))))
                .with_hint(format!("Name one of these instead: {}.", list(seen))),
        }
    }

    pub fn analyse<T>(
        &self,
        comparison: &Comparison,
        change: &Change,
        answer: impl FnOnce(&Analysis) -> T,
    ) -> T {
        let context = self.context;
        let config_file = context.config_file.as_deref().map(|it| context.workspace.name(it));
        // A config that was deleted or renamed changes the selection too.
        let is_config = |path: &&str| {
            crate::config::FILE_NAMES.contains(&paths::name(path))
                && paths::below(&comparison.head.project.folder, paths::parent(path)).is_some()
        };
        let former = || comparison.changes.iter().map(|it| it.path.as_str()).find(is_config);
        let settings = Settings {
            affected: &context.config.affected,
            tests: &context.config.tests,
            checks: &context.config.perf.checks,
            config_file: config_file.as_deref().or_else(former),
            is_evidence: &|path| is_evidence(context, path),
            everything: match &change.scope {
                Scope::Everything(why) => Some(why),
                _ => None,
            },
        };
        affected::analyse(comparison, &settings, answer)
    }
}

fn list(folders: &[String]) -> String {
    let names: Vec<String> = folders.iter().map(|it| format!("`{}`", paths::shown(it))).collect();
    names.join(", ")
}

/// Whether the config names `path` as something that a gate reads or writes.
fn is_evidence(context: &Context, path: &str) -> bool {
    let config = &context.config;
    let Some(relative) =
        pathdiff::diff_paths(context.workspace.root().join(path), &context.config_dir)
    else {
        return false;
    };
    let relative = crate::files::paths::slashed(&relative);
    let own = [&config.report.out, &config.history.dir].into_iter().chain(&config.report.template);
    let own = own.chain(config.size.iter().filter_map(|check| check.log.as_ref()));
    let mut own = own.filter_map(|it| Glob::new(&it.to_string_lossy()).ok());
    config.evidence_globs().iter().any(|(_, glob)| glob.covers(&relative))
        || own.any(|it| it.covers(&relative))
}
