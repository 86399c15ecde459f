using Unity.Profiling;
using Unity.Profiling.LowLevel.Unsafe;

namespace Playcal.Recorder
{
    /// <summary>A profiler marker: a named stretch of code whose time Unity can measure.</summary>
    internal readonly struct Marker
    {
        public readonly string Name;
        private readonly ProfilerRecorderHandle handle;

        public Marker(string name, ProfilerRecorderHandle handle)
        {
            Name = name;
            this.handle = handle;
        }

        /// <summary>
        /// Starts a recorder whose LastValue is the marker's nanoseconds in the frame before. It counts
        /// only the main thread, so that the markers are parts of the frame time.
        /// </summary>
        public ProfilerRecorder StartRecorder()
        {
            const ProfilerRecorderOptions options = ProfilerRecorderOptions.Default |
                ProfilerRecorderOptions.StartImmediately | ProfilerRecorderOptions.CollectOnlyOnCurrentThread;
            return new ProfilerRecorder(handle, 1, options);
        }
    }
}
