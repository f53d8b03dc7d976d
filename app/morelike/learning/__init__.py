"""Learners, selectors and their shared geometry. They work on arrays, and do no I/O."""
