using System.Collections;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Playcal.Recorder
{
    /// <summary>One run, from the first scene to the file. Each "yield return" waits for one frame.</summary>
    internal static class Recording
    {
        /// <summary>How far each frame advances the game, however long the frame really takes.</summary>
        private const float GameSecondsPerFrame = 1f / 60f;

        public static IEnumerator Run()
        {
            var options = new Options();
            List<BuildScene> scenes = BuildScene.Find(options.Scenes);
            var file = new RunFile(options.OutputFile);
            if (!Debug.isDebugBuild)
            {
                Debug.LogWarning("playcal: This is not a development build, so it has no allocations and few markers.");
            }

            var probe = new Probe();
            foreach (BuildScene scene in scenes)
            {
                string prefix = scenes.Count == 1 ? "" : scene.Name + "/";
                foreach (object frame in RecordScene(scene, options, probe, file, prefix))
                {
                    // Games set these in their own start-up code, so once would not be enough.
                    UncapFrameRate();
                    yield return frame;
                }
            }
            file.Add("probe_ms", probe.Milliseconds);
            file.Write();
            Debug.Log($"playcal: Wrote {options.OutputFile}");
        }

        private static IEnumerable RecordScene(BuildScene scene, Options options, Probe probe, RunFile file, string prefix)
        {
            Debug.Log($"playcal: Recording {scene.Path}");
            Random.InitState(1);
            AsyncOperation loading = SceneManager.LoadSceneAsync(scene.BuildIndex);
            while (!loading.isDone)
            {
                yield return null;
            }

            // The probe runs before and after the frames, so that it sees the machine as they did.
            probe.Measure();

            // Unity makes a marker when its code first runs. So the markers are listed half-way
            // through the warm-up, and compared during the rest of it.
            for (int frame = 0; frame < options.WarmupFrames / 2; frame++)
            {
                yield return null;
            }
            List<Marker> markers;
            using (var survey = new MarkerSurvey(options.Markers))
            {
                for (int frame = 0; frame < options.WarmupFrames / 2; frame++)
                {
                    yield return null;
                    survey.AddLastFrame();
                }
                markers = survey.Heaviest();
            }

            using (var samples = new FrameSamples(options.Frames, markers))
            {
                // The frame in which the recorders were set up is slow, and is left out.
                yield return null;
                samples.Begin();
                for (int frame = 0; frame < options.Frames; frame++)
                {
                    yield return null;
                    samples.AddLastFrame();
                }
                RequireStillLoaded(scene);
                samples.CopyTo(file, prefix);
            }
            probe.Measure();
        }

        /// <summary>A capped frame rate hides every slowdown that stays under the cap.</summary>
        private static void UncapFrameRate()
        {
            // Phones take -1 to mean 30 frames a second.
            int unlimited = Application.isMobilePlatform ? 1000 : -1;
            if (QualitySettings.vSyncCount != 0 || Application.targetFrameRate != unlimited)
            {
                QualitySettings.vSyncCount = 0;
                Application.targetFrameRate = unlimited;
            }
            // Without this, a faster machine would play less of the game in the same number of
            // frames, and would run the physics in fewer of them.
            Time.captureDeltaTime = GameSecondsPerFrame;
        }

        /// <summary>Otherwise a menu that the game switched to would be reported as this scene.</summary>
        private static void RequireStillLoaded(BuildScene scene)
        {
            if (!SceneManager.GetSceneByBuildIndex(scene.BuildIndex).isLoaded)
            {
                throw new RecorderException(
                    $"The game left {scene.Name} for {SceneManager.GetActiveScene().name} during the recording. " +
                    "Record a scene that stays loaded, or fewer frames.");
            }
        }
    }
}
