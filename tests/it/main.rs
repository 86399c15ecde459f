//! End-to-end tests: the real binary on temporary git repositories, one module per topic.
#![allow(clippy::unwrap_used)]

mod architecture;
mod checkpoint;
mod ci;
mod difficulty;
mod docs;
mod forge;
mod formats;
mod html;
mod integrity;
#[cfg(target_os = "linux")]
mod limits;
mod measure;
mod perf;
mod sandbox;
mod selection;
mod setup;
mod size;
