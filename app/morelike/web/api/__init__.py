"""The REST API, which is public."""

from morelike.web.api import albums, collections, health, links, odd_ones, subjects, vectors

ROUTERS = (
    health.router,
    collections.router,
    albums.router,
    odd_ones.router,
    subjects.downloads,
    subjects.exchange,
    vectors.router,
    links.router,
)
