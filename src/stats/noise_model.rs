//! Seeded frame times with the noise of real machines, for measuring error rates.
//!
//! `ln(frame) = ln 12 + 0.10 a + 0.04 w + r`, where `a` is a unit AR(1) series, `w` is white noise
//! and `r` is drawn once a run. Each burst multiplies a stretch of frames by 1.5. A profile may
//! also have a slower kind of machine, or round every frame up to the next vsync.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, StandardNormal};

pub const FRAMES: usize = 1800;
const MEAN_BURST_FRAMES: f64 = 60.0;
const REFRESH_MS: f64 = 1000.0 / 60.0;

#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub name: &'static str,
    /// The correlation of neighbouring frames.
    pub rho: f64,
    /// The deviation of `r`.
    pub sigma: f64,
    /// The mean number of bursts in a run.
    pub bursts: f64,
    /// The chance that a job gets a machine that is 20% slower.
    pub slow_machines: f64,
    /// Whether each frame waits for the next refresh of a 60 Hz display.
    pub has_vsync: bool,
}

pub const QUIET: Profile = Profile {
    name: "quiet",
    rho: 0.9,
    sigma: 0.03,
    bursts: 0.0,
    slow_machines: 0.0,
    has_vsync: false,
};
pub const SHARED: Profile = Profile { name: "shared", sigma: 0.08, ..QUIET };
pub const BURSTS: Profile = Profile { name: "bursts", sigma: 0.0, bursts: 1.0, ..QUIET };
pub const HARSH: Profile = Profile { name: "harsh", rho: 0.95, bursts: 1.0, ..SHARED };
pub const VSYNC: Profile = Profile { name: "vsync", has_vsync: true, ..SHARED };
pub const TWO_SPEED: Profile = Profile { name: "two-speed", slow_machines: 1.0 / 3.0, ..QUIET };
pub const PROFILES: [Profile; 6] = [QUIET, SHARED, BURSTS, HARSH, VSYNC, TWO_SPEED];

pub struct Noise(Xoshiro256PlusPlus);

impl Noise {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// From 0 up to 1.
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// What the kind of machine that a job gets multiplies its frames by.
    pub fn machine(&mut self, profile: Profile) -> f64 {
        if profile.slow_machines > 0.0 && self.uniform() < profile.slow_machines {
            1.2
        } else {
            1.0
        }
    }

    /// One run with an `r` of its own, with every frame multiplied by `factor`.
    pub fn run(&mut self, profile: Profile, factor: f64) -> Vec<f64> {
        let r = profile.sigma * self.normal();
        self.run_at(profile, r, factor)
    }

    /// One run with a given `r`, which paired runs mostly share.
    pub fn run_at(&mut self, profile: Profile, r: f64, factor: f64) -> Vec<f64> {
        let innovation = (1.0 - profile.rho * profile.rho).sqrt();
        let mut a = self.normal();
        let mut frames = Vec::with_capacity(FRAMES);
        for _ in 0..FRAMES {
            frames.push(12.0 * factor * (0.10 * a + 0.04 * self.normal() + r).exp());
            a = profile.rho * a + innovation * self.normal();
        }
        // The arrivals of a unit Poisson process before `bursts` are a Poisson number.
        let mut arrival = self.exponential();
        while arrival < profile.bursts {
            let start = (self.uniform() * FRAMES as f64) as usize;
            let length = (self.exponential() * MEAN_BURST_FRAMES) as usize;
            for frame in frames.iter_mut().skip(start).take(length) {
                *frame *= 1.5;
            }
            arrival += self.exponential();
        }
        if profile.has_vsync {
            for frame in &mut frames {
                *frame = (*frame / REFRESH_MS).ceil() * REFRESH_MS + 0.05 * self.normal();
            }
        }
        frames
    }

    fn exponential(&mut self) -> f64 {
        self.0.sample(Exp1)
    }
}
