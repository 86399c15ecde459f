//! What a CI job needs in order to open this Unity project: submodules, LFS, credentials for
//! packages, and the editor's version. Start at [`Repository::read`].

use std::collections::BTreeSet;

use serde_json::Value;

use super::lookup::{committed_files, overlap, read_text};
use super::remote::GitAddress;
use crate::affected::{Mode, Plan};
use crate::error::Result;
use crate::files::paths;
use crate::job::Context;

const TEST_FRAMEWORK: &str = "com.unity.test-framework";

/// All paths are from the repository's root.
#[derive(Debug, Default)]
pub struct Repository {
    /// The folder of the Unity project or package. Empty for the root.
    pub project: String,
    /// Whether that folder is a package with no project around it.
    pub is_package: bool,
    /// The project's editor version, or the oldest one that the package supports.
    pub unity_version: Option<String>,
    pub test_framework_version: Option<String>,
    pub origin: Option<GitAddress>,
    pub uses_lfs: bool,
    pub submodules: Vec<Submodule>,
    pub git_packages: Vec<GitPackage>,
    /// Packages in the manifest's `testables` that the repository does not hold. Unity runs their
    /// own tests whenever it runs without a filter.
    pub outside_testables: Vec<String>,
}

#[derive(Debug)]
pub struct Submodule {
    pub path: String,
    /// Whether Unity reads files from it, so that the project cannot be opened without it.
    pub is_imported: bool,
}

/// A dependency that Unity's package manager clones.
#[derive(Debug)]
pub struct GitPackage {
    pub name: String,
    pub address: GitAddress,
}

impl Repository {
    /// `project` is the folder as a plan names it.
    pub fn read(context: &Context, project: &str) -> Result<Self> {
        let project = paths::normalise(project).unwrap_or_default();
        let in_project = |file: &str| read_text(context, &format!("./{project}/{file}"));
        let manifest = json(in_project("Packages/manifest.json")?);
        let lock = json(in_project("Packages/packages-lock.json")?);
        let editor_version = in_project("ProjectSettings/ProjectVersion.txt")?;
        let package = in_project("package.json")?.filter(|_| editor_version.is_none());
        let is_package = package.is_some();
        Ok(Self {
            is_package,
            unity_version: match editor_version {
                Some(file) => project_editor_version(&file),
                None => package_editor_version(&json(package)),
            },
            test_framework_version: test_framework_version(&manifest, &lock),
            origin: GitAddress::of_origin(context)?,
            uses_lfs: uses_lfs(context)?,
            submodules: submodules(context, &imported_folders(&project, is_package, &manifest))?,
            git_packages: git_packages(&manifest),
            outside_testables: outside_testables(context, &project, &manifest),
            project,
        })
    }

    /// Packages that can be cloned only with an SSH key, even if they are public.
    pub fn ssh_packages(&self) -> Vec<&GitPackage> {
        self.git_packages.iter().filter(|package| package.address.uses_ssh).collect()
    }

    /// HTTPS packages of the same owner as this repository. An address does not show whether it is
    /// private, but these are the ones that may well be.
    pub fn own_https_packages(&self) -> Vec<&GitPackage> {
        let is_own = |address: &GitAddress| {
            self.origin
                .as_ref()
                .is_some_and(|it| it.host == address.host && it.owner == address.owner)
        };
        self.git_packages.iter().filter(|it| !it.address.uses_ssh && is_own(&it.address)).collect()
    }
}

/// The modes in which the project has tests.
pub fn modes_with_tests(plan: &Plan) -> Vec<Mode> {
    let with_tests = plan.test_assemblies.iter().filter(|assembly| assembly.has_tests);
    let modes: BTreeSet<Mode> = with_tests.map(|assembly| assembly.mode).collect();
    modes.into_iter().collect()
}

/// A file that is missing or broken gives null. Selection is what reports a broken manifest.
fn json(text: Option<String>) -> Value {
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

fn project_editor_version(file: &str) -> Option<String> {
    file.lines().find_map(|line| Some(line.split_once("m_EditorVersion:")?.1.trim().to_owned()))
}

/// A package writes 2022.3.10f1 as `"unity": "2022.3"` and `"unityRelease": "10f1"`.
fn package_editor_version(package: &Value) -> Option<String> {
    let release = package["unityRelease"].as_str().unwrap_or("0f1");
    Some(format!("{}.{release}", package["unity"].as_str()?))
}

/// The lock file comes first: it has the version that Unity resolved, which another package may
/// have raised above the manifest's.
fn test_framework_version(manifest: &Value, lock: &Value) -> Option<String> {
    let locked = lock["dependencies"][TEST_FRAMEWORK]["version"].as_str();
    locked.or(manifest["dependencies"][TEST_FRAMEWORK].as_str()).map(str::to_owned)
}

/// Each dependency's name, and its version or address.
fn dependencies(manifest: &Value) -> impl Iterator<Item = (&String, &str)> {
    let all = manifest["dependencies"].as_object().into_iter().flatten();
    all.filter_map(|(name, source)| Some((name, source.as_str()?)))
}

fn git_packages(manifest: &Value) -> Vec<GitPackage> {
    dependencies(manifest)
        .filter_map(|(name, source)| {
            Some(GitPackage { name: name.clone(), address: GitAddress::parse(source)? })
        })
        .collect()
}

fn outside_testables(context: &Context, project: &str, manifest: &Value) -> Vec<String> {
    let packages = context.workspace.root().join(project).join("Packages");
    let is_outside = |name: &&str| {
        let source = manifest["dependencies"][name].as_str();
        source.is_some_and(|it| !it.starts_with("file:")) && !packages.join(name).is_dir()
    };
    let testables = manifest["testables"].as_array().into_iter().flatten();
    testables.filter_map(Value::as_str).filter(is_outside).map(str::to_owned).collect()
}

/// The folders that Unity reads: `Assets`, `Packages`, and each `file:` package.
fn imported_folders(project: &str, is_package: bool, manifest: &Value) -> Vec<String> {
    if is_package {
        return vec![project.to_owned()];
    }
    let local = dependencies(manifest).filter_map(|(_, source)| source.strip_prefix("file:"));
    let from_packages = ["../Assets", "."].into_iter().chain(local);
    from_packages.filter_map(|it| paths::resolve(&format!("{project}/Packages"), it)).collect()
}

fn submodules(context: &Context, imported: &[String]) -> Result<Vec<Submodule>> {
    let file = read_text(context, ".gitmodules")?.unwrap_or_default();
    let settings = file.lines().filter_map(|line| line.split_once('='));
    let listed = settings.filter(|(key, _)| key.trim() == "path");
    let submodule = |path: &str| Submodule {
        path: path.to_owned(),
        is_imported: imported.iter().any(|it| overlap(it, path)),
    };
    Ok(listed.map(|(_, path)| submodule(path.trim().trim_matches('"'))).collect())
}

/// Whether any `.gitattributes`, in any folder, sends files to LFS.
fn uses_lfs(context: &Context) -> Result<bool> {
    let committed = committed_files(context)?.unwrap_or_default();
    let mut attribute_files = vec![".gitattributes".to_owned()];
    attribute_files.extend(committed.into_iter().filter(|it| it.ends_with("/.gitattributes")));
    let has_lfs_rule = |text: String| {
        text.lines().any(|line| !line.trim_start().starts_with('#') && line.contains("filter=lfs"))
    };
    // Git does not follow a `.gitattributes` that is a symlink, so one that we cannot read is no error.
    Ok(attribute_files.iter().filter_map(|file| read_text(context, file).ok()?).any(has_lfs_rule))
}
