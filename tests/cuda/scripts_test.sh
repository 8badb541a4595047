#!/usr/bin/env bash
# How set-up, the configure and gpu-check meet toolkits, drivers and libraries, with stand-ins.
#   scripts_test.sh CMAKE
# shellcheck disable=SC2329  # expect() calls the functions
set -euo pipefail
cmake=$1
project=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/bin"
PATH=$work/bin:$PATH
unset BENCH_PRESET BENCH_CUDA BENCH_CUDA_PREFIX BENCH_CMAKE_ARGS CUDAHOSTCXX CUDAARCHS CUDAFLAGS
status=0

# expect PATTERN COMMAND...: the command's output holds the pattern.
expect() {
  local output
  output=$("${@:2}" 2>&1) || true
  [[ $output =~ $1 ]] && return
  printf 'FAILED: %s\n  wanted: %s\n  got: %s\n' "${*:2}" "$1" "$output"
  status=1
}

stand_in() {
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"$work/bin/$1"
  chmod +x "$work/bin/$1"
}

# choose DRIVERS_CUDA CAPABILITY [INSTALLER]: twice, on a machine with no toolkit.
# shellcheck disable=SC2034,SC2154  # setup.sh uses and sets them
choose() (
  stand_in nvidia-smi "if ((\$#)); then echo $2; else echo '| Driver Version: 1 CUDA Version: $1 |'; fi"
  stand_in micromamba "${3:-mkdir \"\$4\"; cat \"\$6\" >&3}"
  # shellcheck source=/dev/null
  source "$project/scripts/setup.sh"
  root=$(mktemp -d -p "$work")
  installed_nvcc() { return 1; }
  choose_cuda 3>&1
  echo "again:"
  choose_cuda 3>&1
  echo "${cuda_arguments[*]}"
)
expect 'cuda-version>=12,<=12.4.*again:.-DBENCH_CUDA=ON.*/.deps/cuda/bin/nvcc' choose 12.4 8.0
expect 'cuda-version>=13,<=13.0.*libcudnn-dev.again' choose 13.0 9.0
expect 'cuda-version>=12,<=12.99.*libcudnn-dev<9.11' choose 13.0 7.0
expect '^again:.*CMAKE_CUDA_COMPILER= ' choose 11.4 8.0
expect 'going on without CUDA.*again:.-DBENCH_CUDA=ON -DCMAKE_CUDA_COMPILER= ' choose 13.0 9.0 false
BENCH_CUDA=Off expect '^again:.-DBENCH_CUDA=OFF' choose 13.0 9.0
BENCH_CUDA=11.8 expect "BENCH_CUDA is '11.8'" choose 13.0 9.0

# frontend PYTHON_SCRIPT: twice, with a toolkit.
# shellcheck disable=SC2034  # setup.sh uses it
frontend() (
  unset CUDNN_FRONTEND_ROOT
  stand_in python3 "$1"
  # shellcheck source=/dev/null
  source "$project/scripts/setup.sh"
  root=$(mktemp -d -p "$work")
  for turn in first again; do
    echo "$turn:"
    cuda_arguments=(-DBENCH_CUDA=ON -DCMAKE_CUDA_COMPILER=nvcc)
    choose_cudnn_frontend
  done
  echo "${cuda_arguments[*]}."
  rm "$work/bin/python3"
)
expect 'getting the headers.*again:.-DBENCH.* -DCUDNN_FRONTEND_ROOT=.*/.deps/cudnn-frontend-' frontend true
expect 'going on without them.*again:.-DBENCH_CUDA=ON -DCMAKE_CUDA_COMPILER=nvcc[.]' frontend false

# configure_with NVCC_SCRIPT: the configure must end well, with the reason.
configure_with() {
  stand_in nvcc "$1"
  cat >"$work/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.22)
project(probe NONE)
include(CudaToolkit)
trainbench_find_cuda()
message("${BENCH_CUDA_UNAVAILABLE}")
END
  "$cmake" -S "$work" -B "$(mktemp -d -p "$work")" -G Ninja -DCMAKE_MAKE_PROGRAM="$work/bin/ninja" \
    -DCMAKE_MODULE_PATH="$project/cmake" -DCMAKE_CXX_COMPILER=c++ \
    -DCMAKE_CUDA_COMPILER="$work/bin/nvcc" && echo configured
}
stand_in ninja 'echo 1.11.0'
mkdir "$work/include" "$work/lib"
touch "$work"/include/{cuda_runtime_api,cublas_v2}.h "$work"/lib/lib{cudart,cublas,cublasLt}.so.99
# shellcheck disable=SC2016  # for the stand-in to expand
answers='case $* in --version) echo "release $release, V";; --list*) echo sm_80;; *--dryrun*) echo "#$ TOP=${0%/*}/..";;'
expect 'does not run as nvcc.*configured' configure_with 'exit 1'
expect 'is CUDA 11.5, and 12 or later.*configured' configure_with "release=11.5; $answers esac"
expect 'lacks the headers or libraries.*configured' configure_with "release=98.0; $answers esac"
expect 'cannot build a kernel: .*unsupported GNU version.*configured' configure_with \
  "release=99.0; $answers *) echo 'error: #error -- unsupported GNU version; [x]'; exit 1;; esac"

