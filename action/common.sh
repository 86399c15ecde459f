# shellcheck shell=bash
# Shared by the action's steps. They keep to Bash 3.2, which macOS has.

fail() {
  echo "::error title=playcal-ci::$1" >&2
  exit 2
}

# A Windows runner's path as Git Bash wants it. A drive's colon would split PATH.
posix_path() {
  if command -v cygpath >/dev/null; then cygpath -u "$1"; else printf '%s\n' "$1"; fi
}

# The same path as the runner wants it.
native_path() {
  if command -v cygpath >/dev/null; then cygpath -w "$1"; else printf '%s\n' "$1"; fi
}

# A value of Cargo.toml's [package] table. The action cannot see the ref that it was called by.
package_field() {
  sed -n "/^$1 = /{s/^[^\"]*\"\([^\"]*\)\".*/\1/p;q;}" "$source_dir/Cargo.toml"
}

# Whether the program $1 runs here, and is this action's version.
matches() {
  [[ "$("$1" --version 2>/dev/null)" == "playcal-ci $version" ]]
}

# Lets this step's successors, the user's included, call the installed program by name.
add_to_path() {
  native_path "$folder" >>"$GITHUB_PATH"
}

source_dir=$(posix_path "$GITHUB_ACTION_PATH")
version=$(package_field version)
folder=$(posix_path "$RUNNER_TEMP")/playcal-ci-$version
suffix=
if [[ $RUNNER_OS == Windows ]]; then suffix=.exe; fi
# shellcheck disable=SC2034 # The steps use it.
binary=$folder/playcal-ci$suffix
