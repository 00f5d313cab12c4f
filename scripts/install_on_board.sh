#!/bin/sh
# Installs falcon_hls from this folder, on a PYNQ board and without a network:
#     sudo sh install.sh
set -eu

here=$(cd "$(dirname "$0")" && pwd)
python=${PYTHON:-/usr/local/share/pynq-venv/bin/python3}
shared=${PREFIX:-/usr/local}/share/falcon-hls

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

[ -x "$python" ] || fail "no $python: run this on a PYNQ board, or set PYTHON"
version=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
[ -d "$here/wheels/$version" ] || fail "this folder has no wheels for Python $version"
mkdir -p "$shared" 2>/dev/null && [ -w "$shared" ] || fail "cannot write to $shared: use sudo"

# The version number stays the same from build to build, so the package is replaced by force.
set -- "$here"/wheels/falcon_hls-*.whl
"$python" -m pip install --quiet --no-index --find-links "$here/wheels/$version" "$1[reference]"
"$python" -m pip install --quiet --no-index --no-deps --force-reinstall "$1"
cp "$here/falcon.bit" "$here/falcon.hwh" "$shared"
cache=$("$python" -c 'from falcon_hls.build import sources; print(sources.build_root())')
mkdir -p "$cache"
cp -R "$here/reference" "$cache"
echo "Installed falcon_hls, and the overlay in $shared."
