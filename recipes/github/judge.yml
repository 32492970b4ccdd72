# Judges every program in solutions/ on each push. Save it under .github/workflows/.
# The repository holds pourjudge's source in pourjudge/, as a submodule or a copy.
name: Judge
on: [push, pull_request]
permissions:
  contents: read
jobs:
  judge:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
          persist-credentials: false
      - uses: ./pourjudge
        with:
          problem: pots
          submissions: solutions/*
          flags: --report junit=reports/junit.xml --report html=reports/index.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports
