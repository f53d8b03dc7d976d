"""What has been taught in a collection, and would go with it."""

from dataclasses import dataclass

from morelike.index.library import Library
from morelike.storage.database import LARGEST_ID
from morelike.teaching.attributes import operations as attributes
from morelike.teaching.attributes.schemas import AttributeReply, describe_attribute
from morelike.teaching.sessions import operations
from morelike.teaching.sessions.cards import Card, card_of


@dataclass(frozen=True)
class Holdings:
    searches: list[Card]
    scales: list[AttributeReply]

    @property
    def answers(self) -> int:
        labels = sum(card.session.labels.total for card in self.searches)
        return labels + sum(scale.comparisons + scale.grades for scale in self.scales)

    def lines(self) -> list[str]:
        return [
            *(
                f"session {card.session.id}: {card.title} (answers: {card.session.labels.total:,})"
                for card in self.searches
            ),
            *(
                f"attribute {scale.id}: {scale.name} "
                f"(answers: {scale.comparisons + scale.grades:,})"
                for scale in self.scales
            ),
        ]


def holdings_of(library: Library, collection_id: int) -> Holdings:
    _, sessions = operations.recent(library, LARGEST_ID, 0, collection_id)
    _, scales = attributes.recent(library, LARGEST_ID, 0, collection_id)
    return Holdings(
        [card_of(library, session) for session in sessions],
        [describe_attribute(library, scale) for scale in scales],
    )
