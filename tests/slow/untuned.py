"""The morelike command with the settings that the defaults were tuned from."""

from morelike.cli import main
from morelike.learning.geometry import regression, variance_reduction

# The benchmark's processes import this file too.
regression.RIDGE = variance_reduction.RIDGE = 0.05
variance_reduction._SPREAD = 0.5

if __name__ == "__main__":
    main()
