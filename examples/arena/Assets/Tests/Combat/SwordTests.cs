using Arena.Core;
using NUnit.Framework;
using UnityEngine;

namespace Arena.Combat.Tests
{
    public class SwordTests
    {
        [Test]
        public void ArmourSoftensAStrike()
        {
            var target = new GameObject().AddComponent<Health>();
            new GameObject().AddComponent<Sword>().Strike(target, 5);
            Assert.AreEqual(80, target.Current);
        }
    }
}
