"""Learners and selectors that order a collection by an attribute."""
