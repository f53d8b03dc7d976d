"""The REST API, which is public."""

from morelike.web.api import (
    albums,
    attributes,
    classifiers,
    collections,
    health,
    links,
    sessions,
    subjects,
)

ROUTERS = (
    health.router,
    collections.router,
    albums.router,
    sessions.router,
    attributes.router,
    classifiers.router,
    subjects.downloads,
    subjects.exchange,
    links.router,
)
