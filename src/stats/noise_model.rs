//! Seeded frame times with the noise of real machines, for measuring error rates.
//!
//! `ln(frame) = ln 12 + 0.10 a + 0.04 w + r`, where `a` is a unit AR(1) series, `w` is white noise
//! and `r` is drawn once a run. Each burst multiplies a stretch of frames by 1.5.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::{Exp1, StandardNormal};

pub const FRAMES: usize = 1800;
const MEAN_BURST_FRAMES: f64 = 60.0;

#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub name: &'static str,
    /// The correlation of neighbouring frames.
    pub rho: f64,
    /// The deviation of `r`.
    pub sigma: f64,
    /// The mean number of bursts in a run.
    pub bursts: f64,
}

pub const QUIET: Profile = Profile { name: "quiet", rho: 0.9, sigma: 0.03, bursts: 0.0 };
pub const SHARED: Profile = Profile { name: "shared", rho: 0.9, sigma: 0.08, bursts: 0.0 };
pub const BURSTS: Profile = Profile { name: "bursts", rho: 0.9, sigma: 0.0, bursts: 1.0 };
pub const HARSH: Profile = Profile { name: "harsh", rho: 0.95, sigma: 0.08, bursts: 1.0 };
pub const PROFILES: [Profile; 4] = [QUIET, SHARED, BURSTS, HARSH];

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

    /// One run on a machine of its own, with every frame multiplied by `factor`.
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
        frames
    }

    fn exponential(&mut self) -> f64 {
        self.0.sample(Exp1)
    }
}
