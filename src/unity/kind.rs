//! What a file is, judged by its name.

use super::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Script,
    Meta,
    /// An `.asmdef` or `.asmref`.
    Definition,
    Scene,
    Prefab,
    /// Any other file that Unity serializes, and so may refer to assets and scripts.
    Serialized,
    /// Shaders, their includes, UXML and style sheets, which refer to files by path too.
    Linked,
    /// Text that a game reads itself.
    Data,
    /// Textures, audio, models, fonts, video and raw bytes. Never read.
    Media,
    Plugin,
    /// Response files, rule sets and analyzer settings.
    CompilerSetting,
    Documentation,
    Unknown,
}

pub const TEXTURES: &[&str] = &[
    "png", "jpg", "jpeg", "tga", "psd", "psb", "tif", "tiff", "gif", "bmp", "exr", "hdr", "iff",
    "pict", "dds", "ktx", "pvr", "astc", "svg", "ase", "aseprite",
];
pub const AUDIO: &[&str] = &["wav", "mp3", "ogg", "aif", "aiff", "flac", "mod", "it", "s3m", "xm"];
pub const MODELS: &[&str] = &[
    "fbx", "obj", "dae", "3ds", "dxf", "blend", "max", "ma", "mb", "c4d", "skp", "spm", "st",
    "glb", "gltf", "abc", "usd", "usdz",
];
const OTHER_MEDIA: &[&str] = &[
    "ttf", "otf", "ttc", "dfont", "mp4", "mov", "webm", "avi", "m4v", "mpg", "mpeg", "ogv", "wmv",
    "bytes", "mtl", "cube", "ies", "raw", "ico", "pdb", "mdb",
];

/// Folders that Unity imports as one native plugin.
const BUNDLES: &[&str] =
    &["bundle", "framework", "xcframework", "androidlib", "androidpack", "plugin"];

impl Kind {
    pub fn of(path: &str) -> Self {
        let (stem, extension) = paths::split_extension(paths::name(path));
        let lowered;
        let extension = if extension.bytes().any(|byte| byte.is_ascii_uppercase()) {
            lowered = extension.to_ascii_lowercase();
            &lowered
        } else {
            extension
        };
        match extension {
            "meta" => Self::Meta,
            "cs" => Self::Script,
            "asmdef" | "asmref" => Self::Definition,
            "unity" => Self::Scene,
            "prefab" => Self::Prefab,
            "asset" | "mat" | "anim" | "controller" | "overridecontroller" | "mask" | "mixer"
            | "playable" | "signal" | "preset" | "physicmaterial" | "physicsmaterial"
            | "physicsmaterial2d" | "guiskin" | "fontsettings" | "flare" | "cubemap"
            | "rendertexture" | "lighting" | "giparams" | "terrainlayer" | "brush" | "mesh"
            | "spriteatlas" | "spriteatlasv2" | "spritelib" | "shadervariants" | "vfx"
            | "vfxoperator" | "vfxblock" | "scenetemplate" | "shadergraph" | "shadersubgraph" => {
                Self::Serialized
            }
            "shader" | "cginc" | "hlsl" | "glslinc" | "glsl" | "cg" | "compute" | "raytrace"
            | "uxml" | "uss" | "tss" => Self::Linked,
            "txt" | "" if is_notice(stem) => Self::Documentation,
            "json" | "txt" | "xml" | "yaml" | "csv" | "html" | "htm" | "fnt" | "inputactions" => {
                Self::Data
            }
            "dll" | "exe" | "so" | "dylib" | "a" | "lib" | "winmd" | "aar" | "jar" | "jslib"
            | "jspre" | "c" | "cc" | "cpp" | "h" | "m" | "mm" | "swift" | "java" | "kt" => {
                Self::Plugin
            }
            "rsp" | "ruleset" | "globalconfig" | "additionalfile" => Self::CompilerSetting,
            "md" | "markdown" | "mdx" | "rst" | "adoc" | "pdf" | "rtf" | "doc" | "docx" => {
                Self::Documentation
            }
            other if BUNDLES.contains(&other) => Self::Plugin,
            other
                if [TEXTURES, AUDIO, MODELS, OTHER_MEDIA].iter().any(|it| it.contains(&other)) =>
            {
                Self::Media
            }
            _ => Self::Unknown,
        }
    }

