#!/bin/sh
# Makes a temporary repository with six changes to the crowd, one of which slows it down. `ci` then
# finds the slowdown and the marker that grew, and `bisect` finds the commit.
# Arguments, such as --json, are passed to both. Needs git, cc and playcal-ci.
set -eu
playcal=${PLAYCAL_CI:-playcal-ci}
example=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

commit() {
    git add -A
    git -c user.name=Example -c user.email=example@example.invalid -c commit.gpgSign=false commit -q -m "$1"
}

# change CONSTANT VALUE MESSAGE
change() {
    sed "s/$1 = [0-9]*/$1 = $2/" crowd.c >edited.c
    mv edited.c crowd.c
    commit "$3"
}

git init -q
cp "$example/crowd.c" "$example/playcal.yml" .
printf 'crowd\nplaycal-out/\n' >.gitignore
commit "Add the crowd"
good=$(git rev-parse HEAD)
change WORLD_SIZE 103 "Widen the world"
change WORLD_SIZE 107 "Make room for the market"
change WORLD_SIZE 109 "Make room for the harbour"
change NEIGHBOURS 60 "Let agents see further"
change WORLD_SIZE 113 "Make room for the castle"
change WORLD_SIZE 127 "Make room for the forest"

# The gate fails, so its exit code is 1.
status=0
"$playcal" ci --base "$good" "$@" || status=$?
[ "$status" -eq 1 ]

"$playcal" bisect crowd --good "$good" --bad HEAD "$@"
