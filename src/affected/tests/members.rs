//! Member by member: which edits to a script a test can notice, and which it cannot.

use super::*;

pub const LIBRARY: &str = "Assets/Game/Library.cs";

/// The plan by fixture when `old` becomes `new` in `library`. The fixture `T` does `body`.
pub fn plan_for_edit(library: &str, body: &str, old: &str, new: &str) -> Plan {
    assert!(library.contains(old), "{old} is not in {library}");
    let base = Game::new()
        .with(LIBRARY, library)
        .with("Assets/Tests/Idle.cs", fixture("Idle", ""))
        .with("Assets/Tests/T.cs", fixture("T", body));
    base.diff(&base.clone().with(LIBRARY, library.replacen(old, new, 1)), Granularity::Fixture)
}

/// What is selected when the `1` in `library` becomes a `2`.
pub fn selected_by_edit(library: &str, body: &str) -> String {
    selected_fixtures(&plan_for_edit(library, body, "1", "2"))
}

#[test]
fn a_test_reaches_what_can_run_without_being_named() {
    let cases = [
        ("class A { public A() { Use(1); } }", "new A();"),
        ("class A { static int a = 1; public static void F() {} }", "A.F();"),
        ("class A { static A() { Use(1); } public const int B = 0; }", "Use(A.B);"),
        ("class A { public int B { get; } = 1; }", "new A();"),
        ("class A { public const int B = 0, C = 1; }", "Use(A.C);"),
        ("class A { public int this[int at] => 1; }", "Use(new A()[0]);"),
        (
            "class A { public static bool operator >=(A a, A b) { return 1 > 0; } }",
            "A a; Use(a >= a);",
        ),
        ("class A : IDisposable { public void Dispose() { Use(1); } }", "using var a = new A();"),
        ("class A { public void Add(int a) { Use(1); } }", "new A { 5 };"),
        ("class A { public override string ToString() => Text(1); }", "Log(new A());"),
        ("class A : IStartable { public void Begin() { Use(1); } }", "Run(new A());"),
        ("class B { public void Begin() { Use(1); } } class A : B, IStartable {}", "Run(new A());"),
        ("class A : Selectable { protected override void Press() { Use(1); } }", "A a;"),
        ("class A : MonoBehaviour { void Update() { Step(); } void Step() { Use(1); } }", "A a;"),
        ("class A { [Inject] void Construct() { Use(1); } }", "Bind<A>();"),
        (
            "class B { [Inject] public virtual void C() {} } class A : B { public override void C() { Use(1); } }",
            "new A();",
        ),
        ("class B { public B() { Use(1); } } class A { public A(B b) {} }", "Resolve<A>();"),
        (
            "static class E { public static void Deconstruct(this V v, out int a) { a = 1; } }",
            "(a, b) = v;",
        ),
        ("record A(int X) { public int Y => X + 1; }", "Log(new A(5));"),
        ("partial struct A : IJobEntity { void Execute() { Use(1); } }", "new A().Run();"),
        (
            "class B { public B() { Use(1); } } class A { [Inject] B b; }",
            "new A(); Resolve<int>();",
        ),
        (
            "class B { public B() { Use(1); } } class A { B b; }",
            "FromJsonOverwrite(text, new A());",
        ),
        (
            "class B { public B() { Use(1); } } class A { B b; public A() { PopulateObject(text, this); } }",
            "new A();",
        ),
        ("enum Kind { A = 1 } class B { Kind kind; }", "new B();"),
    ];
    for (library, body) in cases {
        assert_eq!(selected_by_edit(library, body), "T", "{library}");
    }
}

