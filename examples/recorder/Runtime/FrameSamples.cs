using System;
using System.Collections.Generic;
using System.Linq;
using Unity.Profiling;
using UnityEngine;

namespace Playcal.Recorder
{
    /// <summary>
    /// The measurements of one scene, with one value a frame. All memory is allocated beforehand, so
    /// that recording adds nothing to the allocations that it measures.
    /// </summary>
    internal sealed class FrameSamples : IDisposable
    {
        private const double MillisecondsPerNanosecond = 1e-6;

        /// <summary>Newer versions of Unity 6 have these counters in place of "Draw Calls Count".</summary>
        private static readonly string[] DrawCallKinds =
        {
            "Standard", "Standard Indirect", "Standard Instanced", "SRP Batcher",
            "BRG", "BRG Indirect", "Null Geometry", "Null Geometry Indirect",
        };

        private readonly double[] frameMs;
        private readonly Counter allocatedBytes;
        private readonly Counter drawCalls;
        private readonly List<Marker> markers;
        private readonly Counter[] markerNanoseconds;
        private int frame;
        private double frameStart;
        private int exceptions;

        public FrameSamples(int frames, List<Marker> markers)
        {
            this.markers = markers;
            frameMs = new double[frames];
            allocatedBytes = new Counter(frames, ProfilerRecorder.StartNew(ProfilerCategory.Memory, "GC Allocated In Frame"));
            drawCalls = new Counter(frames, StartDrawCallRecorders());
            markerNanoseconds = markers.Select(marker => new Counter(frames, marker.StartRecorder())).ToArray();
            Application.logMessageReceived += CountException;
        }

        public void Begin()
        {
            frameStart = Time.realtimeSinceStartupAsDouble;
        }

        public void AddLastFrame()
        {
            // Time.deltaTime would be the fixed step that the recorder sets, and not the time taken.
            double now = Time.realtimeSinceStartupAsDouble;
            frameMs[frame] = (now - frameStart) * 1000;
            frameStart = now;
            allocatedBytes.Sample(frame);
            drawCalls.Sample(frame);
            foreach (Counter marker in markerNanoseconds)
            {
                marker.Sample(frame);
            }
            frame++;
        }

        /// <summary>The prefix is the scene's name and a slash, or empty in a run of one scene.</summary>
        public void CopyTo(RunFile file, string prefix)
        {
            file.Add(prefix + "frame_ms", frameMs);
            // A script that throws skips the rest of its work, and so makes the game look faster.
            file.Add(prefix + "exceptions", new double[] { exceptions });
            if (allocatedBytes.Exists)
            {
                file.Add(prefix + "gc_alloc_bytes", allocatedBytes.Values);
            }
            if (drawCalls.Values.Any(count => count > 0))
            {
                file.Add(prefix + "draw_calls", drawCalls.Values);
            }
            else
            {
                Debug.LogWarning("playcal: Nothing was drawn, as with -batchmode or -nographics. The frame times leave out rendering.");
            }
            for (int index = 0; index < markers.Count; index++)
            {
                IEnumerable<double> milliseconds = markerNanoseconds[index].Values.Select(ns => ns * MillisecondsPerNanosecond);
                file.Add($"marker/{prefix}{markers[index].Name}", milliseconds);
            }
        }

        public void Dispose()
        {
            Application.logMessageReceived -= CountException;
            foreach (Counter counter in markerNanoseconds.Append(allocatedBytes).Append(drawCalls))
            {
                counter.Dispose();
            }
        }

        private void CountException(string message, string stackTrace, LogType type)
        {
            if (type == LogType.Exception)
            {
                exceptions++;
            }
        }

        private static ProfilerRecorder[] StartDrawCallRecorders()
        {
            ProfilerRecorder total = ProfilerRecorder.StartNew(ProfilerCategory.Render, "Draw Calls Count");
            if (total.Valid)
            {
                return new[] { total };
            }
            total.Dispose();
            return DrawCallKinds.Select(kind => ProfilerRecorder.StartNew(ProfilerCategory.Render, $"{kind} Draw Calls Count")).ToArray();
        }

        /// <summary>The sum of one or more of Unity's recorders in each frame.</summary>
        private sealed class Counter : IDisposable
        {
            public readonly double[] Values;
            private readonly ProfilerRecorder[] recorders;

            public Counter(int frames, params ProfilerRecorder[] recorders)
            {
                Values = new double[frames];
                this.recorders = recorders;
            }

            /// <summary>False where this build has no such counter, as a release build has none for allocations.</summary>
            public bool Exists => recorders.Any(recorder => recorder.Valid);

            public void Sample(int frame)
            {
                foreach (ProfilerRecorder recorder in recorders)
                {
                    Values[frame] += recorder.Valid ? recorder.LastValue : 0;
                }
            }

            public void Dispose()
            {
                for (int index = 0; index < recorders.Length; index++)
                {
                    recorders[index].Dispose();
                }
            }
        }
    }
}
