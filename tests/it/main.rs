//! End-to-end tests: the real binary on temporary git repositories, one module per topic.
#![allow(clippy::unwrap_used)]

mod checkpoint;
mod difficulty;
mod forge;
mod formats;
mod html;
mod measure;
mod perf;
mod sandbox;
mod selection;
