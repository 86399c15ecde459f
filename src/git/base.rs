//! Finding and fetching the base commit.
