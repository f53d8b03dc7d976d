"""Searches: a query, its labels, and the batch and the ranking that follow from them."""
