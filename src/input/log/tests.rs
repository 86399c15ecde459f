//! Every log here is made up, from the shapes of real ones.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::*;
use crate::error::Code;

/// A start with the licensing errors that good runs have too.
const START: &str = "Unity Editor version:    6000.0.40f1 (157d81624ddf)
[Licensing::Module] Error: Access token is unavailable; failed to update
[Licensing::Client] Error: Code 500 while processing request
[Licensing::IpcConnector] Successfully connected to: \"LicenseClient-mwangi\"
[Licensing::Module] Serial number assigned to: \"F4-AB12-CD34-EF56-GH78-XXXX\"
COMMAND LINE ARGUMENTS:
/opt/unity/Editor/Unity
-batchmode
-password
correct horse
Successfully changed project path to: /home/mwangi/game
DisplayProgressbar: Compiling Scripts
";
const ERROR: &str =
    "Assets\\My Scripts\\Sword.cs(12,9): error CS0103: The name 'edge' does not exist\n";
const COMPILED: &str = "*** Tundra build success (3.6 seconds), 6 items updated\n";
const NOT_COMPILED: &str = "*** Tundra build failed (0.1 seconds), 2 items updated\n";
const QUIT: &str = "Cleanup mono\nExiting batchmode successfully now!\n";
const SAVED: &str = "Running tests for editmode\nSaving results to: /w/editmode-results.xml\n";
const REPORT: &str = "Build Report
Uncompressed usage by category:
Textures               2,5 mb\t 94.9%
Other Assets           2.0 kb\t nan%
Total User Assets      2.5 mb\t 100.0%
Complete build size    1.5 gb

Used Assets and files from the Resources folder, sorted by uncompressed size:
 2.5 mb\t 2.4% Assets/Art/100% Logo.png
 0.5 kb\t 0.0% /Users/someone/Library/Unity/UI.dll
-------------------------------------------------------------------------------
";

fn log(parts: &[&str], exit_code: Option<i64>) -> Log {
    read([START, &parts.concat()].concat().as_bytes(), exit_code).unwrap()
}

fn diagnose(parts: &[&str]) -> Diagnosis {
    log(parts, None).diagnosis
}

