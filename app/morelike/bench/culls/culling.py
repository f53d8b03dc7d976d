"""morelike bench cull"""

import hashlib
import importlib.util
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from PIL import Image

from morelike.bench import data
from morelike.bench.culls import shoot
from morelike.bench.report import Output, markdown
from morelike.errors import UserError
from morelike.indexing.manage import folders
from morelike.indexing.scan.files import scan
from morelike.kinds.culls.cull import Cull
from morelike.kinds.culls.culling import Judged
from morelike.kinds.registry import opened, reading
from morelike.media import decoding
from morelike.media.formats import has_picture_suffix
from morelike.names import unescape
from morelike.settings import Settings
from morelike.storage.files import write_whole
from morelike.teaching import editing

_SCENE_SIDE = 1000
_ORIGINAL, _IDENTICAL = "original", "identical"
Truth = Mapping[str, tuple[int, str]]  # By file name: its burst or its original, and its kind.
Row = tuple[str, int, int, int | None]  # What, how many, of how many, and the peer's count.


@dataclass(frozen=True)
class Culling:
    bursts: int
    large: float
    originals: int
    seed: int
    encoder: str | None

    def run(self, folder: Path, settings: Settings, index: data.Index) -> Output:
        root = folders.existing_folder(folder)
        paths = [f.path for f in scan(root, [], settings).files if has_picture_suffix(Path(f.path))]
        if not paths:
            raise UserError(f"{folder} holds no picture. Name a folder of photographs.")
        files = [
            root / unescape(path) for path in np.random.default_rng(self.seed).permutation(paths)
        ]

        def scenes(count: int) -> Iterator[Image.Image]:
            for file in files[:count]:
                with file.open("rb") as opened_file:
                    yield decoding.decode(opened_file, settings.max_megapixels, _SCENE_SIDE).picture

        def made(name: str, frames: Iterable[shoot.Frame], *recipe: object) -> tuple[Path, Truth]:
            digest = hashlib.sha256(repr((root, paths, self.seed, recipe)).encode()).hexdigest()
            return _written(settings.data_dir / "bench" / f"{name}-{digest[:16]}", frames)

        rows: list[Row] = []
        if self.bursts:
            frames = shoot.bursts(scenes(self.bursts), self.seed, large=self.large)
            place, truth = made("shoot", frames, self.bursts, self.large)
            rows += _of_bursts(
                place, truth, _culled(settings, place, self.encoder, "bursts", index)
            )
        if self.originals:
            place, truth = made("copies", _copies(scenes(self.originals)), self.originals)
            # Copies are found by their thumbnails, so the quickest encoder will do.
            rows += _of_copies(place, truth, _culled(settings, place, "classic", "copies", index))
        return _output(f"Culling made pictures of {'/'.join(root.parts[-2:])}", asdict(self), rows)


def _copies(originals: Iterable[Image.Image]) -> Iterator[shoot.Frame]:
    for number, picture in enumerate(originals):
        same = dict.fromkeys([_ORIGINAL, _IDENTICAL], shoot.as_jpeg(picture, 95))
        for kind, content in (
            same | {k: make(picture) for k, make in shoot.COPIES.items()}
        ).items():
            yield shoot.Frame(f"{number} {kind}.jpg", content, number, kind)


def _written(place: Path, frames: Iterable[shoot.Frame]) -> tuple[Path, Truth]:
    """The files stay, so that they are made and encoded only once."""
    if not (file := place.with_suffix(".json")).exists():
        truth = {}
        for frame in frames:
            write_whole(place / frame.name, frame.content, durable=False)
            truth[frame.name] = frame.burst, frame.fault
        write_whole(file, json.dumps(truth).encode())
    return place, json.loads(file.read_bytes())


