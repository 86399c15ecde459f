// Our own declarations of the parts of Unity's runtime API that the recorder uses. The names, types and
// constants are Unity's. The bodies pass everything on to the simulated game in Game.cs.
using System;
using System.Collections.Generic;
using StandIn;

namespace UnityEngine
{
    public class Object
    {
        public static void DontDestroyOnLoad(Object target) => Game.SurviveSceneLoads.Add(target);
    }

    public class Component : Object { }

    public class MonoBehaviour : Component { }

    public sealed class GameObject : Object
    {
        public GameObject(string name) { }

        public T AddComponent<T>() where T : Component => Game.Attach(this, Activator.CreateInstance<T>());
    }

    public enum RuntimeInitializeLoadType { AfterSceneLoad }

    [AttributeUsage(AttributeTargets.Method)]
    public class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { }
    }

    public enum RuntimePlatform { LinuxPlayer }

    public enum LogType { Error, Warning, Log, Exception }

    public class Application
    {
        public delegate void LogCallback(string condition, string stackTrace, LogType type);

        public static event LogCallback logMessageReceived;
        public static bool runInBackground { get; set; }
        public static int targetFrameRate { get; set; }
        public static bool isMobilePlatform => false;
        public static string persistentDataPath => "persistent";
        public static RuntimePlatform platform => RuntimePlatform.LinuxPlayer;
        public static string unityVersion => "6000.0.40f1";

        public static void Quit(int exitCode) => Game.Quit(exitCode);

        internal static void Log(object message, LogType type)
        {
            Console.WriteLine(message);
            logMessageReceived?.Invoke(message.ToString(), "", type);
        }
    }

    public class Debug
    {
        public static bool isDebugBuild => !Game.Has("release");

        public static void Log(object message) => Application.Log(message, LogType.Log);
        public static void LogWarning(object message) => Application.Log(message, LogType.Warning);
        public static void LogError(object message) => Application.Log(message, LogType.Error);
    }

    public class Time
    {
        public static double realtimeSinceStartupAsDouble => Game.ReadClock();
        public static float captureDeltaTime { get; set; }
    }

    public static class Random
    {
        public static void InitState(int seed) { }
    }

    public sealed class QualitySettings
    {
        public static int vSyncCount { get; set; }
    }

    public sealed class Screen
    {
        public static int width => 1280;
        public static int height => 720;
    }

    public sealed class SystemInfo
    {
        public static string deviceModel => "Stand-in \"PC\"";
        public static string processorType => "Stand-in CPU";
        public static string graphicsDeviceName => "Stand-in GPU";
        public static Rendering.GraphicsDeviceType graphicsDeviceType => Rendering.GraphicsDeviceType.Vulkan;
    }

    public class AsyncOperation
    {
        public bool isDone => Game.LoadingScene == null;
    }
}

namespace UnityEngine.Rendering
{
    public enum GraphicsDeviceType { Vulkan }
}

namespace UnityEngine.Scripting
{
    [AttributeUsage(AttributeTargets.Assembly)]
    public class AlwaysLinkAssemblyAttribute : Attribute { }
}

namespace UnityEngine.SceneManagement
{
    public struct Scene
    {
        internal int Index;

        public bool isLoaded => Index == Game.Scene;
        public string name => System.IO.Path.GetFileNameWithoutExtension(Game.ScenePaths[Index]);
    }

    public class SceneManager
    {
        public static int sceneCountInBuildSettings => Game.ScenePaths.Length;

        public static Scene GetActiveScene() => new Scene { Index = Game.Scene };
        public static Scene GetSceneByBuildIndex(int buildIndex) => new Scene { Index = buildIndex };

        public static AsyncOperation LoadSceneAsync(int sceneBuildIndex)
        {
            Game.LoadingScene = sceneBuildIndex;
            return new AsyncOperation();
        }
    }

    public static class SceneUtility
    {
        public static string GetScenePathByBuildIndex(int buildIndex) => Game.ScenePaths[buildIndex];
    }
}

namespace Unity.Profiling
{
    public enum ProfilerMarkerDataUnit : byte { TimeNanoseconds = 1, Bytes = 2, Count = 3 }

    public readonly struct ProfilerCategory
    {
        public static ProfilerCategory Memory => default;
        public static ProfilerCategory Render => default;
    }

    [Flags]
    public enum ProfilerRecorderOptions
    {
        StartImmediately = 1 << 0,
        CollectOnlyOnCurrentThread = 1 << 2,
        WrapAroundWhenCapacityReached = 1 << 3,
        SumAllSamplesInFrame = 1 << 4,
        Default = WrapAroundWhenCapacityReached | SumAllSamplesInFrame,
    }

    public struct ProfilerRecorder : IDisposable
    {
        private string name;
        private readonly long firstFrame;

        public ProfilerRecorder(LowLevel.Unsafe.ProfilerRecorderHandle statHandle, int capacity = 1, ProfilerRecorderOptions options = ProfilerRecorderOptions.Default)
        {
            name = statHandle.Name;
            firstFrame = options.HasFlag(ProfilerRecorderOptions.StartImmediately) ? Game.Frame : long.MaxValue;
        }

        public static ProfilerRecorder StartNew(ProfilerCategory category, string statName, int capacity = 1, ProfilerRecorderOptions options = ProfilerRecorderOptions.Default)
        {
            return new ProfilerRecorder(new LowLevel.Unsafe.ProfilerRecorderHandle(statName), capacity, options | ProfilerRecorderOptions.StartImmediately);
        }

        public bool Valid => name != null && Game.Statistics.ContainsKey(name);

        // As in Unity, this throws for a recorder that is not valid, and is zero until a frame has ended.
        public long LastValue => Game.Statistics[name].Value * (Game.Frame > firstFrame ? 1 : 0);

        public void Dispose() => name = null;
    }
}

namespace Unity.Profiling.LowLevel
{
    [Flags]
    public enum MarkerFlags : ushort { Default = 0, Counter = 1 << 7 }
}

namespace Unity.Profiling.LowLevel.Unsafe
{
    public readonly struct ProfilerRecorderDescription
    {
        internal ProfilerRecorderDescription(string name) => Name = name;

        public string Name { get; }
        public MarkerFlags Flags => Game.Statistics[Name].Flags;
        public ProfilerMarkerDataUnit UnitType => Game.Statistics[Name].Unit;
    }

    public readonly struct ProfilerRecorderHandle
    {
        internal readonly string Name;

        internal ProfilerRecorderHandle(string name) => Name = name;

        public static ProfilerRecorderDescription GetDescription(ProfilerRecorderHandle handle) => new ProfilerRecorderDescription(handle.Name);

        public static void GetAvailable(List<ProfilerRecorderHandle> outRecorderHandleList)
        {
            foreach (string name in Game.Statistics.Keys)
            {
                outRecorderHandleList.Add(new ProfilerRecorderHandle(name));
            }
        }
    }
}
