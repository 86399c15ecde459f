//! The rules that need more than the project's index: packages, LFS attributes and manifests.

use super::*;

const POINTER: &str = "version https://git-lfs.github.com/spec/v1
oid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 12345\n";

fn manifest(dependencies: &str) -> String {
    format!(r#"{{"dependencies": {{{dependencies}}}}}"#)
}

fn meta(guid: &str) -> String {
    format!("fileFormatVersion: 2\nguid: {guid}\n")
}

#[test]
fn a_deleted_asset_may_have_moved_into_a_package_that_the_change_adds() {
    let before = r#""com.unity.ugui": "1.0.0""#;
    for (path, content, level) in [
        (
            "Packages/manifest.json",
            manifest(&format!(r#"{before}, "com.studio.arms": "1.0.0""#)),
            "warning",
        ),
        (
            "Packages/packages-lock.json",
            manifest(r#""com.studio.arms": {"version": "1.0.0"}"#),
            "warning",
        ),
        (".gitmodules", "[submodule \"Arms\"]\n\tpath = Assets/Arms\n".to_owned(), "warning"),
        ("Packages/manifest.json", manifest(r#""com.unity.ugui": "2.0.0""#), "error"),
    ] {
        let game = arena("");
        game.write("Packages/manifest.json", manifest(before)).commit("Packages");
        delete(game.write(path, &content), SWORD);
        assert_eq!(
            commit_and_check(&game),
            format!("{level} missing_script Knight.prefab"),
            "{content}"
        );
    }
}

#[test]
fn the_package_cache_tells_a_guid_that_was_never_committed() {
    let (game, unknown) = (arena(""), "12345678123456781234567812345678");
    game.write("Packages/manifest.json", manifest(r#""com.unity.ugui": "2.0.0""#));
    game.write(".gitignore", "/Library\n").commit("Packages");
    game.write(KNIGHT, game.read(KNIGHT).replace(SWORD_GUID, unknown));
    assert_eq!(commit_and_check(&game), "");

    game.write("Library/PackageCache/com.unity.ugui@1.0.0/package.json", r#"{"version": "1.0.0"}"#);
    let stale = check(&game, &LAST_COMMIT);
    assert!(summary(&stale).is_empty() && stale["notes"].to_string().contains("com.unity.ugui"));

    game.write(
        "Library/PackageCache/com.unity.ugui@9f3a1c/package.json",
        r#"{"version": "2.0.0"}"#,
    );
    assert_eq!(summary(&check(&game, &LAST_COMMIT)), "error unknown_guid Knight.prefab");
    game.write("Assets/Axe.cs", "").write("Assets/Axe.cs.meta", meta(unknown));
    assert!(check(&game, &LAST_COMMIT).to_string().contains("Axe.cs, which is on this disk"));
    game.write("Library/PackageCache/com.unity.ugui@9f3a1c/Image.cs.meta", meta(unknown));
    assert_eq!(summary(&check(&game, &LAST_COMMIT)), "");
}

#[test]
fn an_lfs_pointer_needs_a_rule_that_git_on_linux_applies() {
    let game = arena("");
    let add = |path: &str, guid: &str| {
        game.write(path, POINTER).write(&format!("{path}.meta"), meta(&guid.repeat(32)))
    };
    game.write(".gitattributes", "[attr]large filter=lfs -text\n*.fbx large\n");
    game.write("Assets/.gitattributes", "*.ttf filter=lfs\n");
    add("Assets/Rig.fbx", "1");
    add("Assets/Serif.ttf", "2");
    add("Assets/Sans.ttf", "3");
    assert_eq!(commit_and_check(&game), "");
    add("Assets/Shout.FBX", "4");
    assert_eq!(commit_and_check(&game), "error lfs_pointer Shout.FBX");
    game.remove("Assets/.gitattributes");
    assert_eq!(summary(&check(&game, &["--base", "HEAD"])), "error lfs_pointer Sans.ttf");
    assert_eq!(commit_and_check(&game), "error lfs_pointer Sans.ttf");
}

#[test]
fn a_conflict_in_a_manifest_or_a_definition_is_named_as_one() {
    let conflict = "{\n<<<<<<< HEAD\n\"a\": 1\n=======\n\"a\": 2\n>>>>>>> b\n}";
    for (path, content, expected) in [
        ("Packages/manifest.json", conflict, "error conflict_markers manifest.json"),
        (
            "Packages/manifest.json",
            "{\"dependencies\": {",
            "error invalid_definition manifest.json",
        ),
        (
            "Assets/Scripts/Core/Arena.Core.asmdef",
            conflict,
            "error conflict_markers Arena.Core.asmdef",
        ),
    ] {
        assert_eq!(commit_and_check(arena("").write(path, content)), expected);
    }
}
