"""A collection's missing images, with the answers about them, for the page and the API."""

from collections import Counter

from pydantic import Field

from morelike.library import images, thumbnails, unlisted
from morelike.library.tables import Image
from morelike.selection.snapshot import Snapshot
from morelike.teaching.subject import subjects_in
from morelike.web.replies import ImageReply, describe_image
from morelike.web.schemas import Listing


class MissingReply(ImageReply):
    answers: int = Field(description="About it, in all subjects")
    replaced: bool = Field(description="Whether a different picture has its path now")


class MissingListing(Listing[MissingReply]):
    answers: int = Field(description="About any missing image. Clearing the list keeps them")


def describe_missing(
    snapshot: Snapshot, collection_id: int, limit: int, offset: int = 0
) -> MissingListing:
    db = snapshot.db
    total, found = unlisted.missing(db, collection_id, limit, offset)
    ids = unlisted.missing_ids(db, collection_id)
    answered = [
        about
        for subject in subjects_in(snapshot, collection_id)
        for answer in subject.answers
        if (about := ids.intersection(answer.question))
    ]
    answers = Counter(id for about in answered for id in about)
    taken = images.paths_in_use(db, collection_id, [image.path for image in found])

    def describe(image: Image) -> MissingReply:
        reply = vars(describe_image(image)) | {"preview_url": None, "file_url": None}
        if not thumbnails.load(snapshot.library, collection_id, image.stamp):
            reply["thumbnail_url"] = None
        return MissingReply(**reply, answers=answers[image.id], replaced=image.path in taken)

    return MissingListing(total=total, items=[*map(describe, found)], answers=len(answered))
