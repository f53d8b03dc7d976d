"""The routes that only scales have: REST in api.py, and the page in pages.py."""
