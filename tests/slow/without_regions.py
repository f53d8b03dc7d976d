"""The morelike command with regions turned off. A benchmark leaves the stored ones alone."""

import os

from morelike.cli import main

if __name__ == "__main__":
    os.environ["MORELIKE_REGIONS"] = "false"
    main()
