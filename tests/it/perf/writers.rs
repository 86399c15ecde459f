//! Many writers at once, and writers that are killed.

use std::process::{Child, Stdio};
use std::time::Duration;

use crate::forge::job::Job;
use crate::sandbox::Sandbox;

fn repo(store: &str) -> Sandbox {
    let repo = Sandbox::repo();
    repo.write("playcal.yml", format!("history: {{ store: {store} }}")).commit("Start");
    repo
}

fn start_append(dir: &Sandbox, file: &str, samples: &str) -> Child {
    let mut command =
        dir.write(file, samples).playcal(&["baseline", "save", "menu", file, "--append"]);
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(writer: Child) {
    let output = writer.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn sources(dir: &Sandbox) -> Vec<String> {
    let shown = dir.run(&["baseline", "show", "menu", "--json"]).exits(0).json();
    let runs = shown["history"].as_array().unwrap().iter();
    runs.map(|run| run["source"].as_str().unwrap().to_owned()).collect()
}

fn assert_eight_writers_lose_nothing(dirs: [&Sandbox; 8]) {
    let files = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let writers: Vec<Child> =
        dirs.iter().zip(files).map(|(dir, file)| start_append(dir, file, "[1, 2]")).collect();
    writers.into_iter().for_each(finish);
    let mut saved = sources(dirs[0]);
    saved.sort();
    assert_eq!(saved, files);
}

#[test]
fn eight_writers_in_one_folder() {
    assert_eight_writers_lose_nothing([&repo("dir"); 8]);
}

#[test]
fn eight_writers_on_one_local_ref() {
    assert_eight_writers_lose_nothing([&repo("git"); 8]);
}

#[test]
fn eight_writers_in_four_clones_of_one_remote() {
    let remote = repo("git");
    let clones = [(); 4].map(|()| Job::checkout(&remote, &remote.git(&["rev-parse", "HEAD"])).dir);
    assert_eight_writers_lose_nothing(std::array::from_fn(|writer| &clones[writer / 2]));
}

#[test]
fn a_writer_killed_at_any_moment_loses_no_run_and_blocks_no_one() {
    let large = format!("[{}1]", "16.25,".repeat(20_000));
    for store in ["dir", "git"] {
        let repo = repo(store);
        let started = std::time::Instant::now();
        finish(start_append(&repo, "kept", &large));
        let whole: Duration = started.elapsed();
        for round in 1..=5 {
            let mut writer = start_append(&repo, "killed", "[1]");
            std::thread::sleep(whole * round / 5);
            writer.kill().unwrap();
            writer.wait().unwrap();
            finish(start_append(&repo, "kept", "[1]"));
        }
        assert_eq!(sources(&repo).iter().filter(|source| *source == "kept").count(), 6);
    }
}

#[test]
fn what_a_killed_writer_left_is_cleared_away() {
    let repo = repo("dir");
    let leftover = ".playcal/baselines/.playcal-abc123.tmp";
    repo.write(leftover, "{\"version\": 1, \"ru");
    finish(start_append(&repo, "a", "[1]"));
    assert!(!repo.path(leftover).exists());
}
