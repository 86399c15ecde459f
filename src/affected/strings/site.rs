//! One use of a method, property or field, with the arguments that it is given.

use crate::project::{MemberId, ScriptId, Symbols};
use crate::unity::csharp::{Source, Span};

/// Arguments and receivers are not followed further than this many tokens.
const MAX_TOKENS: usize = 2000;

#[derive(Clone)]
pub struct Site<'a> {
    pub script: ScriptId,
    pub source: &'a Source,
    /// Where the member's name stands.
    pub at: usize,
    pub arguments: Vec<Span>,
}

impl<'a> Site<'a> {
    pub fn new(script: ScriptId, source: &'a Source, at: usize) -> Self {
        let close = |open: usize| source.find(open + 1, source.len().min(open + MAX_TOKENS), &[]);
        let arguments = source.call_at(at).map(|open| source.split(open + 1..close(open), b','));
        Self { script, source, at, arguments: arguments.unwrap_or_default() }
    }

    /// False for a method that is passed as a delegate, whose arguments cannot be seen.
    pub fn is_call(&self) -> bool {
        self.source.call_at(self.at).is_some()
    }

    /// Whether it calls the extension method `method` as `file.Open()`, and not as `Paths.Open(file)`.
    pub fn has_receiver(&self, symbols: &Symbols, method: MemberId) -> bool {
        let member = &symbols.members[method];
        member.declaration.is_extension(member.source)
            && self.source.punct(self.at.wrapping_sub(1)) == b'.'
            && self.source.qualifier(self.at) != Some(&symbols.types[member.owner].first().name)
    }

    /// The argument called `name`, or else the one at `position`.
    pub fn argument(&self, position: usize, name: &str) -> Option<Span> {
        let label = |span: &Span| {
            self.source.word(span.start).filter(|_| self.source.punct(span.start + 1) == b':')
        };
        let named = self.arguments.iter().find(|it| label(it) == Some(name));
        named.or(self.arguments.get(position).filter(|it| label(it).is_none())).cloned()
    }

    /// The expression before the dot, if it is a name, a literal or a `new`. Otherwise it is empty.
    pub fn receiver(&self) -> Span {
        let source = self.source;
        let Some(last) = self.at.checked_sub(2).filter(|_| source.punct(self.at - 1) == b'.')
        else {
            return 0..0;
        };
        let creates = |&at: &usize| {
            source.word(at) == Some("new")
                && source.find(source.find(at, last, b"(") + 1, self.at, &[]) == last
        };
        let start = match source.punct(last) {
            b')' => {
                (last.saturating_sub(MAX_TOKENS / 10)..last).rev().find(creates).unwrap_or(last)
            }
            _ => source.path_start(last),
        };
        // `Next().Name` is not the variable `Name`.
        if source.punct(start.wrapping_sub(1)) == b'.' { 0..0 } else { start..last + 1 }
    }
}
