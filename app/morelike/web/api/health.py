"""The one REST route that needs no token."""

from fastapi import APIRouter

from morelike import __version__
from morelike.errors import Unavailable
from morelike.web.context import TheLibrary

router = APIRouter(tags=["server"])


@router.get("/health")
def health(library: TheLibrary) -> dict[str, str]:
    """503 while the database cannot be reached."""
    try:
        with library.database.read():
            pass
    except Unavailable:  # Its message names the database, and anyone may call this route.
        raise Unavailable("The database cannot be reached. Check that it runs.") from None
    return {"status": "ok", "version": __version__}
