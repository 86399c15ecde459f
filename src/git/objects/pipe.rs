//! A git process that answers many requests, such as `cat-file --batch`.
//!
//! Starting git takes milliseconds, which is too slow to do once for each of 30,000 files.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};
use std::thread::JoinHandle;

use crate::error::{Code, Error, Result};
use crate::git::Invocation;

pub struct Pipe {
    child: Child,
    answers: BufReader<ChildStdout>,
    /// Collects git's standard error.
    complaint: Option<JoinHandle<Vec<u8>>>,
}

impl Pipe {
    pub fn open(mut invocation: Invocation) -> Result<Self> {
        let mut child = invocation.spawn()?;
        let (Some(stdout), Some(mut stderr)) = (child.stdout.take(), child.stderr.take()) else {
            return Err(Error::new(Code::Bug, "git was started without pipes"));
        };
        let complaint = std::thread::spawn(move || {
            let mut text = Vec::new();
            let _ = stderr.read_to_end(&mut text);
            text
        });
        Ok(Self {
            child,
            answers: BufReader::with_capacity(64 * 1024, stdout),
            complaint: Some(complaint),
        })
    }

    pub fn send(&mut self, request: &[u8]) -> Result<()> {
        let sent = self.child.stdin.as_mut().is_some_and(|git| git.write_all(request).is_ok());
        if sent { Ok(()) } else { Err(self.failure()) }
    }

    /// Sends all remaining requests from another thread, so that git never waits for the next one.
    pub fn send_all(&mut self, requests: String) {
        if let Some(mut git) = self.child.stdin.take() {
            // A failed write shows as a missing answer.
            std::thread::spawn(move || git.write_all(requests.as_bytes()));
        }
    }

    /// Sends `request` and returns the line that answers it.
    pub fn ask(&mut self, request: &[u8]) -> Result<String> {
        self.send(request)?;
        self.next_line()
    }

    fn next_line(&mut self) -> Result<String> {
        let mut line = String::new();
        if self.answers.read_line(&mut line).is_ok() && line.ends_with('\n') {
            return Ok(line.trim_end().to_owned());
        }
        Err(self.failure())
    }

    /// Reads the next answer of `cat-file --batch`, and gives `consume` the object's id and
    /// content. `None` if git does not have the object.
    pub fn next_object<T>(
        &mut self,
        consume: impl FnOnce(&str, &mut dyn Read) -> Result<T>,
    ) -> Result<Option<T>> {
        // "ID TYPE SIZE", or "NAME missing".
        let header = self.next_line()?;
        let mut fields = header.split(' ');
        let (Some(id), Some(Ok(size))) = (fields.next(), fields.nth(1).map(str::parse)) else {
            return Ok(None);
        };
        let mut content = self.answers.by_ref().take(size);
        let value = consume(id, &mut content)?;
        // The line end after the content shows that none of it was cut off.
        let whole =
            io::copy(&mut content, &mut io::sink()).and_then(|_| self.answers.read_exact(&mut [0]));
        whole.map_err(|_| self.failure())?;
        Ok(Some(value))
    }

    fn failure(&mut self) -> Error {
        self.close();
        let complaint = self.complaint.take().and_then(|thread| thread.join().ok());
        let complaint = String::from_utf8_lossy(&complaint.unwrap_or_default()).into_owned();
        Error::new(Code::Git, "git cannot read or store an object").caused_by(complaint.trim_end())
    }

    fn close(&mut self) {
        // Git exits when its input closes. After `send_all` it may still have gigabytes of answers
        // to give that nobody wants, and only reads, so it is killed.
        if self.child.stdin.take().is_none() {
            let _ = self.child.kill();
        }
        let _ = io::copy(&mut self.answers, &mut io::sink());
        let _ = self.child.wait();
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        self.close();
    }
}
