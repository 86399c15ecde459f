//! Which fields Unity serializes, and which of them a change removes or renames.

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::{ClassHierarchy, Declaration};
use super::{BothRevisions, Revision};
use crate::unity::assets::Guid;
use crate::unity::csharp::{Member, MemberKind, Modifier, Span};

/// A field that Unity stores in scenes and prefabs.
#[derive(Clone)]
pub struct SerializedField<'a> {
    pub class: Declaration<'a>,
    pub member: &'a Member,
    /// Its key in YAML. An automatic property `Speed` is stored as `<Speed>k__BackingField`.
    pub key: String,
}

impl<'a> SerializedField<'a> {
    fn of(class: Declaration<'a>, member: &'a Member) -> Option<Self> {
        let is_marked = member.has("SerializeField") || member.has("SerializeReference");
        let is_excluded = member.has("NonSerialized")
            || member.is_static()
            || member.modifiers.has_any(&[Modifier::Readonly, Modifier::Event]);
        let name = class.name_of(member);
        let key = match member.kind {
            _ if is_excluded => return None,
            MemberKind::Field if is_marked || member.modifiers.has(Modifier::Public) => {
                name.to_owned()
            }
            MemberKind::Property if is_marked => format!("<{name}>k__BackingField"),
            _ => return None,
        };
        Some(Self { class, member, key })
    }

    fn all_in(class: Declaration<'a>) -> impl Iterator<Item = Self> {
        class.members().filter_map(move |member| Self::of(class, member))
    }

    pub fn name(&self) -> &'a str {
        self.class.name_of(self.member)
    }

    /// The tokens after its `=`. Empty if it has none.
    pub fn initializer(&self) -> Span {
        let (source, end) = (&self.class.script.source, self.member.span.end);
        let equals = source.find(self.member.at, end, b"=,;");
        let parts = source.split(equals + 1..end.saturating_sub(1), b',');
        parts.into_iter().next().filter(|_| source.punct(equals) == b'=').unwrap_or(0..0)
    }

    /// The words of its type, and whether that is a list. `List<T>` and `T[]` are stored alike, so they are equal.
    fn stored_type(&self) -> (Vec<&'a str>, bool) {
        let (source, span) = (&self.class.script.source, self.member.type_span.clone());
        let last_words = span.clone().filter(|&at| source.punct(at + 1) != b'.');
        let mut words: Vec<&str> = last_words.filter_map(|at| source.word(at)).collect();
        let is_list = words.first() == Some(&"List");
        words.drain(..usize::from(is_list));
        (words, is_list || span.into_iter().any(|at| source.punct(at) == b'['))
    }

    /// Whether Unity reads the value stored under `key` into this field.
    fn reads(&self, key: &str) -> bool {
        let source = &self.class.script.source;
        let former = self.member.attributes.iter().filter(|it| it.name == "FormerlySerializedAs");
        // An argument that is no string, such as a constant, may name any key.
        let mut names = former.map(|it| it.arguments.clone().find_map(|at| source.string(at)));
        self.key == key || names.any(|name| name.is_none_or(|it| it == key))
    }
}

impl<'a> ClassHierarchy<'a> {
    pub fn serialized_fields(&self) -> impl Iterator<Item = SerializedField<'a>> {
        self.declarations.iter().flat_map(|&class| SerializedField::all_in(class))
    }

    /// Whether some field reads the value stored under `key`.
    pub fn reads(&self, key: &str) -> bool {
        self.serialized_fields().any(|field| field.reads(key))
    }
}

/// A field whose stored values the head no longer reads.
pub struct GoneField<'a> {
    /// As the base has it.
    pub old: SerializedField<'a>,
    /// Its class, as the head has it.
    pub class: Declaration<'a>,
    /// The new field of the same type that most likely replaces it.
    pub replacement: Option<SerializedField<'a>>,
}

pub struct GoneFields<'a> {
    by_key: FxHashMap<String, Vec<GoneField<'a>>>,
}

impl<'a> GoneFields<'a> {
    pub fn new(both: &BothRevisions<'a>) -> Self {
        let mut by_key: FxHashMap<String, Vec<GoneField>> = FxHashMap::default();
        for (base_file, head_file) in both.edited() {
            let at_head: FxHashMap<_, _> = Declaration::all_in(both.head.index, head_file)
                .map(|it| ((&it.declared().outer, &it.declared().name), it))
                .collect();
            for before in Declaration::all_in(both.base.index, base_file) {
                let same_name = at_head.get(&(&before.declared().outer, &before.declared().name));
                // A script's main class keeps its values when it is renamed, since its GUID stays.
                let after = same_name.copied().or_else(|| {
                    both.base.classes().main_class(base_file).filter(|it| it.is_same(&before))?;
                    both.head.classes().main_class(head_file)
                });
                for gone in after.map(|after| compare(both, before, after)).unwrap_or_default() {
                    by_key.entry(gone.old.key.clone()).or_default().push(gone);
                }
            }
        }
        Self { by_key }
    }

