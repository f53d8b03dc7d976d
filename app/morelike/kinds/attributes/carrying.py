"""Carries a scale over to another collection, as a saved model that is never written to a file."""

from morelike.errors import Conflict, UserError
from morelike.exchange.models import saved_models
from morelike.exchange.models.saved_pictures import Examples, SavedEncoder
from morelike.kinds.attributes.attribute import COMPARISON, GRADE, Attribute
from morelike.kinds.attributes.saved import SavedAttribute
from morelike.library import lookup
from morelike.library.tables import Collection
from morelike.names import unused_name
from morelike.selection.snapshot import Snapshot
from morelike.teaching.answers import CARRIED
from morelike.teaching.settings import Changes
from morelike.teaching.subject import AnySubject

_MODELS = saved_models.Models([SavedAttribute])


def offered(snapshot: Snapshot, collection: Collection) -> list[Attribute]:
    """The scales of other collections that can go on in this one, the most recently used first.

    A scale is left out if another of them has all its answers, as a later copy does.
    """
    if collection.rows == 0:
        return []
    encoder = Examples(snapshot, collection).encoder
    others = (s for s in Attribute.recent(snapshot, None)[1] if s.collection_id != collection.id)
    taught = [s for s in others if s.collection.encoding == collection.encoding and _is_taught(s)]
    kept: list[tuple[Attribute, dict[int, int]]] = []
    for scale in taught:
        own = _origins(scale)
        if not any(_covers(other, own) for _, other in kept) and _fits(scale, encoder):
            kept = [*(each for each in kept if not _covers(own, each[1])), (scale, own)]
    return [scale for scale, _ in kept]


def carry(snapshot: Snapshot, scale_id: int, collection_id: int, changes: Changes) -> AnySubject:
    """A new scale with the answers of that one, and its name and hint unless `changes` has others.

    Its other settings were chosen for other pictures, so they stay behind.
    """
    collection = lookup.named_in_body(snapshot.db, collection_id)
    if (old := Attribute.find(snapshot, scale_id)) is None:
        raise UserError(f"There is no scale {scale_id}. It may have been removed. Choose another.")
    if not _is_taught(old):
        raise Conflict(
            f"“{old.title}” has no answer that puts one picture above another, so it has nothing "
            "to carry over. Teach it first, or start a new scale."
        )
    taken = [each.title for each in Attribute.recent(snapshot, collection_id)[1]]
    name = unused_name(old.title, taken)
    settings = {"name": name, "hint": old.settings.hint, "origins": _origins(old)}
    settings |= Attribute.prepare(snapshot, collection, changes)
    return saved_models.load(snapshot, collection_id, _MODELS.of(old), carried_with=settings)[0]


def _is_taught(scale: Attribute) -> bool:
    levels = {answer.value for answer in GRADE.among(scale.heeded)} - {None}
    return len(levels) > 1 or any(answer.value for answer in COMPARISON.among(scale.heeded))


def _fits(scale: Attribute, encoder: SavedEncoder) -> bool:
    """Whether each answered picture has a vector from that encoder."""
    try:
        held = Examples(scale.snapshot, scale.collection)
        held.indices([id for answer in scale.answers for id in answer.question])
    except UserError:  # Its own page says what it lacks.
        return False
    return held.encoder == encoder


def _origins(scale: Attribute) -> dict[int, int]:
    """The scales that its answers were first given to, each with the id of the last of them."""
    own = [answer.id for answer in scale.answers if not answer.note(CARRIED)]
    return scale.settings.origins | ({scale.id: max(own)} if own else {})


def _covers(origins: dict[int, int], others: dict[int, int]) -> bool:
    return all(origins.get(id, 0) >= last for id, last in others.items())
