using System.Runtime.CompilerServices;

// No scene and no game script refers to this assembly, so code stripping would remove it.
[assembly: UnityEngine.Scripting.AlwaysLinkAssembly]
[assembly: InternalsVisibleTo("Playcal.Recorder.Editor")]
