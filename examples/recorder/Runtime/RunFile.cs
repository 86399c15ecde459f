using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using UnityEngine;

namespace Playcal.Recorder
{
    /// <summary>The JSON that playcal-ci reads: the run's environment, and a list of numbers for each metric.</summary>
    internal sealed class RunFile
    {
#if ENABLE_IL2CPP
        private const string ScriptingBackend = "IL2CPP";
#elif ENABLE_CORECLR
        private const string ScriptingBackend = "CoreCLR";
#else
        private const string ScriptingBackend = "Mono2x";
#endif

        private readonly string path;
        private readonly List<(string Name, IEnumerable<double> Values)> metrics = new List<(string, IEnumerable<double>)>();

        /// <summary>Removes an older file at the path, so that it cannot pass for this run's if this run fails.</summary>
        public RunFile(string path)
        {
            this.path = path;
            Directory.CreateDirectory(Path.GetDirectoryName(path));
            File.Delete(path);
        }

        public void Add(string metric, IEnumerable<double> values)
        {
            metrics.Add((metric, values));
        }

        /// <summary>The file gets its name only once it is complete, so a killed player leaves no half of a run.</summary>
        public void Write()
        {
            string unfinished = path + ".tmp";
            using (var writer = new StreamWriter(unfinished))
            {
                writer.Write($"{{\n\"environment\": {{{string.Join(", ", EnvironmentMembers())}}}");
                foreach ((string name, IEnumerable<double> values) in metrics)
                {
                    // The machine's own culture may write a decimal comma.
                    IEnumerable<string> numbers = values.Select(value => value.ToString("0.####", CultureInfo.InvariantCulture));
                    writer.Write($",\n{Quoted(name)}: [{string.Join(",", numbers)}]");
                }
                writer.Write("\n}\n");
            }
            File.Move(unfinished, path);
        }

        private static IEnumerable<string> EnvironmentMembers()
        {
            // The processor is not part of the device. Hosted runners change theirs from job to job,
            // and probe_ms lets playcal-ci compare such runs.
            var facts = new (string Key, string Value)[]
            {
                ("device", $"{SystemInfo.deviceModel}, {SystemInfo.graphicsDeviceName}"),
                ("processor", SystemInfo.processorType),
                ("platform", Application.platform.ToString()),
                ("unity_version", Application.unityVersion),
                ("scripting_backend", ScriptingBackend),
                ("graphics_api", SystemInfo.graphicsDeviceType.ToString()),
                ("resolution", $"{Screen.width}x{Screen.height}"),
            };
            return facts.Select(fact => $"{Quoted(fact.Key)}: {Quoted(fact.Value ?? "")}");
        }

        private static string Quoted(string text)
        {
            var json = new StringBuilder("\"");
            foreach (char character in text)
            {
                bool needsEscape = character < ' ' || character == '"' || character == '\\';
                json.Append(needsEscape ? $"\\u{(int)character:x4}" : character.ToString());
            }
            return json.Append('"').ToString();
        }
    }
}
