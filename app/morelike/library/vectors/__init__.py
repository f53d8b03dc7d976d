"""A collection's vectors, on the disk and in memory."""
