"""Links' secrets are encrypted with Fernet, and what earlier releases prepared is corrected."""

import hmac
import io
import json
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from alembic import context, op

from morelike.storage import link_secrets
from morelike.storage.files import write_whole

revision = "0010"
down_revision = "0009"

_FIRST_SHAPES = {"session": "labels", "attribute": "pairs", "classifier": "classes"}
_THRESHOLDS = {"siglip2": 0.94, "classic": 0.98, "gist": 0.95, "pixels": 0.95}
_OTHERS_THRESHOLD = 0.96


def upgrade() -> None:
    db, folder = op.get_bind(), context.config.attributes["folder"]
    _encrypt_links(db, folder)
    for kind, shape in _FIRST_SHAPES.items():
        op.execute(
            f"UPDATE links SET asks = '{shape}' WHERE asks IS NULL "
            f"AND subject_id IN (SELECT id FROM subjects WHERE kind = '{kind}')"
        )
    prepared = "SELECT id, generation, encoder FROM collections WHERE generation IS NOT NULL"
    for id, generation, encoder in db.execute(sa.text(prepared)).all():
        # A generation that cannot be read is prepared again in any case.
        with suppress(FileNotFoundError, ValueError, EOFError):
            threshold = _THRESHOLDS.get(encoder, _OTHERS_THRESHOLD)
            home = folder / "collections" / str(id) / generation
            _tighten_twins(home, threshold)
            if len(np.load(home / "mean.npy")) < 4:  # Such vectors are now prepared differently.
                op.execute(f"UPDATE collections SET state = 'preparing' WHERE id = {id}")


def _encrypt_links(db: sa.Connection, folder: Path) -> None:
    """Each secret was stored in hex, in exclusive or with the HMAC of its digest."""
    if not (key_file := folder / link_secrets.KEY_FILE).exists():
        return  # The links work all the same, by their digests.
    for id, digest, stored in db.execute(sa.text("SELECT id, digest, sealed FROM links")).all():
        if not re.fullmatch("[0-9a-f]{64}", stored):
            continue
        mask = hmac.digest(key_file.read_bytes(), digest.encode(), "sha256")
        content = bytes(a ^ b for a, b in zip(bytes.fromhex(stored), mask, strict=True))
        if link_secrets.digest_of(secret := content.decode(errors="replace")) == digest:
            db.execute(
                sa.text("UPDATE links SET sealed = :encrypted WHERE id = :id"),
                {"encrypted": link_secrets.encrypt(folder, secret), "id": id},
            )


def _tighten_twins(generation: Path, threshold: float) -> None:
    """The first release took pictures for near-duplicates that were only alike."""
    if json.loads((generation / "summary.json").read_bytes()).get("twin_threshold") == threshold:
        return
    twins, unit = np.load(generation / "twins.npy"), np.load(generation / "unit.npy", mmap_mode="r")
    for point in np.flatnonzero(twins != np.arange(len(twins))):
        if unit[point] @ unit[twins[point]] < threshold:
            twins[point] = point
    np.save(content := io.BytesIO(), twins)
    write_whole(generation / "twins.npy", content.getvalue())
