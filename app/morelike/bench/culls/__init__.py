"""The benchmark of culls, and the shoots that it makes."""
