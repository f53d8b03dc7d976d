"""Which pictures are meant: one value, and the one function that resolves it."""
