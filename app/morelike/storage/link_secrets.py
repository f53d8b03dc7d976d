"""Keeps a link's secret in a form that the database alone does not give away.

The database holds the secret's digest, by which a link is found, and the secret encrypted with a
key that lies in the data folder, so that the owner can be shown the link again.
"""

import base64
import hashlib
import secrets
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from morelike.storage.files import write_whole

KEY_FILE = "link-key"


def new_secret() -> str:
    return secrets.token_urlsafe(24)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def encrypt(folder: Path, secret: str) -> str:
    """Call it in a write transaction, so that two processes cannot each make a key."""
    if not (folder / KEY_FILE).exists():
        write_whole(folder / KEY_FILE, secrets.token_bytes(32), private=True)
    return _cipher(folder).encrypt(secret.encode()).decode()


def decrypt(folder: Path, encrypted: str) -> str | None:
    """None if the folder no longer has the key that encrypted it."""
    try:
        return _cipher(folder).decrypt(encrypted).decode()
    except (FileNotFoundError, InvalidToken):
        return None


def copy_key(source: Path, target: Path) -> None:
    """A folder in which no link has been made has no key, and needs none."""
    if (source / KEY_FILE).exists():
        write_whole(target / KEY_FILE, (source / KEY_FILE).read_bytes(), private=True)


def _cipher(folder: Path) -> Fernet:
    return Fernet(base64.urlsafe_b64encode((folder / KEY_FILE).read_bytes()))
