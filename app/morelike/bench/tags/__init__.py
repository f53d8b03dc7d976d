"""The benchmark of taggers."""
