//! Editor API in code that players include. The editor compiles it, and every player build fails.
//!
//! This file decides which code players include, and `uses` finds the editor API in a script.

mod uses;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::gates::integrity::damage::{Cause, Damage};
use crate::gates::integrity::lookup::Revision;
use crate::gates::integrity::problem::Problem;
use crate::project::File;
use crate::unity::csharp::Source;
use crate::unity::kind::Kind;
use crate::unity::paths;
use uses::{ProjectNames, ROOT, Use, uses_in};

pub fn check(revision: &Revision, found: &mut Vec<Damage>) {
    let declared = OnceCell::new();
    let definitions = revision.files().filter(|(_, it)| it.location.kind == Kind::Definition);
    let definitions: FxHashMap<&str, &File> =
        definitions.map(|(_, it)| (paths::parent(&it.path), it)).collect();
    for (id, file) in revision.files() {
        let Some(script) = file.script().filter(|_| is_player_code(revision, file)) else {
            continue;
        };
        if !script.source.words().any(|word| word.starts_with(ROOT)) {
            continue;
        }
        let uses = uses_in(script, declared.get_or_init(|| ProjectNames::new(revision)));
        let in_players =
            uses.into_iter().filter(|it| is_compiled_for_players(&script.source, it.at));
        let Some(Use { at, api, is_certain }) = in_players.min_by_key(|it| (!it.is_certain, it.at))
        else {
            continue;
        };
        let assembly = file.assembly.map(|it| revision.index.assemblies.all[it].name.clone());
        let problem =
            Problem::EditorInPlayer { api, assembly: assembly.unwrap_or_default(), is_certain };
        let damage = Damage::new(problem, &file.path, revision.age_of_content(id, ()))
            .at_line(script.source.line(at));
        found.push(match definition_over_editor_folder(&definitions, file) {
            Some(definition) => {
                damage.caused_by(Cause::Named(definition.path.clone())).involving([definition])
            }
            None => damage,
        });
    }
}

fn is_player_code(revision: &Revision, file: &File) -> bool {
    let assemblies = &revision.index.assemblies;
    let is_in_players = |id: usize| {
        let assembly = &assemblies.all[id];
        !(assembly.editor_only
            || assembly.is_for_tests()
            || assembly.is_post_processor()
            || assemblies.is_outside(id))
            && assembly.definition.as_ref().is_none_or(|it| it.is_always_in_players())
    };
    // The index ignores an invalid `.asmdef`, and so gives its scripts to the assembly of a parent
    // folder. They would never be compiled there, so they are skipped.
    let mut refused = assemblies.problems.iter().map(|(path, _)| paths::parent(path));
    file.compiled_into().is_some_and(is_in_players)
        && !revision.is_copied_as_it_is(file)
        && !refused.any(|folder| paths::below(&file.path, folder).is_some())
}

/// Code under a symbol that is not known, such as `#if DEBUG`, may never reach a player.
fn is_compiled_for_players(source: &Source, at: usize) -> bool {
    source.is_compiled(at, |symbol| symbol.starts_with("UNITY_EDITOR").then_some(false))
        == Some(true)
}

/// Under an assembly definition, a folder named `Editor` means nothing. If the script is in such a
/// folder, that definition is the cause for all of its neighbours too.
fn definition_over_editor_folder<'a>(
    definitions: &FxHashMap<&str, &'a File>,
    file: &File,
) -> Option<&'a File> {
    let is_editor = |folder: &&str| paths::name(folder).eq_ignore_ascii_case("Editor");
    paths::upwards(paths::parent(&file.path)).find(is_editor)?;
    paths::upwards(paths::parent(&file.path)).find_map(|folder| definitions.get(folder).copied())
}
