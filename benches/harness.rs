//! Timing whole processes, and the row that compares one with its peer.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

/// A temporary folder, in which the commands run.
pub struct Bench(tempfile::TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    /// A command that sees no CI platform and none of the user's git settings.
    pub fn command(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(args).current_dir(self.0.path());
        command.env_remove("GITHUB_ACTIONS").env_remove("GITLAB_CI");
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Bench");
            command.env(format!("GIT_{role}_EMAIL"), "bench@example.invalid");
        }
        command
    }

    /// The binary that cargo built, or the one that `PLAYCAL_BENCH_BINARY` names.
    pub fn playcal(&self, args: &[&str]) -> Command {
        let other = std::env::var_os("PLAYCAL_BENCH_BINARY");
        self.command(other.unwrap_or_else(|| env!("CARGO_BIN_EXE_playcal-ci").into()), args)
    }

    pub fn git(&self, args: &[&str]) -> Command {
        self.command("git", args)
    }
}

/// The same command, run in `folder`.
pub fn within(folder: &Path, mut command: Command) -> Command {
    command.current_dir(folder);
    command
}

#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

/// Runs a command once. It must exit with 0.
pub fn once(command: &mut Command) -> Cost {
    let start = Instant::now();
    let child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let usage = child.wait4().unwrap();
    assert!(usage.status.success(), "{command:?} ended with {}", usage.status);
    Cost { seconds: start.elapsed().as_secs_f64(), megabytes: usage.rusage.maxrss as f64 / 1e6 }
}

/// The median time and peak memory of two commands, run in turns after one warm-up each.
pub fn in_turns(rounds: usize, mut ours: Command, mut peer: Command) -> (Cost, Cost) {
    let (ours, peer): (Vec<Cost>, Vec<Cost>) =
        (0..=rounds).map(|_| (once(&mut ours), once(&mut peer))).unzip();
    (median(&ours[1..]), median(&peer[1..]))
}

pub fn median(costs: &[Cost]) -> Cost {
    let mut seconds: Vec<f64> = costs.iter().map(|cost| cost.seconds).collect();
    seconds.sort_by(f64::total_cmp);
    let megabytes = costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max);
    Cost { seconds: seconds[seconds.len() / 2], megabytes }
}

/// An upper bound.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// Our time over the peer's.
    Ratio(f64),
    Megabytes(f64),
    Milliseconds(f64),
}

pub struct Row {
    pub name: String,
    pub ours: Cost,
    pub peer_name: String,
    pub peer: Cost,
    pub targets: Vec<Target>,
}

impl Row {
    pub const HEADER: &str = "| Benchmark | Time | Memory | Peer | Peer's time | Ratio | Target | Met |\n|---|---|---|---|---|---|---|---|";

    pub fn new(
        name: &str,
        peer_name: &str,
        (ours, peer): (Cost, Cost),
        targets: &[Target],
    ) -> Self {
        Self {
            name: name.to_owned(),
            ours,
            peer_name: peer_name.to_owned(),
            peer,
            targets: targets.to_vec(),
        }
    }

    fn ratio(&self) -> f64 {
        self.ours.seconds / self.peer.seconds
    }

    pub fn is_met(&self) -> bool {
        self.targets.iter().all(|target| match *target {
            Target::Ratio(limit) => self.ratio() <= limit,
            Target::Megabytes(limit) => self.ours.megabytes <= limit,
            Target::Milliseconds(limit) => self.ours.seconds * 1e3 <= limit,
        })
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = |target: &Target| match target {
            Target::Ratio(limit) => format!("ratio ≤ {limit}"),
            Target::Megabytes(limit) => format!("≤ {limit} MB"),
            Target::Milliseconds(limit) => format!("≤ {limit} ms"),
        };
        let targets: Vec<String> = self.targets.iter().map(target).collect();
        let digits = if self.ratio() < 0.1 { 4 } else { 2 };
        write!(
            f,
            "| {} | {:.0} ms | {:.0} MB ",
            self.name,
            self.ours.seconds * 1e3,
            self.ours.megabytes
        )?;
        write!(
            f,
            "| {} | {:.0} ms | {:.digits$} ",
            self.peer_name,
            self.peer.seconds * 1e3,
            self.ratio()
        )?;
        write!(f, "| {} | {} |", targets.join(", "), if self.is_met() { "yes" } else { "**no**" })
    }
}
