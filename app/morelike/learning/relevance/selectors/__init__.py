"""Each file is one way of choosing a search's questions. methods.py lists them."""
