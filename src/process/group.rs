//! A running command, with everything that it starts.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

/// How long a command has to clean up, such as to return its Unity licence, before it is killed.
const GRACE: Duration = Duration::from_secs(5);

pub struct Group {
    child: Child,
    /// False for a command that shares our group, as it must to read from the terminal.
    own: bool,
}

impl Group {
    /// Consumes `command`, so that its ends of any pipes are closed.
    pub fn spawn(mut command: Command, own: bool) -> io::Result<Self> {
        #[cfg(unix)]
        if own {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let child = command.spawn()?;
        Ok(Self { child, own })
    }

    /// The exit status, or `None` if `give_up` came true first.
    pub fn wait(&mut self, give_up: impl Fn() -> bool) -> io::Result<Option<ExitStatus>> {
        let mut pause = Duration::from_micros(500);
        loop {
            let status = self.child.try_wait()?;
            if status.is_some() || give_up() {
                return Ok(status);
            }
            std::thread::sleep(pause);
            pause = pause.mul_f32(1.3).min(Duration::from_millis(50));
        }
    }

    /// Asks every process to stop, with `signal` or else SIGTERM, and kills those that do not.
    #[cfg(unix)]
    pub fn end(&mut self, signal: Option<i32>) {
        use rustix::process::{self, Pid, Signal};

        let pid = Pid::from_child(&self.child);
        let signal = signal.and_then(Signal::from_named_raw);
        let signal = signal.unwrap_or(Signal::TERM);
        // Each of these fails only when its target has gone already.
        if self.own {
            let _ = process::kill_process_group(pid, signal);
        } else if matches!(self.child.try_wait(), Ok(None)) {
            let _ = process::kill_process(pid, signal);
        }
        self.wait_out_grace();
        if self.own {
            // Short, because in a container with no init the dead stay in the group.
            let deadline = Instant::now() + GRACE / 10;
            while process::test_kill_process_group(pid).is_ok() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(10));
            }
            let _ = process::kill_process_group(pid, Signal::KILL);
        }
        self.kill();
    }

    /// Kills the command and its descendants.
    #[cfg(not(unix))]
    pub fn end(&mut self, signal: Option<i32>) {
        // The console has sent its Ctrl-C to the command too.
        if signal.is_some() && !self.own {
            self.wait_out_grace();
        }
        if matches!(self.child.try_wait(), Ok(None)) {
            let pid = self.child.id().to_string();
            let mut taskkill = Command::new("taskkill");
            let _ = taskkill.args(["/T", "/F", "/PID", &pid]).output();
        }
        self.kill();
    }

    fn wait_out_grace(&mut self) {
        let deadline = Instant::now() + GRACE;
        let _ = self.wait(|| Instant::now() >= deadline);
    }

    fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
