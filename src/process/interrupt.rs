//! Delays Ctrl-C and termination signals while there is something to clean up.
//!
//! Normally a signal ends the process at once. Code that must not be cut short, such as a restore
//! or the wait for Unity, holds a [`Guard`] and calls [`check`] wherever it can stop safely.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::{consts, flag};

use crate::error::{Code, Error, Result};

#[cfg(unix)]
const SIGNALS: &[i32] = &[consts::SIGINT, consts::SIGTERM, consts::SIGHUP, consts::SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: &[i32] = &[consts::SIGINT, consts::SIGTERM];

struct SignalState {
    /// How many [`Guard`]s exist.
    guards: Mutex<usize>,
    /// Whether a signal ends the process at once, as it would with no handler.
    fatal: Arc<AtomicBool>,
    /// The number of the last signal that arrived, or 0.
    received: Arc<AtomicUsize>,
}

static STATE: LazyLock<SignalState> = LazyLock::new(|| {
    let state = SignalState {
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

/// Whether `signal` is SIGHUP and our parent told us to ignore it, as `nohup` does. Installing a
/// handler would undo that. Only Linux shows which signals are ignored.
fn is_under_nohup(signal: i32) -> bool {
    const HANG_UP: i32 = 1;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    signal == HANG_UP && mask.is_some_and(|mask| mask & 1 == 1)
}

/// While a guard exists, a signal does not end the process. It is noted, and [`check`] reports it.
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

/// The signal that has asked this process to stop, if any. It is never cleared, so that no further
/// command starts.
pub fn received() -> Option<i32> {
    let signal = i32::try_from(STATE.received.load(SeqCst)).ok();
    signal.filter(|&signal| signal != 0)
}

/// An error if a signal has asked this process to stop.
pub fn check() -> Result<()> {
    match received() {
        Some(_) => Err(Error::new(Code::Interrupted, "playcal-ci was interrupted")),
        None => Ok(()),
    }
}
