#!/usr/bin/env bash
# Builds playcal-ci from the action's own source, unless the cache held a build that runs.
set -euo pipefail
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

if ! matches "$binary"; then
  command -v cargo >/dev/null ||
    fail "Building playcal-ci needs Rust. Install it on this runner, or put playcal-ci $version on PATH."
  # Away from the game's repository, whose toolchain and Cargo settings are not meant for this.
  cd "$source_dir"

  needed=$(package_field rust-version)
  installed=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) || installed=0
  oldest=$(printf '%s\n' "$needed" "$installed" | sort -t . -k 1,1n -k 2,2n | head -n 1)
  if [[ $oldest != "$needed" ]] && command -v rustup >/dev/null; then
    rustup toolchain install "$needed" --profile minimal --no-self-update
    export RUSTUP_TOOLCHAIN=$needed
  fi

  cargo build --release --locked --bin playcal-ci --target-dir "$(native_path "$folder-build")"
  mkdir -p "$folder"
  cp "$folder-build/release/playcal-ci$suffix" "$binary"
fi
add_to_path
