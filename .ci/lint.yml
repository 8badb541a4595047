name: trainbench-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  # From version 22 clang-tidy skips system headers, which makes it several times faster.
  - clang-tools=22
  - clang=22
  - llvm-openmp
  - shellcheck
  - jq
  - ruff
  - mypy
  - numpy  # for its types
  - actionlint
