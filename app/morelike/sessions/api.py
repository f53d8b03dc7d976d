"""REST routes of sessions."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from morelike.learning.methods import LEARNERS, SELECTORS
from morelike.library.schemas import ImageReply, describe_image
from morelike.sessions import labels, operations
from morelike.sessions.schemas import ResultsReply, SessionReply, describe_results, describe_session
from morelike.sessions.search import open_search
from morelike.web.context import TheLibrary
from morelike.web.shapes import Body, Id, Listing, Moment, Seed, Stretch, Text

router = APIRouter(prefix="/sessions", tags=["sessions"])


class Query(Body):
    image_ids: list[Id] | None = None
    upload_ids: list[Id] | None = None
    text: Text | None = None


class SessionOptions(Body):
    name: Text | None = None
    learner: Text | None = Field(None, description=" or ".join(LEARNERS), examples=["auto"])
    selector: Text | None = Field(None, description=", ".join(SELECTORS), examples=["auto"])
    batch_size: int | None = Field(None, examples=[operations.DEFAULT_BATCH_SIZE])
    seed: Seed | None = None


class NewSession(SessionOptions):
    collection_id: Id
    query: Query


class NewLabel(Body):
    image_id: Id
    relevant: bool | None = Field(description="Null skips the image")
    annotator: Text | None = None


class NewLabels(Body):
    labels: list[NewLabel]
    annotator: Text | None = Field(None, description="For the labels that name none")


class LabelReply(BaseModel):
    image_id: int
    relevant: bool | None
    annotator: str | None
    created_at: Moment


@router.get("")
def list_sessions(
    library: TheLibrary, stretch: Stretch, collection_id: Id | None = None
) -> Listing[SessionReply]:
    """The most recently used first."""
    total, found = operations.recent(library, stretch.limit, stretch.offset, collection_id)
    return Listing(total=total, items=[describe_session(library, session) for session in found])


@router.post("", status_code=201)
def start_session(body: NewSession, library: TheLibrary) -> SessionReply:
    query = operations.Query(**body.query.model_dump(exclude_none=True))
    options = operations.Options(**body.model_dump(exclude={"collection_id", "query"}))
    return describe_session(library, operations.start(library, body.collection_id, query, options))


@router.get("/{session_id}")
def get_session(session_id: int, library: TheLibrary) -> SessionReply:
    return describe_session(library, operations.get(library, session_id))


@router.patch("/{session_id}")
def change_session(session_id: int, body: SessionOptions, library: TheLibrary) -> SessionReply:
    """The answers are kept."""
    session = operations.change(library, session_id, operations.Options(**body.model_dump()))
    return describe_session(library, session)


@router.delete("/{session_id}", status_code=204)
def remove_session(session_id: int, library: TheLibrary) -> None:
    operations.remove(library, session_id)


@router.get("/{session_id}/batch")
def get_batch(session_id: int, library: TheLibrary, stretch: Stretch) -> Listing[ImageReply]:
    """Unanswered images, the most useful first. This changes nothing."""
    batch = open_search(library, session_id).batch()
    return Listing(total=len(batch), items=[describe_image(image) for image in stretch.of(batch)])


@router.post("/{session_id}/labels")
def give_labels(session_id: int, body: NewLabels, library: TheLibrary) -> SessionReply:
    """All or nothing. A second label for an image replaces the first."""
    answers = [
        labels.Answer(label.image_id, label.relevant, label.annotator or body.annotator)
        for label in body.labels
    ]
    return describe_session(library, labels.give(library, session_id, answers))


@router.get("/{session_id}/labels")
def list_labels(session_id: int, library: TheLibrary, stretch: Stretch) -> Listing[LabelReply]:
    """The oldest first."""
    found = labels.listed(library, session_id)
    items = [LabelReply.model_validate(label.values()) for label in stretch.of(found)]
    return Listing(total=len(found), items=items)


@router.delete("/{session_id}/labels/{image_id}", status_code=204)
def take_back_label(
    session_id: int, image_id: int, library: TheLibrary, annotator: str | None = None
) -> None:
    labels.take_back(library, session_id, image_id, annotator)


@router.post("/{session_id}/undo")
def undo_labels(session_id: int, library: TheLibrary, annotator: str | None = None) -> SessionReply:
    """Take back the last request's labels. Any that they replaced stand again."""
    labels.undo(library, session_id, annotator)
    return get_session(session_id, library)


@router.get("/{session_id}/results")
def get_results(
    session_id: int,
    library: TheLibrary,
    stretch: Stretch,
    exact: bool = False,
    hide_answered: bool = False,
) -> ResultsReply:
    """The best first. `exact` insists on an exact count of `matches`."""
    search = open_search(library, session_id)
    results = search.results(stretch.limit, stretch.offset, hide_answered=hide_answered)
    return describe_results(results)
