"""The benchmark of classes."""
