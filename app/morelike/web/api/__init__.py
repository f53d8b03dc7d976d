"""The REST API, which is public."""
