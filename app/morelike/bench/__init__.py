"""Simulated users, the papers' protocols, and reports.

`Situation` is public: a selector of one's own is given one. All else here is private.
"""

from morelike.bench.situation import Situation

__all__ = ["Situation"]
