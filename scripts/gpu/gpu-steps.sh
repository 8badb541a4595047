# shellcheck shell=bash disable=SC2034,SC2154  # it shares its variables with gpu-check
# Sourced by gpu-check: its steps. The step NAME is the function step_NAME, and may take $seconds.

# Each step with its part and its seconds. The steps of a part divide the budget in that proportion,
# and what one leaves goes to the next. A cold driver can take half a minute to start.
steps=(libraries:0:30 doctor:1:70 vectors:1:30 tests:1:180 pytorch:1:150
  resnet50-step:2:430 gpt2-step:3:430 models:4:160 compiled:4:120
  train:4:60 advise:4:90
  default:5:160 modes:5:70 resnet50:5:200 nccl:6:60 ranks:6:150 memcheck:6:140 racecheck:6:80)
last_part=6

# A step returns 0, `skipped` after setting `note`, or another code for a failure.
skipped=77 timed_out=124
skip() {
  note=$1
  return "$skipped"
}

limited() {
  local status
  echo "\$ $*"
  timeout --foreground --kill-after=5 "$seconds" "$@" </dev/null 2>&1 | tee "$work/output"
  status=${PIPESTATUS[0]}
  # 137: it had to be killed.
  ((status != timed_out && (status != 137 || SECONDS - began < seconds))) || out_of_time=1
  return "$status"
}

# A GPU test that is skipped here has shown nothing.
run_gpu_tests() {
  limited "$@" || return
  grep -q '^\[  SKIPPED \]' "$work/output" || return 0
  note=$(grep -m1 -A1 ': Skipped$' "$work/output" | tail -n 1)
  # Only a GPU too old for tf32 and bf16, or a cuDNN too old to describe it, excuses one.
  ! grep -A1 ': Skipped$' "$work/output" |
    grep -qvE ': Skipped$|^--$|compute capability 8.0|only from 9.8 on'
}

# sanitize TOOL FILTER [OPTION...]
sanitize() {
  local sanitizer
  sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin type -P compute-sanitizer) ||
    skip "compute-sanitizer is not installed" || return
  run_gpu_tests "$sanitizer" --tool "$1" --error-exitcode 1 --report-api-errors no "${@:3}" \
    "$gpu_tests" --gtest_filter="$2" && return
  ! grep -q 'Device not supported' "$work/output" || skip "compute-sanitizer refuses this device" ||
    return
  return 1
}

timed_run() { kept_run run "$@"; }

# kept_run COMMAND NAME ARGUMENT...: keeps the run, also a partial one, as NAME.json.
kept_run() {
  local name=$2 status
  limited "$bench" "$1" --device "$device" --out "$work/$name" "${@:3}"
  status=$?
  [[ ! -f $work/$name/run.json ]] || cp "$work/$name/run.json" "$out/$name.json"
  ((status == 0)) || return "$status"
  # Skipped rows are no error to bench.
  grep -sA2 -E '"backend": "cuda(-graph)?"' "$out/$name.json" | grep -c '"status": "ok"' >/dev/null && return
  note="no row ran on the GPU"
  return 1
}

# No excuse for a step may hide a bad row among those that did run.
has_bad_row() { grep -qsE '"status": *"(wrong|failed)"' "$out/$1.json"; }

step_libraries() {
  if type -P nvidia-smi; then timeout "$seconds" nvidia-smi; fi
  [[ $programs == "$here" ]] || skip "a build knows where its libraries are" || return
  find_nvidia_libraries "$programs/libexec/trainbench/manifest.json"
}

step_doctor() { limited "$bench" doctor --verbose --timeout 60 --device "$device"; }

