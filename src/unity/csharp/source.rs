//! A script as tokens, kept small because every script of a project is held at once.

use std::ops::Range;

use super::conditions::{Condition, Conditions};

/// A range of token positions.
pub type Span = Range<usize>;

/// The punctuation code of `=>`.
pub const ARROW: u8 = 1;
/// The punctuation code of numbers, and of operators that no reader asks about.
pub const OTHER: u8 = 2;
/// The punctuation code of `==`.
pub const EQUALS: u8 = 3;
/// The punctuation code of `!=`.
pub const NOT_EQUALS: u8 = 4;

/// A longer `<...>` is not taken for type arguments.
const MAX_TYPE_ARGUMENT_TOKENS: usize = 200;

/// Two bits of kind, and a character or an index into a pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token(u32);

impl Token {
    const WORD: u32 = 1 << 30;
    const STRING: u32 = 2 << 30;
    const NUMBER: u32 = 3 << 30;

    pub fn punct(code: u8) -> Self {
        Self(u32::from(code))
    }

    pub fn word(index: u32) -> Self {
        Self(Self::WORD | index)
    }

    pub fn string(index: u32) -> Self {
        Self(Self::STRING | index)
    }

    pub fn number(index: u32) -> Self {
        Self(Self::NUMBER | index)
    }

    fn index(self, kind: u32) -> Option<usize> {
        (self.0 & (3 << 30) == kind).then_some((self.0 & !(3 << 30)) as usize)
    }
}

/// Strings that share one allocation.
#[derive(Debug, Default)]
pub(super) struct Pool {
    pub text: String,
    ends: Vec<u32>,
}

impl Pool {
    /// Ends the string that has been appended to `text`.
    pub fn finish(&mut self) -> u32 {
        self.ends.push(self.text.len() as u32);
        self.ends.len() as u32 - 1
    }

    fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..self.ends[index] as usize]
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|index| self.get(index))
    }
}

/// Comments are gone, every `#if` branch is kept, and `$"a{b}"` reads as `("a" + (b) + "")`.
/// A position past the end is neither word, string nor punctuation.
#[derive(Debug, Default)]
pub struct Source {
    pub(super) tokens: Vec<Token>,
    /// Each distinct word once.
    pub(super) words: Pool,
    pub(super) strings: Pool,
    pub(super) numbers: Pool,
    /// The number of tokens before each line break.
    pub(super) breaks: Vec<u32>,
    pub(super) conditions: Conditions,
    /// Whether some text made no sense, such as a string with no end.
    pub(super) damaged: bool,
}

impl Source {
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn word(&self, at: usize) -> Option<&str> {
        Some(self.words.get(self.tokens.get(at)?.index(Token::WORD)?))
    }

    /// Which of [`Source::words`] stands at `at`.
    pub fn word_index(&self, at: usize) -> Option<usize> {
        self.tokens.get(at)?.index(Token::WORD)
    }

    pub fn string(&self, at: usize) -> Option<&str> {
        Some(self.strings.get(self.tokens.get(at)?.index(Token::STRING)?))
    }

    /// As written, such as `0.5f`. A sign, also that of an exponent, is a token of its own.
    pub fn number(&self, at: usize) -> Option<&str> {
        Some(self.numbers.get(self.tokens.get(at)?.index(Token::NUMBER)?))
    }

    /// Zero for a word or a string.
    pub fn punct(&self, at: usize) -> u8 {
        match self.tokens.get(at) {
            Some(token) if token.0 >= Token::NUMBER => OTHER,
            Some(token) => u8::try_from(token.0).unwrap_or(0),
            None => 0,
        }
    }

