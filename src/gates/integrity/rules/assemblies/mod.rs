//! Assembly definitions that Unity refuses, and references between assemblies that broke.

mod cycles;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::gates::integrity::damage::{Age, Cause, Damage};
use crate::gates::integrity::lookup::{BothRevisions, Revision};
use crate::gates::integrity::problem::Problem;
use crate::project::{File, FileId};
use crate::unity::assemblies::DefinitionProblem;
use crate::unity::assets::Guid;
use crate::unity::definition::Definition;
use crate::unity::facts::Facts;
use crate::unity::paths;

/// An `.asmdef` or `.asmref` file that could be parsed.
#[derive(Clone, Copy)]
struct DefinitionFile<'a> {
    id: FileId,
    file: &'a File,
    definition: &'a Definition,
}

/// Those of one revision.
struct Definitions<'a> {
    all: Vec<DefinitionFile<'a>>,
    /// These two give indexes into `all`.
    by_name: FxHashMap<&'a str, usize>,
    by_guid: FxHashMap<Guid, usize>,
}

impl<'a> Definitions<'a> {
    fn new(revision: &Revision<'a>) -> Self {
        let parsed = |(id, file): (FileId, &'a File)| match &file.facts {
            Facts::Definition(read) => {
                Some(DefinitionFile { id, file, definition: read.as_ref().as_ref().ok()? })
            }
            _ => None,
        };
        let all: Vec<_> = revision.files().filter_map(parsed).collect();
        let named = || all.iter().enumerate().filter(|(_, it)| !it.definition.name.is_empty());
        let by_name = named().map(|(index, it)| (it.definition.name.as_str(), index)).collect();
        let by_guid = named().filter_map(|(index, it)| Some((it.file.guid?, index))).collect();
        Self { all, by_name, by_guid }
    }

    /// The definition that a reference names. Most others are in packages.
    fn find(&self, reference: &str) -> Option<usize> {
        match Definition::guid_in(reference) {
            Some(guid) => self.by_guid.get(&guid).copied(),
            None => self.by_name.get(reference).copied(),
        }
    }

    fn references(&self, index: usize) -> impl Iterator<Item = usize> {
        self.all[index].definition.references.iter().filter_map(|it| self.find(it))
    }
}

pub fn check(revision: &Revision, found: &mut Vec<Damage>) {
    let definitions = Definitions::new(revision);
    check_refused(revision, &definitions, found);
    let references = (0..definitions.all.len()).map(|it| definitions.references(it).collect());
    for cycle in cycles::find(&references.collect::<Vec<_>>()) {
        let members = || cycle.path.iter().map(|&it| definitions.all[it]);
        let mut names: Vec<String> = members().map(|it| it.definition.name.clone()).collect();
        names.push(names[0].clone());
        let involved = || cycle.component.iter().map(|&it| definitions.all[it]);
        let mut in_base: Vec<Option<FileId>> =
            involved().map(|it| revision.in_base(it.id)).collect();
        in_base.sort_unstable();
        let path = &definitions.all[cycle.path[0]].file.path;
        let damage =
            Damage::new(Problem::AssemblyCycle(names), path, Age::by_identity(None, in_base));
        found.push(damage.involving(involved().map(|it| it.file)));
    }
}

fn check_refused(revision: &Revision, definitions: &Definitions, found: &mut Vec<Damage>) {
    let index = revision.index;
    let invalid = |id: FileId, why: String| {
        Damage::new(
            Problem::InvalidDefinition(why),
            &index.files[id].path,
            revision.age_of_content(id, ()),
        )
    };
    let mut copies: FxHashMap<String, usize> = FxHashMap::default();
    for (path, problem) in &index.assemblies.problems {
        let has_conflict =
            |id: FileId| revision.inspected.conflicts.iter().any(|&(file, _)| file == id);
        let is_judged = |&id: &FileId| {
            index.files[id].obstacle().is_none()
                && !has_conflict(id)
                && !revision.is_copied_as_it_is(&index.files[id])
        };
        let Some(id) = index.find(path).filter(is_judged) else {
            continue;
        };
        let others = definitions.all.iter().filter(|it| it.id != id);
        found.push(match problem {
            DefinitionProblem::DuplicateName(name) => {
                let key = name.to_lowercase();
                let other = others
                    .into_iter()
                    .find(|it| it.definition.name.to_lowercase() == key)
                    .map(|it| it.file);
                let number = *copies.entry(key.clone()).and_modify(|it| *it += 1).or_default();
                let problem = Problem::DuplicateAssembly {
                    name: name.clone(),
                    other: other.map(|it| it.path.to_string()),
                };
                let damage = Damage::new(
                    problem,
                    &index.files[id].path,
                    Age::by_identity(None, (&key, number)),
                );
                damage.caused_by(Cause::Named(key.into())).involving(other)
            }
            DefinitionProblem::SharedFolder => {
                let neighbours =
                    others.filter(|it| paths::parent(&it.file.path) == paths::parent(path));
                invalid(id, problem.to_string()).involving(neighbours.map(|it| it.file))
            }
            _ => invalid(id, problem.to_string()),
        });
    }
    for (position, &DefinitionFile { id, .. }) in definitions.all.iter().enumerate() {
        let mut seen = FxHashSet::default();
        if let Some(repeated) = definitions.references(position).find(|&it| !seen.insert(it)) {
            found.push(invalid(
                id,
                format!("lists the reference {} twice", definitions.all[repeated].definition.name),
            ));
        }
    }
    let broken = revision.inspected.invalid_json.iter();
    found.extend(broken.map(|(id, why)| invalid(*id, format!("is not valid JSON ({why})"))));
}

/// References that led to an assembly of the base and lead to none of the head. Unity skips them,
/// so whether any code breaks is for the compiler to say.
pub fn check_lost_references(both: &BothRevisions, found: &mut Vec<Damage>) {
    let (base, head) = (Definitions::new(&both.base), Definitions::new(&both.head));
    for &DefinitionFile { file, definition, .. } in &head.all {
        let references = definition.references.iter().chain([&definition.reference]);
        for former in references.filter(|it| head.find(it).is_none()).filter_map(|it| base.find(it))
        {
            let DefinitionFile { file: target, definition: Definition { name, .. }, .. } =
                base.all[former];
            // A definition that does not parse is reported as such.
            let at_head = both.head.index.find(&target.path);
            if at_head.is_none_or(|id| head.all.iter().any(|it| it.id == id)) {
                let damage = Damage::new(
                    Problem::LostAssemblyReference { name: name.clone() },
                    &file.path,
                    Age::New,
                );
                found.push(damage.caused_by(Cause::Named(target.path.clone())).involving([target]));
            }
        }
    }
}
