//! Edits a shipped YAML file line by line, so that its comments and layout reach the user.

/// The text of one of our own files. The edits rely on its layout, and are not for users' files.
pub struct YamlText(Vec<String>);

impl YamlText {
    pub fn new(text: &str) -> Self {
        Self(text.lines().map(str::to_owned).collect())
    }

    pub fn into_string(self) -> String {
        self.0.into_iter().map(|line| line + "\n").collect()
    }

    /// Gives `value` to every line that sets `key`, and to one that is commented out.
    pub fn set(&mut self, key: &str, value: &str) {
        for line in &mut self.0 {
            let content = line.trim_start();
            if content.strip_prefix("# ").unwrap_or(content).starts_with(&format!("{key}: ")) {
                *line = format!("{}{key}: {value}", indent_of(line));
            }
        }
    }

    /// Replaces `old` by `new` wherever it stands.
    pub fn replace(&mut self, old: &str, new: &str) {
        self.replace_below("", old, new);
    }

    /// As [`Self::replace`], but only from the first line that starts with `start`.
    pub fn replace_below(&mut self, start: &str, old: &str, new: &str) {
        let from = self.position(start).unwrap_or(self.0.len());
        for line in &mut self.0[from..] {
            *line = line.replace(old, new);
        }
    }

    /// Removes every line that starts with `start`.
    pub fn remove_lines(&mut self, start: &str) {
        self.0.retain(|line| !line.trim_start().starts_with(start));
    }

    /// Removes the lines between two empty lines, one of which starts with `start`.
    pub fn remove_paragraph(&mut self, start: &str) {
        let Some(found) = self.position(start) else { return };
        let first = self.0[..found].iter().rposition(String::is_empty).unwrap_or(0);
        let length = self.0[found..].iter().take_while(|line| !line.is_empty()).count();
        self.0.drain(first..found + length);
    }

    /// Puts `lines` after every line that starts with `start`, indented like that line.
    pub fn insert_after_each(&mut self, start: &str, lines: &str) {
        for line in std::mem::take(&mut self.0) {
            let added = line.trim_start().starts_with(start).then(|| indented_like(&line, lines));
            self.0.push(line);
            self.0.extend(added.into_iter().flatten());
        }
    }

    /// Puts `lines` before the first line that starts with `start`, indented like that line.
    pub fn insert_before(&mut self, start: &str, lines: &str) {
        if let Some(found) = self.position(start) {
            let added = indented_like(&self.0[found], lines);
            self.0.splice(found..found, added);
        }
    }

    /// Everywhere in this type, "starts with" ignores a line's indentation.
    fn position(&self, start: &str) -> Option<usize> {
        self.0.iter().position(|line| line.trim_start().starts_with(start))
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn indented_like(model: &str, lines: &str) -> Vec<String> {
    lines.lines().map(|line| format!("{}{line}", indent_of(model))).collect()
}

/// `text` as a YAML string: bare if it cannot be read as anything else, and otherwise in quotes.
pub fn string(text: &str) -> String {
    const KEYWORDS: [&str; 7] = ["true", "false", "null", "yes", "no", "on", "off"];
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c))
        && !KEYWORDS.contains(&text.to_lowercase().as_str());
    // A JSON string is also a valid YAML string.
    if is_word || text == "." { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

/// A YAML list of strings, on one line.
pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| string(item.as_ref())).collect();
    format!("[{}]", items.join(", "))
}
