using NUnit.Framework;

namespace Arena.Core.Tests
{
    public class ScoreTests
    {
        [Test]
        public void StreaksMultiplyPoints()
        {
            var score = new Score();
            score.AddKill(3);
            Assert.AreEqual(30, score.Points);
        }
    }
}
