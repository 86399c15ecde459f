//! An asset's GUID, and how to tell one from other hex digits in text.

use std::fmt;

use bstr::ByteSlice;

use super::ReferenceKind;

const DIGITS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Guid([u8; 16]);

impl Guid {
    /// Exactly 32 hex digits, in either case.
    pub fn parse(digits: &[u8]) -> Option<Self> {
        let mut bytes = [0; 16];
        hex::decode_to_slice(digits, &mut bytes).ok()?;
        Some(Self(bytes))
    }

    pub fn is_null(self) -> bool {
        self.0 == [0; 16]
    }

    /// Whether it is null or names Unity's built-in resources. No file has such a GUID.
    pub fn is_built_in(self) -> bool {
        self.0[..8] == [0; 8]
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// Every run of exactly 32 hex digits, whatever stands around it.
pub fn guids(text: &[u8]) -> impl Iterator<Item = Guid> {
    hex_runs(text).map(|(_, guid)| guid)
}

/// The GUIDs in JSON, markup or a string, each with its offset. Hex digits count as a GUID if they
/// are labelled as one or are a whole value, but not if they are part of a name or a sentence.
pub fn references_in(text: &[u8]) -> impl Iterator<Item = (usize, Guid, ReferenceKind)> {
    /// Reaches from a GUID back to its `fileID`, even in escaped and indented JSON.
    const CONTEXT_BYTES: usize = 72;
    hex_runs(text).filter_map(|(at, guid)| {
        let before = &text[at.saturating_sub(CONTEXT_BYTES)..at];
        let key = last_word(before);
        let kind = if key.eq_ignore_ascii_case(b"guid") {
            let is_pointer = before.contains_str("fileID");
            if is_pointer { ReferenceKind::Embedded } else { ReferenceKind::Text }
        } else if is_whole_value(before, &text[at + DIGITS..]) && !holds_other_ids(key) {
            ReferenceKind::Text
        } else {
            return None;
        };
        Some((at, guid, kind))
    })
}

/// Whether a field with this name holds 32 hex digits that are not the GUID of an asset.
pub fn holds_other_ids(key: &[u8]) -> bool {
    const KEYS: [&[u8]; 5] = [b"m_Id", b"m_ObjectId", b"spriteID", b"m_SceneGUID", b"m_Name"];
    let ends_with = |word: &[u8]| {
        key.len().checked_sub(word.len()).is_some_and(|at| key[at..].eq_ignore_ascii_case(word))
    };
    KEYS.contains(&key) || ends_with(b"hash") || ends_with(b"md5") || ends_with(b"checksum")
}

/// `guid` for each of `guid: `, `"guid":"`, `\"guid\": \"` and `&guid=`.
fn last_word(before: &[u8]) -> &[u8] {
    let end = before.iter().rposition(|byte| !b" :=\"'\\>".contains(byte)).map_or(0, |at| at + 1);
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    &before[end - before[..end].iter().rev().take_while(is_name).count()..end]
}

fn is_whole_value(before: &[u8], after: &[u8]) -> bool {
    let opens = before.trim_end_with(|it| it == ' ').last();
    // Addressables name a sprite of a texture as `GUID[sprite]`.
    opens.is_none_or(|byte| b"\"':,;|>-\t\n".contains(byte))
        && after.first().is_none_or(|byte| b"\"',;|<[\\\t\r\n".contains(byte))
}

fn hex_runs(text: &[u8]) -> impl Iterator<Item = (usize, Guid)> {
    // `start` never lies inside a run. Testing the window from its end skips most of the text.
    let mut start = 0;
    std::iter::from_fn(move || {
        loop {
            let window = text.get(start..start + DIGITS)?;
            if let Some(other) = window.iter().rposition(|&byte| !is_hex(byte)) {
                start += other + 1;
                continue;
            }
            let at = start;
            let more = text[at + DIGITS..].iter().take_while(|&&it| is_hex(it)).count();
            start += DIGITS + more;
            if more == 0 {
                return Some((at, Guid::parse(window)?));
            }
        }
    })
}

pub fn is_hex(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < 128 {
            table[byte] = (byte as u8).is_ascii_hexdigit();
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}