#[test]
fn each_cause_is_named_with_its_fault_and_whether_to_retry() {
    use Cause::*;
    use Fault::{Change, Machine, Unclear};
    let packages =
        "An error occurred while resolving packages:\n  One or more packages could not be added:\n";
    let player = "Error building Player because scripts had compiler errors\n";
    let cases: &[(&[&str], Cause, Fault, bool)] = &[
        (&[ERROR, NOT_COMPILED, "Scripts have compiler errors.\n"], CompileErrors, Change, false),
        (&[ERROR, NOT_COMPILED, "Caught fatal signal - signo:6\n"], CompileErrors, Change, false),
        (
            &[ERROR, "Aborting batchmode due to failure:\nScripts have compiler errors.\n"],
            CompileErrors,
            Change,
            false,
        ),
        (
            &["Library/PackageCache/a.b@1f/A.cs(1,1): error CS0117: no\n", NOT_COMPILED],
            CompileErrors,
            Unclear,
            false,
        ),
        (
            &[COMPILED, ERROR, NOT_COMPILED, player, COMPILED, QUIT],
            PlayerCompileErrors,
            Change,
            false,
        ),
        (
            &[
                "Error building Player: Shader error in 'Water': bad at Assets/W.shader(7) (on d3d11)\n",
            ],
            ShaderErrors,
            Change,
            false,
        ),
        (
            &["Error building Player: Shader error in 'Water': Compiler timed out.\n"],
            ShaderErrors,
            Machine,
            true,
        ),
        (&["Build Finished, Result: Failure.\n", QUIT], BuildFailed, Unclear, false),
        (&["executeMethod class 'Ci' could not be found.\n"], ExecuteMethodNotFound, Change, false),
        (
            &[
                "Error building player because build target was unsupported\nAborting batchmode due to failure:\nFailed to build player.\n",
            ],
            BuildTargetUnsupported,
            Machine,
            false,
        ),
        (
            &[
                packages,
                "    com.a.b: Package [com.a.b@9.9.9] cannot be found\n",
                ERROR,
                NOT_COMPILED,
            ],
            PackageResolution,
            Change,
            false,
        ),
        (
            &["[Package Manager] ", packages, "    com.a.b: EPERM: operation not permitted\n"],
            PackageResolution,
            Machine,
            true,
        ),
        (
            &["No valid Unity Editor license found. Please activate your license.\n"],
            Licence,
            Machine,
            true,
        ),
        (
            &[
                "Cancelling DisplayDialog: Failed to activate/update license Missing or bad username\n",
            ],
            Licence,
            Machine,
            true,
        ),
        (
            &[
                "Fatal Error! It looks like another Tuanjie instance is running with this project open.\nCrash!!!\n",
            ],
            ProjectLocked,
            Machine,
            true,
        ),
        (
            &["Could not allocate memory: System out of memory!\nCrash!!!\n"],
            OutOfMemory,
            Machine,
            true,
        ),
        (
            &["Caught fatal signal - signo:11 code:1\nObtained 12 stack frames.\n"],
            Crash,
            Unclear,
            true,
        ),
        (
            &["##### ExitCode\n143\n*** Tundra build interrupted (14 seconds)\n"],
            Killed,
            Machine,
            true,
        ),
        (
            &["Exiting without the bug reporter. Application will terminate with return code 1"],
            Unknown,
            Unclear,
            false,
        ),
    ];
    for &(parts, cause, fault, retry) in cases {
        let found = diagnose(parts);
        let got = (found.outcome, found.cause, found.fault(), found.may_pass_on_retry());
        assert_eq!(got, (RunOutcome::Failed, cause, Some(fault), retry), "{parts:?}");
    }
}

#[test]
fn alarming_lines_in_a_good_run_are_not_a_failure() {
    let cases: &[&[&str]] = &[
        &[
            ERROR,
            "*** Tundra requires additional run\n",
            COMPILED,
            SAVED,
            "##utp:{\"type\":\"MemoryLeaks\"}\n",
        ],
        &["Shader error in 'Water': bad\n", "Build Finished, Result: Success.\n"],
        &["Build Finished, Result: Success.\n", "Caught fatal signal - signo:11\n"],
        &["Failed to activate/update license. Timeout\n", COMPILED, QUIT],
        &[COMPILED, "Build Finished, Result: Failure.\n", SAVED],
        &["NullReferenceException: at shutdown\nCurl error 42: Callback aborted\n", QUIT],
    ];
    for parts in cases {
        let found = diagnose(parts);
        let got = (found.outcome, found.cause, found.errors.len());
        assert_eq!(got, (RunOutcome::Succeeded, Cause::None, 0), "{parts:?}");
    }
}

#[test]
fn compile_errors_come_once_each_and_in_order() {
    let same_place = "Assets/My Scripts/Sword.cs(12,9): error CS1002: ; expected\n";
    let absolute = "/home/mwangi/game/Assets/A.cs(1,2): error UNT0001: Empty message\n";
    let found = diagnose(&[
        ERROR,
        same_place,
        ERROR,
        absolute,
        "error CS0006: no A.dll\n",
        NOT_COMPILED,
        ERROR,
    ]);
    let shown: Vec<String> = found.errors.iter().map(ToString::to_string).collect();
    assert_eq!(
        shown,
        [
            "Assets/My Scripts/Sword.cs:12: CS0103: The name 'edge' does not exist",
            "Assets/My Scripts/Sword.cs:12: CS1002: ; expected",
            "Assets/A.cs:1: UNT0001: Empty message"
        ]
    );
    assert_eq!(found.errors[0].column, 9);
}

