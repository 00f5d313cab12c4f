#!/usr/bin/env bash
# Creates .venv/ and installs the project's dependencies, with the extras given as arguments.
# The project itself runs from the checkout, so nothing is compiled here.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  echo "$1" >&2
  exit 2
}

if [ ! -x .venv/bin/pip ]; then
  python=${PYTHON3:-python3}
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null ||
    fail "Python 3.10 or later is missing: sudo apt install python3 python3-venv (or set PYTHON3)"
  "$python" -m venv .venv || fail "Python's venv module is missing: sudo apt install python3-venv"
fi

echo "Installing Python packages into .venv/ ($*)" >&2
.venv/bin/python - "$@" <<'PYTHON'
import subprocess
import sys
import sysconfig
from pathlib import Path

pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
if sys.version_info < (3, 11):
    subprocess.check_call([*pip, "--upgrade", "tomli"])
    import tomli as tomllib
else:
    import tomllib

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
# A checkout has clang in .tools/ or on PATH, so it does without the extra `rtl`.
wanted = project["dependencies"] + [name for extra in sys.argv[1:] for name in extras[extra]]
if subprocess.call([*pip, *wanted]):
    sys.exit("pip could not install the packages; its message is above")

folders = "".join(f"{Path(folder).resolve()}\n" for folder in ("host", "flow"))
Path(sysconfig.get_path("purelib"), "falcon_hls_checkout.pth").write_text(folders)
PYTHON

cat >.venv/bin/falcon-hls <<'SCRIPT'
#!/bin/sh
exec "$(dirname "$(readlink -f "$0")")/python" -m falcon_hls "$@"
SCRIPT
chmod +x .venv/bin/falcon-hls
