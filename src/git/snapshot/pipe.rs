//! A git process that answers one request after another, which is far cheaper than one each.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout};
use std::thread::JoinHandle;

use crate::error::{Code, Error, Result};
use crate::git::Invocation;

pub struct Pipe {
    child: Child,
    answers: BufReader<ChildStdout>,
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

    /// Sends `request` and returns the line that answers it.
    pub fn ask(&mut self, request: &[u8]) -> Result<String> {
        let mut line = String::new();
        let sent = (self.child.stdin.as_mut()).is_some_and(|git| git.write_all(request).is_ok());
        if sent && self.answers.read_line(&mut line).is_ok() && line.ends_with('\n') {
            return Ok(line.trim_end().to_owned());
        }
        Err(self.failure())
    }

    /// For `cat-file --batch`: gives `consume` the object's id and content. `None` if it is absent.
    pub fn object<T>(
        &mut self,
        name: &str,
        consume: impl FnOnce(&str, &mut dyn Read) -> Result<T>,
    ) -> Result<Option<T>> {
        let header = self.ask(format!("{name}\n").as_bytes())?;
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
        drop(self.child.stdin.take());
        let _ = io::copy(&mut self.answers, &mut io::sink());
        let _ = self.child.wait();
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        self.close();
    }
}
