"""The pages. Their routes are private, and change with the templates."""
