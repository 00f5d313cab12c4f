#!/usr/bin/env bash
# Creates .tools/ from environment.yml. Without a conda client, the tools on PATH serve.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  printf '%s\n' "$@" >&2
  exit 2
}

compiler=${CXX:-c++}
command -v "${compiler%% *}" >/dev/null || fail "A C++ compiler is missing: sudo apt install g++"

stamp=.tools/environment.yml
cmp -s environment.yml "$stamp" && exit 0

for client in "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda; do
  command -v "$client" >/dev/null || continue
  echo "Installing clang, Verilator and Yosys into .tools/ with $client" >&2
  action=create
  [ -d .tools/conda-meta ] && action=update
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$client" env "$action" --quiet --prefix "$PWD/.tools" --file environment.yml >&2 ||
    fail "$client could not $action .tools/; its message is above. Remove .tools/ to start afresh."
  cp environment.yml "$stamp"
  exit 0
done

missing=
for tool in clang++ verilator; do
  command -v "$tool" >/dev/null || missing+=" $tool"
done
[ -z "$missing" ] || fail "Missing:$missing, and there is no conda client to install them with." \
  'Install micromamba:  "${SHELL}" <(curl -L micro.mamba.pm/install.sh)' \
  "or the tools:        sudo apt install clang clang-format clang-tidy verilator yosys"
