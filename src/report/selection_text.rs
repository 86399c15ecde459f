//! The selection in words.
