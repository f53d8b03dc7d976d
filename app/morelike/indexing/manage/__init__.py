"""What users do to a whole collection: add it, move it, change its encoder, remove it."""