#[test]
fn an_object_is_made_in_many_ways() {
    let library = "interface I { void F(); } class A : I { public void F() { Use(1); } }
        class Sub : A {} class Pool<T> where T : new() {} class Of : Pool<A> {}
        class Bag { public A Item; public void Put(A item) {} public static I Make() => new A();
            public static void Load<T>(out T item) {} public static void On<T>(Action<T> handler) where T : new() {}
            public static void Show<T>(T item) {} }
        class Slots { public A this[int at] { set {} } }";
    let makers = [
        "A a = new();",
        "A a; a = new();",
        "new Sub();",
        "Bag.Make();",
        "Bag bag; bag.Put(new());",
        "Bag bag; bag.Item = new();",
        "Slots slots; slots[0] = new();",
        "Bag.Load(out A a);",
        "Bag.On((A a) => {});",
        "A a; LazyInitializer.EnsureInitialized(ref a);",
        "Activator.CreateInstance(typeof(A));",
        "var a = (A)formatter.Deserialize(stream);",
        "new Pool<A>();",
        "new Of();",
        r#"Type.GetType("A");"#,
    ];
    for maker in makers {
        assert_eq!(selected_by_edit(library, &format!("{maker} it.F();")), "T", "{maker}");
    }
    for other in [
        "I it; it.F();",
        "A a; Bag.Show(a); it.F();",
        "new List<A>(); it.F();",
        "new A();",
        r#"Tag("A"); it.F();"#,
    ] {
        assert_eq!(selected_by_edit(library, other), "", "{other}");
    }
}

#[test]
fn a_static_member_is_reached_through_its_own_type_only() {
    let library = "namespace N { class A { public static int F() => 1; public static void G() {} } class Sub : A {} }
        class Heir : N.A { public class Inner { public int Go() => F(); } }
        class Other { public static void F() {} }";
    let cases = [
        ("N.A.F();", "T"),
        ("global::N.Sub.F();", "T"),
        ("Run(N.A.F);", "T"),
        ("Use(text[..N.A.F()]);", "T"),
        ("new Heir.Inner().Go();", "T"),
        ("N.A.G(); Other.F();", ""),
        ("N.A.G(); AssetDatabase.F(); it.F(); F();", ""),
    ];
    for (body, selected) in cases {
        assert_eq!(selected_by_edit(library, body), selected, "{body}");
    }
    let private =
        "class A { static int F() => 1; public int G() => other.F; public int H() => F(); }";
    assert_eq!(selected_by_edit(private, "new A().G();"), "");
    assert_eq!(selected_by_edit(private, "new A().H();"), "T");
    let pool = "class Pool<T> { public const int Size = 1; }";
    let users = [
        ("", "Pool<List<int>>.Size"),
        ("using static Pool<int>;", "text[2..Size]"),
        ("using Ints = Pool<int>;", "Ints.Size"),
    ];
    for (using, value) in users {
        let library = format!("{using} {pool} class B {{ public int F() => {value}; }}");
        assert_eq!(selected_by_edit(&library, "new B().F();"), "T", "{value}");
    }
}

#[test]
fn to_unsubscribe_a_method_does_not_run_it() {
    let library = "class A { public static void Handle() { Use(1); } }";
    assert_eq!(selected_by_edit(library, "Opened -= A.Handle;"), "");
    assert_eq!(selected_by_edit(library, "Opened += A.Handle;"), "T");
    assert_eq!(selected_by_edit(library, "health -= A.Handle();"), "T");
    assert_eq!(
        selected_by_edit("class A { public static int Cost => 1; }", "gold -= A.Cost;"),
        "T"
    );
}

#[test]
fn a_menu_item_or_settings_page_runs_only_for_a_test_that_opens_it() {
    let cases = [
        ("MenuItem(\"Bake\")", "EditorApplication.ExecuteMenuItem(\"Bake\");"),
        ("SettingsProvider", "SettingsService.OpenProjectSettings();"),
    ];
    for (attribute, opener) in cases {
        let library = format!("class A {{ [{attribute}] static void Open() {{ Use(1); }} }}");
        assert_eq!(selected_by_edit(&library, "new A();"), "", "{attribute}");
        assert_eq!(selected_by_edit(&library, opener), "T", "{attribute}");
    }
}

