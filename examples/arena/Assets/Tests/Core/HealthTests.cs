using NUnit.Framework;
using UnityEngine;

namespace Arena.Core.Tests
{
    public class HealthTests
    {
        [TestCase(30, 70)]
        [TestCase(250, 0)]
        public void DamageLowersHealth(int damage, int left)
        {
            var health = new GameObject().AddComponent<Health>();
            health.Take(damage);
            Assert.AreEqual(left, health.Current);
        }
    }
}
