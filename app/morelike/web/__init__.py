"""The app factory, and what all routes share: errors, access, templating, request shapes."""
