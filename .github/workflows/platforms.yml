# Builds and tests on real machines what scripts/check-platforms can only emulate or compile.
name: platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  windows:
    runs-on: windows-2022
    timeout-minutes: 90
    env:
      BENCH_TEST_REGISTRY: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/test.ps1
      - run: scripts/bench.ps1 --backend all --suite quick --out results
      - run: scripts/bench.ps1 verify --case ppo:3dball --ranks 2
      - run: .deps/conda/Library/bin/cpack --config build/msvc/CPackConfig.cmake -B dist
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: |
            dist/*.zip
            results

  unix:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/test platforms
      - run: scripts/bench --backend all --suite quick --out results
      - if: runner.os == 'macOS'
        run: scripts/bench verify --backend blas --suite quick
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: results
