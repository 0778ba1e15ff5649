#!/usr/bin/env bash
# Installs the real programs that the tests drive, on Debian or Ubuntu. The tests start and stop them by themselves.
set -euo pipefail
cd "$(dirname "$0")"
export INQUEST_TEST_RIGS=${INQUEST_TEST_RIGS:-/opt/inquest-test-rigs}
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
$sudo install -d -o "$(id -u)" "$INQUEST_TEST_RIGS"

install_debian_packages() {
  local missing=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  if [ ${#missing[@]} -gt 0 ]; then
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  fi
}

# Debian 12 has neither pgvector nor a Kubernetes API server.
install_conda_packages() {
  local prefix=$INQUEST_TEST_RIGS/conda
  [ -x "$prefix/bin/postgres" ] && [ -x "$prefix/bin/kube-apiserver" ] && return
  command -v micromamba >/dev/null || { echo "micromamba is missing; install it, and run this again." >&2; return 1; }
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@"
}

install_conda_packages postgresql pgvector etcd kubernetes-server docker-compose &
conda=$!
install_debian_packages bubblewrap chromium fonts-dejavu-core docker.io debootstrap prometheus prometheus-alertmanager redis-server
for rig in rigs/*.sh; do
  bash "$rig"
done
wait $conda