    /// Whether a file of this kind that cannot be read may refer to anything.
    pub fn holds_references(self) -> bool {
        matches!(self, Self::Scene | Self::Prefab | Self::Serialized | Self::Linked | Self::Script)
    }
}

fn is_notice(stem: &str) -> bool {
    let stem = stem.to_ascii_lowercase().replace([' ', '-', '_'], "");
    let notices = [
        "readme",
        "license",
        "licence",
        "copying",
        "notice",
        "changelog",
        "authors",
        "contributors",
        "contributing",
        "thirdpartynotice",
        "releasenotes",
    ];
    notices.iter().any(|notice| stem.starts_with(notice))
}

/// Whether `path` lies inside a folder that is one native plugin.
pub fn in_plugin_bundle(path: &str) -> bool {
    let is_bundle = |folder: &str| BUNDLES.contains(&paths::split_extension(folder).1);
    paths::parent(path).split('/').any(is_bundle)
}

/// Whether `path` is a plugin, or a part of one, that the editor never loads: it is for the web,
/// Android or iOS, or it is source code that only IL2CPP compiles.
pub fn is_only_for_players(path: &str) -> bool {
    const FILES: [&str; 13] =
        ["jslib", "jspre", "aar", "jar", "java", "kt", "m", "mm", "swift", "a", "c", "cc", "cpp"];
    const FOLDERS: [&str; 3] = ["androidlib", "androidpack", "xcframework"];
    let extension = |name| paths::split_extension(name).1.to_ascii_lowercase();
    let in_platform_folder =
        ["/Plugins/Android/", "/Plugins/iOS/", "/Plugins/tvOS/", "/WebGLTemplates/"]
            .iter()
            .any(|it| path.contains(it));
    let is_managed = matches!(&*extension(path), "cs" | "dll" | "asmdef" | "asmref" | "rsp");
    FILES.contains(&&*extension(path))
        || (!is_managed
            && (in_platform_folder || path.split('/').any(|it| FOLDERS.contains(&&*extension(it)))))
}

/// Whether `path` is named like the settings that a package loads from `Resources`.
pub fn is_package_settings(path: &str) -> bool {
    let Some(stem) = path.strip_suffix(".asset").filter(|it| it.contains("/Resources/")) else {
        return false;
    };
    let name = paths::name(stem).to_ascii_lowercase();
    ["settings", "config", "preferences"].iter().any(|it| name.contains(it))
}

pub fn is_documentation_folder(name: &str) -> bool {
    let name = name.trim_end_matches('~');
    ["doc", "docs", "documentation", "wiki"].iter().any(|it| name.eq_ignore_ascii_case(it))
}

pub fn is_in_documentation(folder: &str) -> bool {
    folder.split('/').any(is_documentation_folder)
}

/// Whether a file serves the repository and its tools rather than the game.
/// `path` starts at the project's or package's folder.
pub fn is_housekeeping(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let name = paths::name(&path);
    let in_tool_folder = path.split_once('/').is_some_and(|(top, _)| {
        let made_by_unity = ["library", "temp", "logs", "obj", "usersettings", "uielementsschema"];
        let is_for_readers =
            is_documentation_folder(top) || ["documents", "screenshots"].contains(&top);
        top.starts_with('.') || is_for_readers || made_by_unity.contains(&top)
    });
    let ide_files = ["sln", "slnx", "csproj", "dotsettings", "user", "code-workspace", "wlt"];
    let names = [
        "codeowners",
        "jenkinsfile",
        "appveyor.yml",
        "azure-pipelines.yml",
        "codecov.yml",
        "bitbucket-pipelines.yml",
        "funding.yml",
        "funding.json",
        "renovate.json",
        "mkdocs.yml",
        "docfx.json",
        "citation.cff",
        "crowdin.yml",
        "sonar-project.properties",
        "ignore.conf",
        "omnisharp.json",
        "package-lock.json",
        "thumbs.db",
    ];
    // A logo or a screenshot for the README, which lies beside it or in a folder for such pictures.
    let top = path.split_once('/').map(|(top, _)| top);
    let is_picture = matches!(top, None | Some("images" | "img" | "media"))
        && TEXTURES.contains(&paths::split_extension(name).1);
    in_tool_folder
        || is_picture
        || name.starts_with('.')
        || names.contains(&name)
        || ide_files.contains(&paths::split_extension(name).1)
}
