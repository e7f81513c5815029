# The toolchain and libraries for machines without root or without apt. ci/setup reads it, and adds glibc 2.28.
name: bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  # That of Ubuntu 24.04, so that each release tries it.
  - gcc=13
  - gxx=13
  - binutils
  - cmake
  - ninja
  - git
  - git-lfs
  - curl
  - patchelf
  - python
  - pyyaml
  - onednn=*=*omp*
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
  - pkg-config
  - libboost-devel
  - openssl
  - fmt
  - pugixml
  - libonnx
  - libprotobuf
  - gtest
  - gmock
  - rapidcheck
