# Copy to .github/workflows/lastseat.yml in your shop's repository, beside its shop.toml.
# Set the repository variable LASTSEAT_TARBALL to where you keep the tarball of `./dev package`.
name: lastseat

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  LASTSEAT_TARBALL: ${{ vars.LASTSEAT_TARBALL }}

jobs:
  sweep:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(github.event_name == 'pull_request' && '[0]' || '[0, 1, 2, 3]') }}
    steps:
      - uses: actions/checkout@v7
      - run: curl -fsSL "$LASTSEAT_TARBALL" | tar -xz -C "$RUNNER_TEMP"
      - run: echo "$RUNNER_TEMP/lastseat/bin" >> "$GITHUB_PATH"
      - name: Install what the shop needs
        run: |
          sudo apt-get update && sudo apt-get install -y postgresql
          npm ci

      # Seeds from 1, so that a change is not blamed for a rare failure that was there before it.
      - if: github.event_name == 'pull_request'
        run: lastseat run shop.toml --time 2m --junit lastseat-out/junit.xml

      # A range that no other run has had. A shard alone has no verdict to give: the merge does.
      - if: github.event_name != 'pull_request'
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          lastseat run shop.toml --time 1h --first-seed $((GITHUB_RUN_NUMBER * 1000000000)) \
            --shard "$SHARD" --keep-going || true

      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: lastseat-out

  verdict:
    if: ${{ !cancelled() && github.event_name != 'pull_request' }}
    needs: sweep
    runs-on: ubuntu-latest
    steps:
      - run: curl -fsSL "$LASTSEAT_TARBALL" | tar -xz -C "$RUNNER_TEMP"
      - uses: actions/download-artifact@v8
        with:
          path: results
      - run: '"$RUNNER_TEMP/lastseat/bin/lastseat" merge results'
