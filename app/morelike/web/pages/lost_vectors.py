"""The page that stands in for a subject's own while its collection's vectors are lost."""

import shlex
from collections.abc import Sequence

from fastapi import Response

from morelike.errors import Unavailable
from morelike.exchange.vectors.lost_vectors import what_is_missing
from morelike.teaching.subject import AnySubject
from morelike.web.templating import render


def page_if_lost(subjects: Sequence[AnySubject]) -> Response | None:
    """The subjects belong to one collection."""
    library, collection = subjects[0].snapshot.library, subjects[0].collection
    if (missing := what_is_missing(library, collection)) is None:
        return None
    response = render(
        "lost_vectors.html",
        collection=collection,
        subjects=subjects,
        missing=missing,
        quoted_name=shlex.quote(collection.name),
    )
    response.status_code = Unavailable.status
    return response
