"""Reads one file: its pixels, its date and its camera."""
