use super::*;

const A: &str = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa1";
const B: &str = "1bbbbbbbbbbbbbbbbbbbbbbbbbbbbbb2";

fn guid(digits: &str) -> Guid {
    Guid::parse(digits.as_bytes()).unwrap()
}

fn read(kind: Kind, text: &str) -> Asset {
    Asset::read(kind, text.replace("$A", A).replace("$B", B).as_bytes())
}

fn behaviour(fields: &str) -> Asset {
    read(Kind::Serialized, &format!("%YAML 1.1\n--- !u!114 &1\nMonoBehaviour:\n{fields}"))
}

const PREFAB: &str = "%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!1 &-10
GameObject:
  m_Component:
  - component: {fileID: 20}
  - component: {fileID: 99}
  m_Name: \"Caf\\xE9\"
--- !u!114 &20
MonoBehaviour:
  m_GameObject: {fileID: -10}
  m_Script: {fileID: 11500000, guid: $A, type: 3}
  note: 'Not a field:

    other: {fileID: 77}

'
  weapon:
    icons:
    - {fileID: -8679921383154817045, guid: $B,
      type: 3}
  font: {fileID: 10102, guid: 0000000000000000e000000000000000, type: 0}
  onHit:
    m_PersistentCalls:
      m_Calls:
      - m_Target: {fileID: 20}
        m_MethodName: Bleed
        m_CallState: 2
--- !u!1001 &30
PrefabInstance:
  m_Modification:
    m_TransformParent: {fileID: 0}
    m_Modifications:
    - target: {fileID: 5, guid: $B, type: 3}
      propertyPath: m_LocalPosition.x
      value: 1
      objectReference: {fileID: 0}
    - target: {fileID: 6, guid: $B, type: 3}
      propertyPath: onDie.m_PersistentCalls.m_Calls.Array.data[0].m_MethodName
      value: set_Score
      objectReference: {fileID: 0}
    - target: {fileID: 6, guid: $B, type: 3}
      propertyPath: skin
      value: 
      objectReference: {fileID: 2100000, guid: $A, type: 2}
  m_SourcePrefab: {fileID: 100100000, guid: $B, type: 3}
--- !u!4 &20 stripped
Transform:
  m_CorrespondingSourceObject: {fileID: 5, guid: $B, type: 3}
  m_PrefabInstance: {fileID: 30}
";

#[test]
fn a_prefab_gives_each_reference_its_kind_line_and_field() {
    use ReferenceKind::*;
    for text in [PREFAB.to_owned(), PREFAB.replace('\n', "\r\n"), PREFAB.replace('\n', "\r")] {
        let asset = read(Kind::Prefab, &text);
        let describe = |it: &Reference| {
            (it.kind, it.guid, it.line, asset.objects.field_path(it.holder.unwrap().1).join("."))
        };
        let expected = [
            (Script, A, 12, "m_Script"),
            (Field, B, 20, "weapon.icons"),
            (PrefabLink, B, 34, "m_Modification.m_Modifications.target"),
            (Override, A, 45, "m_Modification.m_Modifications.objectReference"),
            (PrefabSource, B, 46, "m_SourcePrefab"),
        ];
        assert_eq!(
            asset.references.iter().map(describe).collect::<Vec<_>>(),
            expected.map(|(kind, id, line, field)| (kind, guid(id), line, field.to_owned()))
        );
        assert_eq!(asset.references[1].file_id, -8679921383154817045);
        assert_eq!(asset.methods, ["Bleed", "set_Score"]);
    }
}

#[test]
fn a_prefab_gives_its_objects() {
    let objects = read(Kind::Prefab, PREFAB).objects;
    assert_eq!(objects.text(objects.find(-10).unwrap().name), "Café");
    assert_eq!(objects.find(20).map(|it| (it.owner, it.script)), Some((-10, Some(guid(A)))));
    let dangling: Vec<_> = objects.dangling.iter().map(|it| (it.file_id, it.line)).collect();
    assert_eq!(dangling, [(99, 7)]);
    let [duplicate] = objects.duplicates[..] else { panic!("{:?}", objects.duplicates) };
    let duplicate = objects.get(duplicate);
    assert_eq!((duplicate.line, duplicate.owner, duplicate.source.file_id), (47, 30, 5));
    let call = objects.calls[0];
    assert_eq!((objects.text(call.method), call.target.file_id, call.is_off), ("Bleed", 20, false));
    let skin = objects.override_at(45).unwrap();
    assert_eq!((objects.overrides.len(), objects.text(skin.property)), (2, "skin"));
    assert_eq!((skin.target.file_id, skin.object_reference.guid), (6, Some(guid(A))));
}

