"""Brings pictures in: scanning folders, encoding, uploads, and the background work for it."""
