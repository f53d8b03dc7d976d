"""Learners and selectors for yes-or-no answers: APAL, its baselines, and the defaults."""
