//! What is known of one file's content. It depends on the bytes and the kind alone, so it can be cached.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::assets::{Asset, Meta};
use super::csharp::Script;
use super::definition::Definition;
use super::kind::Kind;
use crate::input::lfs;

/// A larger script is not lexed, and counts as unreadable.
pub const MAX_SCRIPT_BYTES: usize = 64 * 1024 * 1024;

#[derive(Clone, Debug, Default)]
pub enum Facts {
    /// There was no need to look.
    #[default]
    Unread,
    Unreadable(Obstacle),
    Meta(Meta),
    Asset(Arc<Asset>),
    Script(Arc<Script>),
    Definition(Arc<Result<Definition, String>>),
    /// A `package.json`.
    Package(Arc<serde_json::Map<String, serde_json::Value>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    LfsPointer,
    Binary,
    Missing,
    TooLarge,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::LfsPointer => "is a Git LFS pointer",
            Self::Binary => "is binary",
            Self::Missing => "is missing from this clone",
            Self::TooLarge => "is too large to read",
        })
    }
}

/// Which of the scanners a file gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reader {
    Meta,
    Script,
    Definition,
    Package,
    Serialized,
    Linked,
    Data,
    /// A file of an unknown type, which a `ScriptedImporter` may import.
    Imported,
}

impl Reader {
    pub fn for_kind(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Meta => Some(Self::Meta),
            Kind::Script => Some(Self::Script),
            Kind::Definition => Some(Self::Definition),
            Kind::Scene | Kind::Prefab | Kind::Serialized => Some(Self::Serialized),
            Kind::Linked => Some(Self::Linked),
            Kind::Data => Some(Self::Data),
            _ => None,
        }
    }

    pub fn read(self, bytes: &[u8]) -> Facts {
        if lfs::is_pointer(bytes) {
            return Facts::Unreadable(Obstacle::LfsPointer);
        }
        let bytes = match encoding_rs::Encoding::for_bom(bytes) {
            Some((encoding, bom)) if encoding == encoding_rs::UTF_8 => Cow::Borrowed(&bytes[bom..]),
            Some((encoding, _)) => Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes()),
            None => Cow::Borrowed(bytes),
        };
        if memchr::memchr(0, &bytes[..bytes.len().min(8000)]).is_some() {
            return Facts::Unreadable(Obstacle::Binary);
        }
        let asset = |kind| Facts::Asset(Arc::new(Asset::read(kind, &bytes)));
        match self {
            Self::Meta => Facts::Meta(Meta::read(&bytes)),
            Self::Script if bytes.len() > MAX_SCRIPT_BYTES => Facts::Unreadable(Obstacle::TooLarge),
            Self::Script => Facts::Script(Arc::new(Script::read(&text(&bytes)))),
            Self::Definition => Facts::Definition(Arc::new(Definition::read(&text(&bytes)))),
            Self::Package => match serde_json::from_str(&text(&bytes)) {
                Ok(fields) => Facts::Package(Arc::new(fields)),
                Err(_) => Facts::Unread,
            },
            Self::Serialized => asset(Kind::Serialized),
            Self::Linked => asset(Kind::Linked),
            Self::Data => asset(Kind::Data),
            Self::Imported => asset(Kind::Unknown),
        }
    }
}

/// Like the C# compiler, takes what is not UTF-8 for a legacy code page.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}
