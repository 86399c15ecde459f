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
pub enum Marker {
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
const LINE_STARTS: &[(&str, Marker)] = &[
    ("Unity Editor version:", Marker::Version),
    ("Tuanjie Editor version:", Marker::Version),
    ("Built from '", Marker::Version),
    ("Initialize engine version:", Marker::Version),
    ("COMMAND LINE ARGUMENTS:", Marker::Arguments),
    (" COMMAND LINE ARGUMENTS:", Marker::Arguments),
    (" BATCHMODE ARGUMENTS:", Marker::Arguments),
    ("BatchMode: 0", Marker::Interactive),
    ("Batch mode:              NO", Marker::Interactive),
    ("Successfully changed project path to:", Marker::ProjectPath),
    ("[Licensing", Marker::Licensing),
    ("DisplayProgressbar:", Marker::Step),
    ("Start importing ", Marker::Step),
    ("Begin MonoManager ReloadAssembly", Marker::Step),
    ("[ScriptCompilation] Requested", Marker::Step),
    ("- Starting compile", Marker::Step),
    ("Compiling shader ", Marker::Step),
    ("Opening scene ", Marker::Step),
    ("Loaded scene ", Marker::Step),
    ("Running tests for ", Marker::Step),
    ("[BUSY ", Marker::Busy),
    ("*** Tundra build success", Marker::BackendSucceeded),
    ("*** Tundra build failed", Marker::BackendFailed),
    ("*** Tundra build interrupted", Marker::BackendInterrupted),
    ("##### ExitCode", Marker::ToolExitCode),
    ("Assembly with name '", Marker::AssemblyDefinitionError),
    ("Assembly has duplicate references", Marker::AssemblyDefinitionError),
    ("One or more cyclic dependencies detected", Marker::AssemblyDefinitionError),
    ("Multiple precompiled assemblies with the same name", Marker::AssemblyDefinitionError),
    ("Shader error in '", Marker::ShaderError),
    ("CommandInvokationFailure:", Marker::BuildProblem),
    ("IL2CPP error", Marker::BuildProblem),
    ("Fatal error in Unity CIL Linker", Marker::BuildProblemFollows),
    ("* What went wrong:", Marker::BuildProblemFollows),
    ("Error building Player because scripts had", Marker::Fatal(Cause::PlayerCompileErrors)),
    ("Error building Player because scripts have", Marker::Fatal(Cause::CompileErrors)),
    ("Error building player because build target", Marker::Fatal(Cause::BuildTargetUnsupported)),
    ("Error building Player", Marker::BuildError),
    ("Error building player", Marker::BuildError),
    ("Build Finished, Result: Success", Marker::BuildSucceeded),
    ("Build completed with a result of 'Succeeded'", Marker::BuildSucceeded),
    ("Build Finished, Result: Fail", Marker::BuildFailed),
    ("Build completed with a result of 'Failed'", Marker::BuildFailed),
    ("Failed to build player", Marker::BuildFailed),
    ("executeMethod ", Marker::ExecuteMethod),
    (PACKAGE_ERROR, Marker::PackageError),
    ("Failed to resolve packages", Marker::PackageError),
    ("Project has invalid dependencies", Marker::PackageError),
    ("Scripts have compiler errors", Marker::Fatal(Cause::CompileErrors)),
    ("Scripts had compilation errors", Marker::Fatal(Cause::CompileErrors)),
    ("No valid Unity Editor license", Marker::Fatal(Cause::Licence)),
    ("No valid Tuanjie Editor license", Marker::Fatal(Cause::Licence)),
    ("Failed to activate/update license", Marker::Fatal(Cause::Licence)),
    ("BatchMode: Unity has not been activated", Marker::Fatal(Cause::Licence)),
    ("Unity has not been activated", Marker::Fatal(Cause::Licence)),
    ("IPC channel to LicensingClient doesn't exist; aborting", Marker::Fatal(Cause::Licence)),
    // game-ci's own words, when it stops before Unity starts.
    ("Unclassified error occured while trying to activate", Marker::Fatal(Cause::Licence)),
    ("License activation strategy could not be determined", Marker::Fatal(Cause::Licence)),
    ("Missing Unity License File", Marker::Fatal(Cause::Licence)),
    ("It looks like another ", Marker::Fatal(Cause::ProjectLocked)),
    ("Multiple Unity instances cannot open", Marker::Fatal(Cause::ProjectLocked)),
    ("Could not allocate memory", Marker::Fatal(Cause::OutOfMemory)),
    ("Crash!!!", Marker::Fatal(Cause::Crash)),
    ("Caught fatal signal", Marker::Fatal(Cause::Crash)),
    ("Receiving unhandled NULL exception", Marker::Fatal(Cause::Crash)),
    ("Received signal SIG", Marker::Fatal(Cause::Crash)),
    ("Got a SIG", Marker::Fatal(Cause::Crash)),
    ("\tNative Crash Reporting", Marker::Fatal(Cause::Crash)),
    ("Aborting batchmode due to", Marker::Aborting),
    ("No callbacks received", Marker::NoTestCallbacks),
    ("Saving results to:", Marker::TestResultsSaved),
    ("Test run completed. Exiting with code", Marker::TestRunEnded),
    (
        "Exiting without the bug reporter. Application will terminate with return code",
        Marker::ExitCode,
    ),
    ("Batchmode quit successfully invoked", Marker::QuitNormally),
    ("Exiting batchmode successfully", Marker::QuitNormally),
    ("Cleanup mono", Marker::ShuttingDown),
    ("Input System module state changed to: Shutdown", Marker::ShuttingDown),
    ("Textures  ", Marker::BuildReportStart),
    ("Information on used Assets is not available", Marker::PlayerDataNotRebuilt),
];

const PACKAGE_ERROR: &str = "An error occurred while resolving packages";

/// In batch mode Unity prints a dialog's text after one of these, instead of showing the dialog.
const DIALOG_STARTS: [&str; 4] =
    ["Fatal Error! ", "Fatal error! ", "Cancelling DisplayDialog: ", "Canceling DisplayDialog: "];

/// The search structures, which are built once.
pub struct Recogniser {
    /// For each first byte, the entries of [`LINE_STARTS`] that begin with it.
    by_first_byte: Vec<Vec<(&'static [u8], Marker)>>,
    error_word: Finder<'static>,
}

pub static RECOGNISER: LazyLock<Recogniser> = LazyLock::new(|| {
    let mut by_first_byte = vec![Vec::new(); 256];
    for &(start, marker) in LINE_STARTS {
        by_first_byte[usize::from(start.as_bytes()[0])].push((start.as_bytes(), marker));
    }
    Recogniser { by_first_byte, error_word: Finder::new("error ") }
});

impl Recogniser {
    /// The meaning of `line`, and its text after the words that were recognised.
    pub fn recognise<'a>(&self, line: &'a [u8]) -> Option<(Marker, &'a [u8])> {
        match self.by_start(line) {
            // Some editors give the reason on the same line.
            Some((Marker::Aborting, rest)) => {
                fatal_text_in(rest).or(Some((Marker::Aborting, rest)))
            }
            Some(found) => Some(found),
            None => self
                .by_error_word(line)
                .or_else(|| in_dialog(line))
                .or_else(|| by_shape(line).map(|marker| (marker, line))),
        }
    }

