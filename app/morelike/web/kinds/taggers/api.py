"""REST routes of taggers."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query, UploadFile
from pydantic import Field

from morelike.errors import UserError
from morelike.kinds.taggers import keywords
from morelike.kinds.taggers.schemas import Tag, TaggerReply, Threshold
from morelike.kinds.taggers.table import ImportedTags, TagTable
from morelike.kinds.taggers.tagger import Tagger
from morelike.kinds.taggers.tagging import Tagging
from morelike.library.tables import Image
from morelike.selection.snapshot import Snapshot
from morelike.teaching import editing, named
from morelike.teaching.listing import View, listed
from morelike.teaching.subject import AnySubject
from morelike.web.api.answers import described
from morelike.web.api.subjects import add_shared_routes
from morelike.web.context import TheSnapshot
from morelike.web.downloads import content_and_name
from morelike.web.kinds.taggers import TheTagger
from morelike.web.replies import ImageReply, describe_image
from morelike.web.schemas import (
    EntryChange,
    FromTable,
    Listing,
    NamesChange,
    NewEntry,
    NewSubject,
    Stretch,
    Text,
)

router = APIRouter()
own = APIRouter(prefix="/taggers", tags=["taggers"])


class TagChange(EntryChange):
    fixed_threshold: Threshold | None = Field(None, description="Null is automatic")


class NewTagger(NewSubject, NamesChange):
    """Give `tags`, `from_keywords`, or both."""

    name: Text
    tags: Annotated[list[NewEntry], Field(fail_fast=True)] | None = None
    from_keywords: bool = Field(
        False, description="The files' keywords are answers. Without `tags`, each is a tag too"
    )

    def create(self, snapshot: Snapshot, kind: type[AnySubject]) -> AnySubject:
        changes = {name: v for name, v in self.changes().items() if name != "from_keywords"}
        if self.from_keywords:
            return keywords.new_tagger(snapshot, self.collection_id, changes)
        if self.tags is None:
            raise UserError("Give `tags`, or `from_keywords`: true.")
        return editing.create(snapshot, kind, self.collection_id, changes)


class TagsFromTable(FromTable, TagTable):
    pass


class TaggerFromTable(ImportedTags, TaggerReply):
    """The tagger, and what became of the table's rows."""


class TaggedReply(ImageReply):
    tags: list[str] = Field(description="Those that it has, answered or guessed")
    answered: bool = Field(description="Every tag has been answered, with yes or no")
    chances: dict[str, float] = Field(description="For each tag. Only an answer gives 0 or 1")


class TagReply(Tag):
    threshold: float | None = Field(description="The least chance at which a picture gets it")
    pictures: int = Field(description="How many have it, answered or guessed")
    confirmed: int
    refused: int


@router.post("/collections/{collection_id}/taggers", status_code=201, tags=["export and import"])
def create_tagger_from_table(
    collection_id: int,
    file: UploadFile,
    snapshot: TheSnapshot,
    table: Annotated[TagsFromTable, Query()],
) -> TaggerFromTable:
    """A table with the columns `path` and `tags` supplies the tags and the answers."""
    tagger, outcome = table.new_subject(
        snapshot, snapshot.collection(collection_id).id, table.changes(), *content_and_name(file)
    )
    return TaggerFromTable(**dict(described(tagger)), **dict(outcome))


@own.get("/{tagger_id}/tags")
def list_tags(tagger: TheTagger, stretch: Stretch) -> Listing[TagReply]:
    """Each with its threshold and its counts."""
    tallies = tagger.fit.tallies(stretch.part_of(tagger.entries))
    items = [TagReply.model_validate(dict(each.tag) | vars(each)) for each in tallies]
    return Listing(total=len(tagger.entries), items=items)


@own.post("/{tagger_id}/tags", status_code=201)
def add_tag(tagger: TheTagger, body: NewEntry) -> TaggerReply:
    """Earlier answers say nothing of it."""
    named.add(tagger, [body.model_dump()])
    return described(tagger)


@own.patch("/{tagger_id}/tags/{tag_id}")
def change_tag(tagger: TheTagger, tag_id: int, body: TagChange) -> TaggerReply:
    named.change(tagger, tag_id, body.changes())
    return described(tagger)


@own.delete("/{tagger_id}/tags/{tag_id}", status_code=204)
def remove_tag(tagger: TheTagger, tag_id: int) -> None:
    """An undo with `any` brings it back, with its answers."""
    named.remove(tagger, tag_id)


@own.get("/{tagger_id}/results")
def get_tagged(
    tagger: TheTagger,
    stretch: Stretch,
    tag: str | None = None,
    hide_answered: bool = False,
    reverse: Annotated[bool, Query(description="The least sure first")] = False,
) -> Listing[TaggedReply]:
    """The answered pictures first, and then the surest. With `tag`, only that tag decides it."""
    fit = tagger.fit if tag is None else tagger.fit.part(tagger.named(tag))
    return _listing(tagger, fit, View(hide_answered=hide_answered, reverse=reverse), stretch)


@own.get("/{tagger_id}/least-sure")
def get_least_sure(
    tagger: TheTagger, stretch: Stretch, tag: str | None = None
) -> Listing[TaggedReply]:
    """Unanswered pictures. With `tag`, those nearest its threshold first, on either side."""
    fit = tagger.fit if tag is None else tagger.fit.doubts_about(tagger.named(tag))
    return _listing(tagger, fit, View(hide_answered=True, reverse=tag is None), stretch)


def _listing(tagger: Tagger, fit: Tagging, view: View, stretch: Stretch) -> Listing[TaggedReply]:
    results = listed(fit, view, stretch.limit, stretch.offset)
    return Listing(total=results.total, items=_tagged(tagger, fit.images(results.ids)))


def _tagged(tagger: Tagger, images: Sequence[Image]) -> list[TaggedReply]:
    return [
        TaggedReply(
            **vars(describe_image(image)),
            tags=[each.tag.name for each in guesses if each.has],
            answered=all(each.answered for each in guesses),
            chances={each.tag.name: round(each.chance, 4) for each in guesses},
        )
        for image, guesses in zip(
            images, tagger.fit.guesses_of([i.id for i in images]), strict=True
        )
    ]


add_shared_routes(own, Tagger, NewTagger, NamesChange, TaggedReply, _tagged)
router.include_router(own)
