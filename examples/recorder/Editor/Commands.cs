using System;
using System.Linq;
using UnityEditor;
using UnityEditor.Build.Reporting;
using UnityEditor.SceneManagement;

namespace Playcal.Recorder.Editor
{
    /// <summary>Entry points for the editor's -executeMethod.</summary>
    public static class Commands
    {
        /// <summary>
        /// Enters play mode, where the recorder starts as it does in a player, and later ends the editor.
        /// The command line must not have -quit, which would end it before the first frame.
        /// </summary>
        public static void Record()
        {
            ExitOnFailure(() =>
            {
                if (Environment.GetCommandLineArgs().Contains("-quit"))
                {
                    throw new RecorderException("Leave out -quit. The recorder ends the editor when it is done.");
                }
                // Reading the flags here reports a mistake before the wait for play mode.
                _ = new Options();
                // A player starts in the first scene, which often sets up what the others need.
                EditorSceneManager.OpenScene(ScenesInBuild()[0]);
                EditorApplication.EnterPlaymode();
            });
        }

        /// <summary>Builds a development player with the recorder in it, for the editor's -buildTarget.</summary>
        public static void BuildPlayer()
        {
            ExitOnFailure(() =>
            {
                // game-ci's unity-builder passes the second flag to a custom build method.
                string path = Options.Value(Options.PlayerFlag) ?? Options.Value("-customBuildPath");
                BuildTarget target = EditorUserBuildSettings.activeBuildTarget;
                BuildReport report = BuildPipeline.BuildPlayer(new BuildPlayerOptions
                {
                    scenes = ScenesInBuild(),
                    locationPathName = path ?? throw new RecorderException($"Say where the player goes, as in {Options.PlayerFlag} build/Game.x86_64."),
                    target = target,
                    targetGroup = BuildPipeline.GetBuildTargetGroup(target),
                    options = BuildOptions.Development,
                    extraScriptingDefines = new[] { "PLAYCAL_RECORDER" },
                });
                // Unity itself would exit with 0 after a failed build.
                if (report.summary.result != BuildResult.Succeeded)
                {
                    throw new RecorderException($"The build ended as {report.summary.result}. Its errors are in the log above.");
                }
            });
        }

        private static string[] ScenesInBuild()
        {
            string[] scenes = EditorBuildSettings.scenes.Where(scene => scene.enabled).Select(scene => scene.path).ToArray();
            if (scenes.Length == 0)
            {
                throw new RecorderException("The build settings have no scene. Add the scenes to record there.");
            }
            return scenes;
        }

        private static void ExitOnFailure(Action command)
        {
            try
            {
                command();
            }
            catch (Exception failure)
            {
                RecorderBehaviour.LogFailure(failure);
                EditorApplication.Exit(1);
            }
        }
    }
}
