name: release

on:
  push:
    tags: ["v*"]
  # Builds the archives, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    name: Build on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu on offer, since a binary needs the glibc that it was built with, or a newer one.
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
    - uses: actions/checkout@v5
    - name: Build the archive
      run: |
        rustup default stable && rustup update stable
        make dist
    - name: Unpack it
      run: |
        tar -xzf target/dist/*.tar.gz -C "$RUNNER_TEMP" --strip-components=1
        "$RUNNER_TEMP/fauxlet" validate "$RUNNER_TEMP/scenarios/demo.yaml"
    - name: Compare its version with the tag
      if: github.ref_type == 'tag'
      run: test "$("$RUNNER_TEMP/fauxlet" --version)" = "fauxlet ${GITHUB_REF_NAME#v}"
    - name: Install micromamba, which has the control plane
      if: runner.os == 'macOS'
      run: brew install micromamba
    - name: Run the demo
      working-directory: ${{ runner.temp }}
      run: ./fauxlet test scenarios/demo.yaml
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.runner }}
        path: target/dist/*

  publish:
    name: Draft the release
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v5
      with:
        path: dist
        merge-multiple: true
    - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
      env:
        GH_REPO: ${{ github.repository }}
        GH_TOKEN: ${{ github.token }}
