//! `log` on a gigabyte, against `grep` on the same file.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::harness::{Bench, Row, Target, in_turns};

const BYTES: usize = 1_000_000_000;

/// What fills a long log: imports, compiler arguments, build steps, and errors that a test logs
/// in every frame, each with its stack trace.
const FILLER: &str = "\
Start importing Assets/Art/Props/Crate.png using Guid(7a00fdeded23cf0448f6fedfbff5e2df) (TextureImporter)
 -> (artifact id: 'd8fcd038cde41290918eb38277969278') in 0.0374676 seconds
-r:\"/opt/unity/Editor/Data/Managed/UnityEngine/UnityEngine.PhysicsModule.dll\"
-define:ENABLE_PHYSICS
[428/798    2s] C_Android_arm64 Library/Bee/artifacts/Android/d8kzr/crate.o
Assets/Scripts/Crate.cs(8,12): warning CS0414: The field 'Crate.weight' is assigned but its value is never used
NullReferenceException: Object reference not set to an instance of an object
  at Arena.Crate.Update () [0x00045] in /github/workspace/Assets/Scripts/Crate.cs:15
UnityEngine.DebugLogHandler:LogException (System.Exception,UnityEngine.Object)
UnityEngine.Debug:LogException (System.Exception)

(Filename: Assets/Scripts/Crate.cs Line: 15)

Unloading 445 unused Assets / (1.3 MB). Loaded Objects now: 1059.
Total: 12.845700 ms (FindLiveObjects: 0.131900 ms CreateObjectMapping: 0.031900 ms MarkObjects: 11.233900 ms)
";
/// A compile that Unity repeats with success, so that `grep` has something to find.
const SUPERSEDED_COMPILE: &str = "\
Assets/Scripts/Crate.cs(8,12): error CS0246: The type or namespace name 'Lid' could not be found
*** Tundra build success (30.38 seconds), 268 items updated, 671 evaluated
";

pub fn run(bench: &Bench) -> Vec<Row> {
    let block = FILLER.repeat(100) + SUPERSEDED_COMPILE;
    let mut file = BufWriter::new(File::create(bench.path("unity.log")).unwrap());
    for _ in 0..BYTES / block.len() {
        file.write_all(block.as_bytes()).unwrap();
    }
    file.write_all(b"Exiting batchmode successfully now!\n").unwrap();
    file.flush().unwrap();
    // With its output thrown away, GNU grep stops at the first match. So it writes to a file.
    let grep = bench.command("sh", &["-c", "exec grep -c 'error CS' unity.log > count"]);
    vec![Row::new(
        "`log`, 1 GB",
        "`grep -c \"error CS\"`",
        in_turns(5, bench.playcal(&["log", "unity.log"]), grep),
        &[Target::Ratio(3.0), Target::Megabytes(100.0)],
    )]
}
