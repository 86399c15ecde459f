// Our own declarations of the parts of Unity's editor API that the recorder uses.
using System;
using System.Linq;
using StandIn;

namespace UnityEditor
{
    public sealed class EditorApplication
    {
        public static void EnterPlaymode() => Game.IsPlaying = true;
        public static void Exit(int returnValue) => Game.Quit(returnValue);
    }

    public class EditorBuildSettingsScene
    {
        public bool enabled { get; set; }
        public string path { get; set; }
    }

    public class EditorBuildSettings
    {
        public static EditorBuildSettingsScene[] scenes => Game.ScenePaths
            .Select(path => new EditorBuildSettingsScene { enabled = true, path = path })
            .Prepend(new EditorBuildSettingsScene { enabled = false, path = "Assets/Disabled.unity" })
            .ToArray();
    }

    public enum BuildTarget { StandaloneLinux64 }

    public enum BuildTargetGroup { Standalone }

    [Flags]
    public enum BuildOptions { None = 0, Development = 1 }

    public class EditorUserBuildSettings
    {
        public static BuildTarget activeBuildTarget => BuildTarget.StandaloneLinux64;
    }

    public struct BuildPlayerOptions
    {
        public string[] scenes { get; set; }
        public string locationPathName { get; set; }
        public BuildTargetGroup targetGroup { get; set; }
        public BuildTarget target { get; set; }
        public BuildOptions options { get; set; }
        public string[] extraScriptingDefines { get; set; }
    }

    public class BuildPipeline
    {
        public static BuildTargetGroup GetBuildTargetGroup(BuildTarget platform) => BuildTargetGroup.Standalone;

        public static Build.Reporting.BuildReport BuildPlayer(BuildPlayerOptions buildPlayerOptions)
        {
            BuildPlayerOptions build = buildPlayerOptions;
            Console.WriteLine($"Building {build.locationPathName} as {build.options}, from {build.scenes[0]}");
            return new Build.Reporting.BuildReport();
        }
    }
}

namespace UnityEditor.Build.Reporting
{
    public enum BuildResult { Succeeded = 1, Failed = 2 }

    public struct BuildSummary
    {
        public BuildResult result => Game.Has("broken-build") ? BuildResult.Failed : BuildResult.Succeeded;
    }

    public sealed class BuildReport
    {
        public BuildSummary summary => default;
    }
}

namespace UnityEditor.SceneManagement
{
    public sealed class EditorSceneManager
    {
        public static UnityEngine.SceneManagement.Scene OpenScene(string scenePath)
        {
            Game.Scene = Array.IndexOf(Game.ScenePaths, scenePath);
            return UnityEngine.SceneManagement.SceneManager.GetActiveScene();
        }
    }
}
