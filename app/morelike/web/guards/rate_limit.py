"""Limits how fast one address can try tokens. Each server process counts for itself."""

import hashlib
import hmac
import ipaddress
import threading
from time import monotonic

from cachetools import TTLCache

from morelike.errors import UserError

MOST_GUESSES = 10
SECONDS = 60
UNGUESSABLE_LENGTH = 32  # That of the token which morelike makes.
_MOST_ADDRESSES = 10_000


class TooManyGuesses(UserError):
    status, code = 429, "too_many_guesses"


class Guesses:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # The digests of each address's wrong tokens. A script that repeats an outdated token
        # learns nothing by that, so it counts once.
        self._wrong = TTLCache[str, set[bytes]](_MOST_ADDRESSES, SECONDS, monotonic)

    def is_right(self, address: str, given: bytes, token: str) -> bool:
        """Past the limit it refuses the right token too, or the guesser could simply go on.

        A token that is too long to be guessed needs no such protection. It is always let in, so
        that those who share an address behind a proxy cannot lock each other out.
        """
        is_right = hmac.compare_digest(given, token.encode())
        if is_right and len(token) >= UNGUESSABLE_LENGTH:
            return True
        with self._lock:
            wrong = self._wrong.get(sender := _sender(address), set())
            if len(wrong) >= MOST_GUESSES:
                raise TooManyGuesses(
                    f"{MOST_GUESSES} wrong tokens have come from your address. Wait {SECONDS} "
                    "seconds, then try again."
                )
            if not is_right:
                self._wrong.setdefault(sender, wrong).add(hashlib.sha256(given).digest())
        return is_right


def _sender(address: str) -> str:
    """With IPv6, one machine can choose among all the addresses of its /64 network."""
    if ":" not in address:
        return address
    parsed = ipaddress.IPv6Address(address)
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
