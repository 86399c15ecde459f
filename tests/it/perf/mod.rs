//! Baselines, their history, and the performance gate in `ci`.

mod baseline;
mod gate;
mod history;
pub mod jobs;
mod repair;
mod writers;

/// 200 frames from `level` to 2% above it, as a bare JSON list.
fn frames(level: f64) -> String {
    let frame = |index: u32| level * (1.0 + f64::from(index * 37 % 101) / 5000.0);
    serde_json::to_string(&(0..200).map(frame).collect::<Vec<f64>>()).unwrap()
}
