"""The pages. Their routes are private, and change with the templates."""

from morelike.web.pages import (
    albums,
    answering,
    attributes,
    browsing,
    classifiers,
    colleagues,
    collections,
    narrowing,
    overview,
    sessions,
    starting,
    subjects,
)

ROUTERS = [
    module.router
    for module in (
        overview,
        colleagues,
        answering,
        narrowing,
        starting,
        browsing,
        albums,
        collections,
        subjects,
        attributes,
        classifiers,
        sessions,
    )
]
