//! Character and string literals, with the expressions inside interpolated strings.

use super::Lexer;
use crate::unity::csharp::source::{OTHER, Token};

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
pub struct Hole {
    quoting: Quoting,
    brackets: usize,
}

impl Lexer<'_> {
    /// Punctuation may end the expression in an interpolated string, and then the string goes on.
    pub(super) fn punctuation(&mut self, byte: u8) {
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

    pub(super) fn character(&mut self) {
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

    pub(super) fn string_start(&mut self) {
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
}
