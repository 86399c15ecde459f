//! Fixture by fixture: each way in which C# can tie a test to a file, and Unity's filter.

use super::*;
use crate::affected::{Mode, Run};

const LIBRARY: &str = "Assets/Game/Library.cs";

fn game(library: &str, test: &str) -> Game {
    Game::new()
        .with(LIBRARY, library)
        .with("Assets/Tests/Idle.cs", fixture("Idle", ""))
        .with("Assets/Tests/T.cs", test)
}

#[test]
fn a_test_depends_on_whatever_it_names() {
    let t = |body: &str| fixture("T", body);
    let cases = [
        ("struct Hit {}", t("Hit hit;")),
        ("enum Kind { A = 1, B }", t("Use(Kind.A);")),
        ("interface IUnit<T> where T : class {}", t("IUnit<string> unit;")),
        ("public record struct Score(int Points);", t("new Score(1);")),
        ("delegate (int, int) Roll<T>(T dice);", t("Roll<int> roll;")),
        ("class SlowAttribute : Attribute {}", "class T { [Test, Slow] void A() {} }".to_owned()),
        ("static class E { public static int Twice(this int a) => a * 2; }", t("2.Twice();")),
        ("static class E { public static A GetAwaiter(this Tween a) => null; }", t("await tween;")),
        ("namespace A.B { class Outer { public class Inner {} } }", t("A.B.Outer.Inner a;")),
        (
            "namespace A.B; class Sword {}",
            format!("using Blade = A.B.Sword; {}", t("new Blade();")),
        ),
        (
            "namespace A { static class Dice { public const int Six = 6; } }",
            format!("using static A.Dice; {}", t("Use(Six);")),
        ),
        ("class Sword {}", t("Use($\"{{ {(a ? new Sword() : null):N} }}\");")),
        ("class Sword {}", t("\n#if NEVER\n#elif OTHER\nnew Sword();\n#endif\n")),
        ("#if A\nclass Axe {}\n#else\nclass Sword {}\n#endif", t("new Sword();")),
        ("class Épée {}", t("new @Épée();")),
        (
            "static class Cases { public static int[] All; }",
            "class T { [TestCaseSource(typeof(Cases), \"All\")] void A(int a) {} }".to_owned(),
        ),
        ("namespace A { class Sword {} }", t("Type.GetType(\"A.Sword, Game\");")),
        ("class Sword : Weapon {}", t("TypeCache.GetTypesDerivedFrom<Weapon>();")),
        ("[Saved] class Sword {}", t("TypeCache.GetTypesWithAttribute<SavedAttribute>();")),
        (
            "class Sword {}",
            t("AppDomain.CurrentDomain.GetAssemblies().SelectMany(it => it.GetTypes());"),
        ),
    ];
    for (library, test) in cases {
        assert_eq!(game(library, &test).fixtures(LIBRARY), "T", "{library} {test}");
    }
}

#[test]
fn it_does_not_depend_on_words_that_name_nothing() {
    let bodies = [
        "/* Sword */ // Sword\n",
        r#"Use("Sword \" Sword", @"Sword "" Sword\", '"', $"Sword {{Sword}}", """ " Sword "" """);"#,
        "TypeCache.GetTypesDerivedFrom<Shield>();",
        "typeof(Idle).Assembly.GetTypes();",
    ];
    for body in bodies {
        assert_eq!(game("class Sword {}", &fixture("T", body)).fixtures(LIBRARY), "", "{body}");
    }
    let named = fixture("T", "new Sword();");
    assert_eq!(game("namespace Unused { class Sword {} }", &named).fixtures(LIBRARY), "");
    assert_eq!(game("class Sword {}", &named).tests("Tests", &[]).fixtures(LIBRARY), "");
}

#[test]
fn a_scan_in_editor_code_counts_only_where_something_else_calls_it() {
    let scanner = "class Registry {\n#if UNITY_EDITOR\npublic void Fill() { Activator.CreateInstance(AppDomain.CurrentDomain.GetAssemblies()); }\n#endif\n}";
    let fixtures = |scanner: &str, body| {
        game("class Sword {}", &fixture("T", body))
            .with("Assets/Game/Registry.cs", scanner)
            .fixtures(LIBRARY)
    };
    assert_eq!(fixtures(scanner, "new Registry();"), "");
    assert_eq!(fixtures(scanner, "new Registry().Fill();"), "T");
    let component =
        scanner.replace("Fill", "OnValidate").replace("Registry", "Registry : MonoBehaviour");
    assert_eq!(fixtures(&component, "new Registry();"), "T");
}

#[test]
fn a_helper_that_is_handed_the_assembly_scans_for_its_caller() {
    let helper =
        "static class Scans { public static Type[] Loadable(this Assembly a) => a.GetTypes(); }";
    let game = game("class Sword {}", &fixture("T", "Pick().Loadable();"))
        .with("Assets/Game/Scans.cs", helper)
        .with("Assets/Tests/Near.cs", fixture("Near", "Use(typeof(Scans));"));
    assert_eq!(game.fixtures(LIBRARY), "T");
}

#[test]
fn a_name_counts_at_base_and_at_head() {
    let base = game("class Sword {}", &fixture("T", "new Sword();"));
    for head in [base.clone().with(LIBRARY, "class Blade {}"), base.clone().without(LIBRARY)] {
        assert_eq!(selected_fixtures(&base.diff(&head, Granularity::Fixture)), "T");
        assert_eq!(selected_fixtures(&head.diff(&base, Granularity::Fixture)), "T");
    }
}

