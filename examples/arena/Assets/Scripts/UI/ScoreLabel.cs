using Arena.Core;
using UnityEngine;

namespace Arena.UI
{
    public class ScoreLabel : MonoBehaviour
    {
        readonly Score best = new Score();

        public static string Format(Score score) => $"Best: {score.Points}";

        void OnGUI() => GUILayout.Label(Format(best));
    }
}