def _culled(
    settings: Settings, place: Path, encoder: str | None, stacks: str, index: data.Index
) -> dict[str, Judged]:
    library, collection = data.encoded(settings, data.Source(place, encoder=encoder), index)
    with reading(library) as snapshot:
        id = editing.create(snapshot, Cull, collection.id, {"name": "test", "stacks": stacks}).id
    with opened(library, Cull, id) as cull:
        ids = list(cull.pictures_of(cull.part("all")).ids)
        found = dict(
            zip((each.path for each in cull.images(ids)), cull.fit.judged(ids), strict=True)
        )
        editing.remove(cull)
    return found


def _grouped(names: Iterable[str], key: Callable[[str], int]) -> dict[int, set[str]]:
    groups = defaultdict(set)
    for name in names:
        groups[key(name)].add(name)
    return groups


def _of_bursts(place: Path, truth: Truth, found: Mapping[str, Judged]) -> list[Row]:
    bursts = _grouped(truth, lambda name: truth[name][0]).values()
    stacks = _grouped(found, lambda name: found[name].stack)
    good = {name for name in truth if truth[name][1] == shoot.GOOD}
    kept, rejected = ({n for n in found if found[n].verdict == v} for v in ("keep", "reject"))
    whole = sum(stacks[found[min(burst)].stack] == burst for burst in bursts)
    by_peer = sum(max(burst, key=lambda name: _laplacian(place / name)) in good for burst in bursts)
    return [
        ("Bursts found whole, with no stranger", whole, len(bursts), None),
        (
            "Only the good frame kept. Peer: variance of the Laplacian",
            sum(burst & kept == burst & good for burst in bursts),
            len(bursts),
            by_peer,
        ),
        ("Good frames rejected", len(good & rejected), len(good), None),
        ("Faulty frames rejected", len(rejected - good), len(truth) - len(good), None),
    ]


def _laplacian(file: Path) -> float:
    with Image.open(file) as picture:
        return float(scipy.ndimage.laplace(np.asarray(picture.convert("F"))).var())


def _of_copies(place: Path, truth: Truth, found: Mapping[str, Judged]) -> list[Row]:
    original = {number: name for name, (number, kind) in truth.items() if kind == _ORIGINAL}
    stacks = _grouped(found, lambda name: found[name].stack)
    ours, theirs = {name: stacks[found[name].stack] for name in found}, _by_imagededup(place)

    def counts(alike: Mapping[str, Iterable[str]]) -> Counter[str]:
        right = (kind for name, (number, kind) in truth.items() if name in alike[original[number]])
        confused = (n for n, name in original.items() if {truth[o][0] for o in alike[name]} - {n})
        return Counter(right) + Counter(confused=len([*confused]))

    both = counts(ours), theirs and counts(theirs)
    words = {kind: f"Copies found: {kind}" for kind in (_IDENTICAL, *shoot.COPIES)}
    words["confused"] = "Pictures taken for a copy of another"
    rows: list[Row] = [
        (
            f"{text}. Peer: imagededup",
            both[0][kind],
            len(original),
            both[1][kind] if both[1] else None,
        )
        for kind, text in words.items()
    ]
    kept = sum(found[n].verdict == "keep" for n in found if truth[n][1] in (_ORIGINAL, _IDENTICAL))
    return [*rows, ("The original is the one kept", kept, len(original), None)]


def _by_imagededup(place: Path) -> dict[str, list[str]] | None:
    """Its perceptual hash at its default distance, if it is installed."""
    if importlib.util.find_spec("imagededup") is None:
        return None
    hashing = importlib.import_module("imagededup.methods").PHash(verbose=False)
    return hashing.find_duplicates(image_dir=str(place))


def _output(title: str, settings: dict[str, Any], rows: list[Row]) -> Output:
    def share(count: int | None, total: int) -> str:
        return "" if count is None else f"{count:,} of {total:,} ({count / total:.1%})"

    cells = [[what, share(ours, total), share(peer, total)] for what, ours, total, peer in rows]
    figures = [dict(zip(("what", "count", "of", "peer"), row, strict=True)) for row in rows]
    table = markdown([["With no answer", "morelike", "Peer"], *cells])
    return Output({"title": title, "settings": settings, "figures": figures}, f"{title}\n\n{table}")
