//! What one C# script says: its tokens, its declarations, and its calls into Unity and .NET.
//!
//! Start at [`Script::read`]. `lexer.rs` makes the tokens, and the other files read those.

mod calls;
mod conditions;
pub mod conventions;
mod declarations;
mod lexer;
mod outline;
mod source;
#[cfg(test)]
mod tests;

pub use calls::Api;
use calls::Call;
pub use conditions::Condition;
pub use declarations::*;
pub use source::{ARROW, EQUALS, NOT_EQUALS, Source, Span};

use super::assets::{self, Guid};

#[derive(Debug)]
pub struct Script {
    pub source: Source,
    pub outline: Outline,
    /// Calls that load or list files, or that use reflection.
    pub calls: Vec<Call>,
    /// The GUIDs in its strings.
    pub guids: Vec<Guid>,
}

impl Script {
    pub fn read(text: &str) -> Self {
        let lexed = lexer::lex(text);
        let outline = outline::read(&lexed);
        let source = lexed.source;
        let guids = source.strings().flat_map(|it| assets::guids(it.as_bytes())).collect();
        Self { calls: calls::find(&source, &outline), guids, outline, source }
    }
}

fn hash(value: impl std::hash::Hash) -> Fingerprint {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, value)
}
