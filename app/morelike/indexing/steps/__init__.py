"""The steps that indexer.py takes, each of which writes to a collection."""
