"""What users teach. The modules here are the core that every kind of subject shares."""
