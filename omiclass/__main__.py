"""`python -m omiclass`."""

import sys

from omiclass.cli import main

if __name__ == "__main__":
    sys.exit(main())
