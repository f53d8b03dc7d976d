"""The Python client of the REST API. It needs only the standard library.

The public names are those that `morelike` itself exports. docs/reference.md describes them.
"""

from morelike.client._album import Album
from morelike.client._client import Client
from morelike.client._collection import Collection
from morelike.client._listing import Listing
from morelike.client._subjects import Classifier, Cull, Scale, Search, Tagger
from morelike.client._transport import ClientError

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
