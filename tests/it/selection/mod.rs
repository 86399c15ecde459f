//! `affected` and `replay` on real repositories. The rules of the graph are tested in `src/affected/tests`.

mod assemblies;
mod change_set;
mod command;
mod packs;
mod projects;
mod replay;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::sandbox::Sandbox;

const SWORD: &str = "Assets/Core/Sword.cs";
const EDITOR_TESTS: &str = r#""includePlatforms": ["Editor"], "autoReferenced": false, "precompiledReferences": ["nunit.framework.dll"]"#;
const PLAY_TESTS: &str = r#""optionalUnityReferences": ["TestAssemblies"]"#;

fn guid(path: &str) -> String {
    hex::encode(&Sha256::digest(path)[..16])
}

fn fixture(name: &str, body: &str) -> String {
    format!("using NUnit.Framework;\nclass {name} {{ [Test] public void Works() {{ {body} }} }}\n")
}

/// Building a Unity project, and asking what a change to it selects.
trait Game {
    fn asset(&self, path: &str, content: impl AsRef<[u8]>) -> &Self;
    fn assembly(&self, folder: &str, name: &str, references: &[&str], more: &str) -> &Self;
    fn project(&self, folder: &str) -> &Self;
    fn affected(&self, args: &[&str]) -> Value;
    fn commit_and_select(&self) -> Value;
}

impl Game for Sandbox {
    fn asset(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.write(path, content)
            .write(&format!("{path}.meta"), format!("fileFormatVersion: 2\nguid: {}\n", guid(path)))
    }

    fn assembly(&self, folder: &str, name: &str, references: &[&str], more: &str) -> &Self {
        let comma = if more.is_empty() { "" } else { ", " };
        let text = format!(
            "\u{feff}{{\"name\": \"{name}\", \"references\": {}{comma}{more}}}",
            json!(references)
        );
        self.asset(&format!("{folder}/Definition.asmdef"), text)
    }

    fn project(&self, folder: &str) -> &Self {
        self.write(
            &format!("{folder}/ProjectSettings/ProjectVersion.txt"),
            "m_EditorVersion: 6000.0.1f1\n",
        )
    }

    #[track_caller]
    fn affected(&self, args: &[&str]) -> Value {
        self.run(&[&["affected", "--json"], args].concat()).exits(0).json()
    }

    #[track_caller]
    fn commit_and_select(&self) -> Value {
        self.commit("Change");
        self.affected(&["--base", "HEAD~1", "--head", "HEAD"])
    }
}

/// `Core.Tests` (EditMode) references `Core` by GUID, and `Ui.Tests` (PlayMode) references `Ui` by name.
fn fill(game: &Sandbox) {
    let core = format!("GUID:{}", guid("Assets/Core/Definition.asmdef"));
    game.project(".")
        .assembly("Assets/Core", "Core", &[], "")
        .asset(SWORD, "class Sword {}")
        .assembly("Assets/Ui", "Ui", &[], "")
        .asset("Assets/Ui/Hud.cs", "class Hud {}")
        .assembly("Assets/Tests/Core", "Core.Tests", &[&core], EDITOR_TESTS)
        .asset("Assets/Tests/Core/SwordTests.cs", fixture("SwordTests", "new Sword();"))
        .asset("Assets/Tests/Core/MathTests.cs", fixture("MathTests", ""))
        .assembly("Assets/Tests/Ui", "Ui.Tests", &["Ui"], PLAY_TESTS)
        .asset(
            "Assets/Tests/Ui/HudTests.cs",
            fixture("HudTests", r#"new Hud(); SceneManager.LoadScene("Menu");"#),
        )
        .asset("Assets/Menu.unity", "%YAML 1.1\n");
}

fn committed_game() -> Sandbox {
    let game = Sandbox::repo();
    fill(&game);
    game.commit("Start");
    game
}

/// With no repository, which is quicker.
fn plain_game() -> Sandbox {
    let game = Sandbox::new();
    fill(&game);
    game
}

#[track_caller]
fn assert_selects(plan: &Value, assemblies: &[&str]) {
    assert_eq!(
        (&plan["run_all"], &plan["assemblies"]),
        (&json!(false), &json!(assemblies)),
        "{plan:#}"
    );
}

#[track_caller]
fn assert_runs_all(plan: &Value, because_of: &str) {
    assert_eq!(
        (&plan["run_all"], &plan["unmapped"]),
        (&json!(true), &json!([because_of])),
        "{plan:#}"
    );
    for mode in ["editmode", "playmode"] {
        assert_eq!(
            (&plan["modes"][mode]["run"], &plan["modes"][mode]["args"]),
            (&json!("all"), &json!([]))
        );
    }
}
