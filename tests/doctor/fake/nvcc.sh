#!/bin/sh
# An nvcc that describes itself, and refuses every host compiler.
case $1 in
  --version) echo 'Cuda compilation tools, release 13.0, V13.0.88' ;;
  --list-gpu-code) echo 'sm_80 sm_86' ;;
  *)
    echo '#error -- unsupported GNU version! gcc versions later than 11 are not supported!' >&2
    exit 1
    ;;
esac
