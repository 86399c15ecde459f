#!/bin/sh
# Commits the arena example to a temporary repository, damages it in three everyday ways, and checks
# the result. Exits with 1, because the project is broken. Needs git and playcal-ci.
# Further arguments go to `playcal-ci integrity`: try --fix.
set -eu
arena=$(cd "$(dirname "$0")/../arena" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cp -R "$arena/Assets" "$arena/Packages" "$arena/ProjectSettings" .
sed 's/max: 100/max: 250/' "$arena/Assets/Prefabs/Knight.prefab" >Assets/Prefabs/Knight.prefab
git init -q
git add -A
git -c user.name=Example -c user.email=example@example.invalid -c commit.gpgSign=false commit -q -m "Add the arena"

# A clean-up deletes a prefab that a scene still uses.
rm Assets/Prefabs/ScoreBoard.prefab Assets/Prefabs/ScoreBoard.prefab.meta
# A script is moved outside Unity, and its .meta stays behind.
mv Assets/Scripts/Combat/Sword.cs Assets/Scripts/Core/Sword.cs
# A serialized field gets a better name, and the knight loses its 250 points of health.
sed 's/\([^A-Za-z]\)max\([^A-Za-z]\)/\1maximum\2/g' "$arena/Assets/Scripts/Core/Health.cs" >Assets/Scripts/Core/Health.cs

"${PLAYCAL_CI:-playcal-ci}" integrity --base HEAD "$@"
