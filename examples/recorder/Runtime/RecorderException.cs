using System;

namespace Playcal.Recorder
{
    /// <summary>A failure that the user can correct. Its message says how.</summary>
    internal sealed class RecorderException : Exception
    {
        public RecorderException(string message) : base(message)
        {
        }
    }
}
