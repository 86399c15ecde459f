//! Path patterns as the config writes them.

use globset::{GlobBuilder, GlobMatcher};

/// A pattern over `/`-separated relative paths. `*` stays within a folder and `**` crosses them.
#[derive(Clone, Debug)]
pub struct Glob {
    text: String,
    matcher: GlobMatcher,
}

impl Glob {
    pub fn new(text: &str) -> Result<Self, String> {
        // People on Windows write backslashes, so they separate rather than escape.
        let text = text.replace('\\', "/");
        let text = text.trim_start_matches("./").trim_end_matches('/');
        if text.is_empty() {
            return Err("a pattern cannot be empty".to_owned());
        }
        let glob = GlobBuilder::new(text)
            .literal_separator(true)
            .build()
            .map_err(|error| format!("`{text}` is not a valid pattern: {}", error.kind()))?;
        Ok(Self { text: text.to_owned(), matcher: glob.compile_matcher() })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn matches(&self, path: &str) -> bool {
        self.matcher.is_match(path)
    }

    /// Whether the pattern matches `path` or a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        folders.chain([path]).any(|prefix| self.matches(prefix))
    }

    /// Splits `perf/**/*.json` into the folders without a wildcard, `perf/`, and the rest.
    pub(super) fn split(&self) -> (&str, &str) {
        match self.text.find(['*', '?', '[', '{']) {
            None => (&self.text, ""),
            Some(wildcard) => {
                let rest = self.text[..wildcard].rfind('/').map_or(0, |slash| slash + 1);
                self.text.split_at(rest)
            }
        }
    }
}
