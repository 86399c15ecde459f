//! Unity's facts: packages, assemblies, asset references and C# names.

mod mode;

pub use mode::Mode;
