"""Classifiers: every picture sorted into classes. Pages call one "classes"."""
