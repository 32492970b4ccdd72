name: pourjudge
description: Judge programs in a sandbox, with annotations and a step summary
inputs:
  command:
    description: run, exhaust, stress, verify, grade or merge
    default: run
  problem:
    description: The path or name of the problem
    default: ""
  submissions:
    description: Paths or globs, separated by white space
    default: ""
  flags:
    description: More flags, separated by white space, such as --report junit=junit.xml
    default: ""
runs:
  using: composite
  steps:
    - name: Hash the judge's source
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        files=(Cargo.lock Cargo.toml build.rs src templates problems reference)
        hash=$(find "${files[@]}" -type f -print0 | sort -z | xargs -0 sha256sum | sha256sum)
        echo "key=pourjudge-${ImageOS:-linux}-$RUNNER_ARCH-${hash%% *}" >> "$GITHUB_OUTPUT"
    - name: Restore the judge
      id: cache
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ runner.temp }}/pourjudge
    - name: Build the judge
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/pourjudge"
    # Saved now, because a cache that is saved at the end is lost when a submission fails.
    - name: Keep the judge
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.source.outputs.key }}
        path: ${{ runner.temp }}/pourjudge
    - name: Judge
      shell: bash
      # The inputs arrive as variables, so that no file name is read as shell code.
      env:
        COMMAND: ${{ inputs.command }}
        PROBLEM: ${{ inputs.problem }}
        SUBMISSIONS: ${{ inputs.submissions }}
        FLAGS: ${{ inputs.flags }}
      run: |
        "$RUNNER_TEMP/pourjudge/bin/pourjudge" "$COMMAND" --format github $FLAGS \
          -- ${PROBLEM:+"$PROBLEM"} $SUBMISSIONS
