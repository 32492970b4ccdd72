name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build a static binary
        # With --target, the flag leaves build scripts and macros alone.
        run: RUSTFLAGS="-C target-feature=+crt-static" cargo build --release --locked --target "$TARGET"
      - name: Judge with it
        run: |
          binary="target/$TARGET/release/pourjudge"
          file "$binary" | grep -E 'static(ally|-pie) linked'
          "$binary" run pots reference/pots/accepted/*.cpp
      - name: Pack it
        run: |
          name="pourjudge-$GITHUB_REF_NAME-$TARGET"
          mkdir -p "$name/completions" dist
          cp "target/$TARGET/release/pourjudge" README.md LICENSE-MIT LICENSE-APACHE "$name"
          "$name/pourjudge" man --out "$name/man"
          for shell in bash fish zsh; do
            "$name/pourjudge" completions "$shell" > "$name/completions/pourjudge.$shell"
          done
          tar -czf "dist/$name.tar.gz" "$name"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes -- *.tar.gz SHA256SUMS
