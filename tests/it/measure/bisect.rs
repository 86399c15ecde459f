//! `playcal-ci bisect`, on real repositories with the benchmark of `mod.rs`.

use super::*;

/// Logs the commit that it builds, and fails at a commit that has the file `broken`.
const BUILD: &str = "git rev-parse HEAD >> $PLAYCAL_LIVE_TREE/../builds; test ! -e Assets/broken";

/// A Unity project whose first commit costs 10. Returns that commit too.
fn game() -> (Sandbox, String) {
    let sandbox = Sandbox::repo();
    let check = format!("measure: {{prepare: [sh, -c, '{BUILD}'], run: [./bench.sh]}}");
    sandbox.write("playcal.yml", config(&check)).write("cost", "10");
    sandbox.write("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 6000.0.1f1\n");
    let good =
        script(&sandbox, "bench.sh", BENCH).write("Assets/Boss.cs", "class Boss {}").commit("good");
    (sandbox, good)
}

fn edit_code(sandbox: &Sandbox, class: &str) -> String {
    sandbox.write(&format!("Assets/{class}.cs"), format!("class {class} {{}}")).commit(class)
}

fn bisect(sandbox: &Sandbox, good: &str, more: &[&str]) -> Outcome {
    let outcome =
        sandbox.run(&[&["bisect", "boss", "--good", good, "--bad", "main"], more].concat());
    assert!(!sandbox.path(".playcal/scratch").exists());
    outcome
}

#[test]
fn it_names_the_commit_and_builds_neither_docs_nor_anything_twice() {
    let (sandbox, good) = game();
    let (mut culprit, mut docs) = (String::new(), Vec::new());
    for number in 0..6 {
        let cost = if number >= 2 { "13" } else { "10" };
        let commit = edit_code(sandbox.write("cost", cost), &format!("Enemy{number}"));
        culprit = if number == 2 { commit } else { culprit };
        docs.push(sandbox.write("README.md", number.to_string()).commit("docs"));
    }
    let status = sandbox.write("cost", "uncommitted").git(&["status", "--porcelain"]);
    let result = bisect(&sandbox, &good, &["--json"]).exits(0).says("commits left").json();
    assert_eq!((&result["culprit"], &result["range"]), (&json!(culprit), &json!([culprit])));
    assert_eq!(
        (&result["change"], &result["steps"][0]["verdict"]),
        (&json!(0.3), &json!("slower"))
    );
    assert_eq!(sandbox.git(&["status", "--porcelain"]), status);

    let builds = sandbox.read("../builds");
    assert!(builds.lines().all(|commit| builds.matches(commit).count() == 1), "{builds}");
    assert!(docs[..5].iter().all(|commit| !builds.contains(commit)), "{builds}");
    bisect(&sandbox, &good, &[]).says(&format!("{}  Enemy2 (Test)", &culprit[..10]));
}

#[test]
fn a_broken_build_beside_the_slowdown_gives_a_range() {
    let (sandbox, good) = game();
    edit_code(&sandbox, "Before");
    let broken = edit_code(sandbox.write("Assets/broken", ""), "Broken");
    let fixed = edit_code(sandbox.remove("Assets/broken").write("cost", "13"), "Fixed");
    edit_code(&sandbox, "After");
    let result = bisect(&sandbox, &good, &["--json"]).exits(6).json();
    assert_eq!((&result["culprit"], &result["range"]), (&Value::Null, &json!([broken, fixed])));
    bisect(&sandbox, &broken, &[]).exits(5).says("Give --good a commit");
}

#[test]
fn it_follows_a_merge_into_its_branch() {
    let (sandbox, good) = game();
    sandbox.git(&["checkout", "-q", "-b", "feature"]);
    edit_code(&sandbox, "Sword");
    let culprit = edit_code(sandbox.write("cost", "13"), "Shield");
    edit_code(&sandbox, "Bow");
    sandbox.git(&["checkout", "-q", "main"]);
    let after_fork = edit_code(&sandbox, "Menu");
    sandbox.git(&["merge", "-q", "--no-ff", "-m", "Merge", "feature"]);
    edit_code(&sandbox, "Credits");
    for good in [good, after_fork] {
        let result = bisect(&sandbox, &good, &["--json"]).exits(0).says("with the merge").json();
        assert_eq!(result["culprit"], culprit);
    }
}

#[test]
fn a_second_slowdown_is_pointed_out() {
    let (sandbox, good) = game();
    let first = edit_code(sandbox.write("cost", "13"), "Fog");
    edit_code(sandbox.write("cost", "20"), "Rain");
    bisect(&sandbox, &good, &[]).exits(0).says(&format!("again with --good {}", &first[..10]));
}

#[test]
fn what_cannot_be_bisected_is_said() {
    let (sandbox, good) = game();
    edit_code(&sandbox, "Harmless");
    let result = bisect(&sandbox, &good, &["--json"]).exits(6).says("not slower").json();
    assert_eq!((&result["culprit"], &result["range"]), (&Value::Null, &json!([])));
    bisect(&sandbox, &good, &["--metric", "gpu_ms"]).exits(2).says("both record `gpu_ms`");
    bisect(&sandbox, "main", &[]).exits(2).says("swapped");
    bisect(&sandbox, "absent", &[]).exits(3).says("--good `absent` names no commit");
    sandbox
        .run(&["bisect", "menu", "--good", &good, "--bad", "main"])
        .exits(2)
        .says("`measure`: boss");
    bisect(sandbox.write("playcal.yml", config("samples: [a]")), &good, &[])
        .exits(2)
        .says("has no `measure` commands");
}

#[test]
fn a_killed_search_leaves_no_scratch_tree_for_good() {
    let (sandbox, good) = game();
    let culprit = edit_code(sandbox.write("cost", "13"), "Fog");
    let bad = edit_code(&sandbox, "Rain");
    let config_text = sandbox.read("playcal.yml");
    // The benchmark signals the playcal-ci that started it, when two scratch trees exist.
    for signal in ["TERM", "KILL"] {
        let kills = config(&format!("measure: {{run: [sh, -c, 'kill -{signal} $PPID']}}"));
        let args = ["bisect", "boss", "--good", &good, "--bad", "main"];
        let outcome = sandbox.write("playcal.yml", kills).run(&args);
        assert_eq!(outcome.code, (signal == "TERM").then_some(5));
        assert_eq!(sandbox.path(".playcal/scratch").exists(), signal == "KILL");
    }
    sandbox.write("playcal.yml", config_text);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert_eq!(sandbox.git(&["rev-parse", "HEAD"]), bad);
    assert_eq!(bisect(&sandbox, &good, &["--json"]).exits(0).json()["culprit"], culprit);
}
