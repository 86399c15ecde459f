//! The integrity check: beside git reading the same commit once, and at ten times the size.
//!
//! `PLAYCAL_BENCH_PROJECTS` lists the folders of real Unity projects to add, like `PATH`.

use crate::harness::{Bench, Row, Target, in_turns, once, within};

const ROUNDS: usize = 5;
/// With `--gate` and the default config, the command exits with 0 whatever it finds.
const LAST_COMMIT: [&str; 6] = ["integrity", "--gate", "--base", "HEAD~1", "--head", "HEAD"];
const PEER: [&str; 4] = ["grep", "-acF", "guid:", "HEAD"];
/// Ten times the input may take a little more than ten times as long, since ids are sorted.
const LINEAR: [Target; 1] = [Target::Ratio(12.0)];

/// The number of the asset that the second commit deletes. Every shape uses it.
const DELETED: usize = 0;

/// Gives the content of the assets numbered from 1, for a size.
type Shape = fn(usize) -> Vec<String>;

pub fn run(bench: &Bench) -> Vec<Row> {
    let shapes: [(&str, Shape, usize); 4] = [
        ("prefabs", many_prefabs, 2_000),
        ("objects in one scene", one_scene, 20_000),
        ("prefabs nested in a chain", |count| nested(count, 1), 1_000),
        ("prefabs nested in circles", |count| nested(count, 2), 1_000),
    ];
    let mut rows = Vec::new();
    for (index, (name, shape, size)) in shapes.into_iter().enumerate() {
        let [large, small] = [10 * size, size].map(|size| {
            let folder = format!("{index}-{size}");
            generate(bench, &folder, &shape(size));
            within(&bench.path(&folder), bench.playcal(&LAST_COMMIT))
        });
        let (name, peer) = (format!("`integrity`, {} {name}", 10 * size), size.to_string());
        rows.push(Row::new(&name, &peer, in_turns(ROUNDS, large, small), &LINEAR));
    }
    let real = std::env::var_os("PLAYCAL_BENCH_PROJECTS");
    for project in real.iter().flat_map(std::env::split_paths) {
        let root = project.ancestors().find(|it| it.join(".git").exists()).unwrap();
        let cost = in_turns(
            ROUNDS,
            within(&project, bench.playcal(&LAST_COMMIT)),
            within(root, bench.git(&PEER)),
        );
        let name = format!("`integrity`, {}", root.file_name().unwrap().to_string_lossy());
        rows.push(Row::new(
            &name,
            "`git grep`",
            cost,
            &[Target::Ratio(2.5), Target::Megabytes(500.0)],
        ));
    }
    rows
}

/// Two commits. The first has the assets, and the second deletes one that all the others use.
fn generate(bench: &Bench, folder: &str, assets: &[String]) {
    let git = |args: &[&str]| once(&mut within(&bench.path(folder), bench.git(args)));
    bench.write(&format!("{folder}/ProjectSettings/ProjectVersion.txt"), "");
    let deleted = component(1, "{fileID: 0}");
    for (number, content) in std::iter::once(&deleted).chain(assets).enumerate() {
        let path = format!("{folder}/Assets/{number}.prefab");
        bench.write(&path, format!("%YAML 1.1\n{content}"));
        bench.write(
            &format!("{path}.meta"),
            format!("fileFormatVersion: 2\nguid: {}\n", guid(number)),
        );
    }
    git(&["init", "-q"]);
    git(&["add", "-A"]);
    git(&["-c", "gc.auto=0", "commit", "-qm", "Add"]);
    git(&["rm", "-q", &format!("Assets/{DELETED}.prefab*")]);
    git(&["-c", "gc.auto=0", "commit", "-qm", "Delete"]);
    git(&["repack", "-adq", "--window=0"]);
}

fn guid(number: usize) -> String {
    format!("a{number:031x}")
}

fn pointer(file_id: usize, asset: usize) -> String {
    format!("{{fileID: {file_id}, guid: {}, type: 3}}", guid(asset))
}

fn component(file_id: usize, target: &str) -> String {
    format!(
        "--- !u!114 &{file_id}\nMonoBehaviour:\n  m_Enabled: 1\n  m_Name: N{file_id}\n  target: {target}\n"
    )
}

fn instance(file_id: usize, source: usize) -> String {
    format!(
        "--- !u!1001 &{file_id}\nPrefabInstance:\n  m_SourcePrefab: {}\n",
        pointer(100_100_000, source)
    )
}

fn many_prefabs(count: usize) -> Vec<String> {
    let prefab = |number: usize| {
        let own: String = (1..=10).map(|it| component(it, &pointer(it, number / 2 + 1))).collect();
        own + &instance(99, DELETED)
    };
    (1..=count).map(prefab).collect()
}

/// Half of its pointers lead to no object, and each of those is a finding's worth of work.
fn one_scene(count: usize) -> Vec<String> {
    let pair = |it: usize| {
        component(2 * it, &format!("{{fileID: {}}}", 4 * it)) + &instance(2 * it + 1, DELETED)
    };
    vec![(1..=count / 2).map(pair).collect()]
}

/// Each prefab nests the next `width` prefabs, and points at an object that none of them has, so
/// that a search has to go all the way. With a width above one, the last ones nest the first.
fn nested(count: usize, width: usize) -> Vec<String> {
    let prefab = |number: usize| {
        let sources = (number..number + width).filter(|&it| width > 1 || it < count);
        let instances =
            sources.enumerate().map(|(slot, it)| instance(1024 << slot, it % count + 1));
        component(1, &pointer(7, number))
            + &component(2, &pointer(1, DELETED))
            + &instances.collect::<String>()
    };
    (1..=count).map(prefab).collect()
}
