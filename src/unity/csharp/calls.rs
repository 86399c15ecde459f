//! Calls into Unity and .NET that reach files or types without naming them in C#.

use super::declarations::{Outline, UsingKind};
use super::source::Source;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// Reads the file at a path.
    Read,
    /// Has the editor load the asset at a path.
    LoadAsset,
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
    TypeByName,
    /// Lists a type's methods by reflection.
    Methods,
    Properties,
    MethodByName,
    PropertyByName,
    /// `SendMessage` and its kin, which call a method of a component by its name.
    Message,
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
        | "LoadPrefabContents"
        | "OpenScene"
        | "LoadSceneInPlayMode"
        | "LoadSceneAsyncInPlayMode" => &[(Api::LoadAsset, &[])],
        "ReadAllText" | "ReadAllLines" | "ReadAllBytes" | "ReadAllTextAsync"
        | "ReadAllLinesAsync" | "ReadAllBytesAsync" | "StreamReader" | "FileStream"
        | "FileInfo" | "XmlTextReader" | "AssetPathToGUID" | "GUIDFromAssetPath"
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
        "GetType" => &[(Api::TypeByName, &[])],
        "GetMethods" | "GetMembers" | "GetRuntimeMethods" | "DeclaredMethods"
        | "DeclaredMembers" | "FindMembers" => &[(Api::Methods, &[])],
        "GetProperties" | "GetRuntimeProperties" | "DeclaredProperties" => {
            &[(Api::Properties, &[])]
        }
        "GetMethod" | "GetMember" | "GetRuntimeMethod" | "GetDeclaredMethod" | "InvokeMember" => {
            &[(Api::MethodByName, &[])]
        }
        "GetProperty" | "GetRuntimeProperty" | "GetDeclaredProperty" | "GetEvent" => {
            &[(Api::PropertyByName, &[])]
        }
        "SendMessage" | "SendMessageUpwards" | "BroadcastMessage" | "Invoke"
        | "InvokeRepeating" | "StartCoroutine" => &[(Api::Message, &[])],
        _ => &[],
    }
}

pub fn find(source: &Source, outline: &Outline) -> Vec<Call> {
    let named = source.select_words(|word| Some(meanings(word)).filter(|it| !it.is_empty()));
    let call = |(at, meanings): (usize, &[(Api, &[&str])])| {
        // A type before the name makes it a declaration.
        let before = source.word(at.wrapping_sub(1));
        if before.is_some_and(|word| !["new", "return", "in", "await", "else"].contains(&word)) {
            return None;
        }
        let fits =
            |classes: &[&str]| classes.is_empty() || belongs_to(source, outline, at, classes);
        let &(api, _) = meanings.iter().find(|(_, classes)| fits(classes))?;
        is_use(source, at, api).then_some(Call { api, at })
    };
    named.filter_map(call).collect()
}

/// Whether the name at `at` is a member of one of `classes`, also through an alias or `using static`.
fn belongs_to(source: &Source, outline: &Outline, at: usize, classes: &[&str]) -> bool {
    let qualifier = source.qualifier(at);
    let mut usings = outline.usings.iter().filter(|using| match &using.kind {
        UsingKind::Alias(alias) => qualifier == Some(alias),
        UsingKind::Static => source.punct(at.wrapping_sub(1)) != b'.',
        UsingKind::Namespace => false,
    });
    let is_class = |name: Option<&str>| name.is_some_and(|it| classes.contains(&it));
    is_class(qualifier) || usings.any(|using| is_class(source.word(using.target.end - 1)))
}

/// Whether the name at `at` is used as `api`: called, read as a property, or passed as a delegate.
fn is_use(source: &Source, at: usize, api: Api) -> bool {
    let is_member = source.punct(at.wrapping_sub(1)) == b'.';
    let name = source.word(at).unwrap_or_default();
    let Some(open) = source.call_at(at) else {
        let is_property = matches!(api, Api::BuildScenes | Api::Streamed | Api::Types)
            || name.starts_with("Declared");
        let is_of_class =
            source.qualifier(at).is_some_and(|it| it != "IO" && it.starts_with(char::is_uppercase));
        let is_delegate = is_of_class
            && matches!(source.punct(source.after_type_arguments(at + 1)), b')' | b',' | b';')
            && api != Api::Message;
        return (is_member && is_property) || is_delegate;
    };
    match name {
        // Without an argument it is the method that every object has.
        "GetType" => source.punct(open + 1) != b')',
        // These mostly take a delegate's arguments or an enumerator. A name shows by its string.
        "Invoke" | "StartCoroutine" => {
            let first = open + 1 + usize::from(source.punct(open + 1) == b'(');
            !is_member && source.string(first).is_some()
        }
        _ => true,
    }
}
