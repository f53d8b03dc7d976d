"""The most memory that a process holds besides mapped files, where the system tells."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SECONDS_BETWEEN_LOOKS = 0.05


@contextmanager
def watching(process_id: int) -> Iterator[dict[str, float]]:
    """Gives a comparison's facts, which are whole when the block ends."""
    status, done, facts = Path(f"/proc/{process_id}/status"), threading.Event(), dict[str, float]()

    def watch() -> None:
        while status.exists() and not done.wait(SECONDS_BETWEEN_LOOKS):
            if found := re.search(r"RssAnon:\s*(\d+)", status.read_text()):
                facts["peak MB"] = max(facts.get("peak MB", 0), round(int(found[1]) * 1.024e-3))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield facts
    finally:
        done.set()
        watcher.join()
