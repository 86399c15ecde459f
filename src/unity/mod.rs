//! Unity's facts: packages, assemblies, asset references, C# names.
