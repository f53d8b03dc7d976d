"""Scores with intervals, and the design of a pairwise study."""
