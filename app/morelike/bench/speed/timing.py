"""A comparison with a baseline: how its time and memory are measured, and how it is shown."""

import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from morelike.bench.report import markdown
from morelike.errors import Unavailable

COMMAND = (sys.executable, "-P", "-m", "morelike")
_SECONDS_BETWEEN_LOOKS = 0.05


@dataclass(frozen=True)
class Comparison:
    what: str
    seconds: float
    baseline: str
    baseline_seconds: float
    facts: dict[str, float] = field(default_factory=dict)


def seconds_of(work: Callable[[], object], times: int = 1) -> float:
    """The median."""
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    return statistics.median(taken)


@contextmanager
def watching(process_id: int) -> Iterator[dict[str, float]]:
    """Gives facts that hold, once the block ends, the process's peak memory besides mapped files.

    They stay empty on a system that does not tell.
    """
    status, done, facts = Path(f"/proc/{process_id}/status"), threading.Event(), dict[str, float]()

    def watch() -> None:
        while status.exists() and not done.wait(_SECONDS_BETWEEN_LOOKS):
            if found := re.search(r"RssAnon:\s*(\d+)", status.read_text()):
                facts["peak MB"] = max(facts.get("peak MB", 0), round(int(found[1]) * 1.024e-3))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield facts
    finally:
        done.set()
        watcher.join()


def run(*command: object, env: dict[str, str]) -> None:
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, env=env)
    if done.returncode:
        raise Unavailable(f"A timed command failed: {done.stderr.strip()[-300:]}")


def as_table(comparisons: Sequence[Comparison]) -> str:
    rows = [["What", "Time", "Baseline", "Its time", "Ratio", "Also"]]
    for each in comparisons:
        share = each.seconds / each.baseline_seconds
        ratio = f"{1 / share:.2f}× as fast" if share < 1 else f"{share:.2f}× its time"
        facts = "; ".join(f"{name} {round(value, 4):,}" for name, value in each.facts.items())
        times = [
            f"{s:.1f} s" if s >= 10 else f"{1000 * s:.0f} ms"
            for s in (each.seconds, each.baseline_seconds)
        ]
        rows.append([each.what, times[0], each.baseline, times[1], ratio, facts])
    return markdown(rows)
