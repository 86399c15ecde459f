//! The lines of Unity's log that mean something, and what each means.
//!
//! A line is recognised by how it starts. Many lines that look alarming are left out on purpose,
//! because good runs have them too: `[Licensing::Module] Error:`, `##utp:{"type":"MemoryLeaks"`,
//! `Curl error`, `ExitCode: 4` and assertions at shutdown.

use std::sync::LazyLock;

use bstr::ByteSlice;
use memchr::memmem::Finder;

use super::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    /// The editor's version follows.
    Version,
    /// The heading of the command line, which each start of Unity prints once.
    Arguments,
    /// The editor was opened by a person, not run in batch mode.
    Interactive,
    /// The project's folder follows.
    ProjectPath,
    /// A line of the licensing client. It may name the user or the serial number.
    Licensing,
    /// Unity begins a step, which the line names.
    Step,
    /// The build backend is still waiting for a step.
    Busy,
    CompileError,
    /// The build backend, Tundra, finished a compile or a native build.
    BackendSucceeded,
    BackendFailed,
    BackendInterrupted,
    /// The next line is the exit code of a tool that the backend ran.
    ToolExitCode,
    /// A mistake in an `.asmdef` file. It stops the compile without any compile error.
    AssemblyDefinitionError,
    ShaderError,
    /// `SomeException: message`. Most do not stop Unity.
    Exception,
    /// Says why a build step failed. The verdict on the build comes later.
    BuildProblem,
    /// The same, with the reason on the next line.
    BuildProblemFollows,
    /// `Error building Player: `, and the reason.
    BuildError,
    BuildSucceeded,
    BuildFailed,
    /// The method of `-executeMethod` is missing, or threw.
    ExecuteMethod,
    PackageError,
    /// A line that by itself says why Unity stops.
    Fatal(Cause),
    /// Unity gives up, with the reason on the next line.
    Aborting,
    /// The Test Framework ended without having started a test.
    NoTestCallbacks,
    TestResultsSaved,
    /// The Test Framework's exit code follows, and its reason.
    TestRunEnded,
    /// The editor's exit code follows.
    ExitCode,
    QuitNormally,
    /// The editor is closing in order, after a good run or a bad one.
    ShuttingDown,
    /// The first row of the build report. Old editors print no heading above it.
    BuildReportStart,
    PlayerDataNotRebuilt,
}

