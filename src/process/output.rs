//! Copies a command's output to our standard error, and keeps its last lines for an error message.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, PipeReader, Read, Write};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use crate::console;
use crate::input::log::without_private_data;

const TAIL_LINES: usize = 30;
const TAIL_LINE_CHARS: usize = 400;
/// Longer lines are passed on in pieces, so that memory stays bounded.
const MAX_LINE_BYTES: u64 = 64 * 1024;
/// How long to wait for more output once the command has ended. The wait needs a limit, because a
/// daemon that the command left behind keeps the pipe open for ever.
const DRAIN: Duration = Duration::from_millis(500);

/// A thread that reads the command's output while it runs.
pub struct OutputRelay {
    tail: Arc<Mutex<VecDeque<String>>>,
    /// Disconnects when the thread has read the end of the output.
    closed: mpsc::Receiver<()>,
}

impl OutputRelay {
    /// With `copy`, every line is written to that file too.
    pub fn start(pipe: PipeReader, mut copy: Option<File>) -> Self {
        let tail = Arc::<Mutex<VecDeque<String>>>::default();
        let (open, closed) = mpsc::channel::<()>();
        let kept = tail.clone();
        std::thread::spawn(move || {
            for line in lines(pipe) {
                console::note(&line);
                // A full disk must not stop the reading, or the command would block on its output.
                copy.take_if(|file| file.write_all(format!("{line}\n").as_bytes()).is_err());
                let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
                if kept.len() == TAIL_LINES {
                    kept.pop_front();
                }
                kept.push_back(line.chars().take(TAIL_LINE_CHARS).collect());
            }
            drop(open);
        });
        Self { tail, closed }
    }

    /// The last lines of the output, fit to be quoted in a report. Call it once the command has ended.
    pub fn finish(self) -> String {
        let _ = self.closed.recv_timeout(DRAIN);
        let mut tail = self.tail.lock().unwrap_or_else(PoisonError::into_inner);
        without_private_data(&console::redact(tail.make_contiguous().join("\n").trim_end()))
    }
}

/// The lines of `source`, without colours. A progress bar rewrites its line after each carriage
/// return; only the last version of such a line is kept.
fn lines(source: impl Read) -> impl Iterator<Item = String> {
    let mut source = BufReader::new(source);
    std::iter::from_fn(move || {
        let mut bytes = Vec::new();
        let mut piece = source.by_ref().take(MAX_LINE_BYTES);
        piece.read_until(b'\n', &mut bytes).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let shown = text.trim_end_matches(['\n', '\r']).rsplit('\r').next()?;
        (!bytes.is_empty()).then(|| anstream::adapter::strip_str(shown).to_string())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_lose_colours_and_overwritten_progress() {
        let output = b"\x1b[31mred\x1b[0m\r\n10%\r100%\n\n\xffend";
        let shown: Vec<String> = lines(&output[..]).collect();
        assert_eq!(shown, ["red", "100%", "", "\u{fffd}end"]);
    }

    #[test]
    fn an_endless_line_comes_in_pieces() {
        let first = lines(std::io::repeat(b'x')).next().unwrap();
        assert_eq!(first.len() as u64, MAX_LINE_BYTES);
    }
}
