//! A set of files that code can list or load, described by patterns.

use crate::unity::kind::{AUDIO, Kind, MODELS, TEXTURES};
use crate::unity::paths;

/// What a listing's patterns are matched against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Any file's path in the repository.
    Files,
    /// The same, but no scripts and none of the repository's own files, which a game does not read.
    GameFiles,
    /// The same as `Files`, of those that Unity imports.
    Assets,
    /// The same, but no documentation or scripts.
    Content,
    /// The same, but only the text and bytes that a game reads itself.
    Data,
    /// The same as `Files`, for a listing of folders, which no edit of a document changes.
    Folders,
    /// Paths below a `Resources` folder, without extension.
    Resources,
    /// Addresses and labels.
    Addresses,
}

/// Patterns are in lower case, and `*` stands for any text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Listing {
    pub space: Space,
    pub folder: String,
    /// Whether folders below `folder` count too.
    pub recursive: bool,
    /// The file's name matches each of these.
    pub names: Vec<String>,
    /// Unity's types, of which the file has one. Empty for any.
    pub types: Vec<String>,
}

impl Listing {
    pub fn below(space: Space, folder: &str) -> Self {
        Self {
            space,
            folder: folder.to_owned(),
            recursive: true,
            names: Vec::new(),
            types: Vec::new(),
        }
    }

    /// What one path with gaps can stand for.
    pub fn of_path(space: Space, pattern: &str) -> Self {
        let (folder, name) = paths::split(pattern);
        Self {
            // A gap may hold slashes too.
            recursive: name.starts_with('*'),
            names: vec![name.to_owned()],
            ..Self::below(space, folder)
        }
    }

    /// The deepest folder that holds every match.
    pub fn root(&self) -> &str {
        self.folder.split_once('*').map_or(&self.folder, |(fixed, _)| paths::parent(fixed))
    }

    /// Whether it takes files of any name and type from all of the folder `assets`.
    pub fn sweeps(&self, assets: &str) -> bool {
        !matches!(self.space, Space::Resources | Space::Addresses)
            && paths::upwards(assets).any(|folder| folder == self.root())
            && self.types.is_empty()
            && self.names.iter().all(|name| name == "*")
    }

    /// `path` is in lower case, and belongs to the listing's space.
    pub fn matches(&self, path: &str, kind: Kind) -> bool {
        let (folder, name) = paths::split(path);
        let depth = if self.recursive { usize::MAX } else { 1 };
        self.names.iter().all(|pattern| wildcard(pattern, name))
            && (self.types.is_empty()
                || self.types.iter().any(|it| is_of_type(it, kind, paths::split_extension(name).1)))
            && paths::upwards(folder).take(depth).any(|it| wildcard(&self.folder, it))
    }
}

/// Whether `text` matches `pattern`, in which `*` stands for any text.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(mut rest) = parts.next().and_then(|first| text.strip_prefix(first)) else {
        return false;
    };
    let Some(last) = parts.next_back() else {
        return rest.is_empty();
    };
    for part in parts {
        match rest.split_once(part) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    rest.ends_with(last)
}

/// Whether a file can hold an object of a type, which is in lower case. An `.asset` can hold most.
fn is_of_type(name: &str, kind: Kind, extension: &str) -> bool {
    let model = MODELS.contains(&extension);
    let other = extension == "asset" || kind == Kind::Unknown;
    match name.rsplit('.').next().unwrap_or(name) {
        "prefab" => kind == Kind::Prefab,
        "model" => model,
        "gameobject" | "transform" => kind == Kind::Prefab || model,
        "scene" | "sceneasset" => kind == Kind::Scene,
        "script" | "monoscript" => kind == Kind::Script,
        "asmdef" | "asmref" | "assemblydefinitionasset" | "assemblydefinitionreferenceasset" => {
            kind == Kind::Definition
        }
        "textasset" => {
            matches!(
                kind,
                Kind::Data | Kind::Documentation | Kind::Script | Kind::Definition | Kind::Unknown
            ) || extension == "bytes"
        }
        "material" => extension == "mat" || model || other,
        "mesh" => extension == "mesh" || model || other,
        "animationclip" => extension == "anim" || model || other,
        "audioclip" => AUDIO.contains(&extension),
        "shader" | "computeshader" => kind == Kind::Linked || extension == "shadergraph",
        "visualtreeasset" | "stylesheet" => kind == Kind::Linked,
        "texture" | "texture2d" | "texture2darray" | "texture3d" | "sprite" | "cubemap" => {
            TEXTURES.contains(&extension)
                || other
                || ["cubemap", "rendertexture"].contains(&extension)
        }
        "font" | "videoclip" => kind == Kind::Media || extension == "fontsettings",
        "object" | "defaultasset" => true,
        name if name.contains('*') => !matches!(kind, Kind::Script | Kind::Documentation),
        // A ScriptableObject, or one of Unity's smaller types.
        _ => {
            (matches!(kind, Kind::Serialized | Kind::Unknown)
                && !["mat", "anim"].contains(&extension))
                || extension == "inputactions"
        }
    }
}
