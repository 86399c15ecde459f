using System.Collections.Generic;
using UnityEngine;

namespace Playcal.Recorder
{
    /// <summary>
    /// Times a fixed piece of work that uses nothing of the game. No commit can change its time, so a
    /// change in it is the machine's. A check names it as its `control`.
    /// </summary>
    /// <remarks>Changing the work changes `probe_ms`, and spoils the baselines of everyone who upgrades.</remarks>
    internal sealed class Probe
    {
        private const int Rounds = 20;
        private const int StepsPerRound = 400_000;

        /// <summary>One megabyte, so that the work depends on the processor's caches as a game does.</summary>
        private readonly uint[] table = new uint[1 << 18];

        public readonly List<double> Milliseconds = new List<double>();

        public void Measure()
        {
            // The first round compiles the method and fills the caches, and is not kept.
            Work();
            for (int round = 0; round < Rounds; round++)
            {
                double start = Time.realtimeSinceStartupAsDouble;
                Work();
                Milliseconds.Add((Time.realtimeSinceStartupAsDouble - start) * 1000);
            }
        }

        /// <summary>Updates the table at xorshift-random places. The writes keep a compiler from removing the loop.</summary>
        private void Work()
        {
            uint state = 1;
            for (int step = 0; step < StepsPerRound; step++)
            {
                state ^= state << 13;
                state ^= state >> 17;
                state ^= state << 5;
                table[state & (uint)(table.Length - 1)] ^= state;
            }
        }
    }
}
