//! Saves, restores and scratch trees.
