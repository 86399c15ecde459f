using System;
using System.Collections;
using UnityEngine;

namespace Playcal.Recorder
{
    /// <summary>
    /// Starts by itself when the command line asks for a recording, advances the
    /// <see cref="Recording"/> once a frame, and then quits. Start reading here.
    /// </summary>
    internal sealed class RecorderBehaviour : MonoBehaviour
    {
        private IEnumerator recording;

        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.AfterSceneLoad)]
        private static void StartIfAsked()
        {
            if (Options.AreGiven())
            {
                var host = new GameObject("playcal Recorder");
                DontDestroyOnLoad(host);
                host.AddComponent<RecorderBehaviour>();
            }
        }

        private void Awake()
        {
            // A runner's window never has the focus, and Unity would pause the game.
            Application.runInBackground = true;
            recording = Recording.Run();
        }

        // This is not a coroutine, because Unity only logs an exception in a coroutine. The game
        // would then run on until the job's time limit.
        private void Update()
        {
            try
            {
                if (recording != null && !recording.MoveNext())
                {
                    Finish(0);
                }
            }
            catch (Exception failure)
            {
                LogFailure(failure);
                Finish(1);
            }
        }

        private void OnDestroy()
        {
            if (recording != null)
            {
                Debug.LogError("playcal: The game quit, or destroyed the recorder, before the recording ended.");
                Finish(1);
            }
        }

        private void Finish(int exitCode)
        {
            recording = null;
#if UNITY_EDITOR
            UnityEditor.EditorApplication.Exit(exitCode);
#else
            Application.Quit(exitCode);
#endif
        }

        /// <summary>Only a failure that nobody foresaw is logged with its stack trace.</summary>
        internal static void LogFailure(Exception failure)
        {
            Debug.LogError($"playcal: {(failure is RecorderException ? failure.Message : failure.ToString())}");
        }
    }
}
