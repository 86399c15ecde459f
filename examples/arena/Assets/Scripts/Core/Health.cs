using UnityEngine;

namespace Arena.Core
{
    public class Health : MonoBehaviour
    {
        public int max = 100;
        int lost;

        public int Current => max - lost;
        public bool IsAlive => Current > 0;

        public void Take(int damage) => lost = Mathf.Min(max, lost + damage);
    }
}