#[test]
fn a_failure_without_a_compile_error_quotes_its_reason() {
    let gradle = "* What went wrong:\nExecution failed for task ':launcher'.\nBuild Finished, Result: Failure.\n";
    let threw = "IOException: no keystore\n  at Ci.Build ()\nexecuteMethod method Ci.Build threw exception.\n";
    let cycle = "One or more cyclic dependencies detected between assemblies: A, B\nScripts have compiler errors.\n";
    for (text, said) in [
        (gradle, "the build failed: Execution failed for task ':launcher'"),
        (threw, "the build failed: IOException: no keystore"),
        (
            cycle,
            "the scripts do not compile: One or more cyclic dependencies detected between assemblies: A, B",
        ),
    ] {
        assert_eq!(diagnose(&[text]).to_string(), said);
    }
}

#[test]
fn a_silent_log_is_explained_by_its_last_step_and_the_exit_code() {
    let busy = ["[BUSY     274s] Link_WebGL_wasm build.js\n"];
    let found = diagnose(&busy);
    assert_eq!((found.outcome, found.cause), (RunOutcome::Unfinished, Cause::Truncated));
    for (code, cause) in [
        (137, Cause::OutOfMemory),
        (143, Cause::Killed),
        (139, Cause::Crash),
        (-1_073_741_819, Cause::Crash),
        (3_221_225_477, Cause::Crash),
        (1, Cause::Unknown),
    ] {
        let found = log(&busy, Some(code)).diagnosis;
        assert_eq!((found.outcome, found.cause), (RunOutcome::Failed, cause));
        let end = format!("(last step: Link_WebGL_wasm build.js; exit code {code})");
        assert!(found.to_string().ends_with(&end), "{found}");
    }
}

#[test]
fn the_exit_code_does_not_overrule_what_the_log_shows() {
    assert_eq!(log(&[ERROR, NOT_COMPILED], Some(134)).diagnosis.cause, Cause::CompileErrors);
    assert_eq!(log(&[ERROR, NOT_COMPILED], Some(0)).diagnosis.cause, Cause::CompileErrors);
    assert_eq!(log(&[SAVED], Some(2)).diagnosis.outcome, RunOutcome::Succeeded);
    assert!(log(&[SAVED], Some(139)).diagnosis.died_at_shutdown);
    assert_eq!(log(&[QUIT], Some(1)).diagnosis.outcome, RunOutcome::Failed);
}

#[test]
fn of_several_starts_the_first_that_went_wrong_counts() {
    let unlicensed = "No valid Unity Editor license found.\n";
    assert_eq!(diagnose(&[QUIT, START, "Crash!!!\n", START, SAVED]).cause, Cause::Crash);
    assert_eq!(diagnose(&[SAVED, START]).cause, Cause::Truncated);
    assert_eq!(diagnose(&[unlicensed, START, SAVED]).outcome, RunOutcome::Succeeded);
}

#[test]
fn the_way_that_a_log_was_saved_makes_no_difference() {
    let text = [START, REPORT, ERROR, NOT_COMPILED].concat();
    let expected = read(text.as_bytes(), None).unwrap();
    assert_eq!(expected.unity.as_deref(), Some("6000.0.40f1"));
    let prefixed =
        |prefix: &str| text.lines().flat_map(|line| [prefix, line, "\n"]).collect::<String>();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        prefixed("2026-01-28T08:51:08.5897630Z ").into_bytes(),
        prefixed("2026-01-28T08:51:08.589763Z 01O ").into_bytes(),
        prefixed("2026-01-28T08:51:08.589Z|0x1a2b|").into_bytes(),
        prefixed("[08:51:08] \x1b[31m").into_bytes(),
        prefixed("17: [Unity] ").into_bytes(),
        [START.as_bytes(), b"\xff\0\0\n", &[b'x'; 300_000], b"\n", &text.as_bytes()[START.len()..]]
            .concat(),
        utf16,
    ] {
        assert_eq!(
            read(&bytes[..], None).unwrap(),
            expected,
            "{}",
            String::from_utf8_lossy(&bytes[..60])
        );
    }
    assert_eq!(read(&b"\x1f\x8b\x08\0"[..], None).unwrap_err().code(), Code::Encoding);
}

