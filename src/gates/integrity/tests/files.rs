//! `.meta` files, names and conflict markers.

use super::*;

#[test]
fn a_file_needs_a_meta_unless_unity_skips_it() {
    for (path, expected) in [
        ("Assets/New.cs", "error missing_meta New.cs"),
        ("Assets/New/Deep/A.png", "error missing_meta A.png"),
        ("Assets/README.md", "warning missing_meta README.md"),
        ("Assets/StreamingAssets/pt.json", "warning missing_meta StreamingAssets"),
        ("Assets/Sound.bundle/Contents/Info.plist", "warning missing_meta Sound.bundle"),
        ("Assets/Samples~/A.cs", ""),
        ("Assets/.hidden/A.cs", ""),
        ("Assets/A.tmp", ""),
        ("Tools/A.cs", ""),
    ] {
        assert_eq!(game().finds(&game().raw(path, "")), expected, "{path}");
    }
}

#[test]
fn a_lost_meta_and_the_references_that_it_breaks_are_one_finding() {
    let left_behind = game().without_only(SPRITE).raw("Assets/Tusk.png", "horn");
    for (head, expected) in [
        (game().without_only("Assets/Horn.png.meta"), "error missing_meta Horn.png"),
        (left_behind, "error missing_meta Tusk.png"),
        (
            game().raw("Assets/Horn.png.meta", "fileFormatVersion: 2\n"),
            "error meta_without_guid Horn.png.meta",
        ),
    ] {
        let report = game().report(&head);
        assert_eq!(summary(&report), expected);
        assert!(report.findings[0].related.iter().any(|it| it == PREFAB), "{report:?}");
    }
}

#[test]
fn a_missing_meta_stays_old_when_its_file_or_folder_moves() {
    let base = game().raw("Assets/Art/A.png", "a").raw("Assets/Art/B.png", "b");
    let report = base.report(&base.moved("Assets/Art", "Assets/Pictures"));
    assert_eq!((summary(&report), report.standing), (String::new(), 1));
    assert_eq!(base.finds(&base.raw("Assets/Art/C.png", "c")), "error missing_meta C.png");
}

#[test]
fn a_project_without_metas_is_told_so_once() {
    let base = Game::default().raw("ProjectSettings/ProjectVersion.txt", "").raw("Assets/A.cs", "");
    let report = base.report(&base.raw("Assets/B.cs", ""));
    assert_eq!((summary(&report), report.notes.len()), (String::new(), 1));
}

#[test]
fn a_lone_meta_is_a_warning_unless_git_explains_it() {
    let orphan = game().raw("Assets/bass.dll.meta", meta("bass"));
    assert_eq!(game().finds(&orphan), "warning orphan_meta bass.dll.meta");
    assert_eq!(game().finds(&orphan.raw(".gitignore", "*.dll")), "");
    assert_eq!(game().finds(&game().raw("Assets/Empty.meta", meta("empty"))), "");
}

#[test]
fn names_are_matched_with_their_case() {
    let wrong = game().moved("Assets/Horn.png.meta", "Assets/horn.png.meta");
    assert_eq!(game().finds(&wrong), "error meta_case Horn.png");
    let renamed = game().without_only(SPRITE).raw("Assets/HORN.png", "horn");
    assert_eq!(game().finds(&renamed), "error meta_case HORN.png");
    assert_eq!(game().finds(&game().with("Assets/horn.png", "b")), "error case_collision horn.png");
    let folders = game().with("Assets/UI/A.png", "a").with("Assets/Ui/B.png", "b");
    assert_eq!(game().finds(&folders), "error case_collision Ui");
    assert_eq!(game().finds(&game().moved(SPRITE, "Assets/horn.png")), "");
}

#[test]
fn the_copy_of_a_guid_is_the_damaged_file() {
    let copied = |path: &str| game().raw(path, "copy").raw(&format!("{path}.meta"), meta(SPRITE));
    let base = copied("Assets/A.png");
    assert_eq!(game().finds(&base), "error duplicate_guid A.png.meta");
    assert_eq!(base.finds(&base.moved("Assets/A.png", "Assets/Z.png")), "");
    assert_eq!(game().finds(&copied("Assets/Samples~/A.png")), "");
}

#[test]
fn a_copied_folder_is_one_finding() {
    let base = game().with("Assets/Art/A.png", "a").with("Assets/Art/Deep/B.png", "b");
    let mut head = base.moved("Assets/Art", "Assets/Backup");
    head.files.extend(base.with("Assets/Backup", "").without_only("Assets/Backup").files);
    assert_eq!(base.finds(&head), "error duplicate_guid A.png.meta");
}

#[test]
fn conflict_markers_are_found_in_every_kind_of_text() {
    let conflict = |ours: &str, theirs: &str| {
        format!("<<<<<<<< HEAD:a\n{ours}\n========\n{theirs}\n>>>>>>>> b\n")
    };
    let in_meta = format!(
        "fileFormatVersion: 2\n{}",
        conflict(&format!("guid: {}", guid(SPRITE)), &format!("guid: {}", guid("b")))
    );
    let marked = game().raw("Assets/Horn.png.meta", in_meta);
    assert_eq!(game().finds(&marked), "error conflict_markers Horn.png.meta");
    assert_eq!(marked.finds(&marked.moved(SPRITE, "Assets/Tusk.png")), "");
    let twice = conflict("--- !u!4 &70\nTransform:", "--- !u!4 &70\nTransform:");
    assert_eq!(
        game().finds(&game().raw(SCENE, game().files[SCENE].clone() + &twice)),
        "error conflict_markers Cave.unity"
    );
    let in_code = conflict("int a;", "int b;");
    assert_eq!(
        game().finds(&game().with("Assets/A.cs", format!("class A {{\n{in_code}}}"))),
        "error conflict_markers A.cs"
    );
    assert_eq!(
        game().finds(
            &game().with("Assets/A.cs", format!("class A {{ string s = @\"\n{in_code}\"; }}"))
        ),
        ""
    );
}

#[test]
fn an_unread_file_is_unrelated_unless_the_change_can_damage_it() {
    const BINARY: &str = "\0\0\0\x01\0\0\0\x11";
    const LIGHTS: &str = "Assets/Lights.asset";
    let (lit, binary_scene) =
        (game().with(LIGHTS, BINARY), game().with("Assets/Old.unity", BINARY));
    let faster = |game: &Game| game.edited(SCRIPT, "3f", "4f");
    let lights = pointer(11_400_000, LIGHTS);
    for (case, base, head, is_unrelated) in [
        ("a script", &lit, faster(&lit), true),
        ("the file itself", &lit, lit.raw(LIGHTS, BINARY.repeat(2)), false),
        ("a deleted asset", &lit, lit.without(SCENE), false),
        ("a new GUID", &lit, lit.raw("Assets/Cave.unity.meta", meta("other")), false),
        ("a reference", &lit, lit.edited(PREFAB, "speed: 3", &format!("lights: {lights}")), false),
        ("a scene's script", &binary_scene, faster(&binary_scene), false),
        ("a document", &binary_scene, binary_scene.raw("README.md", ""), true),
    ] {
        let report = base.report(&head);
        assert_eq!(report.notes.len(), 1, "{case}: {report:?}");
        assert_eq!(report.unrelated_notes == report.notes, is_unrelated, "{case}");
    }
}
