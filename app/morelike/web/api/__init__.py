"""The REST API, which is public."""

from morelike.web.api import (
    albums,
    collections,
    exchange,
    folders,
    health,
    links,
    odd_ones,
    sidecars,
    vectors,
)

ROUTERS = (
    health.router,
    collections.router,
    folders.router,
    albums.router,
    odd_ones.router,
    exchange.downloads,
    exchange.router,
    sidecars.router,
    vectors.router,
    links.router,
)
