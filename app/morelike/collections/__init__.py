"""The catalogue: which collections and images there are, and how to filter them."""
