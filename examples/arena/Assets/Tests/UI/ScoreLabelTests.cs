using Arena.Core;
using NUnit.Framework;

namespace Arena.UI.Tests
{
    public class ScoreLabelTests
    {
        [Test]
        public void StartsAtZero() => Assert.AreEqual("Best: 0", ScoreLabel.Format(new Score()));
    }
}
