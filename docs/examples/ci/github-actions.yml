# Copy to .github/workflows/lastseat.yml.
name: lastseat

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  SCENARIO: default

jobs:
  # Shards must come from one build, and every later job runs this one.
  build:
    runs-on: ubuntu-latest
    container: debian:12
    outputs:
      first-seed: ${{ steps.seeds.outputs.first }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v7
      - uses: actions/cache@v6
        with:
          path: /tmp/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - name: Build the package
        env:
          CCACHE_DIR: /tmp/ccache
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          ./dev package
      - uses: actions/upload-artifact@v7
        with:
          name: package
          path: build/lastseat_*.deb
      - name: Pick a range that no other run has had
        id: seeds
        run: echo "first=$((GITHUB_RUN_NUMBER * 1000000000))" >> "$GITHUB_OUTPUT"

  # Seeds from 1, so that a change is not blamed for a rare failure that was there before it.
  gate:
    if: github.event_name == 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: package
      - run: apt-get update && apt-get install -y --no-install-recommends ./lastseat_*.deb
      - uses: actions/checkout@v7
      - run: lastseat run "$SCENARIO" --time 2m --junit lastseat-out/junit.xml
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: traces
          path: lastseat-out

  shard:
    if: github.event_name != 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: package
      - run: apt-get update && apt-get install -y --no-install-recommends ./lastseat_*.deb
      - uses: actions/checkout@v7
      - name: Sweep
        env:
          FIRST_SEED: ${{ needs.build.outputs.first-seed }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # A shard alone has no verdict to give: the merge does.
        run: |
          lastseat run "$SCENARIO" --time 1h --first-seed "$FIRST_SEED" --shard "$SHARD" --keep-going || true
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: lastseat-out

  verdict:
    if: ${{ !cancelled() && github.event_name != 'pull_request' }}
    needs: shard
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: results
      - run: apt-get update && apt-get install -y --no-install-recommends ./results/package/lastseat_*.deb
      - run: lastseat merge results
