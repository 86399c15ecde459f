namespace Arena.Core
{
    public class Score
    {
        public int Points { get; private set; }

        public void AddKill(int streak) => Points += 10 * streak;
    }
}
