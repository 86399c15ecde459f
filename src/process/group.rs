//! Waits for a command, and ends it together with the processes that it started.
//!
//! Unity starts helpers such as shader compilers and import workers. If they outlive a failed run,
//! they keep the project locked. They are ended through the command's process group on Unix, and
//! through a job object on Windows.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

/// How long a command has to clean up, such as to return its Unity licence, before it is killed.
const GRACE: Duration = Duration::from_secs(5);

/// Which process group a command runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// A new group, so that one signal reaches every process that the command starts.
    OwnGroup,
    /// Ours. Only the foreground group may read from the terminal, so an interactive command needs this.
    SharedWithUs,
}

pub struct RunningCommand {
    child: Child,
    grouping: Grouping,
    /// Holds every process that the command starts. `None` if Windows refused to make one.
    #[cfg(windows)]
    job: Option<win32job::Job>,
}

impl RunningCommand {
    /// Takes `command` by value: dropping it closes our copies of its pipes' writing ends, without
    /// which a reader would never see the end of the output.
    pub fn spawn(mut command: Command, grouping: Grouping) -> io::Result<Self> {
        #[cfg(unix)]
        if grouping == Grouping::OwnGroup {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let child = command.spawn()?;
        Ok(Self {
            #[cfg(windows)]
            job: job_for(&child),
            child,
            grouping,
        })
    }

    /// The exit status, or `None` if `give_up` returned true while the command was still running.
    /// It polls, at first quickly, so that a short command is not kept waiting.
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
        // Sending a signal fails only when the process has ended already, so errors are ignored.
        if self.grouping == Grouping::OwnGroup {
            let _ = process::kill_process_group(pid, signal);
        } else if matches!(self.child.try_wait(), Ok(None)) {
            let _ = process::kill_process(pid, signal);
        }
        self.wait_for_clean_up();
        if self.grouping == Grouping::OwnGroup {
            // The command has ended; give its helpers a moment too. The wait is short, because in a
            // container with no init process nobody reaps them, and the group never becomes empty.
            let deadline = Instant::now() + GRACE / 10;
            while process::test_kill_process_group(pid).is_ok() && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(10));
            }
            let _ = process::kill_process_group(pid, Signal::KILL);
        }
        self.kill();
    }

    /// Kills the command and its descendants.
    #[cfg(windows)]
    pub fn end(&mut self, signal: Option<i32>) {
        // A command that shares our console has received the Ctrl-C too, so let it clean up.
        if signal.is_some() && self.grouping == Grouping::SharedWithUs {
            self.wait_for_clean_up();
        }
        // `taskkill` finds descendants through their parent, so it misses those of a command that has
        // crashed. Closing the job ends them too.
        if let Some(job) = self.job.take() {
            let mut limits = win32job::ExtendedLimitInfo::new();
            let _ = job.set_extended_limit_info(limits.limit_kill_on_job_close());
        }
        if matches!(self.child.try_wait(), Ok(None)) {
            let pid = self.child.id().to_string();
            let mut taskkill = Command::new("taskkill");
            let _ = taskkill.args(["/T", "/F", "/PID", &pid]).output();
        }
        self.kill();
    }

    fn wait_for_clean_up(&mut self) {
        let deadline = Instant::now() + GRACE;
        let _ = self.wait(|| Instant::now() >= deadline);
    }

    fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[cfg(windows)]
fn job_for(child: &Child) -> Option<win32job::Job> {
    let job = win32job::Job::create().ok()?;
    job.assign_process(std::os::windows::io::AsRawHandle::as_raw_handle(child) as isize).ok()?;
    Some(job)
}
