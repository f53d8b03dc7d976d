"""The REST API, which is public."""

from morelike.web.api import attributes, collections, links, sessions, subjects

ROUTERS = (
    collections.router,
    sessions.router,
    attributes.router,
    subjects.downloads,
    subjects.exchange,
    links.router,
)
