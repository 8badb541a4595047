name: trainbench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake
  - ninja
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
  - msmpi
  - gtest
  - gmock
