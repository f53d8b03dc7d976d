"""Phones' RAW files find their JPEGs, and 10 to 14 bits in a 16-bit file are no longer dark."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    # A scan looks for pairs only if it has found something to do.
    op.execute(
        "UPDATE images SET stale = 'tags' "
        "WHERE media_type = 'image/x-dcraw' AND companion_of IS NULL AND stale IS NULL"
    )
    # Imported vectors stay, so only new thumbnails are needed.
    for change, which in (("stale = 'depth'", "NOT imported"), ("corrected = true", "imported")):
        op.execute(
            f"UPDATE images SET {change} WHERE media_type IN ('image/tiff', 'image/png') "
            "AND (stale IS NULL OR stale = 'tags') "
            f"AND collection_id IN (SELECT id FROM collections WHERE {which})"
        )
