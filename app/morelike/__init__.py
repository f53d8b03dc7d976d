"""An image search that learns what its user means.

The commands and the REST API are the public interface. Every module here is private.
"""

from importlib.metadata import version

__version__ = version("morelike")
