# Tries a program on every legal input, on four machines. Save it under .github/workflows/.
# The repository holds pourjudge's source in pourjudge/, as a submodule or a copy.
name: Exhaust
on: workflow_dispatch
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          persist-credentials: false
      - uses: ./pourjudge
        with:
          command: exhaust
          problem: pots
          submissions: solutions/pots.cpp
          flags: --shard ${{ matrix.shard }}/${{ strategy.job-total }} --out parts/${{ matrix.shard }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: part-${{ matrix.shard }}
          path: parts
          include-hidden-files: true
  merge:
    needs: shard
    # A shard that found a counterexample has failed, and is merged all the same.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: part-*
          path: parts
          merge-multiple: true
      - uses: ./pourjudge
        with:
          command: merge
          submissions: parts/*
          flags: --out results
