"""The pages. Their routes are private, and change with the templates."""

from morelike.web.pages import (
    albums,
    answering,
    browsing,
    colleagues,
    collections,
    folders,
    large_view,
    live_albums,
    maps,
    overview,
    subjects,
)

ROUTERS = [
    module.router
    for module in (
        overview,
        colleagues,
        answering,
        browsing,
        albums,
        live_albums,
        collections,
        large_view,
        maps,
        folders,
        subjects,
    )
]
