"""What a collection does not list: files that are skipped or left out, and missing images."""

from collections.abc import Sequence

import sqlalchemy as sa

from morelike.library.stacks import identical
from morelike.library.tables import Collection, Image, PassedOver, listed_images
from morelike.media import video
from morelike.storage.database import Transaction, count, fetch, stretch_of


def skipped(
    db: Transaction, collection_id: int, limit: int, offset: int = 0
) -> tuple[int, Sequence[PassedOver]]:
    fetch(db, Collection, collection_id)
    return stretch_of(db, _skipped(collection_id).order_by(PassedOver.path), limit, offset)


def left_out(
    db: Transaction, collection_id: int, limit: int, offset: int = 0
) -> tuple[int, Sequence[PassedOver]]:
    fetch(db, Collection, collection_id)
    return stretch_of(db, _left_out(collection_id).order_by(PassedOver.path), limit, offset)


def missing(
    db: Transaction, collection_id: int, limit: int, offset: int = 0
) -> tuple[int, Sequence[Image]]:
    fetch(db, Collection, collection_id)
    return stretch_of(db, _missing(collection_id).order_by(Image.path, Image.id), limit, offset)


def missing_ids(db: Transaction, collection_id: int) -> set[int]:
    return set(db.scalars(_missing(collection_id).with_only_columns(Image.id)))


def counts(db: Transaction, collection_id: int) -> dict[str, int]:
    queries: dict[str, sa.Select[Image] | sa.Select[PassedOver]] = {
        "images": listed_images(collection_id),
        "missing": _missing(collection_id),
        "skipped": _skipped(collection_id),
        "unread_clips": _skipped(collection_id).where(PassedOver.reason == video.NEEDS_EXTRA),
        "left_out": _left_out(collection_id),
        "other_files": _passed_over(collection_id).where(PassedOver.reason.is_(None)),
    }
    return {name: count(db, query) for name, query in queries.items()}


def _missing(collection_id: int) -> sa.Select[Image]:
    """Without those that were cleared, or have a stand-in, or whose file is skipped or left out."""
    cleared = sa.select(Collection.cleared_version).where(Collection.id == collection_id)
    return sa.select(Image).where(
        Image.collection_id == collection_id,
        Image.missing,
        ~Image.guest,
        ~Image.left_out,
        identical.STAND_IN.is_(None),
        Image.version > cleared.scalar_subquery(),
        ~_skipped(collection_id).where(PassedOver.path == Image.path).exists(),
    )


def _skipped(collection_id: int) -> sa.Select[PassedOver]:
    return _passed_over(collection_id).where(PassedOver.reason.is_not(None), ~PassedOver.left_out)


def _left_out(collection_id: int) -> sa.Select[PassedOver]:
    return _passed_over(collection_id).where(PassedOver.left_out)


def _passed_over(collection_id: int) -> sa.Select[PassedOver]:
    return sa.select(PassedOver).where(PassedOver.collection_id == collection_id)