    fn by_start<'a>(&self, line: &'a [u8]) -> Option<(Marker, &'a [u8])> {
        let candidates = &self.by_first_byte[usize::from(*line.first()?)];
        // Comparing one more byte rules out nearly every candidate, and is cheaper than a call.
        let mut alike = candidates.iter().filter(|(start, _)| start.get(5) == line.get(5));
        alike.find_map(|&(start, marker)| Some((marker, line.strip_prefix(start)?)))
    }

    /// A compile error starts with a path, and the package error may follow a prefix.
    fn by_error_word<'a>(&self, line: &'a [u8]) -> Option<(Marker, &'a [u8])> {
        let (before, after) = line.split_at(self.error_word.find(line)?);
        if before.ends_with(b"): ") || after.starts_with(b"error CS") {
            return Some((Marker::CompileError, line));
        }
        line.split_once_str(PACKAGE_ERROR).map(|(_, rest)| (Marker::PackageError, rest))
    }
}

/// A dialog's line starts with its title, so a fatal text may stand anywhere in it.
fn in_dialog(line: &[u8]) -> Option<(Marker, &[u8])> {
    fatal_text_in(DIALOG_STARTS.iter().find_map(|start| line.strip_prefix(start.as_bytes()))?)
}

fn fatal_text_in(text: &[u8]) -> Option<(Marker, &[u8])> {
    let mut fatal = LINE_STARTS.iter().filter(|(_, marker)| matches!(marker, Marker::Fatal(_)));
    fatal.find_map(|&(start, marker)| Some((marker, text.split_once_str(start)?.1)))
}

/// Lines that have no fixed start.
fn by_shape(line: &[u8]) -> Option<Marker> {
    match line {
        // A step of the build backend: `[12/345  2s] Csc Library/Bee/Game.dll`.
        [b'[', b' ' | b'0'..=b'9', ..] => Some(Marker::Step),
        [b'A'..=b'Z', ..] if line.ends_with(b" failed with output:") => {
            Some(Marker::BuildProblemFollows)
        }
        [b'A'..=b'Z', ..] => {
            let first_word = &line[..memchr::memchr(b' ', line)?];
            first_word.ends_with(b"Exception:").then_some(Marker::Exception)
        }
        _ => None,
    }
}