# libraries CUDA_VERSION: on a node that has only pip's wheels, for CUDA 97.
libraries() (
  echo "{\"cuda\" : \"$1\", \"cudnn\" : \"77.1.0\"}" >"$work/manifest.json"
  # shellcheck source=/dev/null
  source "$project/scripts/gpu/nvidia-libraries.sh"
  set +e
  PYTHONPATH=$work/site LD_LIBRARY_PATH='' find_nvidia_libraries "$work/manifest.json"
  echo "status $?"
)
if type -P python3 >/dev/null; then
  mkdir -p "$work"/site/nvidia/{cublas,cuda_runtime,cudnn,nccl}/lib
  touch "$work"/site/nvidia/{cublas/lib/libcublas.so.97,cuda_runtime/lib/libcudart.so.97}
  touch "$work/site/nvidia/cudnn/lib/libcudnn.so.77" "$work/site/nvidia/nccl/lib/libnccl.so.2"
  expect 'PATH=.*cuda_runtime/lib:.*cublas/lib:.*cudnn/lib:.*nccl/lib.status 0' libraries 97.4
  expect 'libcublas.so.98 is missing.*BENCH_CUDA=97 scripts/bundle.*status 1' libraries 98.0
fi

# table_of RUN_JSON
table_of() {
  local folder
  folder=$(mktemp -d -p "$work")
  echo "$1" >"$folder/run.json"
  python3 "$project/scripts/gpu/gpu_table.py" "$folder"
}
if type -P python3 >/dev/null; then
  key='"case": "gemm", "threads": 1'
  over="$key, \"baseline\": \"cuda\", \"speedup_low\": 0.25, \"speedup_high\": 1"
  expect 'H1, cuDNN 9.*gemm. [|] .cuda. [|] 2.5 ms [|] 60% [|] 1.25x [(]1.00 to 4.00[)] .torch-b' table_of '{
    "kind": "run", "environment": {"backends": [
      {"details": {"device": "H1"}, "libraries": [{"name": "cuDNN", "version": "9"}]}]},
    "results": [{'"$key"', "backend": "cuda", "status": "ok", "seconds": 0.0025, "peak_fraction": 0.6}],
    "comparisons": [{'"$over"', "candidate": "torch-a", "speedup": 0.5},
                    {'"$over"', "candidate": "torch-b", "speedup": 0.8}]}'
fi

# gpu_check BENCH_SCRIPT ARGUMENT...: in a bundle whose programs are stand-ins.
gpu_check() {
  local bundle
  bundle=$(mktemp -d -p "$work")
  mkdir -p "$bundle/libexec/trainbench" "$bundle/bin"
  cp "$project/scripts/gpu-check" "$bundle"
  cp "$project/scripts/gpu/gpu-steps.sh" "$bundle/libexec/trainbench"
  echo 'find_nvidia_libraries() { :; }' >"$bundle/libexec/trainbench/nvidia-libraries.sh"
  stand_in python3 'exit 0'
  stand_in nvidia-smi 'exit 0'
  stand_in bench "[[ \$1 != list ]] || exec echo '\"torch-cuda\"'; $1"
  cp "$work/bin/bench" "$bundle/bin"
  cp "$work/bin/bench" "$bundle/libexec/trainbench/cuda_gpu_tests"
  "$bundle/gpu-check" --out "$bundle/out" "${@:2}" || echo "exit $?"
}
GPU_CHECK_SECONDS=1 expect 'FAILED +pytorch .*ran out of time.*exit 3' gpu_check 'exec sleep 30' --only pytorch
GPU_CHECK_SECONDS=1 expect 'FAILED +nccl .*ran out of time' gpu_check \
  'printf "x: Skipped\nNCCL\n"; exec sleep 30' --only nccl
expect 'FAILED +modes .*no row ran on the GPU' gpu_check 'exit 0' --only modes
expect 'FAILED +vectors .*a vector was skipped' gpu_check 'echo 2 ok, 10 skipped' --only vectors
# shellcheck disable=SC2016  # for the stand-in to expand
expect 'resnet50 alone' gpu_check '[[ $* == *--case* ]] || echo "$9 alone"' --only resnet50
# The last step may use all that the others left, and that is no more than the budget.
expect '==== resnet50, at most 4[0-6][0-9] s' gpu_check 'exit 4' --part 5
expect '==== doctor, at most ([6-9][0-9]|100) s.*pytorch.*Next: gpu-check --part 2' gpu_check 'exit 4'
# shellcheck disable=SC2016  # for the stand-in to expand
expect 'does doctor.*resnet50-step.*gpt2-step.*does train.*does advise.*racecheck.*exit 3' \
  gpu_check 'echo "does $1"' --part all
expect '--part takes 1 to 6' "$project/scripts/gpu-check" --part 7

expect "unknown step 'test'" "$project/scripts/gpu-check" --only test
expect "--device takes a GPU's number" "$project/scripts/gpu-check" --device=first
expect '--out needs a value' "$project/scripts/gpu-check" --out
exit "$status"
