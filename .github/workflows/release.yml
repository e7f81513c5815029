# Publishes the archive, the Debian package and the conda package for a tag such as v1.2.0.
name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions:
  contents: read
env:
  BENCH_RELEASE_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
jobs:
  native:
    runs-on: ubuntu-24.04
    # The archive runs where the C library is no older than this one.
    container: debian:12
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory "$PWD" && ci/release native
      - uses: actions/upload-artifact@v7
        with:
          name: native
          path: build-release/packages

  conda:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v2
      - run: ci/release conda
        shell: bash -el {0}
      - uses: actions/upload-artifact@v7
        with:
          name: conda
          path: build-release/packages

  publish:
    needs: [native, conda]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
          path: packages
      - name: Try the archive on a runner like the users'
        run: tar xf packages/bench-linux-x86_64.tar.gz && bench/bin/bench verify --net lenet
      - run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
