//! Which assembly compiles a script, and which assemblies it can see.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::assets::Guid;
use super::definition::Definition;
use super::project::{Place, Project};
use super::{Mode, paths};

/// An index into [`Assemblies::all`].
pub type AssemblyId = usize;

/// The first four assemblies. Each references those before it, but for the exception in `predefined`.
const PREDEFINED: [&str; 4] = [
    "Assembly-CSharp-firstpass",
    "Assembly-CSharp-Editor-firstpass",
    "Assembly-CSharp",
    "Assembly-CSharp-Editor",
];
const FIRST_PASS: [&str; 4] =
    ["plugins", "standard assets", "pro standard assets", "iphone standard assets"];

#[derive(Clone, Debug)]
pub struct Assembly {
    pub name: String,
    /// `None` for a predefined assembly.
    pub definition: Option<Definition>,
    /// An index into [`Project::packages`].
    pub package: Option<usize>,
    pub editor_only: bool,
    /// Direct ones, sorted.
    pub references: Vec<AssemblyId>,
}

/// An `.asmdef` or `.asmref` that Unity imports.
pub struct DefinitionFile<'a> {
    pub path: &'a str,
    pub guid: Option<Guid>,
    pub content: Result<&'a Definition, String>,
}

/// Why Unity would refuse a definition file. It is worded as the rest of a sentence about that file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DefinitionProblem {
    Unreadable(String),
    NoName,
    DuplicateName(String),
    SharedFolder,
}

