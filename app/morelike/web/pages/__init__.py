"""The pages. Their routes are private, and change with the templates."""

from morelike.web.pages import (
    attributes,
    colleagues,
    collections,
    narrowing,
    overview,
    sessions,
    subjects,
)

ROUTERS = [
    module.router
    for module in (overview, colleagues, narrowing, collections, subjects, attributes, sessions)
]