/// Where two entries start alike, the longer one comes first. Each has at least six bytes.
const LINE_STARTS: &[(&str, LineKind)] = &[
    ("Unity Editor version:", LineKind::Version),
    ("Tuanjie Editor version:", LineKind::Version),
    ("Built from '", LineKind::Version),
    ("Initialize engine version:", LineKind::Version),
    ("COMMAND LINE ARGUMENTS:", LineKind::Arguments),
    (" COMMAND LINE ARGUMENTS:", LineKind::Arguments),
    (" BATCHMODE ARGUMENTS:", LineKind::Arguments),
    ("BatchMode: 0", LineKind::Interactive),
    ("Batch mode:              NO", LineKind::Interactive),
    ("Successfully changed project path to:", LineKind::ProjectPath),
    ("[Licensing", LineKind::Licensing),
    ("DisplayProgressbar:", LineKind::Step),
    ("Start importing ", LineKind::Step),
    ("Begin MonoManager ReloadAssembly", LineKind::Step),
    ("[ScriptCompilation] Requested", LineKind::Step),
    ("- Starting compile", LineKind::Step),
    ("Compiling shader ", LineKind::Step),
    ("Opening scene ", LineKind::Step),
    ("Loaded scene ", LineKind::Step),
    ("Running tests for ", LineKind::Step),
    ("[BUSY ", LineKind::Busy),
    ("*** Tundra build success", LineKind::BackendSucceeded),
    ("*** Tundra build failed", LineKind::BackendFailed),
    ("*** Tundra build interrupted", LineKind::BackendInterrupted),
    ("##### ExitCode", LineKind::ToolExitCode),
    ("Assembly with name '", LineKind::AssemblyDefinitionError),
    ("Assembly has duplicate references", LineKind::AssemblyDefinitionError),
    ("One or more cyclic dependencies detected", LineKind::AssemblyDefinitionError),
    ("Multiple precompiled assemblies with the same name", LineKind::AssemblyDefinitionError),
    ("Shader error in '", LineKind::ShaderError),
    ("CommandInvokationFailure:", LineKind::BuildProblem),
    ("IL2CPP error", LineKind::BuildProblem),
    ("Fatal error in Unity CIL Linker", LineKind::BuildProblemFollows),
    ("* What went wrong:", LineKind::BuildProblemFollows),
    ("Error building Player because scripts had", LineKind::Fatal(Cause::PlayerCompileErrors)),
    ("Error building Player because scripts have", LineKind::Fatal(Cause::CompileErrors)),
    ("Error building player because build target", LineKind::Fatal(Cause::BuildTargetUnsupported)),
    ("Error building Player", LineKind::BuildError),
    ("Error building player", LineKind::BuildError),
    ("Build Finished, Result: Success", LineKind::BuildSucceeded),
    ("Build completed with a result of 'Succeeded'", LineKind::BuildSucceeded),
    ("Build Finished, Result: Fail", LineKind::BuildFailed),
    ("Build completed with a result of 'Failed'", LineKind::BuildFailed),
    ("Failed to build player", LineKind::BuildFailed),
    ("executeMethod ", LineKind::ExecuteMethod),
    (PACKAGE_ERROR, LineKind::PackageError),
    ("Failed to resolve packages", LineKind::PackageError),
    ("Project has invalid dependencies", LineKind::PackageError),
    ("Scripts have compiler errors", LineKind::Fatal(Cause::CompileErrors)),
    ("Scripts had compilation errors", LineKind::Fatal(Cause::CompileErrors)),
    ("No valid Unity Editor license", LineKind::Fatal(Cause::Licence)),
    ("No valid Tuanjie Editor license", LineKind::Fatal(Cause::Licence)),
    ("Failed to activate/update license", LineKind::Fatal(Cause::Licence)),
    ("BatchMode: Unity has not been activated", LineKind::Fatal(Cause::Licence)),
    ("Unity has not been activated", LineKind::Fatal(Cause::Licence)),
    ("IPC channel to LicensingClient doesn't exist; aborting", LineKind::Fatal(Cause::Licence)),
    // game-ci's own words, when it stops before Unity starts.
    ("Unclassified error occured while trying to activate", LineKind::Fatal(Cause::Licence)),
    ("License activation strategy could not be determined", LineKind::Fatal(Cause::Licence)),
    ("Missing Unity License File", LineKind::Fatal(Cause::Licence)),
    ("It looks like another ", LineKind::Fatal(Cause::ProjectLocked)),
    ("Multiple Unity instances cannot open", LineKind::Fatal(Cause::ProjectLocked)),
    ("Could not allocate memory", LineKind::Fatal(Cause::OutOfMemory)),
    ("Crash!!!", LineKind::Fatal(Cause::Crash)),
    ("Caught fatal signal", LineKind::Fatal(Cause::Crash)),
    ("Receiving unhandled NULL exception", LineKind::Fatal(Cause::Crash)),
    ("Received signal SIG", LineKind::Fatal(Cause::Crash)),
    ("Got a SIG", LineKind::Fatal(Cause::Crash)),
    ("\tNative Crash Reporting", LineKind::Fatal(Cause::Crash)),
    ("Aborting batchmode due to", LineKind::Aborting),
    ("No callbacks received", LineKind::NoTestCallbacks),
    ("Saving results to:", LineKind::TestResultsSaved),
    ("Test run completed. Exiting with code", LineKind::TestRunEnded),
    (
        "Exiting without the bug reporter. Application will terminate with return code",
        LineKind::ExitCode,
    ),
    ("Batchmode quit successfully invoked", LineKind::QuitNormally),
    ("Exiting batchmode successfully", LineKind::QuitNormally),
    ("Cleanup mono", LineKind::ShuttingDown),
    ("Input System module state changed to: Shutdown", LineKind::ShuttingDown),
    ("Textures  ", LineKind::BuildReportStart),
    ("Information on used Assets is not available", LineKind::PlayerDataNotRebuilt),
];

