"""Simulated users, the papers' protocols, and reports.

`Situation` is public: a selector of one's own is given one. All else here is private.
"""

from morelike.bench.methods.own_selector import Situation

__all__ = ["Situation"]
