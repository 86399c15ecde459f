using System;
using System.Collections.Generic;
using System.Linq;
using Unity.Profiling;
using Unity.Profiling.LowLevel;
using Unity.Profiling.LowLevel.Unsafe;

namespace Playcal.Recorder
{
    /// <summary>
    /// Watches every marker for a few frames to find the heaviest. A game has thousands, and recording
    /// them all would itself slow down the frames that are measured.
    /// </summary>
    internal sealed class MarkerSurvey : IDisposable
    {
        /// <summary>These span the whole frame. They would head every ranking and explain nothing.</summary>
        private static readonly string[] WholeFrame = { "PlayerLoop", "EditorLoop", "Main Thread", "Render Thread" };

        /// <summary>A garbage collection may not happen during the survey, and still explains most hitches.</summary>
        private const string GarbageCollection = "GC.Collect";

        private readonly int wanted;
        private readonly List<Marker> markers;
        private readonly ProfilerRecorder[] recorders;
        private readonly long[] totalNanoseconds;

        public MarkerSurvey(int wanted)
        {
            this.wanted = wanted;
            markers = wanted == 0 ? new List<Marker>() : AvailableMarkers();
            recorders = markers.Select(marker => marker.StartRecorder()).ToArray();
            totalNanoseconds = new long[markers.Count];
        }

        public void AddLastFrame()
        {
            for (int index = 0; index < recorders.Length; index++)
            {
                totalNanoseconds[index] += recorders[index].Valid ? recorders[index].LastValue : 0;
            }
        }

        /// <summary>The markers with the most time, and that of the garbage collector.</summary>
        public List<Marker> Heaviest()
        {
            return Enumerable.Range(0, markers.Count)
                .Where(index => totalNanoseconds[index] > 0)
                .OrderByDescending(index => totalNanoseconds[index])
                .Take(wanted)
                .Select(index => markers[index])
                .Concat(markers.Where(marker => marker.Name == GarbageCollection))
                // Markers of different categories can share a name. The heaviest one stands for it.
                .GroupBy(marker => marker.Name, (name, namesakes) => namesakes.First())
                .ToList();
        }

        public void Dispose()
        {
            for (int index = 0; index < recorders.Length; index++)
            {
                recorders[index].Dispose();
            }
        }

        private static List<Marker> AvailableMarkers()
        {
            var handles = new List<ProfilerRecorderHandle>();
            ProfilerRecorderHandle.GetAvailable(handles);
            var markers = new List<Marker>();
            foreach (ProfilerRecorderHandle handle in handles)
            {
                ProfilerRecorderDescription description = ProfilerRecorderHandle.GetDescription(handle);
                // The list has counters too, and some of those are times, such as "CPU Total Frame Time".
                bool isMarker = description.UnitType == ProfilerMarkerDataUnit.TimeNanoseconds &&
                    (description.Flags & MarkerFlags.Counter) == 0;
                if (isMarker && !string.IsNullOrEmpty(description.Name) && !WholeFrame.Contains(description.Name))
                {
                    markers.Add(new Marker(description.Name, handle));
                }
            }
            return markers;
        }
    }
}
