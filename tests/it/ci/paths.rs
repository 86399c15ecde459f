//! A pull request's config and symlinks cannot reach outside the workspace.

use std::os::unix::fs::symlink;

use super::*;

#[test]
fn no_configured_path_reads_or_writes_outside() {
    let sandbox = branch("", SWORD);
    sandbox.write(
        "../outside/secret.xml",
        "<testsuite><testcase name='SECRET'><failure/></testcase></testsuite>",
    );
    symlink("../outside", sandbox.path("link")).unwrap();
    symlink("../outside/secret.xml", sandbox.path("link.xml")).unwrap();
    symlink("../outside/new", sandbox.path("dangling")).unwrap();
    let absolute = sandbox.path("../outside").display().to_string();
    let mut configs =
        vec!["tests: { results: ['*.xml'] }".to_owned(), "report: { out: dangling }".to_owned()];
    for folder in
        ["../outside", "link", "Assets/../../outside", "absent/../link", ".git", &absolute]
    {
        configs.extend(
            [
                "tests: { results: ['%/*.xml'] }",
                "report: { template: '%/secret.xml' }",
                "report: { out: '%' }",
                "history: { dir: '%' }",
                "perf: { checks: [{ name: a, samples: ['%/secret.xml'] }] }",
                "difficulty: { human: ['%/secret.xml'], bot: ['%/secret.xml'] }",
            ]
            .map(|config| config.replace('%', folder)),
        );
    }
    for config in configs {
        let outcome = sandbox
            .write("playcal.yml", &config)
            .run(&["ci"])
            .exits(2)
            .says("PLAYCAL_E_OUTSIDE_WORKSPACE");
        assert!(
            !outcome.stdout.contains("SECRET") && !outcome.stderr.contains("SECRET"),
            "{config}"
        );
        assert_eq!(std::fs::read_dir(sandbox.path("../outside")).unwrap().count(), 1, "{config}");
    }
}

#[test]
fn symlinks_in_the_place_of_our_files_are_not_followed() {
    let sandbox = branch("", SWORD);
    sandbox.write("../outside/victim", "SECRET: kept").write("playcal-out/keep", "");
    symlink("../../outside/victim", sandbox.path("playcal-out/comment.md")).unwrap();
    sandbox.run(&["ci"]).exits(0);
    assert_eq!(sandbox.read("../outside/victim"), "SECRET: kept");

    symlink("../outside", sandbox.path("out")).unwrap();
    sandbox.run(&["ci", "--out", "out"]).exits(2).says("PLAYCAL_E_OUTSIDE_WORKSPACE");
    symlink("../outside/victim", sandbox.remove("playcal.yml").path("playcal.yml")).unwrap();
    for args in [&["ci"][..], &["ci", "--config", "playcal.yml"], &["ci", "--config", "out/victim"]]
    {
        assert!(
            !sandbox
                .run(args)
                .exits(2)
                .says("PLAYCAL_E_OUTSIDE_WORKSPACE")
                .stderr
                .contains("SECRET")
        );
    }
}

#[test]
fn the_job_may_allow_a_folder() {
    let sandbox = branch("tests: { results: [../outside/*.xml] }", SWORD);
    sandbox.write("../outside/a.xml", sword_results("Passed"));
    Outcome::of(sandbox.playcal(&["ci"]).env("PLAYCAL_ALLOW_PATHS", sandbox.path("../outside")))
        .exits(0);
}
