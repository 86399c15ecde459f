#!/usr/bin/env bash
# Takes playcal-ci from PATH or from a release. Failing both, says how to cache a build.
set -euo pipefail
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}

release_target() {
  case "$RUNNER_OS-$RUNNER_ARCH" in
    Linux-X64) echo x86_64-unknown-linux-gnu ;;
    Linux-ARM64) echo aarch64-unknown-linux-gnu ;;
    macOS-X64) echo x86_64-apple-darwin ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-X64) echo x86_64-pc-windows-msvc ;;
  esac
}

# Empty for `uses: ./`. The path comes first: inside another composite action, the context
# can name the outer action's repository.
own_repository() {
  if [[ $source_dir =~ /_actions/([^/]+/[^/]+)/ ]]; then
    echo "${BASH_REMATCH[1]}"
  else
    echo "${ACTION_REPOSITORY:-}"
  fi
}

fetch() {
  curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 --max-time 300 "$1"
}

download() {
  local repository target
  repository=$(own_repository)
  target=$(release_target)
  [[ -n $repository && -n $target && -n ${GITHUB_SERVER_URL:-} ]] || return 1

  local release=$GITHUB_SERVER_URL/$repository/releases/download/v$version
  local asset=playcal-ci-$target$suffix expected
  expected=$(fetch "$release/SHA256SUMS" | awk -v asset="$asset" '$2 == asset { print $1 }') || return 1
  [[ -n $expected ]] || return 1
  mkdir -p "$folder"
  if ! fetch "$release/$asset" >"$binary"; then
    rm -f "$binary"
    return 1
  fi
  if [[ $(sha256 <"$binary") != "$expected" ]]; then
    rm -f "$binary"
    fail "$asset does not match the checksum in its release, so it was not run."
  fi
  chmod +x "$binary"
  matches "$binary"
}

source_hash() {
  cd "$source_dir"
  find Cargo.toml Cargo.lock src templates examples/workflows -type f | LC_ALL=C sort |
    tr '\n' '\0' | xargs -0 cat | sha256
}

if matches playcal-ci; then
  echo "Using playcal-ci $version from PATH."
  echo found=true >>"$GITHUB_OUTPUT"
elif download; then
  echo "Using the released playcal-ci $version; its checksum matches."
  add_to_path
  echo found=true >>"$GITHUB_OUTPUT"
else
  echo "No release of playcal-ci $version can be used here, so it is built from the action's source."
  {
    echo "folder=$(native_path "$folder")"
    echo "cache-key=playcal-ci-$version-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-other}-$(source_hash)"
  } >>"$GITHUB_OUTPUT"
fi
