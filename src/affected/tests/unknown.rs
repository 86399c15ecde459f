//! A string, a caller or a scan that is not proven counts as unknown.

use super::*;

const ORC: &str = "Assets/Resources/Foes/Orc.prefab";

/// The fixtures that a change to the orc selects, when `T` does `body` and the game has `library`.
fn selected_by_orc(library: &str, body: &str) -> String {
    let game = Game::new().with(ORC, yaml(&[])).with("Assets/Game/Library.cs", library);
    game.with("Assets/Tests/T.cs", fixture("T", body)).fixtures(ORC)
}

#[test]
fn a_local_is_unknown_once_anything_can_write_to_it() {
    let writes = [
        "Find(out n);",
        "Swap(ref n);",
        "n ??= Pick();",
        "(n, count) = Pick();",
        "n = Pick();",
        "names.ForEach(it => n = it);",
        "if (it is string n) {}",
        "void Local(string n) {}",
    ];
    for write in writes {
        let body = format!(r#"string n = "Rat"; {write} Resources.Load(n);"#);
        assert_eq!(selected_by_orc("", &body), "T", "{write}");
    }
    let list = r#"var all = new List<string> { "Rat" }; Fill(all); foreach (var n in all) Resources.Load(n);"#;
    assert_eq!(selected_by_orc("", list), "T");
    assert_eq!(selected_by_orc("", r#"string n = "Rat"; Log(n); Resources.Load(n);"#), "");
}

#[test]
fn a_field_is_known_only_if_nothing_else_can_set_it() {
    let fields = [
        (r#"const string n = "Rat";"#, ""),
        (r#"public static readonly string n = "Rat";"#, ""),
        (r#"string n = "Rat";"#, ""),
        (r#"public static string n = "Rat";"#, "T"),
        (r#"internal string n { get; set; } = "Rat";"#, "T"),
        (r#"[SerializeField] string n = "Rat";"#, "T"),
        (r#"readonly string n = "Rat"; public A(string name) { n = name; }"#, "T"),
        (r#"string n = "Rat"; A Copy(string name) => new A { n = name };"#, "T"),
    ];
    for (field, selected) in fields {
        let library = format!("class A {{ {field} public void Go() {{ Resources.Load(n); }} }}");
        assert_eq!(selected_by_orc(&library, "new A().Go();"), selected, "{field}");
    }
}

#[test]
fn one_caller_does_not_stand_for_those_that_cannot_be_seen() {
    let library = r#"using R = UnityEngine.Resources;
        class Pool { public Pool() {} public void Get(string n) { R.Load(n); } public void Rat() { Get("Rat"); } }
        class Bag { public Bag(string n) { R.Load(n); } static Bag keys = new Bag("Key"); }
        class Foes : Bag { public Foes(string n) : base(n) {} }"#;
    let cases = [
        ("new Pool().Rat();", ""),
        ("new Pool().Get(Pick());", "T"),
        ("picked += new Pool().Get;", "T"),
        (r#"new Pool(); Call("Get", Pick());"#, "T"),
        ("new Foes(Pick());", "T"),
        ("Bag bag = new(Pick());", "T"),
        ("names.Select(Resources.Load);", "T"),
    ];
    for (body, selected) in cases {
        assert_eq!(selected_by_orc(library, body), selected, "{body}");
    }
    let cases = r#"Loads("Rat"); } [TestCase("Orc")] public void Loads(string n) { Resources.Load("Foes/" + n);"#;
    assert_eq!(selected_by_orc("", cases), "T");
}

#[test]
fn a_scan_is_narrowed_only_by_a_test_that_types_have_to_pass() {
    let scans = [
        (
            "all.Where(t => typeof(ISkill).IsAssignableFrom(t) && !t.IsAbstract);",
            [true, false, false],
        ),
        (
            "var type = typeof(ISkill); all.Where(t => type.IsAssignableFrom(t));",
            [true, false, false],
        ),
        (
            "foreach (var t in all) { if (t.IsAbstract || !t.IsSubclassOf(typeof(ISkill))) continue; }",
            [true, false, false],
        ),
        ("all.Where(t => t.GetCustomAttribute<SkillAttribute>() != null);", [false, true, false]),
        (
            "all.Where(t => typeof(ISkill).IsAssignableFrom(t) || t.IsDefined(typeof(SkillAttribute)));",
            [true, true, false],
        ),
        ("all.Where(t => typeof(ISkill).IsAssignableFrom(t) || t.IsSealed);", [true; 3]),
        ("all.Where(t => !typeof(ISkill).IsAssignableFrom(t));", [true; 3]),
        ("all.Where(t => typeof(TSkill).IsAssignableFrom(t));", [true; 3]),
        ("foreach (var t in all) { if (typeof(ISkill).IsAssignableFrom(t)) continue; }", [true; 3]),
    ];
    let types = [
        ("Fire", "class Fire : ISkill {}"),
        ("Ice", "[Skill] class Ice {}"),
        ("Rock", "class Rock {}"),
    ];
    for (scan, expected) in scans {
        let body = format!(
            "var all = AppDomain.CurrentDomain.GetAssemblies().SelectMany(a => a.GetTypes()); {scan}"
        );
        let game = Game::new()
            .with("Assets/Game/ISkill.cs", "interface ISkill {}")
            .assembly("Dlc", &["Game"]);
        let game = game.with("Assets/Tests/T.cs", fixture("T", &body));
        let is_found = |(name, source): (&str, &str)| {
            let path = format!("Assets/Dlc/{name}.cs");
            game.clone().with(&path, source).fixtures(&path) == "T"
        };
        assert_eq!(types.map(is_found), expected, "{scan}");
    }
}

#[test]
fn unity_finds_some_code_for_the_test_that_asks() {
    let cases = [
        ("struct Rust : ISystem {}", "World.DefaultGameObjectInjectionWorld.Update();"),
        ("[CustomEditor(typeof(Sword))] class X : Editor {}", "Editor.CreateEditor(sword);"),
        (
            r#"class X { [MenuItem("Tools/Bake")] static void Run() {} }"#,
            "EditorApplication.ExecuteMenuItem(item);",
        ),
        ("class X : IPreprocessBuildWithReport {}", "BuildPipeline.BuildPlayer(options);"),
        ("class Player {}", r#"Type.GetType(Name() + "yer, Dlc");"#),
    ];
    for (source, body) in cases {
        let game = Game::new().assembly("Dlc", &[]).with("Assets/Dlc/X.cs", source);
        let game = game
            .with("Assets/Tests/T.cs", fixture("T", body))
            .with("Assets/Tests/Idle.cs", fixture("Idle", ""));
        assert_eq!(game.fixtures("Assets/Dlc/X.cs"), "T", "{source}");
    }
}

#[test]
fn packages_find_assets_in_ways_of_their_own() {
    let meta = |path: &str, rest: &str| format!("guid: {}\n{rest}\n", guid(path));
    let (story, shared) =
        ("Assets/Resources/Story.yarnproject", "Assets/Text/UI Shared Data.asset");
    let group = format!(
        "  m_SerializeEntries:\n  - m_GUID: {}\n    m_Address: foes\n",
        guid("Assets/Foes")
    );
    let game = Game::new()
        .with(story, r#"{"sourceFiles": ["../Talk/**/*.yarn"]}"#)
        .with(&format!("{story}.meta"), meta(story, "ScriptedImporter:"))
        .with("Assets/Talk/Intro.yarn", "")
        .with(shared, yaml(&[]))
        .with("Assets/Text/UI_en.asset", yaml(&[shared]))
        .with("Assets/Foes.meta", meta("Assets/Foes", "folderAsset: yes"))
        .with("Assets/Foes/Imp.prefab", "")
        .with("Assets/Groups/Main.asset", group)
        .with("Assets/Hat.prefab", "")
        .with("Assets/Hat.prefab.meta", meta("Assets/Hat.prefab", "  assetBundleName: hats"));
    let cases = [
        (r#"Resources.Load("Story");"#, "Assets/Talk/Intro.yarn"),
        (r#"new LocalizedString("UI", "start");"#, "Assets/Text/UI_en.asset"),
        (
            r#"Addressables.LoadAssetAsync<Sprite>($"foes/Imp.prefab[{Part()}]");"#,
            "Assets/Foes/Imp.prefab",
        ),
        ("AssetBundle.LoadFromFile(Built());", "Assets/Hat.prefab"),
    ];
    for (body, path) in cases {
        assert_eq!(
            game.clone().lone_test("T", body).lone_test("Idle", "").selects(path),
            "T",
            "{path}"
        );
    }
}
