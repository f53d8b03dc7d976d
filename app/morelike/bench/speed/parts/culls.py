"""The speed of a cull, and what measuring the focus adds to indexing."""

import statistics
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path

from PIL import Image

from morelike.bench.culls import shoot
from morelike.bench.speed.timing import Comparison, seconds_of
from morelike.bench.speed.workspace import Workspace
from morelike.client import Client
from morelike.encoders.siglip2 import Siglip2
from morelike.indexing.indexer import Indexer
from morelike.indexing.manage import folders
from morelike.indexing.read import one_file
from morelike.media import decoding, shots
from morelike.storage.files import write_whole

_LARGE_FRAMES, _STARTS, _STEPS = 8, 3, 9


def culls(workspace: Workspace) -> list[Comparison]:
    return [*_opening(workspace), _indexing(workspace)]


def _scenes(workspace: Workspace) -> Iterator[Image.Image]:
    for number in count():
        with workspace.files[number % len(workspace.files)].open("rb") as file:
            yield decoding.decode(file, workspace.settings.max_megapixels).picture


def _opening(workspace: Workspace) -> list[Comparison]:
    size, folder = workspace.size(10_000), workspace.settings.data_dir / "shoot"
    workspace.say(f"Making and indexing a shoot of {size:,} frames")
    for frame in islice(shoot.bursts(_scenes(workspace)), size):
        write_whole(folder / frame.name, frame.content, durable=False)
    library = workspace.library("culled")
    Indexer(library, id := folders.add_folder(library, folder, encoder="classic").id).run()

    def begin(server: Client, kind: str, **fields: object) -> str:
        route = f"/{kind}/{server.post(f'/{kind}', {'collection_id': id} | fields)['id']}"
        server.get(f"{route}/batch"), server.get(f"{route}/results?limit=50")
        return route

    def step(server: Client, route: str) -> None:
        frame = server.get(f"{route}/batch")["items"][0]
        said = {"verdict": "keep"} if "cull" in route else {"relevant": frame["id"] % 2 == 0}
        server.post(f"{route}/labels", {"labels": [{"image_id": frame["id"], **said}]})
        server.get(f"{route}/results?limit=50")

    new: dict[str, dict[str, object]] = {
        "culls": {"name": "cull"},
        "sessions": {"query": {"image_ids": [1]}},
    }
    first, later = {kind: list[float]() for kind in new}, {kind: list[float]() for kind in new}
    for kind in [*new] * _STARTS:  # Each has a new server, with nothing in its cache.
        with workspace.serving(library) as (server, _):
            server.get(f"/collections/{id}")
            first[kind].append(seconds_of(partial(begin, server, kind, **new[kind])))
            later[kind].append(
                seconds_of(partial(step, server, begin(server, kind, **new[kind])), _STEPS)
            )
    return [
        Comparison(
            what, statistics.median(times["culls"]), baseline, statistics.median(times["sessions"])
        )
        for what, baseline, times in (
            (f"Opening a cull of {size:,}", "A search's first step", first),
            ("An answer to it", "A search's step", later),
        )
    ]


def _indexing(workspace: Workspace) -> Comparison:
    """The baseline is the same reading, less the time of the second decoding and the measure."""
    encoder, largest = Siglip2(workspace.settings), workspace.settings.max_megapixels
    encoder.load()

    def decode(file: Path, *, measured: bool) -> None:
        with file.open("rb") as opened:
            source = decoding.open_source(opened)
            if measured:
                shots.measure(*decoding.pixels_and_grey(source, largest), source.tags)
            else:
                decoding.pixels_of(source, largest)

    whole, added, sizes = list[float](), list[float](), list[int]()
    for frame in islice(shoot.bursts(_scenes(workspace), large=1), _LARGE_FRAMES):
        write_whole(file := workspace.settings.data_dir / frame.name, frame.content, durable=False)
        whole.append(seconds_of(partial(one_file.read, file, encoder, (), largest), 3))
        measured, plain = (seconds_of(partial(decode, file, measured=m), 3) for m in (True, False))
        added.append(measured - plain)
        sizes.append(len(frame.content))
    mean, facts = statistics.mean(whole), {"MB a file": round(statistics.mean(sizes) / 1e6, 1)}
    what, without = "Reading and encoding a 12-megapixel JPEG", mean - statistics.mean(added)
    return Comparison(what, mean, "Without its focus", without, facts)
