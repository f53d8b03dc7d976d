"""Collections, sessions, attributes, their answers, and answer links."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "pairing",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("mark", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pairing")),
    )
    op.create_table(
        "collections",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("folder", sa.String(), nullable=True),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("encoder", sa.String(), nullable=True),
        sa.Column("encoder_revision", sa.String(), nullable=True),
        sa.Column("excludes", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("store", sa.String(), nullable=False),
        sa.Column("rows", _NUMBER, nullable=False),
        sa.Column("generation", sa.String(), nullable=True),
        sa.Column("version", _NUMBER, nullable=False),
        sa.Column("prepared_version", _NUMBER, nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("requested_at", sa.DateTime(), nullable=False),
        sa.Column("failure", sa.String(), nullable=True),
        sa.Column("activity", sa.String(), nullable=True),
        sa.Column("done", _NUMBER, nullable=False),
        sa.Column("to_do", _NUMBER, nullable=False),
        sa.Column("seconds_left", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_collections")),
        sa.UniqueConstraint("name", name=op.f("uq_collections_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "uploads",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("content_hash", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_uploads")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "attributes",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("session_id", _NUMBER, nullable=True),
        sa.Column("hint_more", sa.String(), nullable=True),
        sa.Column("hint_less", sa.String(), nullable=True),
        sa.Column("hint_cut", sa.Boolean(), nullable=False),
        sa.Column("collection_id", _NUMBER, nullable=False),
        sa.Column("name", sa.String(), nullable=True),
        sa.Column("learner", sa.String(), nullable=False),
        sa.Column("selector", sa.String(), nullable=False),
        sa.Column("batch_size", _NUMBER, nullable=False),
        sa.Column("seed", _NUMBER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"],
            ["collections.id"],
            name=op.f("fk_attributes_collection_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_attributes")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_attributes_collection_id"), "attributes", ["collection_id"], unique=False
    )
    op.create_index(op.f("ix_attributes_session_id"), "attributes", ["session_id"], unique=False)
    op.create_table(
        "images",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("collection_id", _NUMBER, nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("missing", sa.Boolean(), nullable=False),
        sa.Column("guest", sa.Boolean(), nullable=False),
        sa.Column("version", _NUMBER, nullable=False),
        sa.Column("companion_of", _NUMBER, nullable=True),
        sa.Column("row", _NUMBER, nullable=True),
        sa.Column("fingerprint", _NUMBER, nullable=True),
        sa.Column("content_hash", sa.String(), nullable=True),
        sa.Column("size", _NUMBER, nullable=True),
        sa.Column("mtime_ns", _NUMBER, nullable=True),
        sa.Column("width", _NUMBER, nullable=True),
        sa.Column("height", _NUMBER, nullable=True),
        sa.Column("media_type", sa.String(), nullable=True),
        sa.Column("taken_at", sa.DateTime(), nullable=True),
        sa.Column("camera", sa.String(), nullable=True),
        sa.Column("details", sa.JSON(none_as_null=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["collection_id"],
            ["collections.id"],
            name=op.f("fk_images_collection_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_images")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_images_collection_id_fingerprint"),
        "images",
        ["collection_id", "fingerprint"],
        unique=False,
    )
    op.create_index(
        op.f("ix_images_collection_id_missing_id_row"),
        "images",
        ["collection_id", "missing", "id", "row"],
        unique=False,
    )
    op.create_index(
        op.f("ix_images_collection_id_path"), "images", ["collection_id", "path"], unique=False
    )
    op.create_index(
        op.f("ix_images_collection_id_version"),
        "images",
        ["collection_id", "version"],
        unique=False,
    )
    op.create_table(
        "passed_over",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("collection_id", _NUMBER, nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("size", _NUMBER, nullable=True),
        sa.Column("mtime_ns", _NUMBER, nullable=True),
        sa.Column("reason", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["collection_id"],
            ["collections.id"],
            name=op.f("fk_passed_over_collection_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_passed_over")),
        sa.UniqueConstraint(
            "collection_id", "path", name=op.f("uq_passed_over_collection_id_path")
        ),
    )
    op.create_table(
        "guests",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("collection_id", _NUMBER, nullable=False),
        sa.Column("image_id", _NUMBER, nullable=False),
        sa.Column("encoding", sa.String(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"],
            ["collections.id"],
            name=op.f("fk_guests_collection_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["image_id"], ["images.id"], name=op.f("fk_guests_image_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_guests")),
    )
    op.create_index(op.f("ix_guests_collection_id"), "guests", ["collection_id"], unique=False)
    op.create_index(op.f("ix_guests_image_id"), "guests", ["image_id"], unique=False)
    op.create_table(
        "judgements",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("attribute_id", _NUMBER, nullable=False),
        sa.Column("low_id", _NUMBER, nullable=False),
        sa.Column("high_id", _NUMBER, nullable=False),
        sa.Column("low_on_left", sa.Boolean(), nullable=False),
        sa.Column("value", _NUMBER, nullable=True),
        sa.Column("foreseen", sa.Boolean(), nullable=True),
        sa.Column("set_aside", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("annotator", sa.String(), nullable=True),
        sa.Column("step", _NUMBER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attribute_id"],
            ["attributes.id"],
            name=op.f("fk_judgements_attribute_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["high_id"], ["images.id"], name=op.f("fk_judgements_high_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["low_id"], ["images.id"], name=op.f("fk_judgements_low_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_judgements")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_judgements_attribute_id"), "judgements", ["attribute_id"], unique=False
    )
    op.create_index(op.f("ix_judgements_high_id"), "judgements", ["high_id"], unique=False)
    op.create_index(op.f("ix_judgements_low_id"), "judgements", ["low_id"], unique=False)
    op.create_table(
        "sessions",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("image_ids", sa.JSON(), nullable=False),
        sa.Column("upload_ids", sa.JSON(), nullable=False),
        sa.Column("text", sa.String(), nullable=True),
        sa.Column("text_cut", sa.Boolean(), nullable=False),
        sa.Column("sort_attribute_id", _NUMBER, nullable=True),
        sa.Column("sort_descending", sa.Boolean(), nullable=False),
        sa.Column("filters", sa.JSON(), nullable=False),
        sa.Column("fold", sa.Boolean(), nullable=False),
        sa.Column("cutoff", _NUMBER, nullable=True),
        sa.Column("check", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("collection_id", _NUMBER, nullable=False),
        sa.Column("name", sa.String(), nullable=True),
        sa.Column("learner", sa.String(), nullable=False),
        sa.Column("selector", sa.String(), nullable=False),
        sa.Column("batch_size", _NUMBER, nullable=False),
        sa.Column("seed", _NUMBER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("updated_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id"],
            ["collections.id"],
            name=op.f("fk_sessions_collection_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["sort_attribute_id"],
            ["attributes.id"],
            name=op.f("fk_sessions_sort_attribute_id"),
            ondelete="SET NULL",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sessions")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_sessions_collection_id"), "sessions", ["collection_id"], unique=False)
    op.create_table(
        "constraints",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("session_id", _NUMBER, nullable=False),
        sa.Column("attribute_id", _NUMBER, nullable=False),
        sa.Column("image_id", _NUMBER, nullable=False),
        sa.Column("relation", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attribute_id"],
            ["attributes.id"],
            name=op.f("fk_constraints_attribute_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["image_id"], ["images.id"], name=op.f("fk_constraints_image_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["session_id"],
            ["sessions.id"],
            name=op.f("fk_constraints_session_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_constraints")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_constraints_attribute_id"), "constraints", ["attribute_id"], unique=False
    )
    op.create_index(op.f("ix_constraints_image_id"), "constraints", ["image_id"], unique=False)
    op.create_index(op.f("ix_constraints_session_id"), "constraints", ["session_id"], unique=False)
    op.create_table(
        "labels",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("session_id", _NUMBER, nullable=False),
        sa.Column("image_id", _NUMBER, nullable=False),
        sa.Column("relevant", sa.Boolean(), nullable=True),
        sa.Column("annotator", sa.String(), nullable=True),
        sa.Column("step", _NUMBER, nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["image_id"], ["images.id"], name=op.f("fk_labels_image_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], name=op.f("fk_labels_session_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_labels")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_labels_image_id"), "labels", ["image_id"], unique=False)
    op.create_index(op.f("ix_labels_session_id"), "labels", ["session_id"], unique=False)
    op.create_table(
        "links",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("session_id", _NUMBER, nullable=True),
        sa.Column("attribute_id", _NUMBER, nullable=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("instructions", sa.String(), nullable=False),
        sa.Column("questions", _NUMBER, nullable=False),
        sa.Column("overlap", sa.Double(), nullable=False),
        sa.Column("secret", sa.String(), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attribute_id"],
            ["attributes.id"],
            name=op.f("fk_links_attribute_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["session_id"], ["sessions.id"], name=op.f("fk_links_session_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_links")),
        sa.UniqueConstraint("secret", name=op.f("uq_links_secret")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_links_attribute_id"), "links", ["attribute_id"], unique=False)
    op.create_index(op.f("ix_links_session_id"), "links", ["session_id"], unique=False)
    op.create_table(
        "questions",
        sa.Column("id", _NUMBER, nullable=False),
        sa.Column("link_id", _NUMBER, nullable=False),
        sa.Column("number", _NUMBER, nullable=False),
        sa.Column("left_id", _NUMBER, nullable=False),
        sa.Column("right_id", _NUMBER, nullable=False),
        sa.ForeignKeyConstraint(
            ["left_id"], ["images.id"], name=op.f("fk_questions_left_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["link_id"], ["links.id"], name=op.f("fk_questions_link_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["right_id"], ["images.id"], name=op.f("fk_questions_right_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_questions")),
        sa.UniqueConstraint("link_id", "number", name=op.f("uq_questions_link_id_number")),
    )
    op.create_index(op.f("ix_questions_left_id"), "questions", ["left_id"], unique=False)
    op.create_index(op.f("ix_questions_right_id"), "questions", ["right_id"], unique=False)
