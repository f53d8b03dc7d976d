"""The morelike command with the settings that the defaults were tuned from."""

from morelike.cli import main
from morelike.learning.relevance import doubt, gaussian_process

# The benchmark's processes import this file too.
gaussian_process.RIDGE = doubt.RIDGE = 0.05
doubt._SPREAD = 0.5

if __name__ == "__main__":
    main()
