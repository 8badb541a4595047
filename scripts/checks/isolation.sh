# shellcheck shell=bash
# Sourced by the checks of packages. It enters the temporary folder $work, in which `isolated` runs
# commands as a user who has nothing but the package.

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/../setup.sh"

hidden_folders=("$(realpath -m "$BENCH_CONDA_PREFIX")" "$build_dir" "$root")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

if ((EUID)); then
  with_own_mounts=(unshare --map-root-user --mount)
  as_user=(unshare "--map-user=$EUID" "--map-group=$(id -g)")
else
  chown nobody "$work"
  with_own_mounts=(unshare --mount)
  as_user=(setpriv --reuid=nobody "--regid=$(id -g nobody)" --clear-groups)
fi
# shellcheck disable=SC2016  # for the inner shell to expand
isolation=("${with_own_mounts[@]}" bash -ec '
  for folder in "${@:1:3}"; do [[ ! -d $folder ]] || mount -t tmpfs none "$folder"; done
  exec "${@:4}"' - "${hidden_folders[@]}" "${as_user[@]}")
if ! "${isolation[@]}" true 2>/dev/null; then
  say "no mount namespace is allowed here, so the checkout stays visible"
  isolation=()
  ((EUID)) || isolation=("${as_user[@]}")
fi

isolated() { "${isolation[@]}" env -i PATH=/usr/bin:/bin "$@"; }

# What no package brings along.
# shellcheck disable=SC2034  # for the scripts that source this one
machines_libraries='/(ld-linux|lib(c|m|mvec|dl|pthread|rt|util|resolv)\.so|lib(cuda|cublas|nccl|nv))[^/]*$'

# libraries_of TREE: the files that its programs load. The MPI module's are the machine's affair.
libraries_of() {
  find "$1/bin" "$1/libexec" -type f -executable ! -name '*-mpi.so' ! -name '*.py' \
    -exec env -i /usr/bin/ldd {} + |
    sed -nE 's/.* => (\/.*) \(0x.*/\1/p; s/^\s+(\S+) => not found/missing\/\1/p' | sort -u
}

# expect_own_libraries TREE PATTERN: only files that match the pattern are loaded from outside.
expect_own_libraries() {
  local loaded
  loaded=$(libraries_of "$1")
  [[ $loaded == *libstdc++* ]] || fail "ldd lists no libraries for $1"
  if grep -vF "$1/" <<<"$loaded" | grep -vE "$2"; then
    fail "$1 needs the libraries above from outside itself"
  fi
}
