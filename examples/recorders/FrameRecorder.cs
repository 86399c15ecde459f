// Not compiled here: this repository has no Unity editor. Written for Unity 2021.3 and later.
using System;
using System.Collections;
using System.Globalization;
using System.IO;
using Unity.Profiling;
using UnityEngine;

/// <summary>
/// Records frames into a CSV file for playcal-ci, then quits. Put it in the scene to measure.
/// </summary>
public sealed class FrameRecorder : MonoBehaviour
{
    [SerializeField] private int warmupFrames = 60;
    [SerializeField] private int frames = 1800;

    private IEnumerator Start()
    {
        // A capped frame rate hides every slowdown that stays under the cap.
        // Phones ignore vSyncCount, and take a target of -1 for 30 frames a second.
        QualitySettings.vSyncCount = 0;
        Application.targetFrameRate = 1000;
        Application.runInBackground = true;

        // Allocated before the run, so that recording makes no garbage of its own.
        float[] frameMs = new float[frames];
        long[] gcBytes = new long[frames];
        using (ProfilerRecorder allocated =
            ProfilerRecorder.StartNew(ProfilerCategory.Memory, "GC Allocated In Frame"))
        {
            for (int frame = -warmupFrames; frame < frames; frame++)
            {
                yield return null;
                if (frame >= 0)
                {
                    // deltaTime is scaled and clamped, and would cut hitches short.
                    frameMs[frame] = Time.unscaledDeltaTime * 1000f;
                    gcBytes[frame] = allocated.Valid ? allocated.LastValue : 0;
                }
            }
            // The counter exists only in the editor and in development builds.
            Write(frameMs, allocated.Valid ? gcBytes : null);
        }
        Application.Quit();
    }

    private static void Write(float[] frameMs, long[] gcBytes)
    {
        // A `measure` check sets PLAYCAL_SAMPLES to the file that it will read.
        string path = Environment.GetEnvironmentVariable("PLAYCAL_SAMPLES")
            ?? Path.Combine(Application.persistentDataPath, "frames.csv");
        using (StreamWriter file = new StreamWriter(path))
        {
            file.WriteLine(gcBytes == null ? "frame_ms" : "frame_ms,gc_bytes");
            for (int frame = 0; frame < frameMs.Length; frame++)
            {
                // The machine's own culture may write a decimal comma, which would split the cell.
                string time = frameMs[frame].ToString("F4", CultureInfo.InvariantCulture);
                file.WriteLine(gcBytes == null ? time : $"{time},{gcBytes[frame]}");
            }
        }
        Debug.Log($"Wrote {frameMs.Length} frames to {path}");
    }
}