    pub fn is_empty(&self) -> bool {
        self.by_key.is_empty()
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    /// The gone field on the `path` to a value of `script`, and its position in that path.
    pub fn on_path(
        &self,
        head: &Revision<'a>,
        script: Guid,
        path: &[&str],
    ) -> Option<(&GoneField<'a>, usize)> {
        path.iter().enumerate().find_map(|(position, key)| {
            let candidates = self.by_key.get(*key)?;
            let owner = class_at(head, script, &path[..position]).filter(|it| !it.reads(key))?;
            let is_own =
                |it: &&GoneField| owner.declarations.iter().any(|own| own.is_same(&it.class));
            Some((candidates.iter().find(is_own)?, position))
        })
    }
}

/// The class of the value that `path` leads to, from an object of `script`.
fn class_at<'a>(head: &Revision<'a>, script: Guid, path: &[&str]) -> Option<ClassHierarchy<'a>> {
    let classes = head.classes();
    path.iter().try_fold(classes.of_script(script)?, |owner, key| {
        let field = owner.serialized_fields().find(|field| field.reads(key))?;
        let candidates = classes.named(field.stored_type().0.first()?);
        let nearest = candidates.iter().max_by_key(|it| {
            (
                it.file_id == field.class.file_id,
                it.declared().namespace == field.class.declared().namespace,
            )
        });
        Some(classes.hierarchy(*nearest?))
    })
}

fn compare<'a>(
    both: &BothRevisions<'a>,
    before: Declaration<'a>,
    after: Declaration<'a>,
) -> Vec<GoneField<'a>> {
    let own: FxHashMap<String, SerializedField> =
        SerializedField::all_in(after).map(|it| (it.key.clone(), it)).collect();
    let mut gone: Vec<SerializedField> =
        SerializedField::all_in(before).filter(|it| !own.contains_key(&it.key)).collect();
    if gone.is_empty() {
        return Vec::new();
    }
    let (was, is) = (both.base.classes().hierarchy(before), both.head.classes().hierarchy(after));
    if !was.is_clear || is.may_inherit_members_of(&was) {
        return Vec::new();
    }
    gone.retain(|field| !is.reads(&field.key));
    let former_keys: FxHashSet<String> = was.serialized_fields().map(|it| it.key).collect();
    let is_new = |field: &SerializedField| {
        !former_keys.contains(&field.key) && !former_keys.iter().any(|key| field.reads(key))
    };
    let added: Vec<SerializedField> = SerializedField::all_in(after).filter(is_new).collect();
    let replacements = pair_by_name(&gone, &added);
    let describe = |(old, replacement)| GoneField { old, class: after, replacement };
    gone.into_iter().zip(replacements).map(describe).collect()
}

/// For each gone field, an added field of the same type. The most similar names pair up first.
fn pair_by_name<'a>(
    gone: &[SerializedField<'a>],
    added: &[SerializedField<'a>],
) -> Vec<Option<SerializedField<'a>>> {
    let mut pairs = Vec::new();
    for (old_index, old) in gone.iter().enumerate() {
        let same_type =
            added.iter().enumerate().filter(|(_, new)| new.stored_type() == old.stored_type());
        pairs.extend(same_type.map(|(new_index, new)| {
            let likeness =
                strsim::sorensen_dice(&old.name().to_lowercase(), &new.name().to_lowercase());
            (likeness, old_index, new_index)
        }));
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut replacements, mut is_taken) = (vec![None; gone.len()], vec![false; added.len()]);
    for (_, old, new) in pairs {
        if replacements[old].is_none() && !std::mem::replace(&mut is_taken[new], true) {
            replacements[old] = Some(added[new].clone());
        }
    }
    replacements
}

/// The fields in an override's `propertyPath`: `waves` and `count` for `waves.Array.data[0].count`.
pub fn property_names(property: &str) -> Vec<&str> {
    let mut names: Vec<&str> = property.split('.').filter(|it| !it.starts_with("data[")).collect();
    names.truncate(names.len() - usize::from(property.ends_with(".Array.size")));
    names.retain(|it| *it != "Array");
    names
}
