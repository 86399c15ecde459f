//! Damage inside one file: conflict markers, broken fileIDs, and LFS pointers in place of content.

use crate::gates::integrity::damage::{Cause, Damage};
use crate::gates::integrity::lookup::{Revision, object_name};
use crate::gates::integrity::problem::Problem;
use crate::project::{File, FileId};
use crate::unity::assets::Objects;
use crate::unity::csharp::Source;
use crate::unity::facts::Facts;
use crate::unity::paths;

pub fn check(revision: &Revision, found: &mut Vec<Damage>) {
    let files = &revision.index.files;
    let conflict = |id: FileId, line: u32| {
        let damage =
            Damage::new(Problem::ConflictMarkers, &files[id].path, revision.age_of_content(id, ()));
        damage.at_line(line).caused_by(revision.cause_in(id))
    };
    for (id, file) in revision.files() {
        if let Some(line) = conflict_line(file) {
            // Both sides of a conflict are in the file, so its fileIDs say nothing more.
            found.push(conflict(id, line));
        } else if let Some(asset) = file.asset().filter(|_| !revision.is_copied_as_it_is(file)) {
            check_file_ids(revision, id, &asset.objects, found);
        }
    }
    found.extend(revision.inspected.conflicts.iter().map(|&(id, line)| conflict(id, line)));
    for &id in &revision.inspected.pointers_without_rule {
        let path = &files[id].path;
        // Rules in `.gitattributes` are written by extension, so one missing rule is one cause.
        let cause = Cause::Named(paths::split_extension(path).1.into());
        found.push(Damage::new(Problem::LfsPointer, path, revision.age(id, ())).caused_by(cause));
    }
}

fn conflict_line(file: &File) -> Option<u32> {
    match &file.facts {
        Facts::Meta(meta) => meta.conflict,
        Facts::Asset(asset) => asset.conflict,
        Facts::Script(script) => conflict_in_code(&script.source),
        _ => None,
    }
}

/// Seven `<` or `>` in a row, outside comments and strings. Only a type nested seven deep ends in
/// that many `>`, and it does not start a line with them.
fn conflict_in_code(source: &Source) -> Option<u32> {
    const LENGTH: usize = 7;
    // Any run of seven tokens covers one of these positions.
    (0..source.len()).step_by(LENGTH).find_map(|inside| {
        let mark = Some(source.punct(inside)).filter(|it| b"<>".contains(it))?;
        let start = (0..=inside)
            .rev()
            .take(2 * LENGTH)
            .take_while(|&at| source.punct(at) == mark)
            .last()?;
        let starts_line = start == 0 || source.line(start - 1) < source.line(start);
        (starts_line && (start..start + LENGTH).all(|at| source.punct(at) == mark))
            .then(|| source.line(start))
    })
}

fn check_file_ids(revision: &Revision, id: FileId, objects: &Objects, found: &mut Vec<Damage>) {
    let path = &revision.index.files[id].path;
    for object in objects.duplicates.iter().map(|&it| objects.get(it)) {
        let problem = Problem::DuplicateFileId { file_id: object.file_id };
        found.push(
            Damage::new(problem, path, revision.age_of_content(id, object.file_id))
                .at_line(object.line),
        );
    }
    for pointer in &objects.dangling {
        let object = objects.get(pointer.object);
        let field = objects.field_path(pointer.field);
        let problem = Problem::MissingFileId {
            object: object_name(revision.index, objects, object, ""),
            field: field.join("."),
            file_id: pointer.file_id,
        };
        found.push(
            Damage::new(problem, path, revision.age_of_content(id, pointer.file_id))
                .at_line(pointer.line),
        );
    }
}
