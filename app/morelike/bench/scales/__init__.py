"""The benchmarks of scales."""
