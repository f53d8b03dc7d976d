"""The REST API, which is public."""

from morelike.web.api import (
    albums,
    attributes,
    classifiers,
    collections,
    health,
    links,
    odd_ones,
    sessions,
    subjects,
    vectors,
)

ROUTERS = (
    health.router,
    collections.router,
    albums.router,
    odd_ones.router,
    sessions.router,
    attributes.router,
    classifiers.router,
    subjects.downloads,
    subjects.exchange,
    vectors.router,
    links.router,
)