    /// Each distinct identifier and keyword.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter()
    }

    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.strings.iter()
    }

    /// The positions of the words that `select` accepts. It is asked once for each distinct word.
    pub fn select_words<T: Copy>(
        &self,
        select: impl Fn(&str) -> Option<T>,
    ) -> impl Iterator<Item = (usize, T)> {
        let selected: Vec<Option<T>> = self.words().map(select).collect();
        let any = selected.iter().any(Option::is_some);
        let tokens = if any { &self.tokens[..] } else { &[] };
        tokens
            .iter()
            .enumerate()
            .filter_map(move |(at, token)| Some((at, selected[token.index(Token::WORD)?]?)))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.words().any(|it| it == word)
    }

    /// The positions of `word` within `span`.
    pub fn positions(&self, word: &str, span: Span) -> impl Iterator<Item = usize> + use<'_> {
        let token = self.words().position(|it| it == word).map(|index| Token::word(index as u32));
        let span = if token.is_some() { span } else { 0..0 };
        span.filter(move |&at| self.tokens.get(at).copied() == token)
    }

    pub fn line(&self, at: usize) -> u32 {
        self.breaks.partition_point(|&before| before as usize <= at) as u32 + 1
    }

    pub fn condition(&self, at: usize) -> Condition {
        self.conditions.condition(at)
    }

    /// Whether the `#if`s around the token at `at` let it be compiled. `defined` tells whether a
    /// symbol is defined. In both, `None` means that it cannot be told.
    pub fn is_compiled(&self, at: usize, defined: impl Fn(&str) -> Option<bool>) -> Option<bool> {
        self.conditions.is_compiled(at, &defined)
    }

    /// Whether an `#if`, `#elif`, `#else` or `#endif` stands inside `span`.
    pub fn has_directive(&self, span: Span) -> bool {
        !span.is_empty() && self.conditions.changes_between(span.start, span.end - 1)
    }

    /// The first position from `start` that is outside brackets and holds one of `stops`, or that
    /// closes a bracket opened earlier. At most `end`.
    pub fn find(&self, start: usize, end: usize, stops: &[u8]) -> usize {
        let mut depth = 0_usize;
        for at in start..end {
            match self.punct(at) {
                0 => {}
                code if depth == 0 && stops.contains(&code) => return at,
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' if depth == 0 => return at,
                b')' | b']' | b'}' => depth -= 1,
                _ => {}
            }
        }
        end
    }

    /// The position that closes the bracket at `open`.
    pub fn close(&self, open: usize) -> usize {
        self.find(open + 1, self.len(), &[])
    }

    /// The parts of `span` between the `separator`s that are outside brackets and type arguments.
    pub fn split(&self, span: Span, separator: u8) -> Vec<Span> {
        let mut parts = Vec::new();
        let (mut start, mut at) = (span.start, span.start);
        while at < span.end {
            at = self.find(at, span.end, &[separator, b'<']);
            if at < span.end && self.punct(at) == b'<' {
                at = self.after_type_arguments(at).max(at + 1);
            } else {
                parts.push(start..at);
                at += 1;
                start = at;
            }
        }
        parts.extend((start < span.end).then_some(start..span.end));
        parts
    }

    /// The position after the `<...>` at `at`, or `at` if there is none.
    pub fn after_type_arguments(&self, at: usize) -> usize {
        if self.punct(at) != b'<' {
            return at;
        }
        let (mut depth, mut tuples) = (0, 0);
        for next in at..self.len().min(at + MAX_TYPE_ARGUMENT_TOKENS) {
            match self.punct(next) {
                b'<' => depth += 1,
                b'>' if depth == 1 => return next + 1,
                b'>' => depth -= 1,
                b'(' => tuples += 1,
                b')' if tuples > 0 => tuples -= 1,
                0 | b',' | b'.' | b'[' | b']' | b'?' | b':' | b'*' => {}
                _ => break,
            }
        }
        at
    }

    /// The position before the `<...>` that ends at `at`, or `at` if none ends there.
    pub fn before_type_arguments(&self, at: usize) -> usize {
        if self.punct(at) != b'>' {
            return at;
        }
        let mut depth = 0;
        let opens = |&it: &usize| {
            depth += isize::from(self.punct(it) == b'>') - isize::from(self.punct(it) == b'<');
            depth == 0
        };
        let open = (at.saturating_sub(MAX_TYPE_ARGUMENT_TOKENS)..=at).rev().find(opens);
        open.map_or(at, |open| open.wrapping_sub(1))
    }

    /// Where the dotted name that ends with the word at `at` starts.
    pub fn path_start(&self, at: usize) -> usize {
        const MAX_PARTS: usize = 32;
        let before = |&at: &usize| {
            at.checked_sub(2).filter(|&it| self.punct(at - 1) == b'.' && self.word(it).is_some())
        };
        std::iter::successors(Some(at), before).take(MAX_PARTS).last().unwrap_or(at)
    }

    /// The position of the last word of the dotted name that starts at `at`.
    pub fn path_end(&self, mut at: usize) -> usize {
        while self.punct(at + 1) == b'.' && self.word(at + 2).is_some() {
            at += 2;
        }
        at
    }

    /// The position of the last word of a type's name, which may be written `Outer<T>.Inner`.
    pub fn type_name_end(&self, mut at: usize) -> usize {
        loop {
            let dot = self.after_type_arguments(at + 1);
            if self.punct(dot) != b'.' || self.word(dot + 1).is_none() {
                return at;
            }
            at = dot + 1;
        }
    }

    /// The number of type arguments after the word at `at`.
    /// `None` if a `<` follows that is no list of types, or too long a list.
    pub fn arity(&self, at: usize) -> Option<usize> {
        if self.punct(at + 1) != b'<' {
            return Some(0);
        }
        let end = Some(self.after_type_arguments(at + 1)).filter(|&end| end > at + 1)?;
        let (mut depth, mut count) = (0, 1);
        for inner in at + 1..end {
            match self.punct(inner) {
                b'<' | b'(' | b'[' => depth += 1,
                b'>' | b')' | b']' => depth -= 1,
                b',' if depth == 1 => count += 1,
                _ => {}
            }
        }
        Some(count)
    }

    /// The words of `span`, joined by dots.
    pub fn dotted(&self, span: Span) -> String {
        let words = span.filter_map(|at| self.word(at)).skip_while(|&it| it == "global");
        words.collect::<Vec<_>>().join(".")
    }

    /// The word before the dot before `at`.
    pub fn qualifier(&self, at: usize) -> Option<&str> {
        self.word(at.checked_sub(2)?).filter(|_| self.punct(at - 1) == b'.')
    }

    /// The position of the `(` if the word at `at` is called.
    pub fn call_at(&self, at: usize) -> Option<usize> {
        Some(self.after_type_arguments(at + 1)).filter(|&open| self.punct(open) == b'(')
    }
}
