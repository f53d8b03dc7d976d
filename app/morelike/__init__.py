"""An image search that learns what its user means.

The commands and the REST API are the public interface. Every module here is private.
"""

from importlib.metadata import version

from morelike import telemetry

__version__ = version("morelike")

# Here, because every process of ours, a cluster's worker too, imports this module first.
telemetry.turn_off()
