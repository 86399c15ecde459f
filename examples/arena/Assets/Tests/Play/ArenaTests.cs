using System.Collections;
using Arena.Core;
using NUnit.Framework;
using UnityEngine;
using UnityEngine.SceneManagement;
using UnityEngine.TestTools;

namespace Arena.PlayTests
{
    public class ArenaTests
    {
        [UnityTest]
        public IEnumerator TheKnightSurvivesTheFirstSecond()
        {
            yield return SceneManager.LoadSceneAsync("Arena");
            yield return new WaitForSeconds(1);
            Assert.IsTrue(Object.FindFirstObjectByType<Health>().IsAlive);
        }
    }
}
