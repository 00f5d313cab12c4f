import sys

from falcon_hls.cli import main

if __name__ == "__main__":
    sys.exit(main())
