"""The ways of choosing an attribute's questions, and their parts. methods.py lists them."""
