using NUnit.Framework;

namespace Arena.Combat.Tests
{
    public class ArmourTests
    {
        [Test]
        public void EveryHitHurts() => Assert.AreEqual(1, Armour.Reduce(3, 50));
    }
}
