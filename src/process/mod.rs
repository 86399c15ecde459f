//! Configured commands: time limits, signals, output.
