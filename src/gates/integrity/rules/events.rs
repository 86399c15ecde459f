//! UnityEvent listeners whose method the change removes.
//!
//! A method that is not found may be inherited from a package. So a listener is reported only if
//! the base's class had its method and the head's class does not.

use rustc_hash::FxHashMap;

use crate::gates::integrity::damage::{Age, Cause, Damage};
use crate::gates::integrity::lookup::{BothRevisions, Declaration, object_name, property_names};
use crate::gates::integrity::problem::Problem;
use crate::unity::assets::{Guid, ObjectIndex, Objects, Pointer};
use crate::unity::csharp::{MemberKind, Modifier};
use crate::unity::kind::Kind;

struct Listener<'a> {
    object: ObjectIndex,
    line: u32,
    /// The fields from the object down to the listener.
    path: Vec<&'a str>,
    /// The object that has the event, if it is in a prefab and the listener is an override.
    overridden: Option<Pointer>,
    target: Pointer,
    method: &'a str,
}

pub fn check(both: &BothRevisions, found: &mut Vec<Damage>) {
    let mut changes = both.comparison.changes.iter();
    if !changes.any(|it| Kind::of(&it.path) == Kind::Script) {
        return;
    }
    let prefabs = &both.head.prefabs;
    let mut removed: FxHashMap<(Guid, &str), Option<Declaration>> = FxHashMap::default();
    for (holder, file, asset) in both.head.assets().filter(|it| !it.2.methods.is_empty()) {
        let objects = &asset.objects;
        for listener in listeners(objects) {
            let Some(script) = prefabs.script_of(holder, listener.target) else {
                continue;
            };
            let method = listener.method;
            let Some(class) = *removed
                .entry((script, method))
                .or_insert_with(|| removed_from(both, script, method))
            else {
                continue;
            };
            let object = objects.get(listener.object);
            let owner =
                listener.overridden.map_or(object.script, |it| prefabs.script_of(holder, it));
            if owner.is_some_and(|it| {
                both.gone_fields().on_path(&both.head, it, &listener.path).is_some()
            }) {
                continue;
            }
            let event = listener.path.iter().take_while(|&&it| it != "m_PersistentCalls").copied();
            let problem = Problem::MissingEventMethod {
                object: object_name(both.head.index, objects, object, ""),
                event: event.collect::<Vec<_>>().join("."),
                class: class.declared().name.clone(),
                method: method.to_owned(),
            };
            let cause = Cause::Named(format!("{}:{method}", class.file.path).into());
            let damage = Damage::new(problem, &file.path, Age::New).at_line(listener.line);
            found.push(damage.caused_by(cause).involving([class.file]));
        }
    }
}

fn listeners(objects: &Objects) -> Vec<Listener<'_>> {
    let own = objects.calls.iter().filter(|call| !call.is_off).map(|call| Listener {
        object: call.object,
        line: call.line,
        path: objects.field_path(call.field),
        overridden: None,
        target: call.target,
        method: objects.text(call.method),
    });
    // A prefab instance stores each field of a listener as an override of its own.
    let with_suffix = |suffix: &'static str| {
        objects.overrides.iter().filter_map(move |it| {
            Some(((it.instance, it.target, objects.text(it.property).strip_suffix(suffix)?), it))
        })
    };
    let targets: FxHashMap<_, _> = with_suffix(".m_Target").collect();
    let overridden = with_suffix(".m_MethodName").filter_map(|(key, it)| {
        Some(Listener {
            object: it.instance,
            line: it.line,
            path: property_names(key.2),
            overridden: Some(it.target),
            target: targets.get(&key)?.object_reference,
            method: objects.text(it.value),
        })
    });
    own.chain(overridden).filter(|it| it.target.file_id != 0).collect()
}

/// The base's class that had `method`, if the head's class for `script` no longer has it.
fn removed_from<'a>(
    both: &BothRevisions<'a>,
    script: Guid,
    method: &str,
) -> Option<Declaration<'a>> {
    let (was, is) =
        (both.base.classes().of_script(script)?, both.head.classes().of_script(script)?);
    let is_called =
        |&(class, member): &(Declaration, &_)| match (class.name_of(member), member.kind) {
            (name, MemberKind::Method) => name == method,
            (name, MemberKind::Property) => method.strip_prefix("set_") == Some(name),
            _ => false,
        };
    // If a package's class declared the method that was overridden, it is still there.
    let (class, _) =
        was.members().filter(is_called).find(|it| !it.1.modifiers.has(Modifier::Override))?;

    (!is.may_inherit_members_of(&was) && !is.members().any(|it| is_called(&it))).then_some(class)
}
