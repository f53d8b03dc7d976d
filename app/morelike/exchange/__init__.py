"""Takes results out and brings data in: exports, tables, saved models and backups."""
