//! Keeps track of which field an entry belongs to, and of the values seen for each field.

use rustc_hash::FxHashMap;

use crate::unity::assets::Guid;
use crate::unity::assets::objects::{Field, FieldId, Objects, TextId};
use crate::unity::scalar;

/// Fields of different scripts are kept apart, even if they have the same name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Object(Option<Guid>),
    Field(FieldId),
}

struct OpenKey<'a> {
    column: usize,
    key: &'a [u8],
    /// Most keys never need an id, so it is made on first use.
    id: Option<FieldId>,
}

#[derive(Clone, Copy, Default)]
struct SeenValues<'a> {
    empty: bool,
    others: [&'a [u8]; 2],
}

#[derive(Default)]
pub struct FieldTracker<'a> {
    /// The keys from the object's own field down to the current entry.
    open: Vec<OpenKey<'a>>,
    ids: FxHashMap<(Owner, &'a [u8]), FieldId>,
    /// By field id.
    seen: Vec<SeenValues<'a>>,
    /// The script of the current object, once its `m_Script` has been read.
    pub script: Option<Guid>,
}

impl<'a> FieldTracker<'a> {
    pub fn start_object(&mut self) {
        self.open.clear();
        self.script = None;
    }

    /// Moves to the next entry. A list item with no key counts as the list's own field.
    pub fn enter(&mut self, column: usize, key: &'a [u8]) {
        while self.open.last().is_some_and(|it| it.column >= column) {
            self.open.pop();
        }
        if !key.is_empty() || self.open.is_empty() {
            self.open.push(OpenKey { column, key, id: None });
        }
    }

    pub fn is_top_level(&self) -> bool {
        self.open.len() == 1
    }

    /// The current key for 0, the one that holds it for 1, and so on. Empty past the top.
    pub fn key(&self, levels_up: usize) -> &'a [u8] {
        self.open.iter().rev().nth(levels_up).map_or(&[], |it| it.key)
    }

    /// The id of the current field.
    pub fn current(&mut self, objects: &mut Objects) -> FieldId {
        let known = self.open.iter().rposition(|it| it.id.is_some());
        let mut id = known.and_then(|level| self.open[level].id);
        for level in known.map_or(0, |it| it + 1)..self.open.len() {
            id = Some(self.child(id, self.open[level].key, objects));
            self.open[level].id = id;
        }
        id.unwrap_or_else(|| self.child(None, &[], objects))
    }

    fn child(&mut self, parent: Option<FieldId>, key: &'a [u8], objects: &mut Objects) -> FieldId {
        let owner = parent.map_or(Owner::Object(self.script), Owner::Field);
        *self.ids.entry((owner, key)).or_insert_with(|| {
            let name = add_text(objects, key);
            objects.fields.push(Field { parent, name });
            self.seen.push(SeenValues::default());
            FieldId(objects.fields.len() as u32 - 1)
        })
    }

    /// The text to keep for this value of `field`, or `None` if it adds nothing to the earlier ones.
    pub fn new_value(&mut self, field: FieldId, value: &'a [u8]) -> Option<&'a [u8]> {
        let seen = &mut self.seen[field.0 as usize];
        if is_empty_value(value) {
            return (!std::mem::replace(&mut seen.empty, true)).then_some(&[]);
        }
        let slot = seen.others.iter_mut().find(|it| it.is_empty() || **it == value)?;
        slot.is_empty().then(|| {
            *slot = value;
            value
        })
    }
}

/// Zero, null, an empty string or list, or a vector of zeros.
fn is_empty_value(value: &[u8]) -> bool {
    match value {
        b"" | b"0" | b"[]" | b"{}" | b"''" | b"\"\"" => true,
        [b'{', inner @ .., b'}'] => inner.split(|&it| it == b',').all(|it| it.ends_with(b": 0")),
        _ => false,
    }
}

/// Adds a key or a value to the shared strings, unquoted and cut to a length that a message can show.
pub fn add_text(objects: &mut Objects, written: &[u8]) -> TextId {
    const MAX_BYTES: usize = 256;
    let start = objects.texts.len() as u32;
    match std::str::from_utf8(&written[..written.len().min(MAX_BYTES)]) {
        Ok(plain) if !plain.starts_with(['"', '\'']) && !plain.contains('\n') => {
            objects.texts.push_str(plain);
        }
        _ => {
            let text = scalar::read(written);
            objects.texts.push_str(&text[..text.floor_char_boundary(MAX_BYTES)]);
        }
    }
    TextId { start, end: objects.texts.len() as u32 }
}
