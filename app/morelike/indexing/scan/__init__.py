"""Finds out what a folder holds, and how that differs from what is stored."""
