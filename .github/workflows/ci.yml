name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: bash .ci/run

  # A release builds these too, and one error there would hold back every binary.
  compile:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build the binary and its tests, and start it
        shell: bash
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable build --locked --all-targets
          target/debug/playcal-ci --version