#[test]
fn reflection_reaches_the_members_that_it_can_find() {
    let library = "class A { void OnHit() { Use(1); } public void Other() {} }";
    let cases = [
        (r#"it.GetMethod("OnHit");"#, "T"),
        (r#"it.GetMethod("On" + Kind());"#, "T"),
        ("Harness.Call(it, nameof(IHittable.OnHit));", "T"),
        (r#"it.GetMethod("Other");"#, ""),
        ("it.GetMethod(Pick());", "T"),
        ("foreach (var m in it.GetMethods()) m.Invoke(a, null);", "T"),
        ("it.GetMethods().Where(m => !m.IsDefined(typeof(Skip)));", "T"),
        ("it.GetMethods().Where(m => m.IsDefined(typeof(Command)));", ""),
        ("OnHit();", ""),
    ];
    for (body, selected) in cases {
        assert_eq!(selected_by_edit(library, &format!("new A(); {body}")), selected, "{body}");
    }
    let library = "class A { public int Power => 1; }";
    assert_eq!(selected_by_edit(library, "JsonConvert.SerializeObject(new A());"), "T");
    assert_eq!(selected_by_edit(library, "new A();"), "");
}

#[test]
fn only_the_members_that_differ_count() {
    let library = "using Old;
        class Base { public virtual void Hit() {} }
        class A : Base { int first; int second;
            public override void Hit() { Use(first); }
            public void Polish() { Use(0); } }
        namespace Fast { static class E { public static void Use(this A a) {} } }";
    let edits = [
        ("Use(first);", "/* hard */ Use( first ) ;\n", ""),
        ("Use(0);", "Use(9);", ""),
        ("public void Polish", "public void Sharpen() {} public void Polish", ""),
        ("using Old;", "using Old; [assembly: InternalsVisibleTo(\"Tests\")]", ""),
        ("Use(first);", "Use(-first);", "T"),
        ("public override void Hit() { Use(first); }", "", "T"),
        ("public void Polish", "public void Hit(int times) {} public void Polish", "T"),
        ("public void Polish", "[Inject] public void Polish", "T"),
        ("int second;", "int second; int third;", "T"),
        ("int first; int second;", "int second; int first;", "T"),
        ("class A : Base", "class A : Base, IMarker", "T"),
        ("Use(first);", "\n#if FAST\nUse(first);\n#endif\n", "T"),
        ("using Old;", "using New;", "T"),
        ("using Old;", "using Old; using Fast;", "T"),
    ];
    for (old, new, selected) in edits {
        let plan = plan_for_edit(library, "new A().Hit();", old, new);
        assert_eq!((selected_fixtures(&plan).as_str(), plan.compile), (selected, true), "{new}");
    }
}

#[test]
fn a_chain_names_each_member_on_the_way() {
    let library = "class A { public void Hit() { Wear(); } void Wear() { Use(1); } }";
    let plan = plan_for_edit(library, "new A().Hit();", "1", "2");
    assert_eq!(
        plan.test_assemblies[0].fixtures[1].chain,
        [LIBRARY, "A.Wear", "A.Hit", "T.Works", "T"]
    );
}

#[test]
fn game_code_that_only_lists_types_sees_declarations_and_the_subclasses_that_it_is_asked_for() {
    let library = "class Binder { public void DerivingFrom<T>() { Keep(AppDomain.CurrentDomain.GetAssemblies()); } }
        interface IService {} class Clock : IService { public Clock() { Use(1); } }";
    assert_eq!(selected_by_edit(library, "new Binder().DerivingFrom<IService>();"), "T");
    assert_eq!(selected_by_edit(library, "new Binder().DerivingFrom<int>();"), "");
    let marked = plan_for_edit(
        library,
        "new Binder().DerivingFrom<int>();",
        "class Clock",
        "[Service] class Clock",
    );
    assert_eq!(selected_fixtures(&marked), "T");
}

#[test]
fn an_inherited_set_up_runs_its_override() {
    let base = "abstract class Base { [SetUp] public virtual void Prepare() {} [Test] public void A() {} }";
    let heir = "class Heir : Base { public override void Prepare() { Sword.Forge(); } }";
    let game = Game::new()
        .with(LIBRARY, "class Sword { public static void Forge() {} }")
        .with("Assets/Tests/Base.cs", format!("{base} class Other : Base {{}}"))
        .with("Assets/Tests/Heir.cs", heir);
    assert_eq!(game.fixtures(LIBRARY), "Heir");
}

#[test]
fn a_loaded_asset_makes_its_scripts_and_calls_its_events() {
    let (door, library) = (
        "Assets/Resources/Door.prefab",
        "class Library : MonoBehaviour { public void Open() { Use(1); } }",
    );
    for (event, selected) in [("  m_MethodName: Open\n", "T"), ("  m_MethodName: Close\n", "")] {
        let base = Game::new()
            .with(LIBRARY, library)
            .with(door, yaml(&[LIBRARY]) + event)
            .with("Assets/Tests/T.cs", fixture("T", r#"Resources.Load("Door");"#));
        let head = base.clone().with(LIBRARY, library.replace('1', "2"));
        assert_eq!(selected_fixtures(&base.diff(&head, Granularity::Fixture)), selected);
    }
}

#[test]
fn the_impact_tells_what_the_diff_does_not() {
    let (prefab, scene) = ("Assets/Knight.prefab", "Assets/Arena.unity");
    let library =
        "class Library : MonoBehaviour { public int Hit() => 1; public int Polish() => 1; }";
    let tests = |methods: &str| {
        format!("class T {{ [Test] void Hits() {{ new Library().Hit(); }} {methods} }}")
    };
    let base = Game::new()
        .with(LIBRARY, library)
        .with(prefab, yaml(&[LIBRARY]))
        .with(scene, yaml(&[prefab]))
        .with("Assets/Sandbox.unity", yaml(&[prefab]))
        .with("ProjectSettings/EditorBuildSettings.asset", yaml(&[scene]))
        .with("Assets/Tests/T.cs", tests("[Test] void Old() {} [Test] void Slow() {}"));
    let head = (base.clone().with(LIBRARY, library.replace('1', "2"))).with(
        "Assets/Tests/T.cs",
        tests("[Test] void New() {} [Test, Ignore(\"\")] void Slow() {}"),
    );
    let impact = base.diff(&head, Granularity::Fixture).impact;
    assert_eq!((impact.build_scenes, impact.prefabs), (vec![scene.to_owned()], 1));
    assert_eq!(
        [impact.tests_added, impact.tests_removed, impact.tests_ignored],
        [["T.New"], ["T.Old"], ["T.Slow"]]
    );
    let [untested] = &impact.untested[..] else { panic!("{:?}", impact.untested) };
    assert_eq!(untested.members, ["Library.Polish"]);
}

#[test]
fn categories_come_from_the_method_its_classes_and_its_assembly() {
    let source = r#"[assembly: Category("All")]
        class SlowAttribute : CategoryAttribute {} static class Names { public const string Net = "Net"; }
        [Category(Names.Net)] abstract class Base { [Test, Slow] void A() {} }
        [TestFixture(Category = "X,Y")] class T : Base { [Test, Performance] void B() {} [TestCase(1, Category = "Z")] void C(int a) {} }"#;
    let plan = Game::new().with("Assets/Tests/T.cs", source).plan("README.md");
    let methods = plan.test_assemblies[0].fixtures[0].methods.iter();
    let found: Vec<_> = methods.map(|it| (it.categories.join(" "), it.categories_known)).collect();
    let expected =
        [("All Net Slow X Y", true), ("All Net Performance X Y", true), ("All Net X Y", false)];
    assert_eq!(found, expected.map(|(names, known)| (names.to_owned(), known)));
}
