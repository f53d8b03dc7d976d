"""The routes that only classes have: REST in api.py, and the page in pages.py."""
