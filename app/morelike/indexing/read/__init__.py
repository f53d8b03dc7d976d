"""Reads and encodes files, on this machine or on a cluster."""
