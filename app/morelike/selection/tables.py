"""What is left of a source that has been removed."""

from sqlalchemy.orm import Mapped, mapped_column

from morelike.library.tables import collection_key
from morelike.storage.database import Table


class KeptList(Table):
    """The pictures that a subject listed when it was removed, for those who work on them."""

    __tablename__ = "kept_lists"

    collection_id: Mapped[int] = mapped_column(collection_key(), index=True)
    source: Mapped[str] = mapped_column(unique=True)  # As JSON.
    image_ids: Mapped[bytes]  # Little-endian int64.
