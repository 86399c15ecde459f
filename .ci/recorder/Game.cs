// A stand-in for Unity's player and editor, which runs the compiled recorder on a simulated game.
// The clock is simulated too, so a test knows what each frame took. The variable GAME lists what is
// unusual about this run, such as "slow-ai".
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using Unity.Profiling;
using Unity.Profiling.LowLevel;
using UnityEngine;

namespace StandIn
{
    internal static class Game
    {
        private const BindingFlags AnyMethod = BindingFlags.Static | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        private const int GiveUpAfterFrames = 20_000;

        public static readonly string[] ScenePaths = { "Assets/Menu.unity", "Assets/Levels/Arena.unity", "Assets/Levels/Boss.unity" };
        public static readonly HashSet<object> SurviveSceneLoads = new HashSet<object>();

        /// <summary>Each marker and counter, with its value in the last frame.</summary>
        public static readonly Dictionary<string, (long Value, ProfilerMarkerDataUnit Unit, MarkerFlags Flags)> Statistics =
            new Dictionary<string, (long, ProfilerMarkerDataUnit, MarkerFlags)>();

        public static int Scene;
        public static int? LoadingScene;
        public static long Frame;
        public static bool IsPlaying;

        private static readonly List<(object Owner, object Component)> Components = new List<(object, object)>();
        private static int? exitCode;
        private static double seconds;
        private static long frameOfLastReading;

        public static bool Has(string quirk) => (Environment.GetEnvironmentVariable("GAME") ?? "").Split(' ').Contains(quirk);

        public static void Quit(int code) => exitCode = code;

        /// <summary>Whatever runs between two readings in one frame, as the probe does, takes 2 ms.</summary>
        public static double ReadClock()
        {
            seconds += frameOfLastReading == Frame ? 0.002 : 0;
            frameOfLastReading = Frame;
            return seconds;
        }

        public static T Attach<T>(GameObject owner, T component)
        {
            Components.Add((owner, component));
            Send(component, "Awake");
            return component;
        }

        private static int Main(string[] args)
        {
            // Many developers' machines write 16,7.
            CultureInfo.CurrentCulture = new CultureInfo("") { NumberFormat = { NumberDecimalSeparator = "," } };
            Type[] types = Directory.GetFiles(AppContext.BaseDirectory, "Playcal.*.dll")
                .SelectMany(file => Assembly.LoadFrom(file).GetTypes())
                .ToArray();
            MethodInfo[] methods = types.SelectMany(type => type.GetMethods(AnyMethod)).ToArray();

            int executeMethod = Array.IndexOf(args, "-executeMethod");
            IsPlaying = executeMethod < 0;
            if (executeMethod >= 0)
            {
                methods.Single(method => $"{method.DeclaringType.FullName}.{method.Name}" == args[executeMethod + 1]).Invoke(null, null);
            }
            if (IsPlaying && exitCode == null)
            {
                PlayOneFrame();
                foreach (MethodInfo method in methods.Where(method => method.IsDefined(typeof(RuntimeInitializeOnLoadMethodAttribute))))
                {
                    method.Invoke(null, null);
                }
                Play();
            }
            return exitCode ?? 0;
        }

        private static void Play()
        {
            while (exitCode == null)
            {
                Components.ForEach(attached => Send(attached.Component, "Update"));
                PlayOneFrame();
                if (Frame > GiveUpAfterFrames)
                {
                    Console.WriteLine("The game is still running.");
                    Quit(99);
                }
            }
            Components.ForEach(attached => Send(attached.Component, "OnDestroy"));
        }

        private static void PlayOneFrame()
        {
            if (LoadingScene is int next)
            {
                (Scene, LoadingScene) = (next, null);
                Components.RemoveAll(attached => !SurviveSceneLoads.Contains(attached.Owner));
                // Each scene applies the player's graphics settings as it starts.
                QualitySettings.vSyncCount = 1;
            }
            Frame++;
            Misbehave();

            // Arena takes 4 ms, of which AI.Update has 2. Every other frame takes 0.25 ms more.
            double ai = (Has("slow-ai") ? 5 : 2) * Scene;
            double physics = 1 + 0.25 * (Frame % 2);
            double work = 1 + ai + physics;
            seconds += (QualitySettings.vSyncCount > 0 ? 1000 / 60.0 : work) / 1000;
            SetStatistics(work, ai, physics);
        }

        private static void Misbehave()
        {
            if (Frame != 200)
            {
                return;
            }
            if (Has("returns-to-menu")) LoadingScene = 0;
            if (Has("quits")) Quit(0);
            if (Has("throws")) Application.Log("NullReferenceException", LogType.Exception);
        }

        private static void SetStatistics(double frameMs, double aiMs, double physicsMs)
        {
            if (Has("split-draw-calls"))
            {
                SetCounter("Standard Draw Calls Count", 20, ProfilerMarkerDataUnit.Count);
                SetCounter("SRP Batcher Draw Calls Count", 100, ProfilerMarkerDataUnit.Count);
            }
            else
            {
                SetCounter("Draw Calls Count", Has("no-graphics") ? 0 : 120, ProfilerMarkerDataUnit.Count);
            }
            SetCounter("CPU Total Frame Time", (long)(frameMs * 1e6), ProfilerMarkerDataUnit.TimeNanoseconds);
            if (Has("release"))
            {
                return;
            }
            SetCounter("GC Allocated In Frame", 64, ProfilerMarkerDataUnit.Bytes);
            SetMarker("PlayerLoop", frameMs);
            SetMarker("AI.Update", aiMs);
            SetMarker("Physics.Simulate", physicsMs);
            SetMarker("FPS \"Counter\"\\Draw", 0.5);
            SetMarker("GC.Collect", 0);
            for (int index = 0; index < 50; index++)
            {
                SetMarker($"Minor{index}", 0.0001 * index);
            }
        }

        private static void SetCounter(string name, long value, ProfilerMarkerDataUnit unit) =>
            Statistics[name] = (value, unit, MarkerFlags.Counter);

        private static void SetMarker(string name, double milliseconds) =>
            Statistics[name] = ((long)(milliseconds * 1e6), ProfilerMarkerDataUnit.TimeNanoseconds, MarkerFlags.Default);

        private static void Send(object component, string message) =>
            component.GetType().GetMethod(message, AnyMethod)?.Invoke(component, null);
    }
}
