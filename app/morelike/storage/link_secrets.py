"""Keeps a link's secret in a form that the database alone does not give away.

The database holds the secret's digest, by which a link is found, and the secret encrypted with a
key that lies in the data folder, so that the owner can be shown the link again.
"""

import hashlib
import hmac
import secrets
from pathlib import Path

from morelike.storage.files import write_whole

_KEY_FILE = "link-key"


def new_secret() -> str:
    """32 characters, which is as many as `_masked` can hide."""
    return secrets.token_urlsafe(24)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def seal(folder: Path, secret: str) -> str:
    """Call it in a write transaction, so that two processes cannot each make a key."""
    if (key := _key_in(folder)) is None:
        write_whole(folder / _KEY_FILE, key := secrets.token_bytes(32), private=True)
    return _masked(secret.encode(), key, digest_of(secret)).hex()


def unseal(folder: Path, sealed: str, digest: str) -> str | None:
    """None if the folder no longer has the key that sealed it."""
    if (key := _key_in(folder)) is None:
        return None
    secret = _masked(bytes.fromhex(sealed), key, digest).decode(errors="replace")
    return secret if digest_of(secret) == digest else None


def copy_key(source: Path, target: Path) -> None:
    """A folder in which no link has been made has no key, and needs none."""
    if (key := _key_in(source)) is not None:
        write_whole(target / _KEY_FILE, key, private=True)


def _key_in(folder: Path) -> bytes | None:
    return (folder / _KEY_FILE).read_bytes() if (folder / _KEY_FILE).exists() else None


def _masked(content: bytes, key: bytes, digest: str) -> bytes:
    """Exclusive or with HMAC-SHA-256 of the digest, so that each secret has a mask of its own."""
    mask = hmac.digest(key, digest.encode(), "sha256")
    return bytes(a ^ b for a, b in zip(content, mask, strict=True))
