//! Baselines and past runs.
