//! Frame captures and other performance samples.

mod model;

pub use model::{
    Capture, Column, Direction, Environment, ReadOptions, Run, Series, TimeUnit, Unit,
};
