# A conda package of this checkout. `ci/release conda` builds it, and sets these variables.
package:
  name: bench
  version: ${{ env.get("BENCH_VERSION") }}

source:
  path: ../../..

build:
  number: 0
  skip: not linux
  script:
    - >-
      cmake -S . -B build -G Ninja ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib
      -DBENCH_TESTS=OFF -DBENCH_STRICT=OFF
      -DBENCH_VERSION="$PKG_VERSION"
      -DBENCH_SOURCE_URL="${{ env.get("BENCH_SOURCE_URL") }}" -DBENCH_SOURCE_COMMIT="${{ env.get("BENCH_SOURCE_COMMIT") }}"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build
    # A RUNPATH, unlike an RPATH, lets LD_LIBRARY_PATH choose another oneDNN to compare.
    - patchelf --set-rpath '$ORIGIN/../lib' "$PREFIX/bin/bench"
    - ci/check-glibc "$PREFIX/bin/bench"
  dynamic_linking:
    binary_relocation: false

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - ninja
    - git
    - patchelf
    - pkg-config
  host:
    - onednn >=2.6 *omp*
    - eigen
    - benchmark
    - nlohmann_json
    - libarchive
    - libutf8proc
    - elfutils
    # Its pkg-config files require these.
    - zlib
    - zstd
    - liblzma-devel
    - bzip2
    - libboost-devel
    - openssl
    - fmt
    - pugixml
    - libonnx
    - libprotobuf
  run:
    # Its package does not export itself.
    - ${{ pin_compatible("benchmark", upper_bound="x.x") }}
    - git

tests:
  - script:
      - bench verify --net lenet
      - bench ops --net lenet --benchmark_list_tests

about:
  summary: Benchmark harness and regression tracker for neural networks on CPUs
