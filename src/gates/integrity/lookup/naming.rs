//! Names an object as Unity's Hierarchy window does, such as `Spawners/Imp`.

use super::file_stem;
use crate::project::ProjectIndex;
use crate::unity::assets::{Object, Objects, class};

/// A longer path is cut at the front. This also ends a hierarchy that a merge made circular.
const MAX_LEVELS: usize = 8;

/// The path of a GameObject, of a component's GameObject or of a prefab instance. An object outside
/// any hierarchy, such as a material, gives its name. `unnamed` stands in for an instance whose
/// name is in a prefab that is gone.
pub fn object_name(
    index: &ProjectIndex,
    objects: &Objects,
    object: &Object,
    unnamed: &str,
) -> String {
    let levels = std::iter::successors(Some(shown_as(objects, object)), |it| {
        Some(shown_as(objects, objects.find(it.parent)?))
    });
    let name = |level: &Object| match level.class {
        class::PREFAB_INSTANCE => {
            instance_name(index, objects, level).unwrap_or(unnamed).to_owned()
        }
        _ => objects.text(level.name).to_owned(),
    };
    let mut names: Vec<String> =
        levels.take(MAX_LEVELS).map(name).filter(|it| !it.is_empty()).collect();
    names.reverse();
    names.join("/")
}

/// The row of the Hierarchy window that holds `object`. A component belongs to its GameObject, and
/// that may be a placeholder which belongs to a prefab instance.
fn shown_as<'a>(objects: &'a Objects, object: &'a Object) -> &'a Object {
    let owners = std::iter::successors(Some(object), |it| objects.find(it.owner));
    owners.take(3).last().unwrap_or(object)
}

fn instance_name<'a>(
    index: &'a ProjectIndex,
    objects: &'a Objects,
    instance: &Object,
) -> Option<&'a str> {
    let mut names =
        objects.overrides_of(instance).iter().filter(|it| objects.text(it.property) == "m_Name");
    match (names.next(), names.next()) {
        (Some(only), None) => Some(objects.text(only.value)),
        _ => {
            let source = &index.files[index.with_guid(instance.source.guid?)?];
            Some(file_stem(&source.path))
        }
    }
}
