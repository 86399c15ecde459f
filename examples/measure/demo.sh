#!/bin/sh
# Commits the crowd to a temporary repository, commits a change that slows it down, and measures
# one against the other. Exits with 1, because the gate fails. Needs git, cc and playcal-ci.
set -eu
example=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

commit() {
    git add -A
    git -c user.name=Example -c user.email=example@example.invalid -c commit.gpgSign=false commit -q -m "$1"
}

git init -q
cp "$example/crowd.c" "$example/playcal.yml" .
printf 'crowd\nplaycal-out/\n' >.gitignore
commit "Add the crowd"
sed 's/NEIGHBOURS = 24/NEIGHBOURS = 60/' "$example/crowd.c" >crowd.c
commit "Let agents see further"

"${PLAYCAL_CI:-playcal-ci}" ci --base HEAD~1 "$@"
