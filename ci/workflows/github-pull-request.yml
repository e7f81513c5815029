# Compares a pull request with its merge base, and keeps one comment up to date. It cannot write the store.
name: bench pull request
on:
  pull_request:
  merge_group:
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: bench-${{ github.ref }}
  cancel-in-progress: true
env:
  # The address of bench with a token, if its repository is private.
  BENCH_SOURCE: ${{ secrets.BENCH_SOURCE }}
jobs:
  compare:
    runs-on: @runner@
    timeout-minutes: @minutes@
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          lfs: true
          submodules: recursive
          # Private submodules need a token that can read them too.
          token: ${{ secrets.BENCH_CHECKOUT_TOKEN || github.token }}@python_step@
      - id: tools
        uses: actions/cache/restore@v5
        with:
          path: ~/.cache/bench
          key: bench-tools-${{ runner.arch }}-${{ hashFiles('.bench/run', '.bench/requirements.txt', 'requirements.txt', '*.lock') }}-${{ env.pythonLocation }}
          restore-keys: bench-tools-${{ runner.arch }}-
      - name: Install bench and the runtime
        run: bash .bench/run install
      - uses: actions/cache/save@v5
        if: steps.tools.outputs.cache-hit != 'true'
        with:
          path: ~/.cache/bench
          key: ${{ steps.tools.outputs.cache-primary-key }}
      - name: Compare with the merge base
        env:
          BENCH_COMMENT_TOKEN: ${{ github.token }}
          # A merge queue names the commit that it builds on, and has no pull request to comment on.
          QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        run: |
          flags=(--target "origin/$GITHUB_BASE_REF" --comment)
          [ -z "$QUEUE_BASE" ] || flags=(--target "$QUEUE_BASE")
          bash .bench/run pull-request --on-inconclusive fail --on-new-suite warn "${flags[@]}"
      # A fork's token may not comment. An annotation shows among the pull request's checks and changed files.
      - name: Show the verdict to a fork's author
        if: ${{ failure() && github.event.pull_request.head.repo.fork }}
        env:
          SUITE: @suite_in_yaml@
        run: |
          [ -f bench-report/summary.md ] || exit 0
          text=$(sed -e '/^```/d' -e '/^$/d' -e 's/%/%25/g' -e 's/$/%0A/' bench-report/summary.md | tr -d '\r\n')
          echo "::error file=$SUITE,title=bench::${text:0:4000}"
      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: if [ -f bench-report/summary.md ]; then cat bench-report/summary.md >> "$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: bench-report # report.html, junit.xml, gate.json
          path: bench-report
          overwrite: true
