"""The Python counterpart of latcher.c.

latcher.py KEY
"""

import os
import sys
from pathlib import Path

from sharer import Board

from falcon_hls import ExpandedKey, Falcon, FaultError

key = ExpandedKey(Path(sys.argv[1]).read_bytes(), Path("key").read_bytes())
try:
    Falcon(Board(1 << 20, "sign_tree"), verify_signatures=False).sign(key, b"")
    os.write(1, b"s")
except FaultError as error:
    os.write(1, b"f" if "BALANCE" in str(error) else b"l")
