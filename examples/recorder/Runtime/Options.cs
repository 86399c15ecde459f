using System;
using System.Globalization;
using System.IO;
using System.Linq;
using UnityEngine;

namespace Playcal.Recorder
{
    /// <summary>The recorder's flags on the command line of the player or the editor.</summary>
    internal sealed class Options
    {
        public const string ScenesFlag = "-playcal-scenes";
        public const string PlayerFlag = "-playcal-player";
        private const string Prefix = "-playcal-";
        private const string OutFlag = "-playcal-out";
        private const string RunFlag = "-playcal-run";
        private const string FramesFlag = "-playcal-frames";
        private const string WarmupFlag = "-playcal-warmup";
        private const string MarkersFlag = "-playcal-markers";

        private static readonly string[] Flags =
        {
            ScenesFlag, OutFlag, RunFlag, FramesFlag, WarmupFlag, MarkersFlag, PlayerFlag,
        };

        /// <summary>Names or paths of scenes, or the single word "all".</summary>
        public readonly string[] Scenes;
        public readonly int Frames;
        public readonly int WarmupFrames;
        public readonly int Markers;
        public readonly string OutputFile;

        public Options()
        {
            string unknown = Environment.GetCommandLineArgs()
                .FirstOrDefault(word => word.StartsWith(Prefix, StringComparison.Ordinal) && !Flags.Contains(word));
            if (unknown != null)
            {
                throw new RecorderException($"{unknown} is not a flag. The flags are {string.Join(", ", Flags)}.");
            }
            Scenes = (Value(ScenesFlag) ?? "").Split(';').Select(name => name.Trim()).Where(name => name != "").ToArray();
            if (Scenes.Length == 0)
            {
                throw new RecorderException($"Name the scenes to record, as in {ScenesFlag} \"Arena;Boss\".");
            }
            Frames = Number(FramesFlag, fallback: 1000, least: 1, most: 1_000_000);
            WarmupFrames = Number(WarmupFlag, fallback: 120, least: 10, most: 1_000_000);
            Markers = Number(MarkersFlag, fallback: 30, least: 0, most: 1000);
            OutputFile = ChooseOutputFile();
        }

        /// <summary>
        /// Whether the command line has any of the recorder's flags. A misspelt one counts, so that
        /// the job fails at once instead of running the game until its time limit.
        /// </summary>
        public static bool AreGiven()
        {
            return Environment.GetCommandLineArgs().Any(word => word.StartsWith(Prefix, StringComparison.Ordinal));
        }

        /// <summary>The word after the flag, or null if the flag is not on the command line.</summary>
        public static string Value(string flag)
        {
            string[] words = Environment.GetCommandLineArgs();
            int index = Array.LastIndexOf(words, flag);
            if (index < 0)
            {
                return null;
            }
            if (index + 1 == words.Length || words[index + 1].StartsWith("-", StringComparison.Ordinal))
            {
                throw new RecorderException($"{flag} needs a value.");
            }
            return words[index + 1];
        }

        private static int Number(string flag, int fallback, int least, int most)
        {
            string text = Value(flag);
            if (text == null)
            {
                return fallback;
            }
            bool isNumber = int.TryParse(text, NumberStyles.None, CultureInfo.InvariantCulture, out int number);
            if (!isNumber || number < least || number > most)
            {
                throw new RecorderException($"{flag} takes a whole number from {least} to {most}, not \"{text}\".");
            }
            return number;
        }

        private static string ChooseOutputFile()
        {
            // A `measure` check sets this variable to the one file that it will read.
            string forMeasure = Environment.GetEnvironmentVariable("PLAYCAL_SAMPLES");
            string path = Value(OutFlag) ?? (string.IsNullOrEmpty(forMeasure) ? "perf" : forMeasure);
            if (path != forMeasure && !path.EndsWith(".json", StringComparison.OrdinalIgnoreCase))
            {
                string now = DateTime.UtcNow.ToString("yyyyMMdd-HHmmss-fff", CultureInfo.InvariantCulture);
                path = Path.Combine(path, (Value(RunFlag) ?? $"run-{now}") + ".json");
            }
            // An app on a phone may not write to its working directory.
            return Path.GetFullPath(Application.isMobilePlatform ? Path.Combine(Application.persistentDataPath, path) : path);
        }
    }
}
