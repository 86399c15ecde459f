namespace Arena.Combat
{
    public static class Armour
    {
        public static int Reduce(int damage, int armour) => System.Math.Max(1, damage - armour);
    }
}
