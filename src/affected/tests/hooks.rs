//! Load hooks: what they reach makes everything run, and the rest does not.

use super::members::{LIBRARY, plan_for_edit, selected_by_edit};
use super::*;

#[test]
fn a_load_hook_runs_everything_only_for_what_it_reaches() {
    let library = "class Boot { [InitializeOnLoadMethod] static void Go() { Log.Open(); } static void Menu() { Use(1); } }
        class Log { public static void Open() { Use(3); } }";
    assert_eq!(selected_by_edit(library, ""), "");
    let plan = plan_for_edit(library, "", "3", "4");
    assert!(plan.run_all);
    assert_eq!(plan.fallbacks[0].chain, [LIBRARY, "Log.Open", "Boot.Go", LIBRARY]);

    let library = "class Boot { [RuntimeInitializeOnLoadMethod] static void Go() { Services.Set(new Clock()); } }
        class Clock : IClock { public int Now() => 1; } interface IClock { int Now(); }";
    assert_eq!(selected_by_edit(library, "Services.Clock.Now();"), "T");
}

#[test]
fn an_editor_hook_counts_for_the_assets_that_it_loads_and_not_for_those_that_it_names() {
    let cases = [
        (r#"AssetDatabase.LoadAssetAtPath<Object>("Assets/Rig.prefab");"#, "everything"),
        (r#"Remember("Assets/Rig.prefab");"#, ""),
        (
            r#"Toolbar.Add(OnToolbarGUI); } static void OnToolbarGUI() { PrefabUtility.LoadPrefabContents("Assets/Rig.prefab");"#,
            "",
        ),
    ];
    for (body, selected) in cases {
        let hook = format!("[InitializeOnLoad] class Boot {{ static Boot() {{ {body} }} }}");
        let game = Game::new()
            .lone_test("T", "")
            .with("Assets/Editor/Boot.cs", hook)
            .with("Assets/Rig.prefab", "");
        assert_eq!(game.fixtures("Assets/Rig.prefab"), selected, "{body}");
    }
}

#[test]
fn a_handler_of_an_editor_event_counts_for_the_tests_that_raise_it() {
    let library = "[InitializeOnLoad] class Boot { static Boot() { CompilationPipeline.compilationFinished += _ => Use(1); } }";
    assert_eq!(selected_by_edit(library, ""), "everything");
    let library = "[InitializeOnLoad] class Boot { static Boot() { CompilationPipeline.compilationFinished += Go; } static void Go() { Use(1); } }";
    assert_eq!(selected_by_edit(library, ""), "");
    assert_eq!(selected_by_edit(library, "yield return new RecompileScripts();"), "T");
    let on_play = library.replace(
        "CompilationPipeline.compilationFinished",
        "EditorApplication.playModeStateChanged",
    );
    assert_eq!(selected_by_edit(&on_play, ""), "Idle T");
}

#[test]
fn what_the_handler_of_an_editor_event_calls_counts_too() {
    let library = "[InitializeOnLoad] class Boot {
            static Boot() { CompilationPipeline.compilationFinished += _ => Go(); }
            public static void Go() { Use(1); } }";
    assert_eq!(selected_by_edit(library, ""), "");
    assert_eq!(selected_by_edit(library, "yield return new RecompileScripts();"), "T");
}

#[test]
fn a_hook_has_only_the_components_that_it_makes() {
    let cases = [
        ("go.AddComponent<Door>();", "", "everything"),
        ("Singletons.Ensure<Door>();", "", "everything"),
        ("go.GetComponent<Door>();", "", ""),
        ("FindObjectOfType<Door>().Open();", "", ""),
        ("FindObjectOfType<Door>().Open();", "Door door;", "T"),
        ("JsonUtility.FromJson<Room>(text);", "", ""),
        ("", "JsonUtility.FromJson<Room>(text);", "T"),
    ];
    for (hook, test, selected) in cases {
        let library = format!(
            "class Door : MonoBehaviour {{ void Awake() {{ Open(); }} public void Open() {{ Use(1); }} }}
            class Room {{ public Door door; }}
            class Boot {{ [RuntimeInitializeOnLoadMethod] static void Go() {{ {hook} }} }}"
        );
        assert_eq!(selected_by_edit(&library, test), selected, "{hook} {test}");
    }
}
