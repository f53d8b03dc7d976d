"""The kinds of subject. Each is one folder here, and one entry in registry.py."""
