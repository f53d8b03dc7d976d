"""Puts a part of a picture into a query in the picture's place, and takes it out again."""

from morelike.kinds.sessions.schemas import Crop
from morelike.kinds.sessions.session import Session
from morelike.teaching import editing


def put_in(session: Session, crop: Crop, earlier: Crop | None) -> None:
    """The part replaces its whole picture, or an `earlier` part of it."""
    replaced = earlier.part_id if earlier else crop.upload_id
    image_ids = [id for id in session.query.image_ids if id != crop.image_id]
    upload_ids = [crop.part_id, *(id for id in session.query.upload_ids if id != replaced)]
    _change(session, image_ids, upload_ids, [crop])


def take_out(session: Session, crop: Crop) -> None:
    image_ids = [*filter(None, [crop.image_id]), *session.query.image_ids]
    upload_ids = [crop.upload_id if id == crop.part_id else id for id in session.query.upload_ids]
    _change(session, image_ids, [*filter(None, upload_ids)], [])


def _change(session: Session, image_ids: list[int], upload_ids: list[int], new: list[Crop]) -> None:
    words = session.query.model_dump(include={"text", "not_text"})
    query = {"image_ids": image_ids, "upload_ids": upload_ids, **words}
    crops = [each for each in (*new, *session.crops.values()) if each.part_id in upload_ids]
    editing.change(session, {"query": query, "crops": crops})
