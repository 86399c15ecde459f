//! However git has stored a project's blobs, selection reads the same project.

use super::*;

/// Enough files for them to be read straight from the packs.
const PREFABS: usize = 200;

fn prefab(index: usize) -> String {
    format!("Assets/Chain/P{index}.prefab")
}

/// A test loads the first prefab, each prefab holds the next, and the last commit edits the last one.
/// The prefabs are so alike that git stores them as deltas. If one is misread, the chain breaks.
fn chain_of_prefabs() -> Sandbox {
    let game = Sandbox::repo();
    fill(&game);
    let body = format!("Load(\"{}\");", prefab(0));
    game.asset("Assets/Tests/Core/ChainTests.cs", fixture("ChainTests", &body));
    for index in 0..PREFABS {
        let fields: String = (0..50).map(|it| format!("  m_Field{it}: {it}\n")).collect();
        let next = guid(&prefab(index + 1));
        let text = format!("%YAML 1.1\n{fields}  m_Next: {{fileID: 1, guid: {next}, type: 3}}\n");
        game.asset(&prefab(index), text);
    }
    game.asset(&prefab(PREFABS), "%YAML 1.1\n").commit("Start");
    game.asset(&prefab(PREFABS), "%YAML 1.1\n  m_Size: 2\n").commit("Edit");
    game
}

fn select(game: &Sandbox) -> Value {
    game.affected(&["--base", "HEAD~1", "--head", "HEAD", "--granularity", "fixture"])
}

#[test]
fn packed_blobs_give_the_plan_of_loose_ones() {
    let game = chain_of_prefabs();
    let loose = select(&game);
    assert_eq!(loose["modes"]["editmode"]["fixtures"], json!(["ChainTests"]));
    assert_eq!(loose["fallbacks"], json!([]));

    // A delta names its base by an offset, or by an id as in the packs of a fetch.
    for setting in ["repack.useDeltaBaseOffset=true", "repack.useDeltaBaseOffset=false"] {
        game.git(&["-c", setting, "repack", "-adfq"]);
        let bases = game.git(&["cat-file", "--batch-all-objects", "--batch-check=%(deltabase)"]);
        assert!(bases.lines().filter(|it| !it.starts_with("00000000")).count() > PREFABS / 2);
        assert_eq!(select(&game), loose, "{setting}");
    }

    let borrower = Sandbox::new();
    borrower.git(&["clone", "-q", "--shared", game.root().to_str().unwrap(), "."]);
    assert_eq!(select(&borrower), loose);
}