step_vectors() {
  limited "$bench" verify --backend cuda,cuda-graph --device "$device" \
    --vectors "$TRAINBENCH_VECTORS"/*.json || return
  grep -q ' 0 skipped$' "$work/output" && return
  note="a vector was skipped"
  return 1
}

# Odd shapes, lower precisions, graphs against eager runs over several replays, the learner and models.
step_tests() { run_gpu_tests "$gpu_tests" --gtest_filter='-Nccl.*:DescribedGpu.*'; }

# The ranks are threads here, so that this needs no MPI.
step_nccl() {
  run_gpu_tests "$gpu_tests" --gtest_filter='Nccl.*' && return
  ! grep -q '^\[  FAILED  \]' "$work/output" || return 1
  [[ $note != *"needs two GPUs"* ]] || note="one GPU only, so nothing was communicated"
  [[ $note == *"one GPU only"* || $note == *NCCL* ]] || return 1
  return "$skipped"
}

# The same over MPI, with times.
step_ranks() {
  timed_run ranks --backend cuda,cuda-graph --ranks 1,2 --threads 1 --time 0.3 --case ppo:3dball \
    --case ppo:walker --case allreduce:floats=6553600 --case model:gpt-mini,math=bf16
  local status=$?
  ! has_bad_row ranks || return 1
  ((status == 4)) || return "$status"
  skip "it needs two GPUs, NCCL and the MPI of the build; see above"
}

step_memcheck() { sanitize memcheck '*Vectors/*:*Replay*:*Learner*:*FusedLayers/*'; }

step_racecheck() { sanitize racecheck '*PpoVectors/*:*LongRows/*' --kernel-name kns=run_blocks; }

# Named too, since `all` alone would pass without them.
step_default() { timed_run default --suite default --math f32 --backend all,cuda,cuda-graph; }

step_modes() {
  local cases=() option one
  for option in math=tf32 math=bf16 math=f16 data=host; do
    for one in gemm:m=2048,n=2048,k=2048 conv:n=8,c=64,h=56,w=56,k=64,r=3,s=3,pad=1 ppo:3dball; do
      cases+=(--case "$one,$option")
    done
  done
  timed_run modes --backend cuda,cuda-graph --time 0.3 "${cases[@]}"
}

# beside_pytorch NAME BACKENDS ARGUMENT...: every ratio is of the first back end to another.
beside_pytorch() {
  grep -qF '"torch-cuda"' <<<"$("$bench" list --format json)" ||
    skip "this build has no torch-cuda back end" || return
  timeout 10 python3 -c 'import importlib.util as u; exit(not u.find_spec("torch"))' ||
    skip "python3 has no PyTorch" || return
  timed_run "$1" "${@:3}" --backend "$2" --time 0.3
  local status=$?
  ! has_bad_row "$1" || return 1
  ((status == 4)) || return "$status"
  skip "PyTorch or cuda cannot run here"
}

# It also shows whether fusing small networks beats cuBLAS.
step_pytorch() {
  beside_pytorch pytorch cuda-graph,cuda,cuda-graph+TRAINBENCH_CUDA_PPO=cublas,torch-cuda \
    --case ppo:3dball --case ppo:3dball,batch=1024 --case=gemm:m=4096,n=4096,k=4096,math={f32,tf32,bf16} \
    --case conv:n=64,c=128,h=28,w=28,k=128,r=3,s=3,pad=1,math=bf16
}

# model_step NAME CASE: compiling both layouts would take the whole part.
model_step() {
  local layout=+TRAINBENCH_TORCH_LAYOUT=channels-last
  beside_pytorch "$1" "cuda-graph,torch-cuda$layout,torch-cuda-compile$layout" --math bf16 --case "$2"
}

step_resnet50-step() { model_step resnet50-step model:resnet50,batch=64; }

step_gpt2-step() { model_step gpt2-step model:gpt2,batch=8,tokens=1024; }

step_models() {
  kept_run verify models --backend cuda-graph --suite models --math f32,tf32,bf16,f16
}

step_compiled() {
  beside_pytorch compiled cuda-graph,torch-cuda-compile --math bf16 --case ppo:3dball \
    --case gemm:m=4096,n=4096,k=4096 --case conv:n=64,c=128,h=28,w=28,k=128,r=3,s=3,pad=1
}

step_train() { kept_run train train --backend fused,cuda,cuda-graph --threads 1; }

step_advise() { kept_run advise advise --backend fused,cuda-graph; }

# A run of its own, since the total is over all of a run's cases.
step_resnet50() { beside_pytorch resnet50 cuda-graph,torch-cuda --math bf16 --suite resnet50; }
