"""Writes sidecars beside the pictures, and undoes that. Nothing else writes in a user's folder."""
