# A nightly regression in shards. docs/regression.md says how to adapt it.
name: regress

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Shards merge only if they ran the same program, so it is built once.
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: cargo build --locked --release --package flitforge
      - uses: actions/upload-artifact@v6
        with:
          name: flitforge
          path: target/release/flitforge

  shard:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: flitforge
      - run: chmod +x flitforge && scripts/setup --user
      - name: Run this shard, on seeds that no earlier night had
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: >-
          ./flitforge regress --sim verilator --coverage --seed "${GITHUB_RUN_NUMBER}00" --seeds 20
          --shard "$SHARD" --case-time-limit 900 --time-limit 6000 --out shards
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shards
          overwrite: true

  # This job gives the verdict: it also fails for a shard that left nothing.
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: artifacts
      - run: install artifacts/flitforge/flitforge . && mkdir results
      - run: ./flitforge regress --merge artifacts --junit results/regress.xml --json > results/regress.json
      - run: ./flitforge report results --out results/report.html
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: results
          path: results
          overwrite: true
