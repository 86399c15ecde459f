// Not compiled here: this repository has no Unity editor.
// A PlayMode test. Its assembly definition needs a reference to Unity.PerformanceTesting.
using System.Collections;
using NUnit.Framework;
using Unity.PerformanceTesting;
using UnityEngine;
using UnityEngine.SceneManagement;
using UnityEngine.TestTools;

namespace Arena.Performance
{
    public sealed class ArenaPerformanceTests
    {
        // Gives the metrics Arena.Performance.ArenaPerformanceTests.Fight/Load and .../FrameTime.
        [UnityTest, Performance, Timeout(300_000)]
        public IEnumerator Fight()
        {
            QualitySettings.vSyncCount = 0;
            Application.targetFrameRate = 1000;
            // The same fight in every run, so that only the code differs.
            Random.InitState(1);

            using (Measure.Scope("Load"))
            {
                yield return SceneManager.LoadSceneAsync("Arena");
            }

            yield return Measure.Frames()
                .SampleGroup("FrameTime")
                .WarmupCount(60)
                .MeasurementCount(1800)
                .Run();
        }
    }
}
