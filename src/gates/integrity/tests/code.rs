//! Assemblies, editor API, renamed fields and UnityEvents.

use super::*;

fn assembly(game: &Game, name: &str, more: &str) -> Game {
    game.with(&format!("Assets/{name}/{name}.asmdef"), format!(r#"{{"name": "{name}"{more}}}"#))
}

#[test]
fn definitions_that_stop_compilation_are_errors() {
    let by_guid = format!(r#", "references": ["GUID:{}"]"#, guid("Assets/B/B.asmdef"));
    let base = assembly(
        &assembly(&game(), "A", &by_guid),
        "B",
        r#", "references": ["Unity.TextMeshPro"]"#,
    );
    assert_eq!(game().finds(&base), "");
    let cyclic = assembly(&base, "B", r#", "references": ["A"]"#);
    assert_eq!(
        base.report(&cyclic).findings[0].message,
        "A.asmdef: the references A → B → A form a cycle, so Unity compiles nothing."
    );
    assert_eq!(cyclic.finds(&cyclic.moved("Assets/A", "Assets/Z")), "");
    for (content, expected) in [
        (r#"{"name": "C", "references": ["C"]}"#, "error assembly_cycle C.asmdef"),
        (r#"{"name": "a"}"#, "error duplicate_assembly C.asmdef"),
        (r#"{"name": "C" "references": []}"#, "error invalid_definition C.asmdef"),
        (r#"{"name": "C", "references": ["A", "A"]}"#, "error invalid_definition C.asmdef"),
        ("\u{feff}{\"name\": \"C\"}", ""),
    ] {
        assert_eq!(base.finds(&base.with("Assets/C/C.asmdef", content)), expected, "{content}");
    }
    assert_eq!(
        base.finds(&base.without("Assets/B/B.asmdef")),
        "warning lost_assembly_reference A.asmdef"
    );
}

#[test]
fn editor_api_is_an_error_only_where_a_player_build_is_sure_to_fail() {
    let (error, warning) = ("error editor_in_player A.cs", "warning editor_in_player A.cs");
    let in_method =
        |body: &str| format!("using UnityEditor;\nclass A {{ void F() {{\n{body}\n}} }}");
    for (code, expected) in [
        (in_method("AssetDatabase.Refresh();"), error),
        (in_method("#if UNITY_EDITOR\n#else\nUndo.PerformUndo();\n#endif"), error),
        (in_method("#if !UNITY_EDITOR || DEBUG\nUndo.PerformUndo();\n#endif"), error),
        (
            "#if UNITY_EDITOR\nusing UnityEditor;\n#endif\nclass A : EditorWindow { }".to_owned(),
            error,
        ),
        ("using UnityEditor; class A { [MenuItem(\"a\")] static void F() { } }".to_owned(), error),
        ("class A { bool b = UnityEditor.EditorApplication.isPlaying; }".to_owned(), error),
        ("using static UnityEditor.Progress;".to_owned(), error),
        ("using UnityEditor.SceneManagement;".to_owned(), error),
        ("using UnityEditor.Timeline;".to_owned(), warning),
        ("using UnityEditor.Rendering;".to_owned(), ""),
        (in_method(""), ""),
        (in_method("#if UNITY_EDITOR && DEBUG\nUndo.PerformUndo();\n#endif"), ""),
        (in_method("#if TOOLS\nUndo.PerformUndo();\n#endif"), ""),
        (in_method("// AssetDatabase.Refresh();\nLog(\"UnityEditor.Undo\");"), ""),
        (
            in_method(
                "var Selection = Pick(); Selection.Clear(); history.Undo(); mode = Mode.Editor;",
            ),
            "",
        ),
        (in_method("MenuItem item;") + " class MenuItem { }", ""),
        ("class A { void F() { Selection.Clear(); } }".to_owned(), ""),
    ] {
        assert_eq!(game().finds(&game().with("Assets/A.cs", &code)), expected, "{code}");
    }
}

#[test]
fn an_assembly_definition_decides_what_players_include() {
    let tool = "using UnityEditor; class Tool : EditorWindow { }";
    let base = game().with("Assets/A/Editor/One.cs", tool).with("Assets/A/Editor/Two.cs", tool);
    assert_eq!(game().finds(&base), "");
    assert_eq!(base.finds(&assembly(&base, "A", "")), "error editor_in_player One.cs");
    for editor_only in [
        r#", "includePlatforms": ["Editor"]"#,
        r#", "defineConstraints": ["UNITY_EDITOR"]"#,
        r#", "defineConstraints": ["UNITY_INCLUDE_TESTS"]"#,
        r#", "optionalUnityReferences": ["TestAssemblies"]"#,
    ] {
        assert_eq!(base.finds(&assembly(&base, "A", editor_only)), "", "{editor_only}");
    }
}

#[test]
fn a_rename_is_reported_only_if_a_value_is_lost() {
    let lost = "warning renamed_field Imp.prefab";
    for (declaration, stored, expected) in [
        ("public float old = 3f;", "old: 5", lost),
        ("public float old = 3f;", "old: 0", lost),
        ("public float old = 3f;", "old: 3", ""),
        ("public float old = -0.5f;", "old: -0.5", ""),
        ("public int old;", "old: 0", ""),
        ("public int old;", "old: 4\n  fresh: 4", ""),
        ("int old;", "old: 4", ""),
        ("public string old = \"a\";", "old: a", ""),
        ("public Color old = Color.white;", "old: {r: 1, g: 1, b: 1, a: 1}", ""),
        ("public Color old = Color.white;", "old: {r: 1, g: 0, b: 1, a: 1}", lost),
        ("enum E { A, B } public E old = E.B;", "old: 1", ""),
        ("public List<Transform> old;", "old:\n  - {fileID: 0}", ""),
        ("public List<Transform> old;", "old:\n  - {fileID: 0}\n  - {fileID: 2}", lost),
        ("[field: SerializeField] public int old { get; set; }", "<old>k__BackingField: 4", lost),
        (
            "[Serializable] public class W { public int old; } public W[] waves;",
            "waves:\n  - old: 4",
            lost,
        ),
        ("public class W { public int old; } public Other waves;", "waves:\n  - old: 4", ""),
    ] {
        let script = format!("class Spawner : MonoBehaviour {{ {declaration} }}");
        let base = game().raw(SCRIPT, script).raw(PREFAB, objects("Imp", &format!("  {stored}")));
        assert_eq!(
            base.finds(&base.edited(SCRIPT, "old", "fresh")),
            expected,
            "{declaration} {stored}"
        );
    }
    for kept in ["[FormerlySerializedAs(\"icon\")] public Sprite picture;", "public int picture;"] {
        assert_eq!(game().finds(&game().edited(SCRIPT, "public Sprite icon;", kept)), "", "{kept}");
    }
    let overridden =
        game().raw(SCENE, objects("Spawners", "") + &instance(9, PREFAB, &[(3, "speed", "8")]));
    assert_eq!(
        overridden.finds(&overridden.edited(SCRIPT, "speed", "pace")),
        "warning renamed_field Cave.unity"
    );
}

#[test]
fn a_listener_is_reported_only_if_this_change_takes_its_method_from_the_class() {
    let calling = |method: &str| {
        let call = format!(
            "  onHit:\n    m_PersistentCalls:\n      m_Calls:\n      - m_Target: {{fileID: 3}}\n        m_MethodName: {method}"
        );
        game().raw(PREFAB, objects("Imp", &call))
    };
    let (base, gone) = (calling("Spawn"), "warning missing_event_method Imp.prefab");
    let removed = base.edited(SCRIPT, "Spawn()", "Hatch()");
    assert_eq!(base.finds(&removed), gone);
    let inherited = removed.edited(SCRIPT, "MonoBehaviour", "Base");
    assert_eq!(
        base.finds(
            &inherited.with("Assets/Base.cs", "class Base : MonoBehaviour { void Spawn() { } }")
        ),
        ""
    );
    assert_eq!(base.finds(&inherited), "");
    let partial = removed.edited(SCRIPT, "class", "partial class");
    assert_eq!(
        base.finds(&partial.with("Assets/More.cs", "partial class Spawner { void Spawn() { } }")),
        ""
    );
    assert_eq!(game().finds(&calling("CancelInvoke").edited(SCRIPT, "Spawn()", "Hatch()")), "");

    let property = calling("set_Rate").edited(SCRIPT, "void Spawn() { }", "int Rate { set { } }");
    assert_eq!(property.finds(&property.edited(SCRIPT, "Rate", "Pace")), gone);
    let call = "onHit.m_PersistentCalls.m_Calls.Array.data[0]";
    let overrides = [
        (3, &*format!("{call}.m_Target"), "{fileID: 3}"),
        (3, &*format!("{call}.m_MethodName"), "Spawn"),
    ];
    let in_scene = game().raw(SCENE, objects("Spawners", "") + &instance(9, PREFAB, &overrides));
    assert_eq!(
        in_scene.finds(&in_scene.edited(SCRIPT, "Spawn()", "Hatch()")),
        "warning missing_event_method Cave.unity"
    );
}
