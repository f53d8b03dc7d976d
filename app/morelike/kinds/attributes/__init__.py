"""Scales: comparisons and grades, and the questions and the order that follow from them."""
