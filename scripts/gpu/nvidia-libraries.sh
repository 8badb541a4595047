# shellcheck shell=bash
# Finds the NVIDIA libraries that a bundle leaves out. Sourced by gpu-check.

# PyTorch's wheels come before the system's, so that a comparison with it uses the same libraries.
nvidia_folders() {
  tr : '\n' <<<"${LD_LIBRARY_PATH:-}"
  python3 -c '
import glob, os, sys
for folder in filter(None, sys.path):
    for pattern in ("nvidia/*/lib", "torch/lib"):
        print(*sorted(glob.glob(os.path.join(glob.escape(folder), pattern))), sep="\n")' 2>/dev/null
  PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null |
    sed -nE 's/^\s+libcu(dart|blas|dnn)\.so.* => (.*)\/[^/]+$/\2/p'
  printf '%s\n' "${CUDA_HOME:-/usr/local/cuda}"/lib{64,} "${CONDA_PREFIX:+$CONDA_PREFIX/lib}" \
    /usr/local/cuda*/lib64
}

add_library_folder() {
  [[ :${LD_LIBRARY_PATH:-}: == *":$1:"* ]] ||
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$1
}

# find_nvidia_libraries MANIFEST: extends LD_LIBRARY_PATH. Fails, saying why, if one is missing.
find_nvidia_libraries() {
  local manifest name major folder file others status=0 folders=()
  local -A majors=()
  manifest=$(<"$1")
  for name in cuda cudnn; do
    [[ ! $manifest =~ \"$name\"\ *:\ *\"([0-9]+) ]] || majors[$name]=${BASH_REMATCH[1]}
  done
  if [[ -z ${majors[cuda]:-} ]]; then
    echo "This bundle was built without CUDA. Make it again with: BENCH_CUDA=13 scripts/bundle"
    return 1
  fi
  mapfile -t folders < <(nvidia_folders | grep -vE '^$|/stubs/?$')

  for name in cudart cublas ${majors[cudnn]:+cudnn}; do
    major=${majors[$name]:-${majors[cuda]}}
    others=
    for folder in "${folders[@]}"; do
      if [[ -e $folder/lib$name.so.$major ]]; then
        echo "lib$name.so.$major is in $folder"
        add_library_folder "$folder"
        continue 2
      fi
      for file in "$folder/lib$name".so.?{,?}; do
        [[ ! -e $file ]] || others=${others:-$file}
      done
    done
    status=1
    echo "lib$name.so.$major is missing: it is not on LD_LIBRARY_PATH, among python3's packages," \
      "in the loader's cache or in a toolkit. Add its folder to LD_LIBRARY_PATH."
    if [[ -n $others && $name == cudnn ]]; then
      echo "  There is $others. To use it, make the bundle with CUDNN_ROOT at cuDNN ${others##*.}."
    elif [[ -n $others ]]; then
      echo "  There is $others. To use it, make the bundle with: BENCH_CUDA=${others##*.} scripts/bundle"
    fi
  done
  # These may be missing: only --ranks needs NCCL, and only cuDNN's compiled engines NVRTC.
  for file in libnccl.so.2 "libnvrtc.so.${majors[cuda]}"; do
    for folder in "${folders[@]}"; do
      [[ -e $folder/$file ]] || continue
      echo "$file is in $folder"
      add_library_folder "$folder"
      break
    done
  done
  echo "To run bin/bench yourself: export LD_LIBRARY_PATH=$(printf %q "${LD_LIBRARY_PATH:-}")"
  return "$status"
}
