//! Repeats failed requests, within limits, so that an outage costs a job little time.
//!
//! All the requests for one comment go through one [`Session`], and share its limits.

use std::cell::Cell;
use std::time::Duration;

use http::Method;
use serde_json::Value;

use super::failure::Failure;
use super::http::Api;
use super::reply::Reply;
use crate::console;

/// The most retries in a session.
const MAX_RETRIES: u32 = 4;
/// The most waiting in a session. If the server asks for longer, we give up without waiting.
const MAX_WAIT: Duration = Duration::from_secs(90);
/// Each later pause is twice as long as the one before.
const FIRST_PAUSE: Duration = Duration::from_millis(200);

/// An API, with a count of the retries that have been spent on it.
pub struct Session {
    pub api: Api,
    spent: Cell<RetriesSpent>,
}

#[derive(Clone, Copy, Debug, Default)]
struct RetriesSpent {
    retries: u32,
    waited: Duration,
    has_timed_out: bool,
}

impl Session {
    pub fn new(api: Api) -> Self {
        Self { api, spent: Cell::default() }
    }

    /// Sends a request until it succeeds or the limits are reached. A failed request may still
    /// have arrived, so use this only for requests that do no harm when they arrive twice.
    pub fn send(
        &self,
        method: &Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        loop {
            match self.api.send(method, route, body) {
                Ok(reply) => return Ok(reply),
                Err(failure) => self.pause_or_give_up(failure)?,
            }
        }
    }

    /// If another try is worthwhile, sleeps until it is due. Otherwise returns `failure`.
    pub fn pause_or_give_up(&self, failure: Failure) -> Result<(), Failure> {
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

impl RetriesSpent {
    /// Counts one more retry, and returns the pause before it. `None` means giving up.
    fn pause_after(&mut self, failure: &Failure) -> Option<Duration> {
        let backoff = FIRST_PAUSE * 2_u32.pow(self.retries);
        let pause = match failure {
            Failure::Busy { wait, .. } => wait.unwrap_or_default().max(backoff),
            Failure::Unreachable(_) | Failure::BadCertificate(_) => backoff,
            // Every timeout costs the job the whole time limit, so only the first is retried.
            Failure::TimedOut(_) if !self.has_timed_out => {
                self.has_timed_out = true;
                backoff
            }
            Failure::TimedOut(_)
            | Failure::Refused { .. }
            | Failure::Locked { .. }
            | Failure::BadAnswer(_) => return None,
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
        let mut spent = RetriesSpent::default();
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
        assert!(pauses_ms(&Failure::BadAnswer(String::new())).is_empty());
    }
}
