//! Finds Unity's and playcal-ci's command lines in a job's shell commands.
//!
//! This is no shell parser. It looks for the few options that matter, and gives up on a value that
//! depends on a variable which the workflow does not set.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{ConfigArgument, PlaycalCommand, PlaycalStep, TestStep};
use crate::affected::Mode;
use crate::files::paths;
use crate::pipeline::setup::lookup::fixed_folder;

/// The ways in which a script names the folder that the job starts in.
const WORKSPACE: [&str; 4] = ["$GITHUB_WORKSPACE", "$CI_PROJECT_DIR", "$PWD", "$(pwd)"];

/// The variables that a workflow sets. One that a matrix sets has several values.
#[derive(Clone, Debug, Default)]
pub struct Variables(BTreeMap<String, Vec<String>>);

impl Variables {
    pub fn set(&mut self, name: &str, values: Vec<String>) {
        self.0.insert(name.to_owned(), values);
    }

    pub fn values(&self, name: &str) -> Option<&[String]> {
        self.0.get(name).map(Vec::as_slice)
    }

    /// `text` with each `$NAME` filled in that has exactly one value. `${NAME}` becomes `$NAME`.
    pub fn fill(&self, text: &str) -> String {
        let mut parts = text.split('$');
        let mut filled = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (name, rest) = split_variable_name(part);
            match self.values(name) {
                Some([only]) => filled.push_str(only),
                _ => filled.push_str(&format!("${name}")),
            }
            filled.push_str(rest);
        }
        filled
    }

    /// Everything that `word` can be, if it is plain text or one known variable.
    fn possible_values(&self, word: &str) -> Option<Vec<String>> {
        match word.strip_prefix('$') {
            Some(name) => self.values(name).map(<[String]>::to_vec),
            None => Some(vec![word.to_owned()]),
        }
    }
}

/// Splits the text after a `$` into the variable's name and what follows it.
fn split_variable_name(text: &str) -> (&str, &str) {
    let braced = text.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    braced.unwrap_or_else(|| {
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
        text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()))
    })
}

/// The step that `commands` amount to, if they run Unity's tests. `project` is the project's folder.
pub fn test_step(
    commands: &str,
    variables: &Variables,
    project: &str,
    number: usize,
) -> Option<TestStep> {
    let commands = variables.fill(&without_comments(commands));
    if !commands.to_ascii_lowercase().contains("-runtests") {
        return None;
    }
    let platforms = options(&commands, "-testPlatform");
    let names: Option<Vec<_>> =
        platforms.iter().map(|it| variables.possible_values(it.value)).collect();
    let mut results: Vec<_> = options(&commands, "-testResults")
        .iter()
        .map(|it| results_glob(it.value, project))
        .collect();
    results.dedup();
    Some(TestStep {
        number,
        // With no `-testPlatform`, the mode comes from somewhere that we cannot see.
        modes: names.filter(|names| !names.is_empty()).and_then(|names| modes(&names.concat())),
        mode_expression: None,
        categories: categories(&commands),
        results: match &results[..] {
            [] | [_] => results.pop().flatten(),
            _ => results
                .into_iter()
                .collect::<Option<Vec<_>>>()
                .map(|all| format!("{{{}}}", all.join(","))),
        },
        condition: None,
        game_ci: None,
    })
}

/// The modes that values of `-testPlatform` or of game-ci's `testMode` stand for.
pub fn modes(names: &[String]) -> Option<Vec<Mode>> {
    let mut modes = Vec::new();
    for name in names {
        match name.to_ascii_lowercase().as_str() {
            "editmode" => modes.push(Mode::EditMode),
            "all" => modes.extend(Mode::BOTH),
            unknown if unknown.contains('$') => return None,
            // Any other name is a platform, on which the PlayMode tests run in a player.
            _ => modes.push(Mode::PlayMode),
        }
    }
    Some(Mode::BOTH.into_iter().filter(|mode| modes.contains(mode)).collect())
}

/// The entries of `-testCategory`, unless they depend on a variable.
pub fn categories(arguments: &str) -> Vec<String> {
    let found = options(arguments, "-testCategory");
    let list = found.first().map(|it| it.value).filter(|list| !list.contains('$'));
    let entries = list.unwrap_or_default().split(';').map(|entry| entry.trim().replace('\\', ""));
    entries.filter(|entry| !entry.is_empty()).collect()
}

