"""Saved models: what a subject has been taught, as one file."""
