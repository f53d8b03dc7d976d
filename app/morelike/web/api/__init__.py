"""The REST API, which is public."""

from morelike.web.api import (
    albums,
    collections,
    exchange,
    folders,
    health,
    links,
    maps,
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
    maps.router,
    exchange.downloads,
    exchange.router,
    sidecars.router,
    vectors.router,
    links.router,
)
