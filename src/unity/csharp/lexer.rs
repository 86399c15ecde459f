//! Turns the text of a script into tokens, in one pass and without recursion. Start at [`lex`].

use rustc_hash::FxHashMap;

use super::declarations::Fingerprint;
use super::source::{ARROW, EQUALS, NOT_EQUALS, OTHER, Source, Span, Token};

/// How a string ends and what is special in it.
#[derive(Clone, Copy)]
struct Quoting {
    verbatim: bool,
    /// Three or more for a raw string.
    quotes: usize,
    /// The braces that open a hole; none unless it is interpolated.
    dollars: usize,
}

/// An expression inside an interpolated string.
struct Hole {
    quoting: Quoting,
    brackets: usize,
}

/// An `#if` that has not ended.
struct Branch {
    /// Where the current `#else` or `#elif` began.
    alternative: Option<usize>,
}

/// Deeper `#if`s are not balanced, which keeps the work linear.
const MAX_BRANCH_DEPTH: usize = 32;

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
            // The mark stays on the words that would start a declaration.
            let keywords = [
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
            word = if keywords.contains(&bare) { word } else { bare };
        }
        let pool = &mut self.source.words;
        let index = *self.words.entry(word).or_insert_with(|| {
            pool.text.push_str(word);
            pool.finish()
        });
        self.source.tokens.push(Token::word(index));
    }

    fn punctuation(&mut self, byte: u8) {
        match (self.holes.last_mut(), byte) {
            (Some(hole), b'}' | b':') if hole.brackets == 0 => {
                let quoting = hole.quoting;
                self.holes.pop();
                // What follows a colon is a format, not code.
                let close = memchr::memchr(b'}', self.rest());
                self.skip_to(close.map_or(self.text.len(), |it| self.at + it));
                let braces =
                    self.rest().iter().take(quoting.dollars).take_while(|&&it| it == b'}').count();
                self.emit(b')', braces);
                self.emit(b'+', 0);
                return self.string_body(quoting);
            }
            (Some(hole), b'(' | b'[' | b'{') => hole.brackets += 1,
            (Some(hole), b')' | b']' | b'}') => hole.brackets = hole.brackets.saturating_sub(1),
            _ => {}
        }
        self.emit(byte, 1);
    }

    fn character(&mut self) {
        self.at += 1;
        if self.peek(0) == b'\\' {
            self.escape();
        } else if let Some(c) = self.text[self.at..].chars().next().filter(|&c| c != '\n') {
            self.source.strings.text.push(c);
            self.at += c.len_utf8();
        }
        self.source.damaged |= self.peek(0) != b'\'';
        self.at += usize::from(self.peek(0) == b'\'');
        self.finish_string();
    }

    fn string_start(&mut self) {
        let prefix = self.rest().iter().take_while(|it| b"$@".contains(it)).count();
        if self.peek(prefix) != b'"' {
            return if prefix == 1 && self.peek(0) == b'@' {
                self.word()
            } else {
                self.emit(OTHER, prefix)
            };
        }
        let verbatim = self.rest()[..prefix].contains(&b'@');
        self.at += prefix;
        let quotes = Some(self.run_of(b'"')).filter(|&run| run >= 3 && !verbatim).unwrap_or(1);
        self.at += quotes;
        let dollars = prefix - usize::from(verbatim);
        if dollars > 0 {
            self.emit(b'(', 0);
        }
        self.string_body(Quoting { verbatim, quotes, dollars });
    }

    /// Reads to the string's end or to its next hole.
    fn string_body(&mut self, quoting: Quoting) {
        let Quoting { verbatim, quotes, dollars } = quoting;
        let (raw, plain) = (quotes > 1, quotes == 1 && !verbatim);
        loop {
            let special = |&byte: &u8| match byte {
                b'"' => true,
                b'\\' | b'\n' => plain,
                b'{' | b'}' => dollars > 0,
                _ => false,
            };
            let length = self.rest().iter().position(special).unwrap_or(self.rest().len());
            self.take_text(length);
            let byte = self.peek(0);
            match byte {
                b'\\' => self.escape(),
                b'"' | b'{' | b'}' if raw => {
                    let run = self.run_of(byte);
                    if byte == b'"' && run >= quotes {
                        self.at += run;
                        break;
                    } else if byte == b'{' && run >= dollars {
                        self.take_text(run - dollars);
                        return self.open_hole(quoting, dollars);
                    }
                    self.take_text(run);
                }
                b'"' | b'{' | b'}' if self.peek(1) == byte && (verbatim || byte != b'"') => {
                    self.take_text(1);
                    self.at += 1;
                }
                b'{' => return self.open_hole(quoting, 1),
                b'}' => self.take_text(1),
                b'"' => {
                    self.at += 1;
                    break;
                }
                _ => {
                    self.source.damaged = true;
                    break;
                }
            }
        }
        self.finish_string();
        if dollars > 0 {
            self.emit(b')', 0);
        }
    }

    fn take_text(&mut self, length: usize) {
        self.source.strings.text.push_str(&self.text[self.at..self.at + length]);
        self.skip_to(self.at + length);
    }

    fn finish_string(&mut self) {
        let index = self.source.strings.finish();
        self.source.tokens.push(Token::string(index));
    }

    fn open_hole(&mut self, quoting: Quoting, braces: usize) {
        self.finish_string();
        self.emit(b'+', 0);
        self.emit(b'(', braces);
        self.holes.push(Hole { quoting, brackets: 0 });
    }

    fn escape(&mut self) {
        self.at += 1;
        let Some(letter) = self.text[self.at..].chars().next().filter(|&c| c != '\n') else {
            return;
        };
        self.at += letter.len_utf8();
        let c = match letter {
            'n' | 'r' => '\n',
            't' | '0' | 'a' | 'b' | 'f' | 'v' => ' ',
            'u' | 'x' | 'U' => {
                let most = if letter == 'U' { 8 } else { 4 };
                let digits =
                    self.rest().iter().take(most).take_while(|it| it.is_ascii_hexdigit()).count();
                self.at += digits;
                let code = u32::from_str_radix(&self.text[self.at - digits..self.at], 16).ok();
                code.and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            other => other,
        };
        self.source.strings.text.push(c);
    }

    fn directive(&mut self) {
        let end = self.line_end();
        let line = self.text[self.at + 1..end].trim_start();
        self.at = end;
        let (name, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_alphabetic).count());
        let expression = rest.split("//").next().unwrap_or(rest).trim();
        let at = self.source.len();
        match name {
            "if" => {
                self.branches.push(Branch { alternative: None });
                self.source.conditions.open(at, expression);
            }
            "else" | "elif" => {
                self.end_branch();
                self.branches.push(Branch { alternative: Some(at) });
                self.source
                    .conditions
                    .alternate(at, if name == "else" { "true" } else { expression });
            }
            "endif" => {
                self.end_branch();
                self.source.conditions.close(at);
            }
            "define" | "undef" => {
                let condition = self.source.conditions.current_fingerprint();
                self.defines = super::hash((self.defines, condition, name, expression));
            }
            _ => {}
        }
    }

    fn end_branch(&mut self) {
        let ended = self.branches.pop();
        self.source.damaged |= ended.is_none();
        if let Some(start) = ended.and_then(|it| it.alternative) {
            self.balance(start);
        }
    }

    /// An `#else` often opens or closes the same bracket as its `#if` did. Only the first counts.
    fn balance(&mut self, start: usize) {
        if self.branches.len() > MAX_BRANCH_DEPTH {
            return;
        }
        let (mut open, mut stray) = (Vec::new(), Vec::new());
        for at in start..self.source.len() {
            match self.source.punct(at) {
                b'(' | b'[' | b'{' => open.push(at),
                b')' | b']' | b'}' if open.pop().is_none() => stray.push(at),
                _ => {}
            }
        }
        for at in open.into_iter().chain(stray) {
            let code = if self.source.punct(at) == b'{' { b';' } else { OTHER };
            self.source.tokens[at] = Token::punct(code);
        }
    }
}