#[test]
fn a_field_keeps_one_empty_value_and_two_others() {
    let object = |(id, value)| {
        format!(
            "--- !u!114 &{id}\nMonoBehaviour:\n  m_Script: {{fileID: 1, guid: $A}}\n  speed: {value}\n"
        )
    };
    let text: String = (1..).zip([5, 5, 0, 0, 6, 7]).map(object).collect();
    let objects = read(Kind::Scene, &text).objects;
    let values: Vec<_> = objects.values.iter().map(|it| objects.text(it.text)).collect();
    assert_eq!(values, ["5", "", "6"]);
}

#[test]
fn hex_digits_are_a_guid_only_where_unity_puts_one() {
    use ReferenceKind::*;
    let kind_in = |asset: Asset| asset.references.first().map(|it| it.kind);
    for (fields, expected) in [
        ("  m_AssetGUID: $B", Some(Addressable)),
        ("  m_SerializeEntries:\n  - m_GUID: $A", Some(AddressableEntry)),
        ("  m_TableCollectionName: GUID:$A", Some(Text)),
        ("  scenes:\n  - $B", Some(Text)),
        (r#"  json: '{"obj":{"fileID":1,"guid":"$A"}}'"#, Some(Embedded)),
        ("  spriteID: $A", None),
        ("  contentHash: $A", None),
        ("  m_Name: $A", None),
        ("  text: It was $A once", None),
        ("  data: $A$B", None),
    ] {
        assert_eq!(kind_in(behaviour(fields)), expected, "{fields}");
    }
    for (kind, text, expected) in [
        (Kind::Serialized, r#"{"m_Texture": "{\"fileID\":1,\"guid\":\"$A\"}"}"#, Some(Embedded)),
        (Kind::Serialized, r#"{"m_FunctionSource": "$A"}"#, Some(Text)),
        (Kind::Serialized, r#"{"m_ObjectId": "$A"}"#, None),
        (Kind::Linked, r#"<Style src="a.uss?fileID=7&amp;guid=$A&amp;type=3"/>"#, Some(Embedded)),
        (Kind::Linked, "float _Split_$A;", None),
        (Kind::Data, "orc,$A\n", Some(Text)),
        (Kind::Data, "$A  orc.png\n", None),
    ] {
        assert_eq!(kind_in(read(kind, text)), expected, "{text}");
    }
}

#[test]
fn types_are_found_in_every_form() {
    for (fields, expected) in [
        ("  type: {class: Skill/Burn, ns: Spells, asm: Magic}", "Spells.Skill+Burn"),
        ("  type: {class: 'Box`1[[Spells.Fire, Dlc]]', ns: , asm: Game}", "Box Spells.Fire"),
        ("  kind: Spells.Fire, Magic,\n    Version=0.0.0.0, Culture=neutral", "Spells.Fire"),
        ("  nodes:\n  - Data: 0|Spells.Fire, Dlc", "Spells.Fire"),
        (r#"  _json: '{"elements":[{"$type":"Spells.Fire"}]}'"#, "Spells.Fire"),
        ("  className: Fire", "Fire"),
        ("  title: Fire\n  file: Fire.png\n  kind: UnityEngine.Object, UnityEngine", ""),
    ] {
        assert_eq!(behaviour(fields).types.join(" "), expected, "{fields}");
    }
    let overridden = "  - propertyPath: 'managedReferences[1]'\n    value: Dlc Spells.Fire\n";
    assert_eq!(behaviour(overridden).types, ["Spells.Fire"]);
    let uxml = r#"<ui:UXML><Game.Dial data-source-type="Spells.Fire, Dlc"/></ui:UXML>"#;
    assert_eq!(read(Kind::Linked, uxml).types, ["Game.Dial", "Spells.Fire"]);
}

#[test]
fn an_animation_clip_gives_its_events_and_sprites() {
    let clip = "%YAML 1.1\n--- !u!74 &7400000\nAnimationClip:\n  m_PPtrCurves:\n  - curve:\n    - time: 0
      value: {fileID: 2, guid: $A,\n        type: 3}\n  m_Events:\n  - time: 1\n    functionName: Step\n";
    let asset = read(Kind::Serialized, clip);
    assert_eq!((asset.references[0].line, asset.methods), (7, vec!["Step".to_owned()]));
}

#[test]
fn the_build_list_gives_its_scenes() {
    let text = "%YAML 1.1\n--- !u!1045 &1\nEditorBuildSettings:\n  m_Scenes:\n  - enabled: 1
    path: Assets/The long\n      way.unity\n    guid: $A\n  - enabled: 0\n    path: Assets/Old.unity\n";
    let asset = read(Kind::Serialized, text);
    let scenes: Vec<_> =
        asset.build_scenes.iter().map(|it| (it.enabled, &*it.path, it.guid)).collect();
    let first = (true, "Assets/The long way.unity", Some(guid(A)));
    assert_eq!(scenes, [first, (false, "Assets/Old.unity", None)]);
}

#[test]
fn a_file_of_a_scripted_importer_gives_its_relative_paths() {
    let text = r#"{"sourceFiles": ["../Dialogue/*.yarn"], "version": "2.1", "set": "Ground.tsx"}"#;
    assert_eq!(read(Kind::Unknown, text).links, ["../Dialogue/*.yarn", "Ground.tsx"]);
}

#[test]
fn a_meta_file_gives_its_first_guid_and_its_importers_settings() {
    let text = format!(
        "fileFormatVersion: 2\n<<<<<<<< HEAD:a.meta\nguid: {A}\n========\nguid: {B}\n>>>>>>>> b:b.meta\n"
    );
    let meta = Meta::read(text.as_bytes());
    assert_eq!((meta.guid, meta.conflict, meta.references.len()), (Some(guid(A)), Some(2), 0));
    let text = format!(
        "guid: {A}\nModelImporter:\n  externalObjects:\n  - second: {{fileID: 1, guid: {B}, type: 2}}
  events:\n  - functionName: Step\n  assetBundleName: enemies\n  assetBundleVariant: \n"
    );
    let meta = Meta::read(text.as_bytes());
    assert_eq!((&*meta.references, meta.bundle.as_deref()), (&[guid(B)][..], Some("enemies")));
    assert_eq!(*meta.methods, ["Step"]);
}

#[test]
fn only_real_conflicts_are_found() {
    for (text, expected) in [
        ("%YAML 1.1\na: 1\n>>>>>>> theirs\n", Some(3)),
        ("%YAML 1.1\na: <<<<<<< x\n  =======\n", None),
        ("{\r\n<<<<<<< HEAD\r\n1\r\n=======\r\n2\r\n>>>>>>> b\r\n}", Some(2)),
        ("Title\n=======\n", None),
        ("<<<<<<< Credits >>>>>>>\n", None),
    ] {
        assert_eq!(conflict_marker(text.as_bytes()), expected, "{text}");
    }
}

/// Every cut and every single changed byte, since the gate is there to read damaged files.
#[test]
fn damaged_text_is_read_without_a_panic() {
    let text = PREFAB.replace("$A", A).replace("$B", B).into_bytes();
    for at in 0..text.len() {
        let mut changed = text.clone();
        changed[at] = b"\n -:{}'\"\xff"[at % 9];
        for damaged in [&text[..at], &changed] {
            let kind = [Kind::Prefab, Kind::Prefab, Kind::Linked, Kind::Unknown][at % 4];
            let asset = Asset::read(kind, damaged);
            let lines = damaged.split(|&it| it == b'\n').count() as u32;
            assert!(asset.references.iter().all(|it| (1..=lines).contains(&it.line)));
        }
    }
}
