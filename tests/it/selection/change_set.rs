//! Where the files come from: commits, the working tree, LFS, submodules and links.

use super::*;

#[test]
fn any_file_name_is_understood() {
    let game = committed_game();
    let plan = game.asset("Assets/Core/Épée 剣 (1).cs", "class Epee {}").commit_and_select();
    assert_selects(&plan, &["Core.Tests"]);
    assert_eq!(plan["reasons"][0]["chain"][0], "Assets/Core/Épée 剣 (1).cs");
}

#[test]
fn a_base_branch_that_moved_on_adds_nothing_and_needs_no_checkout() {
    let game = committed_game();
    game.git(&["switch", "-qc", "topic"]);
    game.write(SWORD, "class Sword { }").commit("Sharpen");
    game.git(&["switch", "-q", "main"]);
    game.write("Assets/Ui/Hud.cs", "class Hud { }").commit("Move on");
    game.remove("Assets");
    assert_selects(&game.affected(&["--base", "main", "--head", "topic"]), &["Core.Tests"]);
}

#[test]
fn uncommitted_untracked_and_deleted_files_count_locally() {
    let game = committed_game();
    assert_selects(&game.affected(&[]), &[]);
    game.assembly("Assets/New", "New.Tests", &["Core"], EDITOR_TESTS)
        .asset("Assets/New/T.cs", fixture("T", ""));
    assert_selects(&game.affected(&[]), &["New.Tests"]);
    game.remove("Assets/Menu.unity");
    assert_selects(&game.affected(&[]), &["New.Tests", "Ui.Tests"]);
    assert_selects(&game.affected(&["--changed", "Assets/Menu.unity"]), &["Ui.Tests"]);
}

#[test]
fn a_listed_file_that_does_not_exist_is_not_taken_for_harmless() {
    let game = plain_game();
    assert_runs_all(&game.affected(&["--changed", "Assets/Gone.prefab"]), "Assets/Gone.prefab");
    let plan = game.affected(&["--granularity", "fixture", "--changed", "Assets/Core/Gone.cs"]);
    assert_eq!((&plan["assemblies"], &plan["selected_tests"]), (&json!(["Core.Tests"]), &json!(2)));
    assert!(plan["warnings"][0].as_str().unwrap().contains("does not exist"));
}

#[test]
fn a_sparse_checkout_is_not_a_deletion() {
    let game = committed_game();
    game.git(&["sparse-checkout", "set", "Assets/Core"]);
    game.write(SWORD, "class Sword { }");
    assert_selects(&game.affected(&[]), &["Core.Tests"]);
}

#[test]
fn lfs_content_is_read_from_the_working_tree_when_it_is_the_pointer_s() {
    let game = committed_game();
    let scene = "%YAML 1.1\n# refers to nothing\n";
    let oid = hex::encode(Sha256::digest(scene));
    game.write(
        "Assets/Menu.unity",
        format!(
            "version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {}\n",
            scene.len()
        ),
    )
    .commit("Use LFS");
    let plan = game.write(SWORD, "class Sword { }").commit_and_select();
    assert_selects(&plan, &["Core.Tests", "Ui.Tests"]);
    assert!(
        plan["fallbacks"][0]["why"]
            .as_str()
            .unwrap()
            .contains("Assets/Menu.unity is a Git LFS pointer")
    );
    let again = |content: &str| {
        game.write("Assets/Menu.unity", content).affected(&["--base", "HEAD~1", "--head", "HEAD"])
    };
    assert_selects(&again(scene), &["Core.Tests"]);
    assert_selects(&again(&scene.replace("nothing", "another")), &["Core.Tests", "Ui.Tests"]);
}

#[test]
fn a_missing_blob_may_refer_to_anything_and_media_is_never_read() {
    let game = committed_game();
    game.asset("Assets/Sky.png", "pixels").commit("Add");
    game.write(SWORD, "class Sword { }").commit("Sharpen");
    let without = |path: &str| {
        let id = game.git(&["rev-parse", &format!("HEAD:{path}")]);
        game.remove(&format!(".git/objects/{}/{}", &id[..2], &id[2..]))
            .affected(&["--base", "HEAD~1", "--head", "HEAD"])
    };
    assert_selects(&without("Assets/Sky.png"), &["Core.Tests"]);
    assert_selects(&without("Assets/Menu.unity"), &["Core.Tests", "Ui.Tests"]);
}

#[test]
fn a_submodule_in_the_project_is_traced_and_its_bump_runs_everything() {
    let game = committed_game();
    game.assembly("Assets/Kit", "Kit.Tests", &["Core"], EDITOR_TESTS)
        .asset("Assets/Kit/T.cs", fixture("T", ""));
    for folder in ["Assets/Kit", "docs/theme"] {
        game.write(&format!("{folder}/README.md"), "");
        for args in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "Start"]] {
            game.git(&[&["-C", folder], args].concat());
        }
    }
    assert_runs_all(&game.commit_and_select(), "Assets/Kit");
    assert_selects(&game.affected(&["--changed", SWORD]), &["Core.Tests", "Kit.Tests"]);
    game.write(SWORD, "class Sword { }").commit("Sharpen");
    game.remove("Assets/Kit")
        .run(&["affected", "--base", "HEAD~1", "--head", "HEAD"])
        .exits(0)
        .says("Assets/Kit is not checked out");
}

#[cfg(unix)]
#[test]
fn code_that_is_linked_into_the_project_counts() {
    let game = committed_game();
    game.write(".shared/Rules.cs", "class Rules {}");
    std::os::unix::fs::symlink("../../.shared", game.path("Assets/Core/Shared")).unwrap();
    std::os::unix::fs::symlink("..", game.path("Assets/Core/Loop")).unwrap();
    assert_eq!(game.commit_and_select()["run_all"], true);
    assert_selects(
        &game.write(".shared/Rules.cs", "class Rules { }").commit_and_select(),
        &["Core.Tests"],
    );
}

#[test]
fn results_samples_and_reports_are_no_part_of_the_game() {
    let game = committed_game();
    game.write(
        "playcal.yml",
        "tests: {results: [artifacts/*.xml]}\nperf: {checks: [{name: a, samples: [perf]}]}",
    )
    .commit("Configure");
    for path in
        ["artifacts/editmode.xml", "perf/1.json", "playcal-out/x", ".playcal/baselines/a.json"]
    {
        game.write(path, "");
    }
    assert_selects(&game.affected(&[]), &[]);
    // Outside the report's folder, a file with a report's name may well be the game's own data.
    assert_runs_all(&game.write("out/plan.json", "").affected(&[]), "out/plan.json");
    game.remove("out");
    assert_runs_all(
        &game.remove("playcal.yml").remove("artifacts").remove("perf").affected(&[]),
        "playcal.yml",
    );
}
