name: trainbench-bundle
channels:
  - conda-forge
  - nodefaults
dependencies:
  - patchelf
  - xz
