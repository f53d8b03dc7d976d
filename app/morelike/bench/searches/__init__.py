"""The benchmarks of searches."""
