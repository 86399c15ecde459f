//! Selection with the full asset graph, beside git reading the same commit once.
//!
//! `PLAYCAL_BENCH_PROJECTS` lists the folders of real Unity projects to add, like `PATH`.

use std::fmt::Write as _;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Stdio;

use sha2::{Digest, Sha256};

use crate::harness::{Bench, Row, Target, in_turns, once, within};

const ROUNDS: usize = 5;
const PEER: [&str; 4] = ["grep", "-acF", "guid:", "HEAD"];
const LAST_COMMIT: [&str; 5] = ["affected", "--base", "HEAD~1", "--head", "HEAD"];
const TARGETS: [Target; 2] = [Target::Ratio(1.5), Target::Megabytes(500.0)];
/// Each has 500 files, and a `.meta` for each.
const FILES_PER_MODULE: usize = 1000;

pub fn run(bench: &Bench) -> Vec<Row> {
    let (large, small) = (bench.path("large"), bench.path("small"));
    generate(bench, &large, 100_000 / FILES_PER_MODULE);
    generate(bench, &small, 10_000 / FILES_PER_MODULE);
    let ours = |folder: &Path, args: &[&str]| within(folder, bench.playcal(args));
    let peer = |folder: &Path| within(folder, bench.git(&PEER));
    let by_fixture = [&LAST_COMMIT[..], &["--granularity", "fixture"]].concat();
    let pair = |name: &str, folder: &Path, root: &Path| {
        let cost = in_turns(ROUNDS, ours(folder, &LAST_COMMIT), peer(root));
        let finer = in_turns(ROUNDS, ours(folder, &by_fixture), ours(folder, &LAST_COMMIT));
        [
            Row::new(&format!("`affected`, {name}"), "`git grep`", cost, &TARGETS),
            Row::new(
                &format!("`affected` by fixture, {name}"),
                "by assembly",
                finer,
                &[Target::Ratio(2.0)],
            ),
        ]
    };

    let mut rows = Vec::from(pair("100,000 files", &large, &large));
    let growth = in_turns(ROUNDS, ours(&large, &LAST_COMMIT), ours(&small, &LAST_COMMIT));
    rows.push(Row::new(
        "`affected`, 100,000 files",
        "10,000 files",
        growth,
        &[Target::Ratio(12.0)],
    ));
    once(&mut within(&large, bench.git(&["reset", "-q", "--hard"])));
    // Git reads again each file that is as young as the index.
    std::thread::sleep(std::time::Duration::from_secs(1));
    once(&mut within(&large, bench.git(&["status"])));
    let local = in_turns(ROUNDS, ours(&large, &LAST_COMMIT[..3]), peer(&large));
    rows.push(Row::new(
        "`affected` with the working tree, 100,000 files",
        "`git grep`",
        local,
        &TARGETS,
    ));

    let real = std::env::var_os("PLAYCAL_BENCH_PROJECTS");
    for project in real.iter().flat_map(std::env::split_paths) {
        let root = project.ancestors().find(|it| it.join(".git").exists()).unwrap();
        rows.extend(pair(&root.file_name().unwrap().to_string_lossy(), &project, root));
    }
    rows
}

fn guid(path: &str) -> String {
    hex::encode(&Sha256::digest(path)[..16])
}

/// Two commits. The second changes every member of the script that nearly everything depends on.
fn generate(bench: &Bench, folder: &Path, modules: usize) {
    std::fs::create_dir(folder).unwrap();
    once(&mut within(folder, bench.git(&["init", "-q", "-b", "main"])));
    let mut import = within(folder, bench.git(&["fast-import", "--quiet"]))
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stream = BufWriter::new(import.stdin.take().unwrap());
    let commit =
        "commit refs/heads/main\ncommitter Bench <bench@example.invalid> 0 +0000\ndata 0\n";
    let file = |path: &str, content: &str| {
        format!("M 100644 inline {path}\ndata {}\n{content}\n", content.len())
    };
    write!(
        stream,
        "{commit}{}",
        file("ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 6000.0.1f1")
    )
    .unwrap();
    for (path, content) in (0..modules).flat_map(module) {
        let meta = format!(
            "fileFormatVersion: 2\nguid: {}\nDefaultImporter:\n  externalObjects: {{}}\n  userData: \n  assetBundleName: \n  assetBundleVariant: \n",
            guid(&path)
        );
        write!(stream, "{}{}", file(&path, &content), file(&format!("{path}.meta"), &meta))
            .unwrap();
    }
    write!(
        stream,
        "{commit}{}",
        file("Assets/M0/Code/C0x0.cs", &format!("#define EDITED\n{}", script(0, 0, "")))
    )
    .unwrap();
    drop(stream);
    assert!(import.wait().unwrap().success());
}

