//! Finding the project and its packages.

use super::*;

fn package(game: &Sandbox, folder: &str) {
    game.write(
        &format!("{folder}/package.json"),
        r#"{"name": "com.studio.net", "version": "1.0.0"}"#,
    )
    .assembly(&format!("{folder}/Runtime"), "Net", &[], "")
    .asset(&format!("{folder}/Runtime/Socket.cs"), "class Socket {}")
    .assembly(&format!("{folder}/Tests"), "Net.Tests", &["Net"], PLAY_TESTS)
    .asset(&format!("{folder}/Tests/SocketTests.cs"), fixture("SocketTests", ""));
}

fn with_local_package(testables: &str) -> Sandbox {
    let game = Sandbox::repo();
    package(&game, "libs/net");
    let manifest = format!(
        r#"{{"dependencies": {{"com.studio.net": "file:..\\..\\libs/net"}}, "testables": [{testables}]}}"#
    );
    game.project("Game").write("Game/Packages/manifest.json", manifest).commit("Start");
    game.write("libs/net/Runtime/Socket.cs", "class Socket { }");
    game
}

#[test]
fn a_file_package_outside_the_project_is_part_of_it_and_nothing_else_is() {
    let game = with_local_package(r#""com.studio.net""#);
    let plan = game.commit_and_select();
    assert_selects(&plan, &["Net.Tests"]);
    assert_eq!(plan["project"], "Game");
    assert_selects(
        &game.write("server/main.go", "").write("libs/other/A.cs", "").commit_and_select(),
        &[],
    );
}

#[test]
fn a_package_that_is_not_testable_is_warned_of() {
    let game = with_local_package("");
    assert_selects(&game.affected(&[]), &[]);
    game.run(&["affected"])
        .says("The tests of Net.Tests never run")
        .says(r#"add "com.studio.net" to `testables`"#);
}

#[test]
fn an_embedded_package_is_testable_and_its_loose_scripts_are_not_compiled() {
    let game = plain_game();
    package(&game, "Packages/net");
    assert_selects(
        &game.affected(&["--changed", "Packages/net/Runtime/Socket.cs"]),
        &["Net.Tests"],
    );
    let plan = game
        .asset("Packages/net/Loose.cs", "[InitializeOnLoad] class Loose {}")
        .affected(&["--changed", "Packages/net/Loose.cs"]);
    assert_selects(&plan, &[]);
    assert_eq!(plan["compile"], false);
}

#[test]
fn a_repository_may_be_one_package() {
    let game = Sandbox::repo();
    package(&game, ".");
    game.commit("Start");
    assert_selects(
        &game.write("Runtime/Socket.cs", "class Socket { }").commit_and_select(),
        &["Net.Tests"],
    );
    game.write("package.json", r#"{"name": "com.studio.net", "version": "1.1.0"}"#)
        .write("CHANGELOG.md", "")
        .write(".github/ci.yml", "");
    assert_selects(&game.commit_and_select(), &[]);
}

#[test]
fn several_projects_are_listed_until_one_is_chosen() {
    let game = Sandbox::new();
    game.project("Client")
        .project("tools/Server")
        .project("Client/Samples~/Demo")
        .project("Client/Assets/Plugins/Video");
    game.run(&["affected", "--all"])
        .exits(2)
        .says("PLAYCAL_E_PROJECT")
        .says("projects: `Client`, `tools/Server`\n");
    assert_eq!(game.affected(&["--all", "--project", "tools/Server/"])["project"], "tools/Server");
    assert_eq!(
        game.write("playcal.yml", "project: Client").affected(&["--all"])["project"],
        "Client"
    );
    game.run(&["affected", "--project", "tools"])
        .exits(2)
        .says("`tools` holds no Unity project")
        .says("`Client`");
}

#[test]
fn a_project_elsewhere_can_be_named() {
    let (here, game) = (Sandbox::new(), committed_game());
    let folder = game.root().to_str().unwrap();
    assert_selects(&here.affected(&["--project", folder, "--changed", SWORD]), &["Core.Tests"]);
}

#[test]
fn with_no_project_the_gates_still_run_and_expect_everything() {
    let game = Sandbox::repo();
    game.write("README.md", "").commit("Start");
    game.run(&["ci"]).exits(2).says("no Unity project or package was found");
    game.write("playcal.yml", "perf: {checks: [{name: boot, samples: [boot.json]}]}")
        .commit("Configure");
    assert_eq!(game.affected(&[])["checks"], json!([{"name": "boot", "run": true}]));
    game.run(&["ci"]).exits(2).says("boot.json");
    game.write("boot.json", json!(vec![16.0; 200]).to_string())
        .run(&["ci"])
        .exits(0)
        .says("No Unity project was found");
}
