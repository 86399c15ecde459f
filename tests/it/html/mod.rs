//! End-to-end tests: html.
