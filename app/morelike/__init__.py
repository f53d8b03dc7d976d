"""An image search that learns what its user means.

The commands, the REST API and the names below are public. Every module here is private.
"""

from morelike import telemetry
from morelike.client import (
    Album,
    Classifier,
    Client,
    ClientError,
    Collection,
    Cull,
    Listing,
    Scale,
    Search,
    Tagger,
)

__all__ = [
    "Album",
    "Classifier",
    "Client",
    "ClientError",
    "Collection",
    "Cull",
    "Listing",
    "Scale",
    "Search",
    "Tagger",
]
__version__ = "0.1.0"

# Here, because every process of ours, a cluster's worker too, imports this module first.
telemetry.turn_off()
