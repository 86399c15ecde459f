//! GitHub and GitLab. The only user of HTTP, async and CI variables.

mod ci_run;
mod failure;
pub mod github;
pub mod gitlab;
mod http;
mod marker;
pub mod outputs;
mod retry;
pub mod sticky;
mod thread;
mod variables;

pub use ci_run::{CiRun, Event, Platform, PullRequest, Review, other_ci_system};
pub use outputs::Output;

/// Seeded strings made of everything that a runner or its files give a meaning to.
#[cfg(test)]
fn hostile_texts() -> impl Iterator<Item = String> {
    use rand::{Rng, SeedableRng};

    const PIECES: [&str; 32] = [
        "\n",
        "\r",
        "\r\n",
        " ",
        "\t",
        "\0",
        "\x1b[31m",
        "\u{85}",
        "\u{2028}",
        "::",
        "::error::",
        "##[",
        "#",
        "%",
        "%0A",
        "%25",
        ",",
        ":",
        "=",
        "<<",
        "END_",
        "END__",
        "last=",
        "$",
        "$HOME",
        "${",
        "|",
        "\"",
        "\\",
        "é",
        "Game.Tests",
        "x",
    ];
    let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(3);
    (0..3000).map(move |round| {
        (0..round % 9)
            .map(|_| PIECES[random.next_u64() as usize % PIECES.len()])
            .collect()
    })
}
