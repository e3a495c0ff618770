# Copy this to .github/workflows/. It expects tosacheck's source in tosacheck/, as a submodule for
# example, and your backend's manifest and baseline at the root.
name: TOSA conformance

on: [push, pull_request]

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        number: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: make -C tosacheck -j"$(nproc)"
      - name: Test one shard
        # Only the merged run can say whether all is well, and it fails if this report is missing.
        continue-on-error: true
        run: >
          tosacheck/build/tosacheck test standard --backend my-npu.yaml
          --baseline my-npu-baseline.yaml
          --shard ${{ matrix.number }}/${{ strategy.job-total }}
          --json shards/${{ matrix.number }}.json
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.number }}
          path: shards/
          if-no-files-found: error
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: make -C tosacheck -j"$(nproc)"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
          path: shards
      - run: >
          tosacheck/build/tosacheck merge shards/*.json
          --json report.json --junit report.xml --html report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.*
          overwrite: true