impl fmt::Display for DefinitionProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(why) => f.write_str(why),
            Self::NoName => f.write_str("has no name"),
            Self::DuplicateName(name) => write!(f, "repeats the assembly name {name}"),
            Self::SharedFolder => f.write_str("shares its folder with another assembly definition"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Assemblies {
    pub all: Vec<Assembly>,
    /// Definition files that Unity would refuse, by path.
    pub problems: Vec<(String, DefinitionProblem)>,
    /// By lower-case folder.
    folders: FxHashMap<String, AssemblyId>,
}

impl Assembly {
    pub fn mode(&self) -> Mode {
        if self.editor_only { Mode::EditMode } else { Mode::PlayMode }
    }

    pub fn is_post_processor(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        name.starts_with("unity.") && (name.ends_with(".codegen") || name.ends_with(".compiler"))
    }

    /// Whether its definition says that it is for tests, which helpers' definitions do too.
    pub fn is_for_tests(&self) -> bool {
        self.definition.as_ref().is_some_and(|it| it.references_tests() || it.needs_testable())
    }
}

impl Assemblies {
    pub fn new(project: &Project, files: &[DefinitionFile]) -> Self {
        let mut this = Self {
            all: (0..PREDEFINED.len()).map(predefined).collect(),
            problems: Vec::new(),
            folders: FxHashMap::default(),
        };
        let mut by_name: FxHashMap<&str, AssemblyId> = FxHashMap::default();
        let mut by_guid: FxHashMap<Guid, AssemblyId> = FxHashMap::default();
        let mut taken: FxHashSet<String> = PREDEFINED.map(str::to_lowercase).into_iter().collect();
        let mut asmrefs = Vec::new();
        for file in files {
            match &file.content {
                Err(why) => this
                    .problems
                    .push((file.path.to_owned(), DefinitionProblem::Unreadable(why.clone()))),
                Ok(content) if file.path.to_ascii_lowercase().ends_with(".asmref") => {
                    asmrefs.push((file.path, *content))
                }
                Ok(content) if content.name.is_empty() => {
                    this.problems.push((file.path.to_owned(), DefinitionProblem::NoName))
                }
                Ok(content) if !taken.insert(content.name.to_lowercase()) => {
                    this.problems.push((
                        file.path.to_owned(),
                        DefinitionProblem::DuplicateName(content.name.clone()),
                    ));
                }
                Ok(content) => {
                    let id = this.all.len();
                    by_name.insert(&content.name, id);
                    by_guid.extend(file.guid.map(|guid| (guid, id)));
                    this.claim_folder(file.path, id);
                    this.all.push(Assembly {
                        name: content.name.clone(),
                        definition: Some((*content).clone()),
                        package: match project.place(paths::parent(file.path)).0 {
                            Place::Package(index) => Some(index),
                            _ => None,
                        },
                        editor_only: content.is_editor_only(),
                        references: Vec::new(),
                    });
                }
            }
        }
        let find = |reference: &str| match reference.split_at_checked(5) {
            Some((prefix, hex)) if prefix.eq_ignore_ascii_case("GUID:") => {
                by_guid.get(&Guid::parse(hex.as_bytes())?).copied()
            }
            _ => by_name.get(reference).copied(),
        };
        for (path, content) in asmrefs {
            let id = find(&content.reference).unwrap_or_else(|| this.outside(&content.reference));
            this.claim_folder(path, id);
        }
        this.link(find);
        this
    }

    fn claim_folder(&mut self, path: &str, id: AssemblyId) {
        if self.folders.insert(paths::parent(path).to_lowercase(), id).is_some() {
            self.problems.push((path.to_owned(), DefinitionProblem::SharedFolder));
        }
    }

    /// Stands for an assembly of a registry package that an asmref adds scripts to.
    fn outside(&mut self, name: &str) -> AssemblyId {
        self.all.push(Assembly {
            name: name.to_owned(),
            definition: None,
            package: None,
            editor_only: false,
            references: Vec::new(),
        });
        self.all.len() - 1
    }

    /// Whether only an asmref tells of the assembly, so that its users are unknown.
    pub fn is_outside(&self, id: AssemblyId) -> bool {
        id >= PREDEFINED.len() && self.all[id].definition.is_none()
    }

    fn link(&mut self, find: impl Fn(&str) -> Option<AssemblyId>) {
        let automatic = |id: &AssemblyId| {
            self.all[*id].definition.as_ref().is_some_and(Definition::is_auto_referenced)
        };
        let automatic: Vec<AssemblyId> = (0..self.all.len()).filter(automatic).collect();
        for (id, assembly) in self.all.iter_mut().enumerate() {
            if id < PREDEFINED.len() {
                assembly.references.extend(&automatic);
            } else if let Some(definition) = &assembly.definition {
                // Unity adds uGUI by itself, which matters when that package is embedded.
                let implicit = ["UnityEngine.UI", "UnityEditor.UI"].into_iter();
                let implicit = implicit.filter(|_| !definition.no_engine_references);
                let named = definition.references.iter().map(String::as_str).chain(implicit);
                assembly.references.extend(named.filter_map(&find).filter(|&it| it != id));
            }
            assembly.references.sort_unstable();
            assembly.references.dedup();
        }
    }

    /// The assembly of the scripts in `folder`. In a package that takes a definition file.
    pub fn owner(&self, project: &Project, folder: &str) -> Option<AssemblyId> {
        let (place, rest) = project.place(folder);
        if !place.imports() {
            return None;
        }
        let depth = rest.split('/').filter(|part| !part.is_empty()).count();
        let folder = folder.to_lowercase();
        let defined = paths::upwards(&folder).take(depth + 1).find_map(|it| self.folders.get(it));
        defined.copied().or_else(|| {
            let rest = rest.to_lowercase();
            let first_pass = FIRST_PASS.iter().any(|root| paths::below(&rest, root).is_some());
            let editor = rest.split('/').any(|part| part == "editor");
            (place == Place::Assets).then_some(usize::from(!first_pass) * 2 + usize::from(editor))
        })
    }

    pub fn sees(&self, user: AssemblyId, used: AssemblyId) -> bool {
        user == used || self.all[user].references.binary_search(&used).is_ok()
    }

    /// Adds the assemblies and references of an earlier state, and returns its ids as they are here.
    pub fn merge(&mut self, earlier: &Self) -> Vec<AssemblyId> {
        let mut by_name: FxHashMap<String, AssemblyId> =
            self.all.iter().enumerate().map(|(id, it)| (it.name.clone(), id)).collect();
        let mut ids = Vec::new();
        for assembly in &earlier.all {
            ids.push(*by_name.entry(assembly.name.clone()).or_insert_with(|| {
                self.all.push(Assembly { references: Vec::new(), ..assembly.clone() });
                self.all.len() - 1
            }));
        }
        for (assembly, &id) in earlier.all.iter().zip(&ids) {
            let references = &mut self.all[id].references;
            references.extend(assembly.references.iter().map(|&it| ids[it]));
            references.sort_unstable();
            references.dedup();
        }
        ids
    }

    /// For each assembly, those that reference it directly.
    pub fn dependents(&self) -> Vec<Vec<AssemblyId>> {
        let mut dependents = vec![Vec::new(); self.all.len()];
        for (id, assembly) in self.all.iter().enumerate() {
            assembly.references.iter().for_each(|&it| dependents[it].push(id));
        }
        dependents
    }

    /// For each assembly, the IL post-processor that it is or that it serves as a library.
    /// A runtime assembly that others use too is what the processor rewrites, not its library.
    pub fn post_processors(&self) -> Vec<Option<AssemblyId>> {
        let dependents = self.dependents();
        let mut open: Vec<AssemblyId> =
            (0..self.all.len()).filter(|&id| self.all[id].is_post_processor()).collect();
        let mut served = vec![None; self.all.len()];
        open.iter().for_each(|&id| served[id] = Some(id));
        while let Some(id) = open.pop() {
            for &used in &self.all[id].references {
                let library = &self.all[used];
                let is_tool = library.editor_only
                    || library.definition.as_ref().is_some_and(|it| it.no_engine_references);
                let is_private = dependents[used]
                    .iter()
                    .all(|&user| user < PREDEFINED.len() || served[user].is_some());
                if served[used].is_none() && (is_tool || is_private) {
                    served[used] = served[id];
                    open.push(used);
                }
            }
        }
        served
    }
}

fn predefined(id: AssemblyId) -> Assembly {
    let editor_only = id % 2 == 1;
    Assembly {
        name: PREDEFINED[id].to_owned(),
        definition: None,
        package: None,
        editor_only,
        // Runtime code cannot see editor code.
        references: (0..id).filter(|earlier| editor_only || earlier % 2 == 0).collect(),
    }
}
