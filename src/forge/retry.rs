//! Trying again, within bounds, so that an outage costs a job little time.

use std::cell::Cell;
use std::time::Duration;

use http::Method;
use serde_json::Value;

use super::failure::Failure;
use super::http::{Api, Reply};
use crate::console;

/// Retries of all the requests for one comment together.
const MAX_RETRIES: u32 = 4;
/// Their pauses together. A server that asks for longer gets no retry.
const MAX_WAIT: Duration = Duration::from_secs(90);
const FIRST_PAUSE: Duration = Duration::from_millis(200);

/// An API, and what is left of the patience with it.
pub struct Session {
    pub api: Api,
    spent: Cell<Spent>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Spent {
    retries: u32,
    waited: Duration,
    timed_out: bool,
}

impl Session {
    pub fn new(api: Api) -> Self {
        Self { api, spent: Cell::default() }
    }

    /// For requests that do no harm when they arrive twice.
    pub fn send(
        &self,
        method: &Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        loop {
            match self.api.send(method, route, body) {
                Ok(reply) => return Ok(reply),
                Err(failure) => self.wait_out(failure)?,
            }
        }
    }

    /// Pauses if another try is worthwhile, and otherwise hands `failure` back.
    pub fn wait_out(&self, failure: Failure) -> Result<(), Failure> {
        let mut spent = self.spent.get();
        let pause = spent.pause_after(&failure).ok_or(failure)?;
        self.spent.set(spent);
        if pause.as_secs() > 0 {
            let (platform, seconds) = (self.api.platform, pause.as_secs());
            console::note(&format!("Trying {platform} again in {seconds} s."));
        }
        std::thread::sleep(pause);
        Ok(())
    }
}

impl Spent {
    fn pause_after(&mut self, failure: &Failure) -> Option<Duration> {
        let backoff = FIRST_PAUSE * 2_u32.pow(self.retries);
        let pause = match failure {
            Failure::Busy { wait, .. } => wait.unwrap_or_default().max(backoff),
            Failure::Unreachable(_) => backoff,
            // Each costs the whole time limit, so one is forgiven and no more.
            Failure::TimedOut(_) if !std::mem::replace(&mut self.timed_out, true) => backoff,
            Failure::TimedOut(_) | Failure::Refused { .. } | Failure::Unusable(_) => return None,
        };
        self.retries += 1;
        self.waited = self.waited.saturating_add(pause);
        (self.retries <= MAX_RETRIES && self.waited <= MAX_WAIT).then_some(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pauses_ms(failure: &Failure) -> Vec<u128> {
        let mut spent = Spent::default();
        std::iter::from_fn(|| spent.pause_after(failure)).map(|pause| pause.as_millis()).collect()
    }

    #[test]
    fn every_kind_of_failure_runs_out_of_retries() {
        let busy = |seconds: Option<u64>| Failure::Busy {
            answer: String::new(),
            wait: seconds.map(Duration::from_secs),
        };
        assert_eq!(pauses_ms(&busy(None)), [200, 400, 800, 1600]);
        assert_eq!(pauses_ms(&busy(Some(40))), [40_000, 40_000]);
        assert!(pauses_ms(&busy(Some(u64::MAX))).is_empty());
        assert_eq!(pauses_ms(&Failure::TimedOut(Duration::ZERO)), [200]);
        assert!(pauses_ms(&Failure::Unusable(String::new())).is_empty());
    }
}