#[test]
fn partial_classes_are_one() {
    let game = game("partial class Sword {}", "partial class T { [Test] void A() {} }")
        .with("Assets/Tests/T.More.cs", "partial class T { Sword sword; [Test] void B() {} }")
        .with("Assets/Game/Sword.Edge.cs", "partial class Sword { int edge; }");
    let plan = game.touch(&["Assets/Game/Sword.Edge.cs"], Granularity::Fixture);
    assert_eq!(
        (selected_fixtures(&plan).as_str(), plan.selected_tests, plan.known_tests),
        ("T", 2, 3)
    );
}

#[test]
fn inherited_tests_run_in_the_assembly_of_the_heir() {
    let base = "namespace Shared { public abstract class Base<T> { Sword a; [Test] public virtual void A() {} [UnityTest] public IEnumerator B() {} } }";
    let game = game("class Sword {}", "using Shared; class Middle<T> : Base<T> {} class T : Middle<int> { [Test] public override void A() {} }")
        .tests("Common", &["Game"])
        .tests("Tests", &["Common"])
        .with("Assets/Common/Base.cs", base);
    let plan = game.touch(&[LIBRARY], Granularity::Fixture);
    assert_eq!(plan.all_tests, ["Tests"]);
    assert_eq!((selected_fixtures(&plan).as_str(), plan.selected_tests), ("T", 2));
}

#[test]
fn fixtures_are_named_as_nunit_names_them_and_expected_only_when_certain() {
    let source = r#"using Case = NUnit.Framework.TestAttribute;
        namespace A { namespace B.C {
            class Outer { class Inner { [Case] void A() {} } }
            [TestFixture(typeof(int))] class Generic<T> where T : struct { [Test] void A() {} }
            static class Static { [NUnit.Framework.TestCase(1), TestCase(2)] static void A(int a) {} }
            class RetryAttribute : TestAttribute {}
            class Custom { [Retry] void A() {} }
            class FromPackageTests : InputTestFixture {}
            [Explicit] class Manual { [Test] void A() {} }
            #if STEAM
            class Steam { [Test] void A() {} }
            #endif
        } }"#;
    let plan = game("", source).plan(LIBRARY);
    let found: Vec<_> = plan.test_assemblies[0]
        .fixtures
        .iter()
        .map(|it| (it.name.trim_start_matches("A.B.C."), it.tests, it.has_tests))
        .collect();
    let expected = [
        ("Custom", 1, true),
        ("FromPackageTests", 0, false),
        ("Generic", 1, true),
        ("Manual", 1, false),
        ("Outer+Inner", 1, true),
        ("Static", 1, true),
        ("Steam", 1, false),
        ("Idle", 1, true),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_set_up_fixture_reaches_its_namespace() {
    let game = game("class Sword {}", "namespace A { [SetUpFixture] class SetUp { Sword a; } }")
        .with(
            "Assets/Tests/In.cs",
            format!("namespace A.B; {}", fixture("In", "").replace("using NUnit.Framework;", "")),
        )
        .with("Assets/Tests/Out.cs", "namespace AB { class Out { [Test] void A() {} } }");
    assert_eq!(game.fixtures(LIBRARY), "A.B.In");
}

#[test]
fn a_global_using_opens_a_namespace_for_every_file() {
    let game = game("namespace A { class Sword {} }", &fixture("T", "new Sword();"))
        .with("Assets/Tests/Usings.cs", "global using A;");
    assert_eq!(game.fixtures(LIBRARY), "T");
}

#[test]
fn what_reaches_beyond_names_takes_the_whole_assembly_and_says_why() {
    let cases = [
        ("global using Blade = Sword;", "changes a global using"),
        ("[assembly: Setup(typeof(Sword))]", "changes an attribute for the whole assembly"),
        ("class Broken { Sword a; void A() {", "could not be understood as C#"),
        ("class Escaped { Sword a; Sw\\u006frd b; }", "could not be understood as C#"),
        (
            "[TestFixture(TestName = \"x\")] class T { [Test] void A() {} }",
            "whose name only a run can tell",
        ),
    ];
    for (source, why) in cases {
        let plan =
            game("class Sword {}", "").diff(&game("class Sword {}", source), Granularity::Fixture);
        assert_eq!(plan.test_assemblies[0].selected, Run::All, "{source}");
        assert!(plan.fallbacks[0].why.contains(why), "{:?}", plan.fallbacks);
    }
}

#[test]
fn what_runs_around_every_test_passes_a_change_on_to_all() {
    for source in [
        "[assembly: Setup(typeof(Sword))]",
        "class Broken { Sword a; void A() {",
        "class Ticker : SystemBase { Sword a; }",
    ] {
        assert_eq!(game("class Sword {}", source).fixtures(LIBRARY), "Idle", "{source}");
    }
    let friend = "[assembly: InternalsVisibleTo(\"A\")] class Helper { Sword a; }";
    assert_eq!(game("class Sword {}", friend).fixtures(LIBRARY), "");
}

#[test]
fn a_name_that_cannot_be_passed_drops_the_filter() {
    let plan = Game::new()
        .lone_test("T", "")
        .with("Assets/T/T.asmdef", r#"{"name": "My Game.Tests"}"#)
        .plan("Assets/T/T.cs");
    let mode = plan.modes.get(Mode::PlayMode);
    assert_eq!((&mode.args[1][..], &mode.game_ci_args[..]), ("My Game.Tests;!_", ""));
    assert!(plan.warnings[0].contains("game-ci cannot pass the name `My Game.Tests`"));
    let plan = Game::new()
        .lone_test("T", "")
        .with("Assets/T/T.asmdef", r#"{"name": "!Tests"}"#)
        .plan("Assets/T/T.cs");
    assert_eq!((plan.modes.playmode.run, plan.modes.playmode.args.len()), (Run::All, 0));
}
