"""Run clang-format on C and C++ files, but keep each `#pragma HLS` line as it is written.

Alone, clang-format turns `II=1` into `II = 1` and breaks long pragmas over several lines.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

PRAGMA = re.compile(r"^#pragma HLS (?:.*\\\n)*.*$", re.MULTILINE)
STAND_IN = "#pragma HLS_LINE"


def formatted(path: Path, clang_format: str) -> str:
    text = path.read_text()
    pragmas = iter(PRAGMA.findall(text))
    command = [clang_format, f"--assume-filename={path}"]
    result = subprocess.check_output(command, input=PRAGMA.sub(STAND_IN, text), text=True)
    return re.sub(STAND_IN, lambda _: next(pragmas), result)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if one differs")
    parser.add_argument("--clang-format", default="clang-format", metavar="PROGRAM")
    args = parser.parse_args()
    changed = False
    for path in args.files:
        text = formatted(path, args.clang_format)
        if text != path.read_text():
            changed = True
            print(f"{path} {'needs `make format`' if args.check else 'formatted'}")
            if not args.check:
                path.write_text(text)
    return 1 if changed and args.check else 0


if __name__ == "__main__":
    sys.exit(main())
