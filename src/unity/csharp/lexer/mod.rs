//! Turns the text of a script into tokens, in one pass and without recursion. Start at [`lex`].

mod directives;
mod strings;

use rustc_hash::FxHashMap;

use super::declarations::Fingerprint;
use super::source::{ARROW, EQUALS, NOT_EQUALS, OTHER, Source, Span, Token};
use directives::Branch;
use strings::Hole;

/// `@name` is the identifier `name`. These keep their `@`, or the outline would take them for keywords.
const DECLARING_KEYWORDS: [&str; 21] = [
    "class",
    "struct",
    "interface",
    "enum",
    "record",
    "delegate",
    "namespace",
    "this",
    "event",
    "operator",
    "new",
    "ref",
    "static",
    "fixed",
    "override",
    "internal",
    "public",
    "private",
    "const",
    "explicit",
    "using",
];

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    source: Source,
    words: FxHashMap<&'a str, u32>,
    holes: Vec<Hole>,
    branches: Vec<Branch>,
    defines: Fingerprint,
}

/// The tokens, with what is needed only while the outline is read.
pub struct Lexed {
    pub source: Source,
    /// For each token, a hash of its exact text and of the `#if` conditions around it.
    /// Tokens alone would not do: they leave out some operators, escapes and the formats in strings.
    hashes: Vec<u64>,
    /// Of the `#define` and `#undef` lines.
    pub defines: Fingerprint,
}

impl Lexed {
    pub fn fingerprint(&self, span: Span) -> Fingerprint {
        let end = span.end.min(self.hashes.len());
        super::hash(&self.hashes[span.start.min(end)..end])
    }
}

pub fn lex(text: &str) -> Lexed {
    let mut lexer = Lexer {
        text,
        at: 0,
        source: Source::default(),
        words: FxHashMap::with_capacity_and_hasher((text.len() / 48).min(2048), Default::default()),
        holes: Vec::new(),
        branches: Vec::new(),
        defines: 0,
    };
    let mut hashes = Vec::with_capacity(text.len() / 6);
    lexer.source.tokens.reserve(text.len() / 6);
    while let Some(&byte) = text.as_bytes().get(lexer.at) {
        let start = lexer.at;
        lexer.step(byte);
        if lexer.source.len() > hashes.len() {
            // `a+ ++b` and `a++ +b` have the same tokens.
            let is_doubled = matches!(byte, b'+' | b'-' | b'&') && lexer.peek(0) == byte;
            let condition = lexer.source.conditions.current_fingerprint();
            let hash = super::hash((&text.as_bytes()[start..lexer.at], is_doubled, condition));
            hashes.resize(lexer.source.len(), hash);
        }
    }
    let mut source = lexer.source;
    source.damaged |= !lexer.holes.is_empty() || !lexer.branches.is_empty();
    source.tokens.shrink_to_fit();
    Lexed { source, hashes, defines: lexer.defines }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_word_char(c: char) -> bool {
    !c.is_ascii() && !c.is_whitespace() && !matches!(c, '\u{feff}' | '\u{200b}')
}

impl<'a> Lexer<'a> {
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn run_of(&self, byte: u8) -> usize {
        self.rest().iter().take_while(|&&it| it == byte).count()
    }

    fn emit(&mut self, code: u8, length: usize) {
        self.source.tokens.push(Token::punct(code));
        self.at += length;
    }

    /// Moves on to `end`, counting the lines on the way.
    fn skip_to(&mut self, end: usize) {
        let lines = memchr::memchr_iter(b'\n', &self.text.as_bytes()[self.at..end]).count();
        let tokens = self.source.len() as u32;
        self.source.breaks.extend(std::iter::repeat_n(tokens, lines));
        self.at = end;
    }

    fn line_end(&self) -> usize {
        memchr::memchr2(b'\n', b'\r', self.rest()).map_or(self.text.len(), |it| self.at + it)
    }

    fn step(&mut self, byte: u8) {
        match byte {
            b' ' => self.at += self.run_of(b' '),
            b'\n' => {
                self.source.breaks.push(self.source.len() as u32);
                self.at += 1;
            }
            0..b' ' => self.at += 1,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | 128.. => self.word(),
            b'0'..=b'9' => self.number(),
            // In the range `..Limit`, the name is no member of what stands before it.
            b'.' if self.peek(1) == b'.' => self.emit(OTHER, 2),
            b'.' if self.peek(1).is_ascii_digit() => self.number(),
            b'/' if self.peek(1) == b'/' => self.at = self.line_end(),
            b'/' if self.peek(1) == b'*' => {
                let end = memchr::memmem::find(&self.rest()[2..], b"*/");
                self.source.damaged |= end.is_none();
                self.skip_to(end.map_or(self.text.len(), |it| self.at + it + 4));
            }
            b'#' => self.directive(),
            b'"' | b'$' | b'@' => self.string_start(),
            b'\'' => self.character(),
            b'=' if self.peek(1) == b'>' => self.emit(ARROW, 2),
            b'=' if self.peek(1) == b'=' => self.emit(EQUALS, 2),
            b'!' if self.peek(1) == b'=' => self.emit(NOT_EQUALS, 2),
            b'<' | b'>' if self.peek(1) == b'=' => self.emit(OTHER, 2),
            b':' if self.peek(1) == b':' => self.emit(b'.', 2),
            b'\\' => {
                // An escape in an identifier, which would hide the name.
                self.source.damaged = true;
                self.at += 1;
            }
            _ => self.punctuation(byte),
        }
    }

    fn number(&mut self) {
        let start = self.at;
        while is_word_byte(self.peek(0)) || (self.peek(0) == b'.' && self.peek(1).is_ascii_digit())
        {
            self.at += 1;
        }
        self.source.numbers.text.push_str(&self.text[start..self.at]);
        let index = self.source.numbers.finish();
        self.source.tokens.push(Token::number(index));
    }

    fn word(&mut self) {
        let start = self.at;
        self.at += usize::from(self.peek(0) == b'@');
        loop {
            self.at += self.rest().iter().take_while(|&&it| is_word_byte(it)).count();
            if self.peek(0) < 128 {
                break;
            }
            let Some(next) = self.text[self.at..].chars().next() else {
                break;
            };
            if !is_word_char(next) {
                if self.at == start {
                    self.at += next.len_utf8();
                    return;
                }
                break;
            }
            self.at += next.len_utf8();
        }
        let mut word = &self.text[start..self.at];
        if let Some(bare) = word.strip_prefix('@') {
            word = if DECLARING_KEYWORDS.contains(&bare) { word } else { bare };
        }
        let pool = &mut self.source.words;
        let index = *self.words.entry(word).or_insert_with(|| {
            pool.text.push_str(word);
            pool.finish()
        });
        self.source.tokens.push(Token::word(index));
    }
}