pub fn without_categories(arguments: &str) -> String {
    let mut rest = arguments.to_owned();
    if !categories(arguments).is_empty() {
        for found in options(arguments, "-testCategory").into_iter().rev() {
            rest.replace_range(found.span, "");
        }
    }
    rest.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each line of `commands` that starts playcal-ci. `folder` is the one that they run in.
pub fn playcal_steps(commands: &str, variables: &Variables, folder: &str) -> Vec<PlaycalStep> {
    let commands = variables.fill(&without_comments(commands)).replace("\\\n", " ");
    let step = |line: &str| {
        let mut words = line.split_whitespace();
        words.next().filter(|program| program.rsplit('/').next() == Some("playcal-ci"))?;
        let first = words.next();
        // With flags alone, `ci` runs.
        let name = first.filter(|word| !word.starts_with('-') || *word == "--version");
        let command = PlaycalCommand::named(name.unwrap_or("ci"))?;
        let config = match options(line, "--config").first() {
            // After a `cd` we do not know where a path starts.
            _ if changes_folder(&commands) => ConfigArgument::Unknown,
            found => ConfigArgument::of(found.map(|it| it.value)),
        };
        Some(PlaycalStep {
            id: None,
            command,
            config,
            folder: folder.to_owned(),
            takes_plan: !options(line, "--plan").is_empty(),
        })
    };
    commands.lines().filter_map(step).collect()
}

/// Where `commands` have the recorder package write its samples, as far as that can be told.
pub fn recordings(commands: &str, variables: &Variables) -> Vec<String> {
    const DEFAULT_FOLDER: &str = "perf";
    let commands = variables.fill(&without_comments(commands));
    if options(&commands, "-playcal-scenes").is_empty() || changes_folder(&commands) {
        return Vec::new();
    }
    let named = options(&commands, "-playcal-out");
    if named.is_empty() {
        return vec![DEFAULT_FOLDER.to_owned()];
    }
    named.iter().filter_map(|it| Some(fixed_folder(&results_glob(it.value, "")?))).collect()
}

/// An artifact's `path` up to its first wildcard, from the workspace. `None` if only a run would tell.
pub fn artifact_folder(path: &str) -> Option<String> {
    let is_known = !path.contains(['$', ':']) && !path.starts_with(['/', '~']);
    paths::resolve("", &fixed_folder(&path.replace('\\', "/"))).filter(|_| is_known)
}

/// Whether `commands` are certain to write no file. Only a few commands that merely print are known.
pub fn only_prints(commands: &str) -> bool {
    const KEYWORDS: [&str; 5] = ["if", "then", "elif", "else", "fi"];
    let commands = without_comments(commands).replace(">> \"$GITHUB_OUTPUT\"", "");
    let prints = |command: &str| {
        let words: Vec<&str> =
            command.split_whitespace().skip_while(|it| KEYWORDS.contains(it)).collect();
        match words[..] {
            [] | ["echo" | "cut" | "ls" | "[" | "exit", ..] | ["git", "ls-remote", ..] => true,
            // What is left of `name=$(command)` before the bracket.
            [assignment] => assignment.ends_with("=$"),
            _ => false,
        }
    };
    !commands.contains(['>', '`']) && commands.split(['\n', ';', '|', '&', '(', ')']).all(prints)
}

fn changes_folder(commands: &str) -> bool {
    commands.split_whitespace().any(|word| word == "cd")
}

/// The script files that `commands` name, from the repository's root.
pub fn called_files(commands: &str) -> Vec<String> {
    let words = commands.split_whitespace().map(|word| word.trim_matches(['"', '\'', ';']));
    let scripts =
        words.filter(|word| [".sh", ".ps1", ".bat", ".cmd"].iter().any(|it| word.ends_with(it)));
    let mut files: Vec<String> = scripts.filter_map(|word| paths::resolve("", word)).collect();
    files.dedup();
    files
}

fn without_comments(commands: &str) -> String {
    let lines = commands.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.collect::<Vec<_>>().join("\n")
}

/// A glob, from the workspace, for the file that Unity writes when given `-testResults PATH`.
fn results_glob(path: &str, project: &str) -> Option<String> {
    let path = path.replace(['"', '\''], "").replace('\\', "/");
    let (folder, rest) = match WORKSPACE.iter().find_map(|prefix| path.strip_prefix(prefix)) {
        Some(rest) => ("", rest),
        // An absolute path, or one below a folder that only a run would tell.
        None if path.starts_with(['/', '$', '~']) || path.contains(':') => return None,
        // Unity takes a relative path from the project's folder.
        None => (project, path.as_str()),
    };
    let mut parts = rest.split('$');
    let start = parts.next()?.to_owned();
    let glob = parts.fold(start, |glob, part| format!("{glob}*{}", split_variable_name(part).1));
    paths::resolve(folder, &glob)
}

struct FoundOption<'a> {
    /// Without the quotes around it.
    value: &'a str,
    /// Where the option and its value stand in the text.
    span: Range<usize>,
}

