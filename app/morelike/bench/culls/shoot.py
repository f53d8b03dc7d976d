"""Makes a shoot from single photographs: bursts with faulty frames, and copies.

Made bursts are no camera's. Nothing moves within them, and their faults are simple filters.
"""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import scipy
from PIL import ExifTags, Image, ImageFilter

GOOD = "good"
_LARGE_PIXELS = 12_000_000
_TURN = 20  # Degrees for a shift of the whole side.
_NOISE_SIDE = 509  # Noise is repeated after so many pixels, since drawing it all is slow.

Random = np.random.Generator


class Frame(NamedTuple):
    name: str
    content: bytes
    burst: int
    fault: str


def _soft(frame: Image.Image, random: Random) -> Image.Image:
    """By pixels and not by the frame's size, so a large one shows it only at 100%."""
    return frame.filter(ImageFilter.GaussianBlur(random.uniform(1.2, 3.5)))


def _shaken(frame: Image.Image, random: Random) -> Image.Image:
    length, angle = random.uniform(6, 16), random.uniform(0, np.pi)
    path = np.linspace(-length / 2, length / 2, 64)[:, None] * [np.sin(angle), np.cos(angle)]
    kernel = np.histogram2d(path[:, 0], path[:, 1], bins=np.arange(-8.5, 9))[0][..., None] / len(
        path
    )
    padded = np.pad(np.asarray(frame, np.float32), [(8, 8), (8, 8), (0, 0)], "edge")
    smeared = scipy.signal.oaconvolve(padded, kernel.astype(np.float32), "valid", axes=(0, 1))
    return Image.fromarray(smeared.clip(0, 255).round().astype(np.uint8))


def _exposed(least: float, most: float) -> Callable[[Image.Image, Random], Image.Image]:
    def expose(frame: Image.Image, random: Random) -> Image.Image:
        gain = random.uniform(least, most)
        return frame.point(lambda level: min(round(level * gain), 255))

    return expose


FAULTS = {
    GOOD: lambda frame, _: frame,
    "soft": _soft,
    "shaken": _shaken,
    "dark": _exposed(0.25, 0.5),
    "blown": _exposed(1.7, 2.6),
}
COPIES: dict[str, Callable[[Image.Image], bytes]] = {
    "halved": lambda picture: as_jpeg(picture.reduce(2), 85),
    "compressed": lambda picture: as_jpeg(picture, 40),
    "turned": lambda picture: as_jpeg(picture.rotate(90, expand=True)),
    "upside down": lambda picture: as_jpeg(picture.rotate(180)),
    "mirrored": lambda picture: as_jpeg(picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)),
}


def bursts(
    scenes: Iterable[Image.Image],
    seed: int = 0,
    *,
    shift: float = 0.1,
    faults: Sequence[str] = ("soft", "shaken", "dark", "blown"),
    hurried: float = 0.25,
    large: float = 0,
) -> Iterator[Frame]:
    """Each has one good frame. `hurried` and `large` are shares of the scenes."""
    random, moment, taken = np.random.default_rng(seed), datetime(2026, 5, 1, 9), 0
    for burst, scene in enumerate(scenes):
        moment += timedelta(seconds=1.5 if random.random() < hurried else random.uniform(8, 90))
        scene = scene.convert("RGB")
        if int((burst + 1) * large) > int(burst * large):
            scene = _enlarged(scene, _LARGE_PIXELS / _kept(shift) ** 2)
        kinds = [GOOD, *random.choice(faults, random.integers(2, 5))]
        for fault in random.permutation(kinds).tolist():
            frame = _noisy(FAULTS[fault](_moved(scene, shift, random), random), random)
            moment += timedelta(seconds=random.uniform(0.1, 0.5))
            yield Frame(f"IMG_{(taken := taken + 1):04}.jpg", dated(frame, moment), burst, fault)


def dated(
    picture: Image.Image, moment: datetime, camera: str = "Test One", **tags: object
) -> bytes:
    """`tags` are further ones of EXIF, by name."""
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = camera
    for name, value in ({"DateTimeOriginal": f"{moment:%Y:%m:%d %H:%M:%S}"} | tags).items():
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base[name]] = value
    return as_jpeg(picture, exif=exif)


def as_jpeg(picture: Image.Image, quality: int = 90, **options: object) -> bytes:
    picture.save(content := io.BytesIO(), "JPEG", quality=quality, **options)
    return content.getvalue()


def _kept(shift: float) -> float:
    """The share of a scene's side that a frame shows, so that no frame leaves the scene."""
    return 1 - 1.4 * shift


def _enlarged(scene: Image.Image, pixels: float) -> Image.Image:
    """Enlarging leaves no fine detail, so the photograph's own is repeated all over it."""
    zoom = max(np.sqrt(pixels / (scene.width * scene.height)), 1)
    width, height = round(scene.width * zoom), round(scene.height * zoom)
    grey = scene.convert("L")
    fine = (np.asarray(grey, np.int16) - np.asarray(grey.filter(ImageFilter.GaussianBlur(3)))) // 2
    fine = np.pad(fine, [(0, height - scene.height), (0, width - scene.width)], "symmetric")
    return _plus(scene.resize((width, height), Image.Resampling.BICUBIC), fine[..., None])


def _moved(scene: Image.Image, shift: float, random: Random) -> Image.Image:
    """A part of the scene, a little turned."""
    size = np.array(scene.size)
    corner = (size * (shift / 5 + random.uniform(0, shift, 2))).round()
    turned = scene.rotate(random.uniform(-_TURN, _TURN) * shift, Image.Resampling.BILINEAR)
    return turned.crop((*corner, *(corner + (size * _kept(shift)).round())))


def _noisy(frame: Image.Image, random: Random) -> Image.Image:
    height, width = (min(side, _NOISE_SIDE) for side in (frame.height, frame.width))
    noise = random.normal(0, 2.5, (height, width, 3)).round().astype(np.int16)
    rest = [(0, frame.height - height), (0, frame.width - width), (0, 0)]
    return _plus(frame, np.pad(noise, rest, "wrap"))


def _plus(picture: Image.Image, levels: np.ndarray) -> Image.Image:
    return Image.fromarray((np.asarray(picture) + levels).clip(0, 255).astype(np.uint8))
