//! References between files, and fileIDs.

use super::*;

#[test]
fn a_deleted_prefab_is_one_finding_that_reads_like_the_editor() {
    let base = game().with("Assets/Crypt.unity", game().files[SCENE].clone());
    let [finding] = &base.report(&base.without(PREFAB)).findings[..] else { panic!() };
    assert_eq!(
        finding.message,
        "Cave.unity: Spawners/Imp is an instance of Imp.prefab, which this change deletes. 1 more file is affected."
    );
    assert_eq!(
        (finding.line, &finding.related[..]),
        (Some(21), &["Assets/Crypt.unity", PREFAB].map(String::from)[..])
    );
}

#[test]
fn each_kind_of_reference_to_a_deleted_asset_is_an_error() {
    assert_eq!(game().finds(&game().without(SPRITE)), "error missing_asset Imp.prefab");
    assert_eq!(game().finds(&game().without(SCRIPT)), "error missing_script Cave.unity");
    assert_eq!(game().finds(&game().without_only(SPRITE)), "error missing_asset Imp.prefab");
    let (orc, id) = ("Assets/Orc.png", guid("Assets/Orc.png"));
    for (path, content, expected) in [
        (
            "Assets/A.asset",
            objects("A", &format!("  icon:\n    m_AssetGUID: {id}")),
            "error missing_addressable A.asset",
        ),
        (
            "Assets/A.asset",
            objects("A", &format!("  m_SerializeEntries:\n  - m_GUID: {id}")),
            "error missing_addressable A.asset",
        ),
        (
            "Assets/A.unity",
            objects("A", "") + &instance(9, PREFAB, &[(3, "icon", &pointer(1, orc))]),
            "error missing_asset A.unity",
        ),
        (
            "Assets/A.shadergraph",
            format!(r#"{{"a": "{{\"fileID\":1,\"guid\":\"{id}\"}}"}}"#),
            "error missing_asset A.shadergraph",
        ),
        (
            "ProjectSettings/A.asset",
            format!("%YAML 1.1\n  icon: {}", pointer(1, orc)),
            "error missing_asset A.asset",
        ),
    ] {
        let base = game().with(orc, "orc").with(path, content);
        assert_eq!(base.finds(&base.without(orc)), expected);
    }
}

#[test]
fn a_dead_reference_that_the_game_does_not_need_is_no_error() {
    let (orc, target) = ("Assets/Orc.png", pointer(1, "Assets/Orc.png"));
    let leftover = "warning leftover_reference A.asset";
    for (content, expected) in [
        (
            format!("--- !u!21 &1\nMaterial:\n  m_TexEnvs:\n  - _Bump:\n      m_Texture: {target}"),
            leftover,
        ),
        (format!("--- !u!157 &1\nLightmapSettings:\n  m_LightingDataAsset: {target}"), leftover),
        (objects("A", &format!("  speed: 1\n  longGone: {target}")), leftover),
        (objects("A", "") + &instance(9, PREFAB, &[(777, "icon", &target)]), ""),
        (objects("A", &format!("  note: {}", guid(orc))), ""),
    ] {
        let base = game().with(orc, "orc").with("Assets/A.asset", content);
        assert_eq!(base.finds(&base.without(orc)), expected);
    }
    let schema = game()
        .with(orc, "")
        .with("Assets/ASchema.asset", objects("A", &format!("  m_Group: {target}")));
    assert_eq!(schema.finds(&schema.without(orc)), "warning leftover_reference ASchema.asset");
    let with_its_field = game().without(SPRITE).edited(SCRIPT, "public Sprite icon;", "");
    assert_eq!(game().finds(&with_its_field), "");
}

#[test]
fn a_guid_that_the_repository_never_had_is_not_damage() {
    let head = game().edited(PREFAB, &guid(SPRITE), &guid("in a package"));
    assert_eq!(game().finds(&head), "");
    assert_eq!(game().finds(&head.without(SPRITE)), "");
}

#[test]
fn a_guid_matters_only_while_something_uses_it() {
    let changed = game().raw("Assets/Horn.png.meta", meta("new"));
    assert_eq!(game().finds(&changed), "error guid_changed Imp.prefab");
    assert_eq!(game().finds(&changed.edited(PREFAB, &guid(SPRITE), &guid("new"))), "");
    assert_eq!(game().finds(&game().moved(SPRITE, "Assets/Tusk.png")), "");
    let regenerated = game().without(SPRITE).with("Assets/Tusk.png", "horn");
    let message = &game().report(&regenerated).findings[0].message;
    assert!(
        message.ends_with("Horn.png, which this change moves to Assets/Tusk.png without its GUID."),
        "{message}"
    );
}

#[test]
fn an_asset_that_may_live_elsewhere_is_only_a_warning() {
    let warning = "warning missing_asset Imp.prefab";
    let gained = Evidence { gains_packages: true, ..Evidence::default() };
    assert_eq!(summary(&game().report_with(&game().without(SPRITE), "", gained)), warning);
    assert_eq!(game().finds(&game().without(SPRITE).raw(".gitignore", "*.png")), warning);
    assert_eq!(game().finds(&game().without_only(SPRITE).raw(".gitignore", "*.png")), "");

    let embedded =
        game().moved(SPRITE, "Packages/art/Horn.png").with("Packages/art/package.json", "{}");
    let without_sprite = embedded.without("Packages/art/Horn.png");
    assert_eq!(embedded.finds(&without_sprite), "error missing_asset Imp.prefab");
    assert_eq!(embedded.finds(&without_sprite.without("Packages/art/package.json")), warning);
}

#[test]
fn broken_file_ids_are_errors_and_stay_old_when_the_file_moves() {
    let dangling = game().edited(PREFAB, "component: {fileID: 3}", "component: {fileID: 8}");
    assert_eq!(game().finds(&dangling), "error missing_file_id Imp.prefab");
    let twice = game().raw(PREFAB, game().files[PREFAB].clone() + "--- !u!4 &2\nTransform:\n");
    assert_eq!(game().finds(&twice), "error duplicate_file_id Imp.prefab");
    let moved = dangling.report(&dangling.moved(PREFAB, "Assets/Devil.prefab"));
    assert_eq!((moved.findings.len(), moved.standing), (0, 1));
    let worse = dangling.edited(PREFAB, "component: {fileID: 2}", "component: {fileID: 7}");
    assert_eq!(dangling.finds(&worse), "error missing_file_id Imp.prefab");
}

#[test]
fn what_cannot_be_read_is_named_and_its_damage_is_not_new() {
    let in_lfs = game().raw(PREFAB, "version https://git-lfs.github.com/spec/v1\n");
    assert_eq!(in_lfs.report(&in_lfs.without(SPRITE)).not_checked, [PREFAB]);
    let dangling = game().edited(PREFAB, "component: {fileID: 3}", "component: {fileID: 8}");
    let report = in_lfs.report(&dangling);
    assert_eq!((report.ok, report.standing, report.notes.len()), (true, 1, 1));
}

#[test]
fn an_object_of_another_file_is_found_through_nested_prefabs() {
    let outer = "Assets/Pack.prefab";
    let pointing_at = |file_id: i64| {
        let user = objects("User", &format!("  icon: {}", pointer(file_id, outer)));
        game()
            .with(outer, objects("Pack", "") + &instance(-88, PREFAB, &[]))
            .with("Assets/User.prefab", user)
    };
    let nested = pointing_at((-88 ^ 3) & i64::MAX);
    assert_eq!(game().finds(&nested), "");
    assert_eq!(game().finds(&pointing_at(55)), "warning missing_object User.prefab");
    assert_eq!(pointing_at(55).finds(&pointing_at(55).with("Assets/A.txt", "")), "");
    let without_component =
        nested.edited(PREFAB, "&3", "&4").edited(PREFAB, "{fileID: 3}", "{fileID: 4}");
    assert_eq!(nested.finds(&without_component), "warning missing_object User.prefab");
    let with_model = objects("Pack", "") + &instance(-88, "Assets/Rig.fbx", &[]);
    assert_eq!(
        game().finds(&pointing_at(55).with("Assets/Rig.fbx", "").raw(outer, with_model)),
        ""
    );
}

#[test]
fn prefabs_that_nest_each_other_end_the_search_and_are_named() {
    let circular = objects("Imp", &format!("  icon: {}", pointer(55, PREFAB)))
        + &instance(16, PREFAB, &[])
        + &instance(32, PREFAB, &[]);
    let report = game().report(&game().raw(PREFAB, circular));
    assert_eq!((report.findings.len(), &report.not_checked[..]), (0, &[PREFAB.to_owned()][..]));
}

#[test]
fn an_enabled_build_scene_must_exist_by_path_or_by_guid() {
    let listing = |enabled: u8, id: &str| {
        let list = format!(
            "--- !u!1045 &1\nEditorBuildSettings:\n  m_Scenes:\n  - enabled: {enabled}\n    path: {SCENE}\n{id}"
        );
        game().raw("ProjectSettings/EditorBuildSettings.asset", list)
    };
    let (id, error) = (
        format!("    guid: {}\n", guid(SCENE)),
        "error missing_build_scene EditorBuildSettings.asset",
    );
    let deleted = listing(1, &id).without(SCENE);
    assert_eq!(listing(1, &id).finds(&deleted), error);
    assert_eq!((deleted.finds(&deleted), deleted.report(&deleted).standing), (String::new(), 1));
    assert_eq!(listing(0, &id).finds(&listing(0, &id).without(SCENE)), "");
    assert_eq!(listing(1, &id).finds(&listing(1, &id).moved(SCENE, "Assets/Pit.unity")), "");
    assert_eq!(listing(1, "").finds(&listing(1, "").moved(SCENE, "Assets/Pit.unity")), error);
}
