"""Culls: one frame of each burst, or one of each set of copies."""
