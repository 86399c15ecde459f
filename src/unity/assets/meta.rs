//! Reads a `.meta` file: the GUID of its asset, and the settings of the asset's importer.

use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::{Asset, Guid, conflict_marker, guids, serialized};
use crate::unity::scalar;

static GUID: LazyLock<Finder> = LazyLock::new(|| Finder::new("guid:"));

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Meta {
    /// If a conflict left several, this is the first, which is the one that Unity takes.
    pub guid: Option<Guid>,
    /// Whether the GUID is in the encoded form of Tuanjie, Unity's engine for China. It cannot be read.
    pub has_encoded_guid: bool,
    /// What the importer points at, such as remapped materials.
    pub references: Box<[Guid]>,
    /// The methods that the animation events of a model's clips call.
    pub methods: Box<[String]>,
    /// The importer's settings as an asset, if they hold a reference.
    pub importer: Option<Arc<Asset>>,
    /// Whether a `ScriptedImporter` makes an asset of the file.
    pub scripted: bool,
    pub folder: bool,
    /// Where its importer writes a script, as that of input actions can. Empty for beside the asset.
    pub generates: Option<Box<str>>,
    /// The asset bundle that the asset is built into.
    pub bundle: Option<Box<str>>,
    /// Unity's number for the class of a `.asset` file's main object. It is known even if the
    /// asset is binary.
    pub main_object_class: Option<u32>,
    /// The line of the first conflict marker that a merge left behind.
    pub conflict: Option<u32>,
}

impl Meta {
    pub fn read(text: &[u8]) -> Self {
        static BUNDLE: LazyLock<Finder> = LazyLock::new(|| Finder::new("assetBundleName:"));
        let own = own_guid_start(text);
        let rest = &text[own.unwrap_or(0)..];
        let written = own.and_then(|_| rest.lines().next()).unwrap_or_default().trim_ascii();
        let kind =
            rest.lines().find(|it| it.starts_with(b"folderAsset") || it.ends_with(b"Importer:"));
        let kind = kind.unwrap_or_default();
        let bundle = BUNDLE.find(rest).map(|at| scalar::read(&rest[at + BUNDLE.needle().len()..]));
        let mut meta = Self {
            guid: guids(written).next(),
            has_encoded_guid: written.len() > 32 && written.ends_with(b"="),
            scripted: kind.starts_with(b"ScriptedImporter"),
            folder: kind.starts_with(b"folderAsset: yes"),
            bundle: bundle.filter(|it| !it.is_empty()).map(Into::into),
            conflict: conflict_marker(text),
            ..Self::default()
        };
        if kind.starts_with(b"NativeFormatImporter") {
            meta.main_object_class = main_object_class(rest);
        }
        if meta.scripted {
            meta.generates = generated_script(rest);
        }
        // Half the files of a project are `.meta` files, and few of them refer to anything.
        if meta.scripted || GUID.find(rest).is_some() || kind.starts_with(b"ModelImporter") {
            meta.read_importer(text);
        }
        meta
    }

    /// The GUID alone, without reading the rest.
    pub fn guid_in(text: &[u8]) -> Option<Guid> {
        guids(text[own_guid_start(text)?..].lines().next()?).next()
    }

    fn read_importer(&mut self, text: &[u8]) {
        let mut importer = serialized::read(text);
        importer.references.retain(|it| Some(it.guid) != self.guid);
        importer.compact();
        self.references = importer.guids.as_slice().into();
        self.methods = std::mem::take(&mut importer.methods).into();
        self.importer = (!importer.references.is_empty()).then(|| Arc::new(importer));
    }
}

/// Where the value of the first `guid:` that starts a line begins.
fn own_guid_start(text: &[u8]) -> Option<usize> {
    let starts_line = |&at: &usize| at == 0 || matches!(text[at - 1], b'\n' | b'\r');
    GUID.find_iter(text).find(starts_line).map(|at| at + GUID.needle().len())
}

/// The fileID of a main object is its class times 100,000.
fn main_object_class(importer: &[u8]) -> Option<u32> {
    let (_, rest) = importer.split_once_str("mainObjectFileID:")?;
    let file_id: u32 = rest.lines().next()?.trim_ascii().to_str().ok()?.parse().ok()?;
    (file_id > 0 && file_id.is_multiple_of(100_000)).then_some(file_id / 100_000)
}

fn generated_script(importer: &[u8]) -> Option<Box<str>> {
    let (_, rest) = importer.split_once_str("generateWrapperCode: 1")?;
    let path = rest.split_once_str("wrapperCodePath:").map(|(_, path)| scalar::read(path));
    Some(path.unwrap_or_default().into())
}