#[test]
fn the_last_build_report_gives_the_sizes() {
    let earlier = REPORT.replace("1.5 gb", "9.0 gb");
    let Build::Reported(report) = log(&[&earlier, REPORT], None).build else { panic!("no report") };
    let rows = |rows: &[SizeRow]| -> Vec<String> {
        rows.iter().map(|row| format!("{} {}", row.name, row.bytes)).collect()
    };
    assert_eq!(
        (report.total_bytes, report.user_assets_bytes),
        (Some(1_610_612_736), Some(2_621_440))
    );
    assert_eq!(rows(&report.categories), ["Textures 2621440", "Other Assets 2048"]);
    assert_eq!(
        rows(&report.assets),
        ["Assets/Art/100% Logo.png 2621440", "/Users/***/Library/Unity/UI.dll 512"]
    );
    let incremental =
        "Information on used Assets is not available, since player data was not rebuilt.\n";
    assert_eq!(log(&[REPORT, incremental], None).build, Build::NotRebuilt);
    assert_eq!(log(&["Textures  are being packed\n"], None).build, Build::NotReported);
}

#[test]
fn nothing_private_is_quoted() {
    let reason =
        "mwangi used correct horse and F4-AB12-CD34-EF56-GH78-XXXX in /home/mwangi/game/Assets";
    let found = diagnose(&["Aborting batchmode due to failure:\n", reason]);
    assert_eq!(found.reason.unwrap(), "*** used *** and *** in Assets");
    for (text, shown) in [
        (r"no file 'C:\Users\Ana Lima\a.dll'", r"no file 'C:\Users\***\a.dll'"),
        ("in /mnt/c/Users/ana/a and /home/ana now", "in /mnt/c/Users/***/a and /home/*** now"),
        (
            "clone https://ana:hunter2@example.invalid/a.git?t=1 failed",
            "clone https://example.invalid/a.git failed",
        ),
        ("account ana@example.invalid.", "account ***"),
        ("-serial abc, password=abc, token: \"abc\"", "-serial ***, password=***, token: \"***\""),
        ("key SC-AAAA-BBBB-CCCC-DDDD-EEEE", "key ***"),
        ("with q8Zr2LmX0vTb7KpW4nYc9HdS1fGa", "with ***"),
    ] {
        assert_eq!(without_private_data(text), shown);
    }
    for harmless in [
        "Assets/UI/Home/Menu.cs and Assets/Art/Hero@Run.fbx",
        "com.unity.ugui@2.0.0: Invalid token ';' in Texture2DArrayImporterSettings",
        "Passed: 3",
    ] {
        assert_eq!(without_private_data(harmless), harmless);
    }
}

#[test]
fn a_damaged_log_is_read_without_a_panic() {
    let whole = [
        START,
        ERROR,
        NOT_COMPILED,
        REPORT,
        "Error building Player: Shader error in 'é': é at é(1)\n",
        SAVED,
    ]
    .concat();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(15);
    let mut below = |limit: usize| (random.next_u64() % limit as u64) as usize;
    for _ in 0..500 {
        let mut bytes = whole.clone().into_bytes();
        for _ in 0..=below(12) {
            let (at, from) = (below(bytes.len()), below(bytes.len()));
            match below(4) {
                0 => bytes[at] = below(256) as u8,
                1 => bytes[at] = bytes[from],
                2 => drop(bytes.splice(at..at, "é/\\@:".bytes())),
                _ => drop(bytes.drain(at..(at + below(40)).min(bytes.len() - 1))),
            }
        }
        if let Ok(log) = read(&bytes[..], None) {
            let found = log.diagnosis;
            assert!(found.outcome != RunOutcome::Failed || found.cause != Cause::None);
            without_private_data(&String::from_utf8_lossy(&bytes));
        }
    }
}
