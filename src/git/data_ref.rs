//! Data-only commits on a ref.
