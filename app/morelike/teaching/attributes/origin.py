"""What an attribute needs of the session that it was started from.

Sessions import attributes, so the sessions' side is handed in.
"""

from typing import Annotated, Protocol

from fastapi import Depends, Request

from morelike.storage.database import Transaction
from morelike.teaching.attributes.tables import Attribute


class Origins(Protocol):
    def adopt(self, db: Transaction, attribute: Attribute) -> None:
        """Check the new attribute's session, and sort its results by the attribute."""

    def best_results(self, session_id: int) -> list[int]:
        """The ids of the images that the attribute is to order."""


async def _origins(request: Request) -> Origins:
    return request.app.state.origins


TheOrigins = Annotated[Origins, Depends(_origins)]
