"""Sessions and results as the API and the commands give them."""

from collections import Counter

from pydantic import BaseModel, Field

from morelike.collections.filters import Filters
from morelike.index.library import Library
from morelike.teaching.sessions import labels
from morelike.teaching.sessions.labels import Verdict, verdict
from morelike.teaching.sessions.results import Results
from morelike.teaching.sessions.tables import Session
from morelike.web.replies import ImageReply, describe_image
from morelike.web.shapes import Listing, Moment


class QueryReply(BaseModel):
    image_ids: list[int]
    upload_ids: list[int]
    text: str | None
    text_cut: bool = Field(description="The encoder read only the start of the text")


class LabelCounts(BaseModel):
    total: int
    relevant: int
    not_relevant: int
    skipped: int


class SortReply(BaseModel):
    attribute_id: int
    descending: bool


class SessionReply(BaseModel):
    id: int
    collection_id: int
    name: str | None
    query: QueryReply
    learner: str
    selector: str
    batch_size: int
    seed: int
    sort: SortReply | None
    filters: Filters
    fold: bool
    cutoff: int | None
    labels: LabelCounts = Field(description="How many images have been answered, and how")
    created_at: Moment
    updated_at: Moment


class ResultReply(ImageReply):
    score: float
    label: Verdict | None
    files: int = Field(description="In its tile. More than 1 only if the session folds")


class ResultsReply(Listing[ResultReply]):
    matches: int | None = Field(description="How many from the top are thought relevant")
    matches_exact: bool
    matching_files: int | None = Field(description="How many an export of the matches holds")
    total_files: int


def count_labels(votes: dict[int, float | None]) -> LabelCounts:
    counts = Counter(map(verdict, votes.values()))
    return LabelCounts(
        total=len(votes),
        relevant=counts["relevant"],
        not_relevant=counts["not_relevant"],
        skipped=counts["skipped"],
    )


def describe_session(library: Library, session: Session) -> SessionReply:
    votes = labels.average_votes(labels.listed(library, session.id))
    columns = session.values()
    query = QueryReply.model_validate(columns)
    sort = session.sort_attribute_id and SortReply(
        attribute_id=session.sort_attribute_id, descending=session.sort_descending
    )
    return SessionReply.model_validate(
        columns | {"query": query, "sort": sort, "labels": count_labels(votes)}
    )


def describe_results(results: Results) -> ResultsReply:
    items = [
        ResultReply(
            **vars(describe_image(item.image)), score=item.score, label=item.label, files=item.files
        )
        for item in results.items
    ]
    return ResultsReply(
        total=results.total,
        items=items,
        matches=results.matches,
        matches_exact=results.exact,
        matching_files=results.matching_files,
        total_files=results.total_files,
    )
