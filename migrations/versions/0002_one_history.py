"""Sessions and attributes become subjects, each with one history of steps and answers."""

import itertools
from collections import defaultdict
from operator import itemgetter
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_JSON = sa.JSON(none_as_null=True)
_OPTIONS = ("name", "learner", "selector", "batch_size", "seed")
_OLD_TABLES = ("labels", "judgements", "constraints", "sessions", "attributes")
Record = dict[str, Any]


def upgrade() -> None:
    db, old = op.get_bind(), sa.MetaData()
    old.reflect(db, only=_OLD_TABLES)
    records = {
        name: [dict(r) for r in db.execute(table.select().order_by(table.c.id)).mappings()]
        for name, table in old.tables.items()
        if name in _OLD_TABLES
    }
    new = _converted(records)
    # The id of something that was removed must still never be given out again.
    for name in ("session", "attribute", "constraint"):
        if last := _last_id(f"{name}s"):
            new["counters"].append({"id": len(new["counters"]) + 1, "name": name, "last": last})
    for table in _create_tables():
        if new[table.name]:
            db.execute(table.insert(), new[table.name])
            _set_last_id(table.name, len(new[table.name]))
    _point_links_at_subjects()
    for name in _OLD_TABLES:
        op.drop_table(name)


def _converted(old: dict[str, list[Record]]) -> dict[str, list[Record]]:
    new = defaultdict[str, list[Record]](list)

    def add(table: str, **values: Any) -> int:
        new[table].append(values | {"id": len(new[table]) + 1})
        return len(new[table])

    def add_step(subject_id: int, action: str, source: Record, **values: Any) -> int:
        values = {"actor": None, "settings": None, "created_at": source["created_at"]} | values
        return add("steps", subject_id=subject_id, action=action, **values)

    constraints = defaultdict(list)
    for constraint in old["constraints"]:
        constraints[constraint.pop("session_id")].append(constraint)
    for kind, answers in (("session", "labels"), ("attribute", "judgements")):
        subject_ids = {}
        for record in old[f"{kind}s"]:
            kept = _some(record, "collection_id", "created_at", "updated_at")
            id = subject_ids[record["id"]] = add("subjects", kind=kind, number=record["id"], **kept)
            if kind == "session":
                settings = _session_settings(record) | {"constraints": constraints[record["id"]]}
            else:
                settings = _attribute_settings(record)
            add_step(id, "create", record, settings=_some(record, *_OPTIONS) | settings)
        # Answers that were given together were stored together, under one number of step.
        steps = itertools.groupby(old[answers], itemgetter(f"{kind}_id", "step"))
        for (number, _), group in steps:
            given = list(group)
            annotators = {answer["annotator"] for answer in given}
            actor = annotators.pop() if len(annotators) == 1 else None
            step_id = add_step(subject_ids[number], "answer", given[0], actor=actor)
            for answer in given:
                values = _label(answer) if kind == "session" else _judgement(answer)
                values |= _some(answer, "annotator", "created_at")
                add("answers", step_id=step_id, withdrawn=False, **values)
    return new


def _some(record: Record, *names: str) -> Record:
    return {name: record[name] for name in names}


def _session_settings(record: Record) -> Record:
    sort = {"attribute_id": record["sort_attribute_id"], "descending": record["sort_descending"]}
    return _some(record, "filters", "fold", "cutoff", "check") | {
        "query": _some(record, "image_ids", "upload_ids", "text", "text_cut"),
        "sort": sort if record["sort_attribute_id"] else None,
    }


def _attribute_settings(record: Record) -> Record:
    hint = {end: record[f"hint_{end}"] for end in ("more", "less", "cut")}
    return {"hint": hint if hint["more"] else None, "session_id": record["session_id"]}


def _label(record: Record) -> Record:
    id, value = record["image_id"], {True: 1, False: -1, None: None}[record["relevant"]]
    return {"left_id": id, "right_id": id, "value": value, "notes": None}


def _judgement(record: Record) -> Record:
    """The value was seen from the lower id. Now it is seen from the picture on the left."""
    left, right, value = record["low_id"], record["high_id"], record["value"]
    if not record["low_on_left"]:
        left, right, value = right, left, value and -value
    notes = {"foreseen": record["foreseen"], "backup": record["set_aside"]}
    notes = {name: note for name, note in notes.items() if note is not None}
    return {"left_id": left, "right_id": right, "value": value, "notes": notes or None}


def _create_tables() -> list[sa.Table]:
    def key(name: str, table: str) -> sa.Column[int]:
        target = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
        return sa.Column(name, _NUMBER, target, nullable=False, index=True)

    def create(name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
        return op.create_table(name, sa.Column("id", _NUMBER, primary_key=True), *parts)

    return [
        create(
            "subjects",
            sa.Column("kind", sa.String(), nullable=False),
            sa.Column("number", _NUMBER, nullable=False),
            key("collection_id", "collections"),
            sa.Column("created_at", sa.DateTime(), nullable=False),
            sa.Column("updated_at", sa.DateTime(), nullable=False),
            sa.UniqueConstraint("kind", "number"),
        ),
        create(
            "steps",
            key("subject_id", "subjects"),
            sa.Column("action", sa.String(), nullable=False),
            sa.Column("actor", sa.String()),
            sa.Column("settings", _JSON),
            sa.Column("target_id", _NUMBER),
            sa.Column("created_at", sa.DateTime(), nullable=False),
        ),
        create(
            "answers",
            key("step_id", "steps"),
            key("left_id", "images"),
            key("right_id", "images"),
            sa.Column("value", _NUMBER),
            sa.Column("annotator", sa.String()),
            sa.Column("withdrawn", sa.Boolean(), nullable=False),
            sa.Column("notes", _JSON),
            sa.Column("created_at", sa.DateTime(), nullable=False),
        ),
        create(
            "counters",
            sa.Column("name", sa.String(), nullable=False),
            sa.Column("last", _NUMBER, nullable=False),
            sa.UniqueConstraint("name"),
        ),
    ]


def _point_links_at_subjects() -> None:
    last = _last_id("links")
    op.add_column("links", sa.Column("subject_id", _NUMBER))
    op.execute(
        "UPDATE links SET subject_id = (SELECT id FROM subjects WHERE "
        "(kind = 'session' AND number = links.session_id) OR "
        "(kind = 'attribute' AND number = links.attribute_id))"
    )
    with op.batch_alter_table("links", table_kwargs={"sqlite_autoincrement": True}) as links:
        for column in ("session_id", "attribute_id"):
            links.drop_index(f"ix_links_{column}")
            links.drop_column(column)
        links.alter_column("subject_id", nullable=False)
        links.create_index("ix_links_subject_id", ["subject_id"])
        links.create_foreign_key(
            "fk_links_subject_id", "subjects", ["subject_id"], ["id"], ondelete="CASCADE"
        )
    if last:
        _set_last_id("links", last)  # SQLite rebuilds the table, and forgets it.


def _last_id(table: str) -> int:
    query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(:table, 'id')::regclass)"
    if op.get_bind().dialect.name == "sqlite":
        query = "SELECT seq FROM sqlite_sequence WHERE name = :table"
    return op.get_bind().scalar(sa.text(query), {"table": table}) or 0


def _set_last_id(table: str, last: int) -> None:
    statement = "SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"
    if op.get_bind().dialect.name == "sqlite":
        statement = "UPDATE sqlite_sequence SET seq = :last WHERE name = :table"
    op.get_bind().execute(sa.text(statement), {"table": table, "last": last})