const PACKAGE_ERROR: &str = "An error occurred while resolving packages";

/// In batch mode Unity prints a dialog's text after one of these, instead of showing the dialog.
const DIALOG_STARTS: [&str; 4] =
    ["Fatal Error! ", "Fatal error! ", "Cancelling DisplayDialog: ", "Canceling DisplayDialog: "];

/// The search structures, which are built once.
pub struct Recogniser {
    /// For each first byte, the entries of [`LINE_STARTS`] that begin with it.
    by_first_byte: Vec<Vec<(&'static [u8], LineKind)>>,
    error_word: Finder<'static>,
}

pub static RECOGNISER: LazyLock<Recogniser> = LazyLock::new(|| {
    let mut by_first_byte = vec![Vec::new(); 256];
    for &(start, kind) in LINE_STARTS {
        by_first_byte[usize::from(start.as_bytes()[0])].push((start.as_bytes(), kind));
    }
    Recogniser { by_first_byte, error_word: Finder::new("error ") }
});

impl Recogniser {
    /// The meaning of `line`, and its text after the words that were recognised.
    pub fn recognise<'a>(&self, line: &'a [u8]) -> Option<(LineKind, &'a [u8])> {
        match self.by_start(line) {
            // Some editors give the reason on the same line.
            Some((LineKind::Aborting, rest)) => {
                fatal_text_in(rest).or(Some((LineKind::Aborting, rest)))
            }
            Some(found) => Some(found),
            None => self
                .by_error_word(line)
                .or_else(|| in_dialog(line))
                .or_else(|| by_shape(line).map(|kind| (kind, line))),
        }
    }

    fn by_start<'a>(&self, line: &'a [u8]) -> Option<(LineKind, &'a [u8])> {
        let candidates = &self.by_first_byte[usize::from(*line.first()?)];
        // Comparing one more byte rules out nearly every candidate, and is cheaper than a call.
        let mut alike = candidates.iter().filter(|(start, _)| start.get(5) == line.get(5));
        alike.find_map(|&(start, kind)| Some((kind, line.strip_prefix(start)?)))
    }

    /// A compile error starts with a path, and the package error may follow a prefix.
    fn by_error_word<'a>(&self, line: &'a [u8]) -> Option<(LineKind, &'a [u8])> {
        let (before, after) = line.split_at(self.error_word.find(line)?);
        if before.ends_with(b"): ") || after.starts_with(b"error CS") {
            return Some((LineKind::CompileError, line));
        }
        line.split_once_str(PACKAGE_ERROR).map(|(_, rest)| (LineKind::PackageError, rest))
    }
}

/// A dialog's line starts with its title, so a fatal text may stand anywhere in it.
fn in_dialog(line: &[u8]) -> Option<(LineKind, &[u8])> {
    fatal_text_in(DIALOG_STARTS.iter().find_map(|start| line.strip_prefix(start.as_bytes()))?)
}

fn fatal_text_in(text: &[u8]) -> Option<(LineKind, &[u8])> {
    let mut fatal = LINE_STARTS.iter().filter(|(_, kind)| matches!(kind, LineKind::Fatal(_)));
    fatal.find_map(|&(start, kind)| Some((kind, text.split_once_str(start)?.1)))
}

/// Lines that have no fixed start.
fn by_shape(line: &[u8]) -> Option<LineKind> {
    match line {
        // A step of the build backend: `[12/345  2s] Csc Library/Bee/Game.dll`.
        [b'[', b' ' | b'0'..=b'9', ..] => Some(LineKind::Step),
        [b'A'..=b'Z', ..] if line.ends_with(b" failed with output:") => {
            Some(LineKind::BuildProblemFollows)
        }
        [b'A'..=b'Z', ..] => {
            let first_word = &line[..memchr::memchr(b' ', line)?];
            first_word.ends_with(b"Exception:").then_some(LineKind::Exception)
        }
        _ => None,
    }
}
