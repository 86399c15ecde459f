//! C# source: one lexer, and what is read from its tokens.

mod calls;
mod conditions;
mod declarations;
mod lexer;
mod outline;
mod source;
#[cfg(test)]
mod tests;

pub use calls::{Api, Call};
pub use conditions::Condition;
pub use declarations::*;
pub use source::{ARROW, EQUALS, NOT_EQUALS, Source, Span};

use super::assets::{self, Guid};
use super::names::Key;

/// Attributes and base types that make Unity run code that nothing calls.
pub const HOOKS: [&str; 13] = [
    "InitializeOnLoad",
    "InitializeOnLoadMethod",
    "InitializeOnEnterPlayMode",
    "RuntimeInitializeOnLoadMethod",
    "DidReloadScripts",
    "PostProcessScene",
    "TestRunCallback",
    "AssetPostprocessor",
    "AssetModificationProcessor",
    "ScriptedImporter",
    "IProcessSceneWithReport",
    "ICustomBootstrap",
    "ILPostProcessor",
];

#[derive(Debug)]
pub struct Script {
    pub source: Source,
    pub outline: Outline,
    /// Calls that load or list files, or that scan types.
    pub calls: Vec<Call>,
    /// The load hook that it has, if any.
    pub hook: Option<&'static str>,
    /// The GUIDs in its strings.
    pub guids: Vec<Guid>,
    /// Its strings, as names of files.
    pub keys: Vec<Key>,
}

impl Script {
    pub fn read(text: &str) -> Self {
        let lexed = lexer::lex(text);
        let outline = outline::read(&lexed);
        let source = lexed.source;
        let (mut guids, mut keys) = (Vec::new(), Vec::new());
        for string in source.strings() {
            guids.extend(assets::guids(string.as_bytes()));
            Key::of_literal(string, &mut keys);
            if string.contains(['\n', '"']) {
                assets::project_paths(string.as_bytes())
                    .for_each(|path| Key::of_literal(&path, &mut keys));
            }
        }
        keys.sort_unstable();
        keys.dedup();
        Self { outline, calls: calls::find(&source), hook: hook(&source), guids, keys, source }
    }
}

fn hash(value: impl std::hash::Hash) -> Fingerprint {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}

fn hook(source: &Source) -> Option<&'static str> {
    let as_hook = |word: &str| {
        let word = word.strip_suffix("Attribute").unwrap_or(word);
        HOOKS.into_iter().find(|hook| *hook == word)
    };
    let mut named = source.select_words(as_hook);
    // An attribute, a base type or an alias; not `typeof(...)`, a parameter or a method's name.
    let used = |&(at, _): &(usize, _)| {
        let before = source.path_start(at).wrapping_sub(1);
        matches!(source.punct(before), b'[' | b',' | b':' | b'=')
    };
    named.find(used).map(|(_, hook)| hook)
}
