//! `doctor` finds results, logs, samples and builds that cannot reach the job that judges them.

use super::repository::{hosted_game, init};
use super::workflow::complaints;
use crate::sandbox::Sandbox;

const WORKFLOW: &str = ".github/workflows/playcal.yml";
const UPLOAD: &str = "      - name: Upload the results";

/// The config and the steps of "A first check" in the manual.
fn first_check() -> (String, String) {
    let page = include_str!("../../../docs/performance.md").replace("\r\n", "\n");
    let mut blocks = page.split("```yaml\n").skip(1).map(|it| it.split("```").next().unwrap());
    let config = blocks.next().unwrap().split("history:").next().unwrap();
    (config.to_owned(), blocks.next().unwrap().to_owned())
}

fn assert_complains(game: &Sandbox, status: &str, told: &str) {
    let found = complaints(game, "workflow");
    assert!(
        matches!(&found[..], [only] if only.0 == status && only.1.contains(told)),
        "{told}: {found:?}"
    );
}

#[test]
fn the_manuals_first_check_is_sound_and_each_way_to_lose_its_samples_is_found() {
    let game = hosted_game("github.com");
    init(&game);
    let (check, steps) = first_check();
    let config = game.read("playcal.yml") + &check;
    let workflow = game.read(WORKFLOW).replace(UPLOAD, &format!("{steps}{UPLOAD}"));
    assert_eq!(
        complaints(game.write("playcal.yml", &config).write(WORKFLOW, &workflow), "workflow"),
        []
    );

    game.write(WORKFLOW, workflow.replace("$PWD/artifacts/perf", "perf"));
    assert_complains(&game, "warn", "writes samples to perf/arena");
    game.write(WORKFLOW, workflow.replace(" || needs.select.outputs.checks != '[]'", ""));
    assert_complains(&game, "warn", "Add `|| needs.select.outputs.checks != '[]'`");
    game.write(WORKFLOW, workflow.replace("      checks: $", "      other: $"));
    assert_complains(&game, "fail", "`needs.select.outputs.checks`");
}

#[test]
fn evidence_that_no_artifact_carries_fails_unless_the_report_job_may_have_it_anyway() {
    for (host, file) in [("github.com", WORKFLOW), ("gitlab.com", ".gitlab-ci.yml")] {
        let game = hosted_game(host);
        init(&game);
        let (config, workflow) = (game.read("playcal.yml"), game.read(file));
        let with_samples =
            format!("{config}perf: {{ checks: [{{ name: a, samples: [perf/*.json] }}] }}");
        for (config, told) in [
            (config.replace("artifacts/**/*.log", "Logs/*.log"), "Unity's logs in Logs"),
            (
                format!("{config}size: [{{ name: a, files: [artifacts/a, build] }}]"),
                "the files of a in build",
            ),
            (
                format!("{config}size: [{{ name: a, files: [artifacts/a], log: a.log }}]"),
                "the log of a in a.log",
            ),
            (with_samples, "the samples of a in perf"),
        ] {
            assert_complains(game.write("playcal.yml", config), "fail", told);
        }
        let may_make_samples = match file {
            WORKFLOW => {
                workflow.replace("      - name: Judge", "      - run: ./fetch\n      - name: Judge")
            }
            _ => workflow.replace("include:", "include:\n  - template: Other.yml"),
        };
        assert_eq!(complaints(game.write(file, may_make_samples), "workflow"), []);
        game.write(file, workflow).write("perf/a.json", "{}").commit("Samples");
        assert_eq!(complaints(&game, "workflow"), []);
    }
}

#[test]
fn results_that_are_not_uploaded_fail_unless_a_step_may_move_them() {
    let game = hosted_game("github.com");
    init(&game);
    let workflow = game.read(WORKFLOW).replacen("path: artifacts", "path: out", 1);
    assert_complains(
        game.write(WORKFLOW, &workflow),
        "fail",
        "writes Unity's results to artifacts",
    );
    game.write(WORKFLOW, workflow.replace(UPLOAD, &format!("      - run: ./collect\n{UPLOAD}")));
    assert_complains(&game, "warn", "writes Unity's results to artifacts");
}
