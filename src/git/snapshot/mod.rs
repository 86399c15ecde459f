//! The git side of checkpoints.
