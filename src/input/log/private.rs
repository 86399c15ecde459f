//! Removes serial numbers, tokens, passwords and user names from text that will be quoted.
//!
//! A report is posted where more people can read it than can read the job's log, so this works in
//! two ways. It hides the values that the log itself shows to be private, such as the word after
//! `-password`. And it hides whatever has the shape of one: a home folder, an e-mail address, the
//! credentials in a URL, a serial number or a long random word.

use std::collections::BTreeSet;

use bstr::ByteSlice;

use super::PROJECT_FOLDERS;
use super::lines::text_of;

const HIDDEN: &str = "***";
/// Bounds the memory for a log that names a new value on every line.
const MAX_LEARNED: usize = 64;
/// Hiding a shorter value would garble ordinary words.
const SHORTEST_LEARNED: usize = 3;
/// Parts of the name of a flag or a key whose value is private.
const PRIVATE_KEYS: [&str; 9] =
    ["pass", "serial", "token", "secret", "username", "email", "apikey", "api_key", "sessionid"];
/// How well-known kinds of token start.
const TOKEN_STARTS: [&str; 9] =
    ["ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "npm_", "eyJ", "AKIA"];
/// Accounts that name no person, and are also ordinary words in code and in messages.
const SHARED_ACCOUNTS: [&str; 8] =
    ["root", "runner", "user", "unity", "build", "builder", "player", "shared"];
/// The folders that hold people's home folders, in lower case.
const HOME_PARENTS: [&str; 3] = ["users", "home", "documents and settings"];

/// `text` without anything that has the shape of private data. For text that is not from a log.
pub fn without_private_data(text: &str) -> String {
    PrivateData::default().remove_from(text)
}

/// The private values that one log has shown.
#[derive(Default)]
pub struct PrivateData {
    secrets: BTreeSet<String>,
    user_names: BTreeSet<String>,
    /// With `/`, also at its end.
    project_folder: Option<String>,
    /// Whether the previous word of the command line was a flag such as `-password`.
    next_argument_is_private: bool,
}

impl PrivateData {
    /// Takes one word of Unity's command line.
    pub fn learn_from_argument(&mut self, word: &[u8]) {
        if std::mem::take(&mut self.next_argument_is_private) && !word.starts_with(b"-") {
            remember(&mut self.secrets, &text_of(word));
        } else if word.starts_with(b"-") {
            self.next_argument_is_private = is_private_key(&word.to_str_lossy());
        }
    }

    pub fn learn_project_folder(&mut self, folder: &str) {
        let folder = format!("{}/", folder.replace('\\', "/").trim_end_matches('/'));
        if let Some((start, end)) = home_folder_name(&folder, 0) {
            self.learn_user_name(&folder[start..end]);
        }
        self.project_folder = Some(folder).filter(|folder| folder.len() > 1);
    }

    /// The licensing client's channel is named after the user, and it prints the serial number.
    pub fn learn_from_licensing(&mut self, line: &[u8]) {
        if let Some((_, channel)) = line.split_once_str("LicenseClient-") {
            let channel = text_of(channel);
            let name = channel.split(['"', ' ']).next().unwrap_or_default();
            let name = name.trim_end_matches("-notifications");
            self.learn_user_name(
                name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
                    .strip_suffix('-')
                    .unwrap_or(name),
            );
        } else if let Some((_, serial)) = line.split_once_str("Serial number assigned to:") {
            remember(&mut self.secrets, text_of(serial).trim_matches('"'));
        }
    }

    fn learn_user_name(&mut self, name: &str) {
        if !SHARED_ACCOUNTS.iter().any(|shared| shared.eq_ignore_ascii_case(name)) {
            remember(&mut self.user_names, name);
        }
    }

    /// For a path with `/`. One inside the project becomes relative, and is otherwise left as it is:
    /// whoever reads the report can read the repository's file names too.
    pub fn remove_from_path(&self, path: &str) -> String {
        let inside = self.project_folder.as_deref().and_then(|folder| path.strip_prefix(folder));
        let path = inside.unwrap_or(path);
        let is_in_project = PROJECT_FOLDERS.iter().any(|it| path.starts_with(it));
        if is_in_project { path.to_owned() } else { self.remove_from(path) }
    }

    pub fn remove_from(&self, text: &str) -> String {
        let mut text = text.to_owned();
        if let Some(folder) = &self.project_folder {
            text = text.replace(folder, "").replace(&folder.replace('/', "\\"), "");
        }
        // In reverse order, so that a secret goes before a shorter one that it starts with.
        for secret in self.secrets.iter().rev() {
            text = text.replace(secret, HIDDEN);
        }
        text = without_private_words(&without_home_folders(&text));
        self.user_names.iter().fold(text, |text, name| without_whole_word(&text, name))
    }
}

fn remember(values: &mut BTreeSet<String>, value: &str) {
    if value.len() >= SHORTEST_LEARNED && values.len() < MAX_LEARNED && !values.contains(value) {
        values.insert(value.to_owned());
    }
}

fn is_private_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    let is_name = key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    // `Passed: 3` and `Serialization: failed` are ordinary text.
    let key = key.trim_end_matches("word").trim_end_matches("phrase").trim_end_matches("number");
    is_name && PRIVATE_KEYS.iter().any(|private| key.ends_with(private))
}

fn without_whole_word(text: &str, word: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !text[..start].ends_with(char::is_alphanumeric)
            && !text[end..].starts_with(char::is_alphanumeric)
        {
            result.extend([&text[copied..start], HIDDEN]);
            copied = end;
        }
    }
    result + &text[copied..]
}

