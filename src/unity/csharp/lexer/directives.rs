//! `#if`, `#define` and their kin. The code of every branch is kept, since the defines are not known.

use super::Lexer;
use crate::unity::csharp::hash;
use crate::unity::csharp::source::{OTHER, Token};

/// An `#if` that has not ended.
pub struct Branch {
    /// Where the current `#else` or `#elif` began.
    alternative: Option<usize>,
}

/// Deeper `#if`s are not balanced, which keeps the work linear.
const MAX_BRANCH_DEPTH: usize = 32;

impl Lexer<'_> {
    pub(super) fn directive(&mut self) {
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
                self.defines = hash((self.defines, condition, name, expression));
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

    /// An `#else` often opens or closes the same bracket as its `#if` did. With both branches kept
    /// the brackets would not match, so the unmatched ones from `start` on are replaced.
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
