"""Judges the frames of a burst against each other."""
