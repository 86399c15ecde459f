//! Putting off Ctrl-C and termination while there is something to clean up.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::{consts, flag};

use crate::error::{Code, Error, Result};

#[cfg(unix)]
const SIGNALS: &[i32] = &[consts::SIGINT, consts::SIGTERM, consts::SIGHUP, consts::SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: &[i32] = &[consts::SIGINT, consts::SIGTERM];

struct State {
    guards: Mutex<usize>,
    /// Whether a signal ends the process at once, as it would with no handler.
    fatal: Arc<AtomicBool>,
    received: Arc<AtomicUsize>,
}

static STATE: LazyLock<State> = LazyLock::new(|| {
    let state = State {
        guards: Mutex::new(0),
        fatal: Arc::new(AtomicBool::new(true)),
        received: Arc::default(),
    };
    for &signal in SIGNALS.iter().filter(|&&signal| !is_under_nohup(signal)) {
        // A signal that cannot be caught keeps its default action.
        let _ = flag::register_conditional_default(signal, state.fatal.clone());
        let _ = flag::register_usize(signal, state.received.clone(), signal as usize);
    }
    state
});

/// Whether `signal` is the hang-up, and was switched off when we started. Known on Linux only.
fn is_under_nohup(signal: i32) -> bool {
    const HANG_UP: i32 = 1;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    signal == HANG_UP && mask.is_some_and(|mask| mask & 1 == 1)
}

/// While one is alive, a signal is only noted, and [`check`] reports it.
#[derive(Debug)]
pub struct Guard(());

impl Guard {
    pub fn new() -> Self {
        let mut guards = STATE.guards.lock().unwrap_or_else(PoisonError::into_inner);
        *guards += 1;
        STATE.fatal.store(false, SeqCst);
        Self(())
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        let mut guards = STATE.guards.lock().unwrap_or_else(PoisonError::into_inner);
        *guards -= 1;
        STATE.fatal.store(*guards == 0, SeqCst);
    }
}

/// The signal that has asked this process to stop. It stays set, so no later command starts.
pub fn received() -> Option<i32> {
    let signal = i32::try_from(STATE.received.load(SeqCst)).ok();
    signal.filter(|&signal| signal != 0)
}

pub fn check() -> Result<()> {
    match received() {
        Some(_) => Err(Error::new(Code::Interrupted, "playcal-ci was interrupted")),
        None => Ok(()),
    }
}