/// Each use of the option `name` in `text`. Letter case is ignored, as Unity ignores it.
fn options<'a>(text: &'a str, name: &str) -> Vec<FoundOption<'a>> {
    let (lower, name) = (text.to_ascii_lowercase(), name.to_ascii_lowercase());
    let found = |start: usize| {
        let starts_word = text[..start].chars().next_back().is_none_or(char::is_whitespace);
        let after =
            text[start + name.len()..].strip_prefix([' ', '\t', '=']).filter(|_| starts_word)?;
        let word = first_word(after.trim_start());
        let end = text.len() - after.trim_start().len() + word.len();
        Some(FoundOption { value: word.trim_matches(['"', '\'']), span: start..end })
    };
    lower.match_indices(&name).filter_map(|(start, _)| found(start)).collect()
}

/// The text up to the first space that is outside quotes.
fn first_word(text: &str) -> &str {
    let mut open_quote = None;
    for (index, c) in text.char_indices() {
        match (open_quote, c) {
            (None, '"' | '\'') => open_quote = Some(c),
            (Some(quote), _) if quote == c => open_quote = None,
            (None, _) if c.is_whitespace() => return &text[..index],
            _ => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unity_command_line_gives_its_modes_categories_and_results() {
        let mut variables = Variables::default();
        variables.set("MODE", vec!["playmode".to_owned(), "EditMode".to_owned()]);
        variables.set("SKIP", vec!["!Slow Tests".to_owned()]);
        let commands = "# Unity -runTests -testPlatform Android\nUnity -runTests -testplatform ${MODE} \\\n  \
            -testCategory \"$SKIP;!Net\" -testResults \"$PWD/out/$MODE-results.xml\"";
        let step = test_step(commands, &variables, "Game", 1).unwrap();
        assert_eq!(step.modes, Some(Mode::BOTH.to_vec()));
        assert_eq!(step.categories, ["!Slow Tests", "!Net"]);
        assert_eq!(step.results.as_deref(), Some("out/*-results.xml"));

        let step =
            test_step("Unity -runTests -testPlatform $1 -testResults r.xml", &variables, "Game", 1);
        let step = step.unwrap();
        assert_eq!((step.modes, step.results.as_deref()), (None, Some("Game/r.xml")));
        assert!(test_step("Unity -quit -executeMethod Build", &variables, "", 1).is_none());
    }

    #[test]
    fn a_script_that_may_write_a_file_does_not_only_print() {
        assert!(only_prints(
            "a=$(git ls-remote origin | cut -f 1)\nif [ $a ]; then echo a=1 >> \"$GITHUB_OUTPUT\"; fi"
        ));
        for commands in [
            "echo a > b",
            "echo $(./record)",
            "echo `./record`",
            "ls && mv a b",
            "A=1 ./record",
            "$TOOL",
        ] {
            assert!(!only_prints(commands), "{commands}");
        }
    }

    #[test]
    fn only_the_categories_are_taken_out_of_the_arguments() {
        assert_eq!(without_categories("-a 1 -testCategory '!A;!B' -b"), "-a 1 -b");
        assert_eq!(without_categories("-testCategory $WHICH"), "-testCategory $WHICH");
    }
}