/// 100 scripts, 100 prefabs, 100 materials, 4 scenes and 194 textures.
fn module(id: usize) -> Vec<(String, String)> {
    let path = |kind: &str, name: String| format!("Assets/M{id}/{kind}/{name}");
    let code = |it: usize| path("Code", format!("C{id}x{}.cs", it % 85));
    let prefab = |it: usize| path("Prefabs", format!("P{id}x{}.prefab", it % 100));
    let material = |it: usize| path("Materials", format!("M{it}.mat"));
    let texture = |it: usize| path("Textures", format!("T{it}.png"));
    let parent = if id == 0 { String::new() } else { format!("\"M{}\"", id / 2) };
    let mut files = vec![
        (
            path("Code", "Code.asmdef".into()),
            format!(r#"{{"name": "M{id}", "references": [{parent}]}}"#),
        ),
        (
            path("Tests", "Tests.asmdef".into()),
            format!(
                r#"{{"name": "M{id}.Tests", "references": ["M{id}", "UnityEngine.TestRunner"]}}"#
            ),
        ),
    ];
    files.extend((0..85).map(|it| (code(it), script(id, it, ""))));
    files.extend(
        (85..100).map(|it| (path("Tests", format!("C{id}x{it}.cs")), script(id, it, &prefab(it)))),
    );
    files.extend((0..100).map(|it| {
        (
            prefab(it),
            objects(
                &(0..4).flat_map(|_| [code(it), code(it * 7), material(it)]).collect::<Vec<_>>(),
            ),
        )
    }));
    files.extend((0..100).map(|it| (material(it), objects(&[texture(it), texture(it + 90)]))));
    files.extend((0..4).map(|it| {
        (
            path("Scenes", format!("S{id}x{it}.unity")),
            objects(&(it..it + 200).map(prefab).collect::<Vec<_>>()),
        )
    }));
    files.extend((0..194).map(|it| {
        (
            texture(it),
            format!(
                "\0{}",
                (0..30).map(|row| guid(&format!("{id} {it} {row}"))).collect::<String>()
            ),
        )
    }));
    files
}

/// About 3 KB. With a `prefab` to load, it is a fixture.
fn script(module: usize, id: usize, prefab: &str) -> String {
    let used = if id == 0 { format!("C{}x0", module / 2) } else { format!("C{module}x{}", id / 2) };
    let (attribute, load) = match prefab {
        "" => ("", String::new()),
        path => ("[Test] ", format!("AssetDatabase.LoadAssetAtPath<GameObject>(\"{path}\");")),
    };
    let mut text = format!(
        "using UnityEngine;\n\nnamespace Game\n{{\n    public class C{module}x{id} : MonoBehaviour\n    {{\n"
    );
    for method in 0..8 {
        write!(
            text,
            "        /// <summary>Moves the unit towards its target, and tells the listeners.</summary>
        {attribute}public void Step{id}x{method}()
        {{
            var other = GetComponent<{used}>();
            if (other.Speed{method} > {id}.5f) transform.position += other.Direction * Time.deltaTime;
            Debug.Log($\"step {{other.name}} of {method}\"); {load}
        }}\n"
        )
        .unwrap();
    }
    text + "    }\n}\n"
}

/// About 400 bytes for each reference.
fn objects(used: &[String]) -> String {
    let mut text = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n".to_owned();
    for (index, path) in used.iter().enumerate() {
        let guid = guid(path);
        let number = u64::from_str_radix(&guid[..12], 16).unwrap() + index as u64;
        write!(
            text,
            "--- !u!114 &{number}\nMonoBehaviour:\n  m_ObjectHideFlags: 0\n  m_CorrespondingSourceObject: {{fileID: 0}}
  m_PrefabInstance: {{fileID: 0}}\n  m_GameObject: {{fileID: {number}}}\n  m_Enabled: 1
  m_Script: {{fileID: 11500000, guid: {guid}, type: 3}}\n  m_Name: \n  m_EditorClassIdentifier: 
  m_LocalPosition: {{x: 0.{}, y: {index}, z: 0}}\n  m_LocalScale: {{x: 1, y: 1, z: 1}}\n",
            number % 100_000
        )
        .unwrap();
    }
    text
}
