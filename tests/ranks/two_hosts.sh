#!/usr/bin/env bash
# two_hosts.sh NEAR_CPU FAR_CPU COMMAND...
# Runs the command on the first of two hosts, which are network namespaces with only a link between
# them. It finds their names in ./hosts, and this script in the place of ssh.
set -euo pipefail
self=$(realpath "${BASH_SOURCE[0]}")

if [[ ${0##*/} == to-far ]]; then
  while [[ $1 == -* ]]; do shift; done
  # shellcheck disable=SC2016  # for the inner shell to expand
  exec ip netns exec far unshare --uts taskset -c "$FAR_CPU" \
    sh -c 'hostname far && eval "$0"' "${*:2}"
fi

[[ ${TWO_HOSTS_INSIDE:-} ]] ||
  TWO_HOSTS_INSIDE=1 exec unshare --map-root-user --net --mount --uts "$self" "$@"

mount -t tmpfs none /run
# UCX, under Debian's MPICH, reads the interfaces from /sys, which still shows the outer ones.
mount -t sysfs none /sys
printf '%s\n' '127.0.0.1 localhost' '10.99.0.1 near' '10.99.0.2 far' >/run/hosts
mount --bind /run/hosts /etc/hosts
hostname near
ip netns add far
ip link add wire type veth peer name wire netns far
ip address add 10.99.0.1/24 dev wire
ip -n far address add 10.99.0.2/24 dev wire
for link in lo wire; do
  ip link set $link up
  ip -n far link set $link up
done
# The kernel may take a second to report a new link as running, and UCX passes over it until then.
until [[ $(ip link show wire) == *'state UP'* && $(ip -n far link show wire) == *'state UP'* ]]; do
  sleep 0.05
done

ln -s "$self" to-far
printf '%s\n' 'near slots=1' 'far:1' >hosts
export FAR_CPU=$2 OMPI_MCA_plm_rsh_agent=$PWD/to-far PRTE_MCA_plm_ssh_agent=$PWD/to-far \
  HYDRA_LAUNCHER=rsh HYDRA_LAUNCHER_EXEC=$PWD/to-far OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp \
  UCX_TLS=self,tcp
taskset -c "$1" "${@:3}"
awk '$1 == "wire:" { print "bytes sent to far:", $10 }' /proc/net/dev >&2
