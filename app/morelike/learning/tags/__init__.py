"""Learning which pictures have each of several tags."""
