"""Every subject and link has a selection, which outlasts its source. Splits keep their sides."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_STEPS = sa.table(
    "steps",
    *map(sa.column, ("id", "subject_id", "action", "target_id")),
    sa.column("settings", sa.JSON(none_as_null=True)),
)
_LINKS = sa.table("links", sa.column("subject_id"), sa.column("selection", sa.JSON))
_ALBUMS = sa.table(
    "albums",
    *map(sa.column, ("id", "collection_id", "name")),
    sa.column("image_ids", sa.LargeBinary),
    sa.column("removed", sa.Boolean),
    *(sa.column(name, sa.DateTime) for name in ("created_at", "updated_at")),
)
_ANSWERED_BETWEEN = sa.text(
    "SELECT left_id, right_id FROM answers JOIN steps ON steps.id = step_id "
    "WHERE subject_id = :id AND step_id > :first AND step_id < :last"
)
_PICTURES_MET = sa.text(
    "SELECT left_id, right_id FROM answers JOIN steps ON steps.id = step_id WHERE subject_id = :id "
    "UNION SELECT left_id, right_id FROM questions JOIN links ON links.id = link_id "
    "WHERE subject_id = :id"
)


def upgrade() -> None:
    collection = sa.ForeignKey("collections.id", ondelete="CASCADE")
    op.create_table(
        "kept_lists",
        sa.Column("id", _NUMBER, primary_key=True),
        sa.Column("collection_id", _NUMBER, collection, nullable=False, index=True),
        sa.Column("source", sa.String(), nullable=False, unique=True),
        sa.Column("image_ids", sa.LargeBinary(), nullable=False),
    )
    op.add_column("links", sa.Column("selection", sa.JSON(), nullable=False, server_default="{}"))
    _confine_links(op.get_bind())
    _rename_settings(op.get_bind())
    op.drop_column("albums", "version")
    op.add_column(
        "albums", sa.Column("removed", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    _restore_removed_albums(op.get_bind())
    op.create_index(None, "images", ["collection_id", "content_hash"])
    op.create_index(None, "images", ["collection_id", "companion_of"])
    op.create_table(
        "split_sides",
        sa.Column("id", _NUMBER, primary_key=True),
        sa.Column(
            "subject_id",
            _NUMBER,
            sa.ForeignKey("subjects.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column("split", sa.String(), nullable=False),
        sa.Column("sides", sa.LargeBinary(), nullable=False),
    )
    op.add_column("collections", sa.Column("unused_regions_store", sa.String()))
    # Files whose folder was away as they were read. Forgetting them makes the watcher look again.
    op.execute("DELETE FROM passed_over WHERE reason LIKE 'The file cannot be read (No such file%'")


def _confine_links(db: sa.Connection) -> None:
    """Each to what its subject works on now. A scale's search is stood in for by its filters."""
    subjects = db.execute(sa.text("SELECT id, kind, number, collection_id FROM subjects")).all()
    settings = _present_settings(db)
    searches = {each.number: settings[each.id] for each in subjects if each.kind == "session"}
    for subject in subjects:
        own, source = settings[subject.id], None
        filters = own.get("filters") or {"album_id": own.get("album_id")}
        if own.get("session_id") in searches:
            filters = searches[own["session_id"]].get("filters") or {}
            if album_id := own.get("album_id"):  # Filters name one album, so this becomes a list.
                held = db.scalar(sa.select(_ALBUMS.c.image_ids).where(_ALBUMS.c.id == album_id))
                source = np.frombuffer(held or b"", "<i8").tolist()
        elif own.get("session_id"):  # The search is gone, and nothing says what it held.
            met = db.execute(_PICTURES_MET, {"id": subject.id})
            source = sorted({id for pair in met for id in pair})
        selection = {"collection_id": subject.collection_id, "source": source, "filters": filters}
        db.execute(
            _LINKS.update().where(_LINKS.c.subject_id == subject.id).values(selection=selection)
        )


def _rename_settings(db: sa.Connection) -> None:
    """`album_id` becomes one of the `filters`, and `session_id` the `source`."""
    searches = set(db.scalars(sa.text("SELECT number FROM subjects WHERE kind = 'session'")))
    for step in db.execute(_STEPS.select().where(_STEPS.c.settings.is_not(None))).all():
        if not (settings := dict(step.settings)).keys() & {"album_id", "session_id"}:
            continue
        if step.action == "create" and "hint" in settings:  # A scale. Its default has been 0.
            settings.setdefault("variety", 0.0)
        if "album_id" in settings:
            settings["filters"] = {"album_id": settings.pop("album_id")}
        # A scale whose search was removed has worked on the whole collection since.
        if (search := settings.pop("session_id", None)) in searches:
            settings["source"] = {"kind": "session", "id": search, "scope": "best results"}
        db.execute(_STEPS.update().where(_STEPS.c.id == step.id).values(settings=settings))


def _restore_removed_albums(db: sa.Connection) -> None:
    """An undo can return to one. All that is known of it are the pictures answered within it."""
    known = set(db.scalars(sa.select(_ALBUMS.c.id)))
    subjects = db.execute(sa.text("SELECT id, collection_id FROM subjects"))
    collections = {each.id: each.collection_id for each in subjects}
    found: dict[tuple[int, int], set[int]] = defaultdict(set)
    next_change: dict[int, int] = {}
    with_settings = _STEPS.select().where(_STEPS.c.settings.is_not(None))
    for step in db.execute(with_settings.order_by(_STEPS.c.id.desc())).all():
        if "filters" not in step.settings:
            continue
        if (album_id := step.settings["filters"].get("album_id")) and album_id not in known:
            span = {"first": step.id, "last": next_change.get(step.subject_id, 2**62)}
            pairs = db.execute(_ANSWERED_BETWEEN, {"id": step.subject_id, **span})
            found[album_id, collections[step.subject_id]] |= {id for pair in pairs for id in pair}
        next_change[step.subject_id] = step.id
    times = dict.fromkeys(["created_at", "updated_at"], datetime.now(UTC).replace(tzinfo=None))
    for (id, collection_id), ids in found.items():
        held = np.array(sorted(ids), "<i8").tobytes()
        own = {"id": id, "collection_id": collection_id, "name": f"Album {id}", "image_ids": held}
        db.execute(_ALBUMS.insert().values(**own, **times, removed=True))


def _present_settings(db: sa.Connection) -> dict[int, dict[str, Any]]:
    """By the subject's id. Only the owner changes settings, so only the owner's undos count."""
    wanted = _STEPS.c.settings.is_not(None) | _STEPS.c.target_id.is_not(None)
    steps = db.execute(_STEPS.select().where(wanted).order_by(_STEPS.c.id)).all()
    redone = {step.target_id for step in steps if step.action == "redo"}
    undone = {step.target_id for step in steps if step.action == "undo" and step.id not in redone}
    found: dict[int, dict[str, Any]] = defaultdict(dict)
    for step in steps:
        if step.id not in undone:
            found[step.subject_id] |= step.settings or {}
    return found
