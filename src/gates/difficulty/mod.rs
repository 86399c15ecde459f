//! The difficulty gate.
