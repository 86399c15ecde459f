//! Unity's facts: packages, assemblies, asset references and C# names.

pub mod assemblies;
pub mod assets;
pub mod csharp;
pub mod definition;
pub mod facts;
pub mod kind;
mod mode;
pub mod names;
pub mod paths;
pub mod project;
mod scalar;
pub mod settings;

pub use mode::Mode;
