//! Keeps the forge's tokens away from the commands that we start.
//!
//! A pull request can edit the config, and with it the commands. The token with which we comment
//! and push must therefore not be in their environment.

use std::ffi::OsString;

use bstr::ByteSlice;

/// The variables in which GitHub, GitLab and their tools keep a token that may write.
const TOKEN_VARIABLES: &[&str] = &[
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITLAB_TOKEN",
    "GITLAB_ACCESS_TOKEN",
    "GL_TOKEN",
    "INPUT_TOKEN",
    "INPUT_GITHUB_TOKEN",
    "INPUT_GITHUB-TOKEN",
];

/// A shorter value is a placeholder such as `none`. It may occur in `PATH` by chance, so other
/// variables are not searched for it.
const SHORTEST_REAL_TOKEN: usize = 12;

/// The names to take out of `environment`: the token variables, and any other variable whose value
/// contains one of the tokens, such as a remote's URL.
pub fn variables_to_remove(environment: &[(OsString, OsString)]) -> Vec<&OsString> {
    let tokens: Vec<&[u8]> = environment
        .iter()
        .filter(|(name, _)| is_token_variable(name))
        .map(|(_, value)| value.as_encoded_bytes().trim_ascii())
        .filter(|token| token.len() >= SHORTEST_REAL_TOKEN)
        .collect();
    environment
        .iter()
        .filter(|(name, value)| is_token_variable(name) || contains_any(value, &tokens))
        .map(|(name, _)| name)
        .collect()
}

fn is_token_variable(name: &OsString) -> bool {
    TOKEN_VARIABLES.iter().any(|known| name.eq_ignore_ascii_case(known))
}

fn contains_any(value: &OsString, tokens: &[&[u8]]) -> bool {
    tokens.iter().any(|token| value.as_encoded_bytes().contains_str(token))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_a_token_are_removed_with_it() {
        let variables = [
            ("GITHUB_TOKEN", "made-up-token-value\n"),
            ("GITLAB_TOKEN", "bin"),
            ("REMOTE", "https://x:made-up-token-value@example.invalid"),
            ("PATH", "/bin"),
        ];
        let variables = variables.map(|(name, value)| (name.into(), value.into()));
        let removed = variables_to_remove(&variables);
        assert_eq!(removed, ["GITHUB_TOKEN", "GITLAB_TOKEN", "REMOTE"]);
    }
}
