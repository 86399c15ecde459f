//! The only writer to standard output and standard error.
//!
//! A CI runner obeys lines in its log such as `::add-mask::`, and we print text that a pull request
//! controls, such as test names. So everything passes through [`inert`], which defuses such lines,
//! and through [`redact`], which hides tokens.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::error::{Code, Error, Result};

pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();

static SECRETS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Keeps `secret` out of everything that is printed or passed through [`redact`] from now on.
pub fn hide_secret(secret: &str) {
    // A very short value is a placeholder, and hiding it would garble ordinary words.
    if secret.len() >= 6 {
        let mut secrets = SECRETS.lock().unwrap_or_else(PoisonError::into_inner);
        secrets.push(secret.to_owned());
    }
}

/// `text` with every secret that [`hide_secret`] was given replaced by `***`.
pub fn redact(text: &str) -> String {
    let secrets = SECRETS.lock().unwrap_or_else(PoisonError::into_inner);
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
}

/// Whether `c` changes the direction of the text after it. One of these in a test's name would
/// reverse the rest of our sentence, figures included.
pub fn changes_direction(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with no control characters, and nothing that a runner would take for a command:
/// no line that starts with `::`, and no `##[`.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for line in text.replace("\r\n", "\n").split_inclusive('\n') {
        let line = line.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}");
        let line = line.replace(changes_direction, "\u{fffd}").replace("##[", "## [");
        if line.trim_start().starts_with("::") {
            safe.push_str(&line.replacen("::", "\\::", 1));
        } else {
            safe.push_str(&line);
        }
    }
    safe
}

/// Prints a result, and a newline.
pub fn out(text: &str) -> Result<()> {
    out_styled(Style::new(), text)
}

pub fn out_styled(style: Style, text: &str) -> Result<()> {
    let text = inert(&redact(text.strip_suffix('\n').unwrap_or(text)));
    finish(writeln!(anstream::stdout().lock(), "{style}{text}{style:#}"))
}

/// Prints the one document of `--json`.
pub fn json(document: &impl Serialize) -> Result<()> {
    // A runner obeys `##[` anywhere in its log. With the bracket as a JSON escape it does not, and
    // a JSON parser still reads the same string.
    out_verbatim(&to_json(document)?.replace("##[", "##\\u005b"))
}

/// Indented JSON that ends with a newline.
pub fn to_json(document: &impl Serialize) -> Result<String> {
    let text = serde_json::to_string_pretty(document)
        .map_err(|cause| Error::new(Code::Bug, "cannot encode JSON").caused_by(cause))?;
    Ok(redact(&text) + "\n")
}

/// Prints text that the caller has made safe, such as a completion script.
pub fn out_verbatim(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    finish(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

/// Prints a line that the caller has made safe to standard error, such as an annotation.
pub fn note_verbatim(line: &str) {
    // With standard error gone there is nowhere left to complain.
    let _ = writeln!(io::stderr().lock(), "{}", redact(line));
}

/// Progress, on standard error.
pub fn note(text: &str) {
    note_verbatim(&inert(text));
}

pub fn warn(text: &str) {
    labelled(YELLOW, "warning", text);
}

pub fn warn_each(warnings: &[String]) {
    warnings.iter().for_each(|warning| warn(warning));
}

pub fn error(error: &Error, verbose: bool) {
    let mut text = error.to_string();
    for cause in error.causes().take(if verbose { usize::MAX } else { 1 }) {
        text.push_str(&format!("\n  cause: {cause}"));
    }
    text.push_str(&format!("\n  next: {}", error.hint()));
    labelled(RED, &format!("error[{}]", error.code().name()), &text);
}

fn labelled(style: Style, label: &str, text: &str) {
    let text = inert(&redact(text));
    let _ = writeln!(anstream::stderr().lock(), "{style}{label}{style:#}: {text}");
}

fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        // The output was piped into a program such as `head`, which has read enough. That is no error.
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(|cause| Error::write("standard output".as_ref(), cause)),
    }
}
