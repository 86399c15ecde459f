use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::*;
use crate::unity::facts::{Facts, MAX_SCRIPT_BYTES, Obstacle, Reader};

#[test]
fn reads_every_form_of_string() {
    let cases: [(&str, &[&str]); 8] = [
        (r#""a\"b\\" + "\u00e9\x41""#, &["a\"b\\", "éA"]),
        ("@\"a\\\"\"\nb\"", &["a\\\"\nb"]),
        (r#"'"' '\'' "" "x""#, &["\"", "'", "", "x"]),
        (r#"$"{{a}}{b:0.0 "}{(c ? "d" : $"{e}")}""#, &["{a}", "", "d", "", "", ""]),
        (r#"$@"a\{b}" @$"{c}""""#, &["a\\", "", "", "\""]),
        ("\"\"\"\"\na \"\"\" b\n\"\"\"\"", &["\na \"\"\" b\n"]),
        (r#"$$"""{"a": {{{b}}}}""""#, &["{\"a\": {", "}}"]),
        ("\"// a\" /* \"b\" */ // \"c\"\n#region \"d\n\"/*\"", &["// a", "/*"]),
    ];
    for (text, strings) in cases {
        let source = lexer::lex(text).source;
        assert_eq!(source.strings().collect::<Vec<_>>(), strings, "{text}");
        assert!(!source.damaged, "{text}");
    }
}

#[test]
fn finds_members_of_every_shape() {
    let script = Script::read(
        "class A<T> : B<T, int>, IC where T : class, new() {
            Dictionary<int, (int a, int b)> map = new() { [1] = (1, 2) };
            public (int, int) Pair<U>(U a = default) where U : struct => (1, 2);
            int[] Property { get; } = { 1 };
            public static bool operator >=(A a, A b) { return true; }
            const int First = 1, Second = 2;
            int IList<T>.this[int at] => at;
            A() : base(() => { }) { }
            record record;
            [Test] async Task Last() { }
        }",
    );
    let outline = &script.outline;
    let names: Vec<_> = outline.members.iter().filter_map(|it| script.source.word(it.at)).collect();
    assert_eq!(
        names,
        ["map", "Pair", "Property", "operator", "First", "Second", "this", "A", "record", "Last"]
    );
    let bases: Vec<&str> = outline.types[0].bases.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(bases, ["B", "IC"]);
    assert!(!outline.unclear);
}

#[test]
fn a_fingerprint_counts_all_but_comments_and_layout() {
    let of = |body: &str| {
        Script::read(&format!("class A {{ void F() {{\n{body}\n}} }}")).outline.members[0]
            .fingerprint
    };
    assert_eq!(of("a = b+1; // one\n#region R\n#endregion"), of("a /* is */ =\n b + 1;"));
    let different = [
        ("a = 1;", "a = 2;"),
        ("a = b <= c;", "a = b >= c;"),
        ("a = b+ ++c;", "a = b++ +c;"),
        (r#"a = "\t";"#, r#"a = " ";"#),
        (r#"a = $"{b:0.0}";"#, r#"a = $"{b:0}";"#),
        ("a = 'b';", r#"a = "b";"#),
        ("#if A\nb();\n#endif", "#if B\nb();\n#endif"),
        ("#if A\nb();\n#endif\nc();", "#if A\nb();\nc();\n#endif"),
        ("#if A\n#else\nb();\n#endif", "#if B\n#else\nb();\n#endif"),
    ];
    for (one, other) in different {
        assert_ne!(of(one), of(other), "{one}");
    }
}

#[test]
fn conditions_are_evaluated_with_unknown_symbols() {
    let cases = [
        ("#if EDITOR\na\n#endif", Some(false)),
        ("#if EDITOR || STEAM\na\n#endif", None),
        ("#if STEAM && (EDITOR == true)\na\n#endif", Some(false)),
        ("#if EDITOR\n#elif !EDITOR // note\na\n#endif", Some(true)),
        ("#if !EDITOR\n#else\n#if STEAM\na\n#endif\n#endif", Some(false)),
        ("#if EDITOR\n#endif\na", Some(true)),
    ];
    for (text, expected) in cases {
        let source = lexer::lex(text).source;
        assert_eq!(
            source.is_compiled(0, |it| (it == "EDITOR").then_some(false)),
            expected,
            "{text}"
        );
    }
}

#[test]
fn branches_may_each_open_the_same_brace() {
    let text = "#if A\nclass X : First {\n#else\nclass X : Second {\n#endif\n#if B\nvoid F(int a,\n#else\nvoid F(long a,\n#endif\nint b) {}\n}\nclass Y {}";
    let Script { outline, source, .. } = Script::read(text);
    assert!(!outline.unclear);
    assert_eq!(outline.types.iter().map(Type::full_name).collect::<Vec<_>>(), ["X", "Y"]);
    assert_eq!((outline.types[0].bases.len(), source.line(outline.types[1].at)), (2, 13));
}

#[test]
fn reads_utf16_and_legacy_encodings() {
    let utf16: Vec<u8> =
        "\u{feff}class Épée {}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&utf16[..], b"class \xc9p\xe9e {}", "\u{feff}class\u{a0}Épée {}".as_bytes()] {
        let Facts::Script(script) = Reader::Script.read(bytes) else { panic!("{bytes:?}") };
        assert_eq!(script.outline.types[0].name, "Épée");
    }
}

#[test]
fn past_the_limits_a_script_is_unclear_or_unreadable() {
    for opening in ["class A {", "namespace A {", "(", "$\"{", "#if A\n#else\n{", "class A { B<"] {
        assert!(Script::read(&opening.repeat(20_000)).outline.unclear, "{opening}");
    }
    let huge = vec![b' '; MAX_SCRIPT_BYTES + 1];
    assert!(matches!(Reader::Script.read(&huge), Facts::Unreadable(Obstacle::TooLarge)));
}

#[test]
fn no_soup_of_tokens_panics() {
    let pieces: Vec<&str> = "class |namespace |using |delegate |record |global |A|é|\u{a0}|@|$|\"|\"\"\"|'|\\|{|}|(|)|[|]|<|>|=>|=|:|;|,|.|/*|//|\n|#if |#else|#endif|GetFiles|url(|- m_GUID:|guid:".split('|').collect();
    let mut dice = Xoshiro256PlusPlus::seed_from_u64(7);
    for _ in 0..5000 {
        let text: String = (0..dice.next_u64() % 24)
            .map(|_| pieces[dice.next_u64() as usize % pieces.len()])
            .collect();
        assert!(matches!(Reader::Script.read(text.as_bytes()), Facts::Script(_)), "{text}");
        assert!(matches!(Reader::Linked.read(text.as_bytes()), Facts::Asset(_)), "{text}");
    }
}
