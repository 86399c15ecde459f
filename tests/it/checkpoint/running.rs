//! `checkpoint run`.

use std::process::{Child, Stdio};

use super::*;

fn run(sandbox: &Sandbox, id: &str, script: &str) -> Outcome {
    checkpoint(sandbox, &["run", id, "--", "sh", "-c", script])
}

/// A run that has started a command which then waits, and that command's process id.
fn waiting_run(sandbox: &Sandbox) -> (Child, String) {
    let script = "echo $$ > \"$PLAYCAL_LIVE_TREE/../pid\"; exec sleep 60";
    let mut command = sandbox.playcal(&["checkpoint", "run", "HEAD", "--", "sh", "-c", script]);
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| fs::read_to_string(sandbox.path("../pid")).is_ok_and(|it| it.ends_with('\n')));
    (child, sandbox.read("../pid").trim().to_owned())
}

fn kill(sandbox: &Sandbox, args: &str) -> bool {
    Outcome::of(sandbox.command("sh").args(["-c", &format!("kill {args}")])).code == Some(0)
}

#[test]
fn it_runs_at_a_save_a_commit_or_the_base_and_leaves_the_live_tree() {
    let sandbox = project();
    sandbox.git(&["checkout", "-q", "-b", "feature"]);
    sandbox.write("Assets/Player.cs", "two").commit("second");
    json(sandbox.write("Assets/Player.cs", "three"), &["save", "--name", "draft"]);
    let before = (picture(sandbox.write("Assets/Player.cs", "four")), git_state(&sandbox));
    for (id, content) in [("base", "one"), ("main", "one"), ("HEAD", "two"), ("draft", "three")] {
        let script = "cat Assets/Player.cs; cd \"$(git rev-parse --show-toplevel)\"; git reset -q --hard; rm -r Assets; mkdir -p a/b; chmod 0 a; exit 42";
        assert_eq!(run(&sandbox, id, script).exits(42).stdout, content);
    }
    assert_eq!((picture(&sandbox), git_state(&sandbox)), before);
    assert!(!sandbox.path(".playcal").exists());
    run(&sandbox, "nothing", "true").exits(2).says("neither a checkpoint nor a commit");
    run(&sandbox, "HEAD", "kill -9 $$").exits(137);
    checkpoint(&sandbox, &["run", "HEAD", "--", "./absent"]).exits(5);
    assert!(!sandbox.path(".playcal").exists());
}

#[test]
fn the_tree_is_in_the_workspace_hidden_and_known_to_host_and_guest() {
    let sandbox = project();
    let script = "pwd; echo $PLAYCAL_TREE $PLAYCAL_GUEST_TREE $0 $GITHUB_TOKEN; git -C \"$PLAYCAL_LIVE_TREE\" status --porcelain";
    let mut command = sandbox.playcal(&[
        "checkpoint",
        "run",
        "HEAD",
        "--guest-root",
        "/guest/",
        "--",
        "sh",
        "-c",
        script,
        "{guest_tree}",
    ]);
    let outcome =
        Outcome::of(command.current_dir(sandbox.path("Assets")).env("GITHUB_TOKEN", "made-up"))
            .exits(0);
    let (host, guest) = (
        sandbox.path(".playcal/scratch/1/tree").display().to_string(),
        "/guest/.playcal/scratch/1/tree",
    );
    assert_eq!(outcome.stdout, format!("{host}/Assets\n{host} {guest} {guest}\n"));

    let document =
        json(&sandbox, &["run", "HEAD", "--guest-root", "C:\\work", "--", "echo", "noise"]);
    assert_eq!(
        [text(&document["tree"]), text(&document["guest_tree"])],
        [&host, "C:\\work\\.playcal\\scratch\\1\\tree"]
    );
}

#[test]
fn a_commit_gets_the_line_ends_of_a_checkout() {
    let sandbox = project();
    sandbox
        .write(".gitattributes", "*.bat eol=crlf\n* export-ignore\n")
        .write("a.bat", "x\r\n")
        .commit("batch");
    assert_eq!(run(sandbox.remove(".gitattributes"), "HEAD", "cat a.bat").stdout, "x\r\n");
}

#[test]
fn lfs_content_is_real_or_said_to_be_missing() {
    let sandbox = project();
    let ((stored, place), (live, _), (lost, _)) =
        (lfs_pointer("stored"), lfs_pointer("live"), lfs_pointer("lost"));
    sandbox.write("a.png", stored).write("b.png", live).write("c.png", lost).commit("art");
    sandbox.write(&place, "stored").write("a.png", "edited").write("b.png", "live");
    let outcome = run(&sandbox, "HEAD", "cat a.png b.png").exits(0);
    assert_eq!(
        outcome.says("for c.png, the scratch tree cannot have the LFS content").stdout,
        "storedlive"
    );
}

#[test]
fn submodules_are_at_their_commit_or_said_to_be_missing() {
    let sandbox = project();
    add_submodule(&sandbox, "lib");
    sandbox.write("lib/inner.txt", "newer").git(&["-C", "lib", "commit", "-qam", "newer"]);
    assert_eq!(run(&sandbox, "HEAD", "cat lib/inner.txt").stdout, "inner");
    assert_eq!(run(&sandbox, &save(&sandbox), "cat lib/inner.txt").stdout, "newer");
    sandbox.git(&["submodule", "deinit", "-q", "--force", "lib"]);
    run(&sandbox, "HEAD", "true")
        .exits(0)
        .says("for lib, the scratch tree cannot have the submodule");
}

#[test]
fn a_partial_clone_fetches_the_files_of_an_older_commit() {
    let sandbox = project();
    sandbox.write("Assets/Player.cs", "two").commit("second");
    sandbox.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", sandbox.root().display());
    sandbox.git(&["clone", "-q", "--filter=blob:none", &url, "../clone"]);
    let args = ["run", "HEAD~1", "--repo", "../clone", "--", "cat", "Assets/Player.cs"];
    assert_eq!(checkpoint(&sandbox, &args).exits(0).stdout, "one");
}

#[test]
fn a_signal_ends_the_command_and_removes_the_tree() {
    let sandbox = project();
    let (mut child, command) = waiting_run(&sandbox);
    assert!(kill(&sandbox, &format!("-TERM {}", child.id())));
    assert_eq!(child.wait().unwrap().code(), Some(143));
    assert!(!kill(&sandbox, &format!("-0 {command}")));
    assert!(!sandbox.path(".playcal").exists());
}

#[test]
fn a_killed_run_is_cleaned_up_next_time_and_a_live_one_is_not() {
    let sandbox = project();
    let (mut child, command) = waiting_run(&sandbox);
    let tree = sandbox.path(".playcal/scratch/1/tree/Assets");
    run(&sandbox, "HEAD", "true").exits(0);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(kill(&sandbox, &command) && tree.exists());
    run(&sandbox, "HEAD", "true").exits(0);
    assert!(!sandbox.path(".playcal").exists());
}

#[test]
fn the_recipe_shows_a_new_test_failing_on_the_base() {
    let sandbox = project();
    sandbox.git(&["checkout", "-q", "-b", "fix"]);
    sandbox
        .write("Assets/Player.cs", "fixed")
        .write("Assets/Tests/check.sh", "grep -q fixed Assets/Player.cs");
    let recipe = "cp -R \"$PLAYCAL_LIVE_TREE/Assets/Tests\" Assets/ && sh Assets/Tests/check.sh";
    run(&sandbox, "base", recipe).exits(1);
    run(&sandbox, &save(&sandbox), "sh Assets/Tests/check.sh").exits(0);
}