fn without_home_folders(text: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    while let Some((start, end)) = home_folder_name(text, copied) {
        result.extend([&text[copied..start], HIDDEN]);
        copied = end;
    }
    result + &text[copied..]
}

/// Where the user's name starts and ends in the next path, after `from`, such as `C:\Users\NAME`.
fn home_folder_name(text: &str, from: usize) -> Option<(usize, usize)> {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    text[from..].match_indices(SEPARATORS).find_map(|(offset, _)| {
        let (before, after) = (&text[..from + offset], &text[from + offset + 1..]);
        let parent = after.split(SEPARATORS).next()?;
        if !HOME_PARENTS.iter().any(|it| it.eq_ignore_ascii_case(parent))
            || !is_outside_project(before)
        {
            return None;
        }
        let rest = after[parent.len()..].trim_start_matches(SEPARATORS);
        // A name may hold spaces, but only a separator after it shows where such a name ends.
        let up_to_mark = rest.split(|c: char| "/\\'\"`:;,()\n".contains(c)).next()?;
        let is_folder = rest[up_to_mark.len()..].starts_with(SEPARATORS);
        let name = if is_folder { up_to_mark } else { up_to_mark.split(' ').next()? };
        let start = text.len() - rest.len();
        (!name.is_empty()).then_some((start, start + name.len()))
    })
}

/// Whether the path that `before` ends with is absolute, unlike `Assets/UI` in `Assets/UI/Home/A.cs`.
fn is_outside_project(before: &str) -> bool {
    let path = before.rsplit(|c: char| c.is_whitespace() || "'\"`(=[".contains(c)).next();
    let path = path.unwrap_or_default();
    let is_absolute = path.is_empty() || path.starts_with(['/', '\\', '.']) || path.contains(':');
    is_absolute && !path.contains("Assets") && !path.contains("Packages")
}

/// Hides each word that is private by its own shape, or by the word before it.
fn without_private_words(text: &str) -> String {
    let is_separator = |c: char| c.is_whitespace() || "'\"`()[]{}<>,;".contains(c);
    let mut result = String::with_capacity(text.len());
    let mut previous = "";
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        if word.is_empty() || word == ":" || word == "=" {
            result.push_str(piece);
        } else {
            let shown = if announces_secret(previous) {
                HIDDEN.to_owned()
            } else {
                word_without_secret(word)
            };
            result.extend([&shown, &piece[word.len()..]]);
            previous = word;
        }
        if piece.ends_with('\n') {
            previous = "";
        }
    }
    result
}

/// Whether `word` is such as `-password`, `token:` or `Bearer`.
fn announces_secret(word: &str) -> bool {
    match word.strip_suffix([':', '=']) {
        Some(key) => is_private_key(key),
        None => word == "Bearer" || (word.starts_with('-') && is_private_key(word)),
    }
}

fn word_without_secret(word: &str) -> String {
    if let Some((scheme, address)) = word.split_once("://") {
        let address = address.split('?').next().unwrap_or_default();
        let host_end = address.find('/').unwrap_or(address.len());
        let public = address[..host_end].rfind('@').map_or(address, |at| &address[at + 1..]);
        return format!("{scheme}://{}", without_random_parts(public));
    }
    match word.split_once(['=', ':']) {
        Some((key, value)) if !value.is_empty() && is_private_key(key) => {
            format!("{}{HIDDEN}", &word[..=key.len()])
        }
        _ if is_email_address(word) => HIDDEN.to_owned(),
        _ => without_random_parts(word),
    }
}

/// Not a package with its version, `com.unity.ugui@2.0.0`, nor a path such as `Art/Hero@Run.fbx`.
fn is_email_address(word: &str) -> bool {
    let Some((name, domain)) = word.trim_end_matches(['.', ':']).split_once('@') else {
        return false;
    };
    let top_level = domain.rsplit_once('.').map_or("", |(_, last)| last);
    !word.contains(['/', '\\'])
        && !name.is_empty()
        && top_level.len() >= 2
        && top_level.chars().all(|c| c.is_ascii_alphabetic())
}

fn without_random_parts(word: &str) -> String {
    let is_outside_token = |c: char| !c.is_ascii_alphanumeric() && !"-_+=".contains(c);
    let mut result = String::with_capacity(word.len());
    for piece in word.split_inclusive(is_outside_token) {
        let part = piece.trim_end_matches(is_outside_token);
        let is_private = has_serial_number(part) || is_token(part);
        result.extend([if is_private { HIDDEN } else { part }, &piece[part.len()..]]);
    }
    result
}

/// A serial number is two characters and five groups of four: `SC-ABCD-EFGH-JKLM-NPQR-STUV`.
fn has_serial_number(part: &str) -> bool {
    let is_group = |group: &&str| group.len() == 4 && !group.contains(char::is_lowercase);
    part.split('-').filter(is_group).count() >= 4 || part.contains("-UnityPers")
}

/// Whether `part` is long and random. A name from code changes between capitals, small letters and
/// digits once a word; a random text does so at about every second character.
fn is_token(part: &str) -> bool {
    const SHORTEST_TOKEN: usize = 20;
    if part.len() < SHORTEST_TOKEN {
        return false;
    }
    let kind = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let pairs = || part.as_bytes().windows(2);
    let changes = pairs().filter(|pair| kind(pair[0]) != kind(pair[1])).count();
    let numbers =
        pairs().filter(|pair| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit()).count();
    TOKEN_STARTS.iter().any(|start| part.starts_with(start))
        || numbers >= 4
        || (numbers >= 1 && changes * 2 >= part.len())
}
