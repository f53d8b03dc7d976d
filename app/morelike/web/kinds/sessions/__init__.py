"""The routes that only searches have: REST in api.py, and the page in pages.py."""
