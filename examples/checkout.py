"""Lets the examples run from this checkout with nothing installed. Your scripts do not need it."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "app"))

from morelike import ClientError

# A refusal ends the example with the server's message, and no traceback.
sys.excepthook = lambda kind, error, trace: (
    print(error, file=sys.stderr) if kind is ClientError else sys.__excepthook__(kind, error, trace)
)
