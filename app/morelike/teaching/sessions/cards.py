"""A session in brief, as pages show it."""

from dataclasses import dataclass

from morelike.collections import images
from morelike.collections.tables import Collection, Image
from morelike.index.library import Library
from morelike.teaching.sessions import operations
from morelike.teaching.sessions.schemas import SessionReply, describe_session
from morelike.teaching.sessions.tables import Session


@dataclass(frozen=True)
class Card:
    session: SessionReply
    collection: Collection
    pictures: list[Image]

    @property
    def title(self) -> str:
        query = self.session.query
        if self.session.name or query.text:
            return self.session.name or f"“{query.text}”"
        if (number := len(query.image_ids + query.upload_ids)) > 1:
            return f"Like {number} pictures"
        return f"Like {self.pictures[0].path.rpartition('/')[2] if self.pictures else 'an upload'}"


def card_of(library: Library, session: Session) -> Card:
    with library.database.read() as db:
        pictures = images.with_ids(db, session.collection_id, session.image_ids)
    collection = library.collection(session.collection_id)
    return Card(describe_session(library, session), collection, pictures)


def recent_cards(library: Library, limit: int, offset: int = 0) -> tuple[int, list[Card]]:
    total, sessions = operations.recent(library, limit, offset)
    return total, [card_of(library, session) for session in sessions]
