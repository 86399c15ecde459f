# Builds the binaries that the action and the GitLab component download.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

jobs:
  build:
    strategy:
      matrix:
        include:
          # Debian 12, so that the binary also runs where the C library is older than the runner's.
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04, container: "rust:1-bookworm" }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm, container: "rust:1-bookworm" }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-latest, suffix: .exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build
        shell: bash
        env:
          TARGET: ${{ matrix.target }}
          SUFFIX: ${{ matrix.suffix }}
        run: |
          rustup toolchain install stable --profile minimal --no-self-update
          cargo +stable build --release --locked --target "$TARGET"
          mkdir dist
          cp "target/$TARGET/release/playcal-ci$SUFFIX" "dist/playcal-ci-$TARGET$SUFFIX"
          # The action looks for the release that is named after the version in Cargo.toml.
          test "$("dist/playcal-ci-$TARGET$SUFFIX" --version)" = "playcal-ci ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # creates the release
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: Publish with checksums
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum playcal-ci-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes playcal-ci-* SHA256SUMS
