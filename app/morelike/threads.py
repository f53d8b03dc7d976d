"""Keeps the numerical libraries to one thread for each request."""

import os

# They would start a thread for each core, and those spin while they wait. Our matrices are small
# and requests come side by side, so the spinning takes many times as long as the work.
_LIMITS = ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")  # The second is Apple's.


def use_one() -> None:
    """Call it before NumPy is imported. Child processes inherit it, and a user's own value wins."""
    for name in _LIMITS:
        os.environ.setdefault(name, "1")
