//! The compiler's errors: `PATH(LINE,COLUMN): error CODE: MESSAGE`.

use std::fmt;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use super::PROJECT_FOLDERS;
use super::lines::text_of;
use super::private::PrivateData;

/// Further errors are dropped. By then the first ones have long shown what is wrong.
pub const MAX_ERRORS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CompileError {
    /// From the Unity project's folder, with `/`. Empty for an error that names no file.
    pub file: String,
    /// Counted from 1, and 0 where the compiler gives none.
    pub line: u32,
    pub column: u32,
    /// Such as `CS0103`. Empty for an error of a shader or an IL post-processor.
    pub code: String,
    pub message: String,
}

impl CompileError {
    /// Whether the file belongs to a package that Unity downloaded, and so is not in the repository.
    pub fn is_in_downloaded_package(&self) -> bool {
        self.file.starts_with("Library/PackageCache/")
    }

    /// The code and the message, as the compiler prints them.
    pub fn text(&self) -> String {
        match self.code.as_str() {
            "" => self.message.clone(),
            code => format!("{code}: {}", self.message),
        }
    }

    fn parse(line: &str) -> Option<Self> {
        let Some((place, text)) = line.split_once("): error ") else {
            // An error of the compile as a whole, such as a source file that is missing.
            let (code, message) = split_code(line.strip_prefix("error ")?);
            return Some(Self { file: String::new(), line: 0, column: 0, code, message });
        };
        let (path, position) = place.rsplit_once('(')?;
        let mut numbers = position.split(',').map(|number| number.trim().parse::<u32>());
        let (line, column) = (numbers.next()?.ok()?, numbers.next().unwrap_or(Ok(0)).ok()?);
        let (code, message) = split_code(text);
        // A native compiler's errors have the same shape. They are a build's problem, not a script's.
        let is_csharp = path.ends_with(".cs") || path.is_empty() || code.starts_with("CS");
        is_csharp.then(|| Self { file: normalised(path), line, column, code, message })
    }

    /// From `Shader error in 'NAME': MESSAGE at PATH(LINE) (on d3d11)`, if it names a file.
    pub(super) fn of_shader(text: &str) -> Option<Self> {
        let text = text.rsplit_once(" (on ").map_or(text, |(before, _)| before);
        let (message, place) = text.rsplit_once(" at ")?;
        let (path, line) = place.strip_suffix(')')?.rsplit_once('(')?;
        Some(Self {
            file: normalised(path),
            line: line.parse().ok()?,
            column: 0,
            code: String::new(),
            message: message.to_owned(),
        })
    }

    pub(super) fn without_private_data(self, private: &PrivateData) -> Self {
        Self {
            file: private.remove_from_path(&self.file),
            message: private.remove_from(&self.message),
            ..self
        }
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.file.as_str() {
            "" => f.write_str(&self.text()),
            file => write!(f, "{file}:{}: {}", self.line, self.text()),
        }
    }
}

/// Splits `CS0103: The name...`. Analyzers have codes of their own, such as `UNT0001`.
fn split_code(text: &str) -> (String, String) {
    let is_code = |word: &str| {
        word.ends_with(|c: char| c.is_ascii_digit())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    match text.split_once(':') {
        Some((code, message)) if is_code(code) => (code.to_owned(), message.trim().to_owned()),
        _ => (String::new(), text.trim().to_owned()),
    }
}

/// `path` with `/`, and without the words that a wrapper script has put before it.
fn normalised(path: &str) -> String {
    let path = path.trim().replace('\\', "/");
    let path = path.trim_start_matches("./");
    let starts = PROJECT_FOLDERS.iter().filter_map(|folder| path.find(folder));
    match starts.min().map(|start| path.split_at(start)) {
        Some((prefix, rest)) if prefix.ends_with([' ', '\t']) && !prefix.contains('/') => {
            rest.to_owned()
        }
        _ => path.to_owned(),
    }
}

/// The distinct errors of one compile, in order. Unity prints each up to three times.
#[derive(Default)]
pub struct ErrorList {
    errors: Vec<CompileError>,
    /// Hashes of the lines that were added, so that a repeated line is not parsed again.
    seen_lines: FxHashSet<u64>,
}

impl ErrorList {
    pub fn add_line(&mut self, line: &[u8]) {
        let is_full = self.seen_lines.len() >= MAX_ERRORS * 4 || self.errors.len() >= MAX_ERRORS;
        // Unity also repeats errors inside the JSON of its `##utp:` lines.
        if is_full || line.starts_with(b"##") {
            return;
        }
        if self.seen_lines.insert(FxBuildHasher.hash_one(line)) {
            let error = CompileError::parse(&text_of(line));
            self.errors.extend(error.filter(|error| !self.errors.contains(error)));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.errors.is_empty()
    }

    /// Errors that name no file mostly follow from those that do, as when an assembly's dependency
    /// was not built. They are returned only if there are no others.
    pub fn into_errors(mut self) -> Vec<CompileError> {
        if self.errors.iter().any(|error| !error.file.is_empty()) {
            self.errors.retain(|error| !error.file.is_empty());
        }
        self.errors
    }
}
