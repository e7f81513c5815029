# Gates the suite each night. Baselines and history live on the branch bench-data, and the reference
# builds in the cache. Only the default branch writes them; a run on any other is only judged.
name: bench nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
  # So that a new case or a waiver need not wait for the night.
  push:
    paths: [@suite_in_yaml@]
permissions:
  contents: read
concurrency: bench-nightly-${{ github.ref }}
env:
  # The address of bench with a token, if its repository is private.
  BENCH_SOURCE: ${{ secrets.BENCH_SOURCE }}
  IS_DEFAULT_BRANCH: ${{ github.event_name == 'schedule' || github.ref == format('refs/heads/{0}', github.event.repository.default_branch) }}
jobs:
  measure:
    if: github.event_name != 'push' || github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: @runner@
    timeout-minutes: @minutes@
    strategy:
      fail-fast: false
      matrix:
        shard: [@shard_list@]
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
        if: steps.tools.outputs.cache-hit != 'true' && matrix.shard == 1
        with:
          path: ~/.cache/bench
          key: ${{ steps.tools.outputs.cache-primary-key }}
      - uses: actions/cache/restore@v5
        with:
          path: .bench/store/builds
          key: bench-builds-${{ runner.arch }}-${{ github.run_id }}
          restore-keys: bench-builds-${{ runner.arch }}-
      # A program's reference is a checkout of the baseline's commit, with the environment that its build made.
      - id: references
        uses: actions/cache/restore@v5
        with:
          path: ~/.cache/bench-checkouts-*
          key: bench-checkouts-${{ runner.arch }}-${{ matrix.shard }}-
          restore-keys: bench-checkouts-${{ runner.arch }}-${{ matrix.shard }}-
      - name: Measure
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          flags=(--shard "$SHARD" --store .bench/store --data-branch bench-data)
          [ "$IS_DEFAULT_BRANCH" = true ] || flags+=(--read-only)
          bash .bench/run nightly --on-inconclusive fail "${flags[@]}"
      - id: checkouts
        name: List the reference checkouts
        if: ${{ !cancelled() && env.IS_DEFAULT_BRANCH == 'true' }}
        # Saved again each week, since bench removes a checkout that seems unused for that long.
        run: |
          if made=$(ls -d ~/.cache/bench-checkouts-*/checkout-*/ 2>/dev/null); then
            echo "key=$(date +%G%V)-$(sha256sum <<<"$made" | cut -c1-16)" >>"$GITHUB_OUTPUT"
          fi
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.checkouts.outputs.key && steps.references.outputs.cache-matched-key != format('bench-checkouts-{0}-{1}-{2}', runner.arch, matrix.shard, steps.checkouts.outputs.key) }}
        with:
          path: ~/.cache/bench-checkouts-*
          key: bench-checkouts-${{ runner.arch }}-${{ matrix.shard }}-${{ steps.checkouts.outputs.key }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: bench-shard-${{ matrix.shard }}
          path: bench-report
          overwrite: true
          retention-days: 7

  record:
    needs: measure
    if: ${{ !cancelled() && needs.measure.result != 'skipped' }}
    runs-on: @runner@
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          # The history tells a step of one commit from a step of several.
          fetch-depth: 0@python_step@
      - uses: actions/cache/restore@v5
        with:
          path: ~/.cache/bench
          key: bench-tools-${{ runner.arch }}-${{ hashFiles('.bench/run', '.bench/requirements.txt', 'requirements.txt', '*.lock') }}-${{ env.pythonLocation }}
          restore-keys: bench-tools-${{ runner.arch }}-
      - id: builds
        uses: actions/cache/restore@v5
        with:
          path: .bench/store/builds
          key: bench-builds-${{ runner.arch }}-${{ github.run_id }}
          restore-keys: bench-builds-${{ runner.arch }}-
      - uses: actions/download-artifact@v8
        with:
          pattern: bench-shard-*
          merge-multiple: true
          path: bench-report
      - name: Merge the shards and write the store
        run: |
          flags=(--merge --store .bench/store --data-branch bench-data)
          [ "$IS_DEFAULT_BRANCH" = true ] || flags+=(--read-only)
          bash .bench/run nightly --on-inconclusive fail "${flags[@]}"
      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: if [ -f bench-report/summary.md ]; then cat bench-report/summary.md >> "$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: bench-report # report.html, history.html, junit.xml, gate.json
          path: bench-report
          overwrite: true
      - id: kept
        name: List the reference builds
        if: ${{ !cancelled() && env.IS_DEFAULT_BRANCH == 'true' }}
        env:
          RESTORED: ${{ steps.builds.outputs.cache-matched-key }}
        # They are named by their contents. A copy for every night would fill the repository's cache.
        run: |
          digest=$(find .bench/store/builds -mindepth 1 -maxdepth 2 2>/dev/null | sort | sha256sum | cut -c1-16)
          case $RESTORED in *-"$digest"-*) ;; *) echo "digest=$digest" >>"$GITHUB_OUTPUT" ;; esac
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.kept.outputs.digest }}
        with:
          path: .bench/store/builds
          key: bench-builds-${{ runner.arch }}-${{ steps.kept.outputs.digest }}-${{ github.run_id }}-${{ github.run_attempt }}

  # To publish the history, let GitHub Actions be the source of the repository's Pages, and set the
  # repository variable BENCH_PAGES to true. The page replaces whatever site is there.
  # Pages may be public although the repository is private: check who can see it before you do.
  publish:
    needs: record
    if: ${{ !cancelled() && needs.record.result != 'skipped' && vars.BENCH_PAGES == 'true' && (github.event_name == 'schedule' || github.ref == format('refs/heads/{0}', github.event.repository.default_branch)) }}
    runs-on: @runner@
    timeout-minutes: 30
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: bench-report
          path: bench-report
      - run: echo "::notice::The history goes to GitHub Pages, which may be public although the repository is private."
      - run: mkdir public && cp bench-report/history.html public/index.html && cp bench-report/report.html public/
      - uses: actions/upload-pages-artifact@v5
        with:
          path: public
      - id: deployment
        uses: actions/deploy-pages@v5
