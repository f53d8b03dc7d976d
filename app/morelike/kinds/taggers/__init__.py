"""Taggers, which pages call tags: every picture with any number of the user's tags."""
