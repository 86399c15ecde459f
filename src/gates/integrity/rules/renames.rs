//! Serialized fields that the change renames, so that the values stored under the old name are lost.

use rustc_hash::FxHashSet;

use crate::gates::integrity::damage::{Age, Cause, Damage};
use crate::gates::integrity::lookup::{
    BothRevisions, Revision, SerializedField, object_name, property_names,
};
use crate::gates::integrity::problem::Problem;
use crate::project::FileId;
use crate::unity::assets::{Guid, ObjectIndex, Objects};
use crate::unity::csharp::{Source, Span, TypeKind};

/// A value in a scene, prefab or asset.
struct Value<'a> {
    object: ObjectIndex,
    line: u32,
    script: Guid,
    path: Vec<&'a str>,
    /// Empty for zero, null and an empty list.
    text: &'a str,
}

pub fn check(both: &BothRevisions, found: &mut Vec<Damage>) {
    let gone = both.gone_fields();
    if gone.is_empty() {
        return;
    }
    for (holder, file, asset) in both.head.assets() {
        let objects = &asset.objects;
        if !objects.field_names().any(|it| gone.has_key(it)) && objects.overrides.is_empty() {
            continue;
        }
        let values = values(both, holder, objects);
        let mut settled = FxHashSet::default();
        for value in &values {
            let Some((field, position)) = gone.on_path(&both.head, value.script, &value.path)
            else {
                continue;
            };
            let Some(new) = field.replacement.as_ref() else {
                continue;
            };
            let is_whole = position + 1 == value.path.len();
            let is_lost = if is_whole {
                differs_from_default(&both.head, new, value.text)
            } else {
                !value.text.is_empty()
            };
            if is_lost
                && settled.insert((value.script, &field.old.key))
                && !is_stored(both, holder, objects, value, &new.key)
            {
                let problem = Problem::RenamedField {
                    object: object_name(both.head.index, objects, objects.get(value.object), ""),
                    class: field.class.declared().name.clone(),
                    old: field.old.key.clone(),
                    new: new.name().to_owned(),
                };
                let cause =
                    Cause::Named(format!("{}:{}", field.class.file.path, field.old.key).into());
                let damage = Damage::new(problem, &file.path, Age::New).at_line(value.line);
                found.push(damage.caused_by(cause).involving([field.class.file]));
            }
        }
    }
}

/// The values that lie under the key of some gone field.
fn values<'a>(both: &BothRevisions, holder: FileId, objects: &'a Objects) -> Vec<Value<'a>> {
    let is_candidate = |path: &Vec<&str>| path.iter().any(|it| both.gone_fields().has_key(it));
    let own = objects.values.iter().filter_map(|it| {
        let path = Some(objects.field_path(it.field)).filter(is_candidate)?;
        let script = objects.get(it.object).script?;
        Some(Value { object: it.object, line: it.line, script, path, text: objects.text(it.text) })
    });
    let overridden = objects.overrides.iter().filter_map(|it| {
        let path = Some(property_names(objects.text(it.property))).filter(is_candidate)?;
        let script = both.head.prefabs.script_of(holder, it.target)?;
        let text = match objects.text(it.value) {
            _ if it.object_reference.file_id != 0 => "{fileID}",
            "0" => "",
            text => text,
        };
        Some(Value { object: it.instance, line: it.line, script, path, text })
    });
    own.chain(overridden).collect()
}

/// Whether the file also has values of the same script under `key`, and so was saved after the rename.
fn is_stored(
    both: &BothRevisions,
    holder: FileId,
    objects: &Objects,
    value: &Value,
    key: &str,
) -> bool {
    let mut own = objects.values.iter().filter(|it| objects.field_name(it.field) == key);
    let mut overridden = objects
        .overrides
        .iter()
        .filter(|it| property_names(objects.text(it.property)).contains(&key));
    own.any(|it| objects.get(it.object).script == Some(value.script))
        || overridden.any(|it| both.head.prefabs.script_of(holder, it.target) == Some(value.script))
}

/// Whether the renamed `field` starts with another value than the `stored` one. If its initializer
/// is not understood, any stored value but an empty one is taken to differ.
fn differs_from_default(head: &Revision, field: &SerializedField, stored: &str) -> bool {
    let source = &field.class.script.source;
    let initializer = field.initializer();
    if let Some(text) = source.string(initializer.start).filter(|_| initializer.len() == 1) {
        return text != stored;
    }
    let is_same = |(a, b): (&f64, f64)| (a - b).abs() <= 1e-6 * a.abs();
    match (initial_numbers(head, source, initializer), stored_numbers(stored)) {
        (Some(initial), _) if stored.is_empty() => initial.iter().any(|&it| it != 0.0),
        (Some(initial), Some(stored)) => {
            !initial.iter().cycle().zip(stored).take(initial.len().max(4)).all(is_same)
        }
        _ => !stored.is_empty(),
    }
}

/// The numbers of `5`, or of `{x: 1, y: 2}`.
fn stored_numbers(stored: &str) -> Option<Vec<f64>> {
    let parts = stored.trim_matches(['{', '}']).split(',');
    parts.map(|it| it.rsplit(' ').next()?.parse().ok()).collect()
}

/// The numbers that Unity would store for an initializer. A single number stands for every component.
fn initial_numbers(head: &Revision, source: &Source, initializer: Span) -> Option<Vec<f64>> {
    let words: Vec<&str> = initializer.clone().filter_map(|at| source.word(at)).collect();
    let literals = initializer.filter_map(|at| {
        let digits = source.number(at)?;
        let sign = if source.punct(at.wrapping_sub(1)) == b'-' { -1.0 } else { 1.0 };
        Some(
            digits
                .trim_end_matches(['f', 'F', 'd', 'D', 'm', 'L', 'u'])
                .parse::<f64>()
                .ok()
                .map(|it| sign * it),
        )
    });
    let literals: Vec<f64> = literals.collect::<Option<_>>()?;
    match words[..] {
        [] if literals.len() == 1 => Some(literals),
        ["true"] | ["Color", "white"] | [_, "one"] => Some(vec![1.0]),
        ["new", "Color"] if literals.len() == 3 => Some([&literals[..], &[1.0]].concat()),
        ["new", name] if name == "Color" || name.starts_with("Vector") => {
            Some(literals).filter(|it| !it.is_empty())
        }
        [.., enumeration, member] => Some(vec![enum_value(head, enumeration, member)?]),
        _ => None,
    }
}

/// The number of an enum's member, if the project declares the enum and gives no numbers itself.
fn enum_value(head: &Revision, enumeration: &str, member: &str) -> Option<f64> {
    let found =
        head.classes().named(enumeration).iter().find(|it| it.declared().kind == TypeKind::Enum)?;
    let (source, declared) = (&found.script.source, found.declared());
    let open = source.find(declared.at, declared.header.end, b"{");
    let members = source.split(open + 1..source.close(open), b',');
    let is_plain = members.iter().all(|it| it.len() == 1);
    let position = members.iter().position(|it| source.word(it.start) == Some(member));
    position.filter(|_| is_plain).map(|it| it as f64)
}
