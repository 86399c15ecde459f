//! Calls into Unity and .NET that reach files or types without naming them in C#.

use super::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// Reads the file at a path.
    Read,
    /// Lists a folder's files: `Directory.GetFiles(folder, ...)` or `folder.GetFiles(...)`.
    ListFiles,
    ListFolders,
    /// `Application.streamingAssetsPath`, whose files are there to be read.
    Streamed,
    FindAssets,
    AllAssets,
    Resource,
    AllResources,
    Addressable,
    Scene,
    BuildScenes,
    /// Lists types by reflection.
    Types,
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub api: Api,
    /// Where the method's name stands.
    pub at: usize,
}

/// What a method's name means, and the classes that it must follow; any, if there are none.
fn meanings(name: &str) -> &'static [(Api, &'static [&'static str])] {
    match name {
        "LoadAssetAtPath"
        | "LoadMainAssetAtPath"
        | "LoadAllAssetsAtPath"
        | "LoadAllAssetRepresentationsAtPath"
        | "AssetPathToGUID"
        | "GUIDFromAssetPath"
        | "LoadPrefabContents"
        | "OpenScene"
        | "LoadSceneInPlayMode"
        | "LoadSceneAsyncInPlayMode"
        | "ReadAllText"
        | "ReadAllLines"
        | "ReadAllBytes"
        | "ReadAllTextAsync"
        | "ReadAllLinesAsync"
        | "ReadAllBytesAsync"
        | "StreamReader"
        | "FileStream"
        | "FileInfo"
        | "XmlTextReader"
        | "UnityWebRequest" => &[(Api::Read, &[])],
        "GetTexture" | "GetAudioClip" | "GetAssetBundle" => &[(
            Api::Read,
            &["UnityWebRequestTexture", "UnityWebRequestMultimedia", "UnityWebRequestAssetBundle"],
        )],
        "ReadLines" | "Open" | "OpenRead" | "OpenText" | "Exists" | "Copy" => {
            &[(Api::Read, &["File"])]
        }
        "CopyAsset" | "ImportAsset" | "GetDependencies" => &[(Api::Read, &["AssetDatabase"])],
        "GetAtPath" => &[(Api::Read, &["AssetImporter"])],
        "LoadFromFile" | "LoadFromFileAsync" => &[(Api::Read, &["AssetBundle"])],
        "Get" => &[(Api::Read, &["UnityWebRequest"])],
        "Load" => &[
            (Api::Resource, &["Resources"]),
            (Api::Read, &["XDocument", "XElement", "EditorGUIUtility"]),
        ],
        "Create" => &[(Api::Read, &["XmlReader"])],
        "LoadAsync" => &[(Api::Resource, &["Resources"])],
        "LoadAll" => &[(Api::AllResources, &["Resources"])],
        "GetFiles"
        | "EnumerateFiles"
        | "GetFileSystemEntries"
        | "EnumerateFileSystemEntries"
        | "GetFileSystemInfos"
        | "EnumerateFileSystemInfos" => &[(Api::ListFiles, &[])],
        "GetDirectories" | "EnumerateDirectories" => &[(Api::ListFolders, &[])],
        "FindAssets" | "FindAssetGUIDs" => &[(Api::FindAssets, &["AssetDatabase"])],
        "streamingAssetsPath" => &[(Api::Streamed, &[])],
        "GetAllAssetPaths" => &[(Api::AllAssets, &[])],
        "LoadAssetAsync"
        | "LoadAssetsAsync"
        | "InstantiateAsync"
        | "LoadResourceLocationsAsync" => &[(Api::Addressable, &["Addressables"])],
        "LoadScene" | "LoadSceneAsync" => &[
            (Api::Scene, &["SceneManager", "EditorSceneManager"]),
            (Api::Addressable, &["Addressables"]),
        ],
        "scenes" => &[(Api::BuildScenes, &["EditorBuildSettings"])],
        "GetScenePathByBuildIndex" => &[(Api::BuildScenes, &[])],
        "GetTypes"
        | "GetExportedTypes"
        | "DefinedTypes"
        | "ExportedTypes"
        | "GetAssemblies"
        | "GetTypesDerivedFrom"
        | "GetTypesWithAttribute"
        | "GetMethodsWithAttribute"
        | "GetFieldsWithAttribute" => &[(Api::Types, &[])],
        _ => &[],
    }
}

pub fn find(source: &Source) -> Vec<Call> {
    let named = source.select_words(|word| Some(meanings(word)).filter(|it| !it.is_empty()));
    let mut imported = None;
    let call = |(at, meanings): (usize, &[(Api, &[&str])])| {
        let before = source.word(at.wrapping_sub(1));
        let is_member = source.punct(at.wrapping_sub(1)) == b'.';
        // A type before the name makes it a declaration.
        if before.is_some_and(|word| !["new", "return", "in", "await"].contains(&word)) {
            return None;
        }
        let (api, _) = meanings.iter().find(|(_, classes)| match source.qualifier(at) {
            _ if classes.is_empty() => true,
            Some(class) => classes.contains(&class),
            None => {
                !is_member
                    && imported
                        .get_or_insert_with(|| static_imports(source))
                        .iter()
                        .any(|it| classes.contains(it))
            }
        })?;
        let is_property = is_member && matches!(api, Api::BuildScenes | Api::Streamed | Api::Types);
        (is_property || source.call_at(at).is_some()).then_some(Call { api: *api, at })
    };
    named.filter_map(call).collect()
}

/// The classes of `using static`.
fn static_imports(source: &Source) -> Vec<&str> {
    const MAX_IMPORTS: usize = 100;
    let usings = source.select_words(|word| (word == "using").then_some(()));
    let imports = usings.filter(|(at, ())| source.word(at + 1) == Some("static"));
    imports.filter_map(|(at, ())| source.word(source.path_end(at + 2))).take(MAX_IMPORTS).collect()
}
