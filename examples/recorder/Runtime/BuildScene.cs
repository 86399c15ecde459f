using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine.SceneManagement;

namespace Playcal.Recorder
{
    /// <summary>A scene in the project's build settings.</summary>
    internal sealed class BuildScene
    {
        public readonly int BuildIndex;
        public readonly string Path;
        public readonly string Name;

        private BuildScene(int buildIndex)
        {
            BuildIndex = buildIndex;
            Path = SceneUtility.GetScenePathByBuildIndex(buildIndex);
            Name = System.IO.Path.GetFileNameWithoutExtension(Path);
        }

        /// <summary>Looks up every name before any scene is recorded, so that a typing error fails at once.</summary>
        public static List<BuildScene> Find(string[] names)
        {
            List<BuildScene> all = Enumerable.Range(0, SceneManager.sceneCountInBuildSettings)
                .Select(index => new BuildScene(index))
                .ToList();
            if (all.Count == 0)
            {
                throw new RecorderException("The build settings have no scene. Add the scenes to record there.");
            }
            bool wantsAll = names.Length == 1 && names[0] == "all";
            List<BuildScene> wanted = wantsAll ? all : names.SelectMany(name => Matching(name, all)).Distinct().ToList();

            // A metric has its scene's name and not its path, so that moving a scene keeps its history.
            var namesakes = wanted.GroupBy(scene => scene.Name).FirstOrDefault(group => group.Count() > 1);
            if (namesakes != null)
            {
                string paths = string.Join(" and ", namesakes.Select(scene => scene.Path));
                throw new RecorderException($"{paths} have the same name. Record one of them, by its path.");
            }
            return wanted;
        }

        private static List<BuildScene> Matching(string nameOrPath, List<BuildScene> all)
        {
            string wanted = nameOrPath.Replace('\\', '/');
            List<BuildScene> found = all.FindAll(scene =>
                wanted.Equals(scene.Name, StringComparison.OrdinalIgnoreCase) ||
                wanted.Equals(scene.Path, StringComparison.OrdinalIgnoreCase));
            if (found.Count == 0)
            {
                string present = string.Join(", ", all.Select(scene => scene.Name));
                throw new RecorderException($"The build settings have no scene \"{nameOrPath}\", only {present}.");
            }
            return found;
        }
    }
}
