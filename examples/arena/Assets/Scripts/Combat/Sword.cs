using Arena.Core;
using UnityEngine;

namespace Arena.Combat
{
    public class Sword : MonoBehaviour
    {
        public int damage = 25;

        public void Strike(Health target, int armour) => target.Take(Armour.Reduce(damage, armour));

        void OnTriggerEnter(Collider other)
        {
            if (other.TryGetComponent(out Health target)) Strike(target, 0);
        }
    }
}
