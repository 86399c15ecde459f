//! The regular expressions of `-testFilter`.
//!
//! The Test Framework runs a test if a pattern matches its full name, or the name of a suite above
//! it. The suites above `Game.Tests.SwordTests.Cuts` are its fixture `Game.Tests.SwordTests`, the
//! namespaces `Game.Tests` and `Game`, and the assembly, which is named `Game.Tests.dll`.
//!
//! No pattern holds a space, a quote or a shell's wildcard, because game-ci could not pass it.

use std::collections::{BTreeMap, BTreeSet};

/// Ends a fixture's name. The suite of a parameterised or generic fixture goes on with `(` or `<`.
///
/// A `.` must not end it: the pattern for a class `Inventory` would then match the suite
/// `Inventory.Tests.dll`, and with it the whole assembly.
pub const END_OF_FIXTURE: &str = r"($|\(|<)";

/// Old versions of the Test Framework name an assembly's suite by its whole path.
const START_OF_FILE_NAME: &str = r"(^|/|\x5c)";

/// Patterns that match exactly these fixtures, one for each namespace. With `!` before each, they
/// exclude them.
pub fn fixture_patterns<'a>(fixtures: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut namespaces: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for fixture in fixtures {
        let (namespace, class) = fixture.split_at(fixture.rfind('.').map_or(0, |dot| dot + 1));
        namespaces.entry(namespace).or_default().insert(escape(class));
    }
    let pattern = |(namespace, classes): (&str, BTreeSet<String>)| {
        let classes: Vec<String> = classes.into_iter().collect();
        format!("^{}({}){END_OF_FIXTURE}", escape(namespace), classes.join("|"))
    };
    namespaces.into_iter().map(pattern).collect()
}

/// The pattern for all of one assembly.
pub fn assembly(name: &str) -> String {
    format!(r"{START_OF_FILE_NAME}{}\.dll$", escape(name))
}

/// The pattern for all of the assemblies whose names match `glob`. `None` if the glob has other
/// wildcards than `*` and `?`.
pub fn assemblies_matching(glob: &str) -> Option<String> {
    let translate = |c: char| match c {
        '[' | '{' => None,
        '*' => Some(".{0,}".to_owned()),
        '?' => Some(".".to_owned()),
        _ => Some(escape(c.encode_utf8(&mut [0; 4]))),
    };
    let name: String = glob.chars().map(translate).collect::<Option<_>>()?;
    Some(format!(r"{START_OF_FILE_NAME}{name}\.dll$"))
}

/// The pattern for one test case.
pub fn test(full_name: &str) -> String {
    format!("^{}$", escape(full_name))
}

pub fn escape(name: &str) -> String {
    let mut escaped = String::with_capacity(name.len());
    for unit in name.encode_utf16() {
        match u8::try_from(unit).map(char::from) {
            Ok(c) if c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | ',') => escaped.push(c),
            Ok(c @ ('.' | '+' | '(' | ')')) => escaped.extend(['\\', c]),
            _ => escaped.push_str(&format!("\\u{unit:04x}")),
        }
    }
    escaped
}
