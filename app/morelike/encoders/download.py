"""Downloads a file of the Hugging Face hub into the hub's own cache.

The hub's client throws an interrupted download away, and cannot be cancelled, so this streams the
file through that client's session, with its address, token and proxy settings.
"""

import queue
import threading
import urllib.request
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

import huggingface_hub as hub
from filelock import FileLock, Timeout
from huggingface_hub import constants, errors
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from morelike.storage.files import flush

_TICK_SECONDS = 0.2
_PIECES_AHEAD = 64
_PARTIAL_CONTENT, _PAST_THE_END = 206, 416

# Called often, even while no byte comes, with the bytes so far and their total (0 if unknown).
# What it raises cancels the download, and the next one carries on from there.
Tick = Callable[[int, int], None]
# First where in the file the reply starts and how long the file is, and then the reply's bytes.
_Piece = tuple[int, int] | bytes


class DownloadFailed(Exception):
    """The message names the cause."""


def download(repository: str, revision: str, name: str, tick: Tick) -> Path:
    cache = Path(constants.HF_HUB_CACHE) / f"models--{repository.replace('/', '--')}"
    target = cache / "snapshots" / revision / name
    url = hub.hf_hub_url(repository, name, revision=revision)
    part = cache / "blobs" / f"{revision}-{name}.incomplete"
    for folder in (target.parent, part.parent):
        folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(part.with_suffix(".lock"))
    while not lock.is_locked:  # Another collection or process may be fetching the same file.
        tick(0, 0)
        with suppress(Timeout):
            lock.acquire(timeout=_TICK_SECONDS)
    try:
        if not target.is_file():
            with part.open("ab") as file:
                _complete(file, url, tick)
            flush(part)
            part.replace(target)
    finally:
        lock.release()
    return target


def _complete(file: BinaryIO, url: str, tick: Tick) -> None:
    """A broken connection is opened again, as long as each try gets further than the last."""
    while True:
        before, total = file.tell(), 0
        try:
            with closing(_in_a_thread(_pieces(url, before))) as pieces:
                for piece in pieces:
                    if isinstance(piece, tuple):
                        start, total = piece
                        file.truncate(file.seek(start))
                    elif piece:
                        file.write(piece)
                    tick(file.tell() if total else 0, total)
            return
        except DownloadFailed:
            if file.tell() <= before:
                raise


def _pieces(url: str, start: int) -> Generator[_Piece, None, None]:
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    with hub.get_session().stream("GET", url, headers=headers, timeout=timeout) as reply:
        if start and reply.status_code == _PAST_THE_END:
            return  # The file was whole already.
        if not reply.is_success:
            raise DownloadFailed(f"the reply was {reply.status_code} {reply.reason_phrase}")
        start = start if reply.status_code == _PARTIAL_CONTENT else 0
        length = int(reply.headers.get("Content-Length", 0))
        yield start, length and start + length
        yield from reply.iter_bytes()


def _in_a_thread(source: Generator[_Piece, None, None]) -> Generator[_Piece, None, None]:
    """Yield its pieces, and an empty one whenever none has come for a moment."""
    pieces = queue.Queue[_Piece | Exception | None](_PIECES_AHEAD)
    abandoned = threading.Event()

    def hand_over(piece: _Piece | Exception | None) -> bool:
        while not abandoned.is_set():
            with suppress(queue.Full):
                pieces.put(piece, timeout=_TICK_SECONDS)
                return True
        return False

    def fetch() -> None:
        try:
            with closing(source):
                all(map(hand_over, source))
            hand_over(None)
        except Exception as error:  # The HTTP client raises many types.
            hand_over(error)

    threading.Thread(target=fetch, daemon=True).start()
    try:
        while True:
            try:
                piece = pieces.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                piece = b""
            if piece is None:
                return
            if isinstance(piece, Exception):
                raise DownloadFailed(_cause(piece)) from piece
            yield piece
    finally:
        abandoned.set()


def _cause(error: Exception) -> str:
    """A proxy's address is never quoted, since it may hold a password."""
    if isinstance(error, DownloadFailed):
        return str(error)
    if isinstance(error, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE forbids it"
    proxies = {kind: url for kind, url in urllib.request.getproxies().items() if kind != "no"}
    socks = [f"{kind.upper()}_PROXY" for kind, url in proxies.items() if url.startswith("socks")]
    if socks and isinstance(error, ImportError | ValueError):
        return (
            f"{socks[0]} names a SOCKS proxy, which works only as socks5:// or socks5h://, and "
            "only after “pip install socksio”"
        )
    return type(error).__name__ + (", with a proxy set" if proxies else "")
