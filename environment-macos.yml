name: trainbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - bash
  - coreutils
  - findutils
  - clangxx>=20
  - llvm-openmp
  - cmake>=3.22
  - ninja
  - ccache
  - onednn=3.*=omp*
  - eigen=5
  - libhwy
  - benchmark=1.9
  - nlohmann_json
  - cli11
  - fmt
  - libboost-headers
  - libuv
  - libhwloc
  - yaml-cpp
  - icu
  - openmpi=5
  - gtest
  - gmock
