"""A collection's vectors, imported from a file or exported to one."""
