"""The table of each picture's side in an earlier split."""

from sqlalchemy.orm import Mapped, mapped_column

from morelike.storage.database import Table
from morelike.teaching.tables import subject_key


class SplitSides(Table):
    """The sides that pictures have been exported on, in one of a subject's splits."""

    __tablename__ = "split_sides"

    subject_id: Mapped[int] = mapped_column(subject_key(), index=True)
    split: Mapped[str]  # Its shares and its seed as JSON, or "given".
    sides: Mapped[bytes]  # Pairs of little-endian int64: an image's id, and its part's index.
