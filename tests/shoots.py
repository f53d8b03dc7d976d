"""Makes a shoot from single pictures: bursts with faulty frames, and copies."""

from datetime import datetime, timedelta

import numpy as np
from PIL import ExifTags, Image, ImageEnhance, ImageFilter

from tests.support import encoded, put

FAULTS = {
    "good": lambda frame: frame,
    "soft": lambda frame: frame.filter(ImageFilter.GaussianBlur(frame.width / 160)),
    "shaken": lambda frame: frame.filter(ImageFilter.BoxBlur((frame.width / 80, 0))),
    "dark": lambda frame: ImageEnhance.Brightness(frame).enhance(0.35),
    "blown": lambda frame: ImageEnhance.Brightness(frame).enhance(2),
}
COPIES = {
    "halved": lambda picture: encoded(picture.reduce(2), "JPEG", quality=85),
    "compressed": lambda picture: encoded(picture, "JPEG", quality=40),
    "turned": lambda picture: encoded(picture.rotate(90, expand=True), "JPEG", quality=90),
    "upside down": lambda picture: encoded(picture.rotate(180), "JPEG", quality=90),
    "mirrored": lambda picture: encoded(picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)),
}


def dated(picture, moment, camera="Test One"):
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = camera
    taken = f"{moment:%Y:%m:%d %H:%M:%S}"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    return encoded(picture, "JPEG", quality=90, exif=exif)


def shoot(folder, scenes, seed=0, *, shift=0.1, faults=tuple(FAULTS), hurried=0.25):
    """Gives the number of each path's burst. A `hurried` share of scenes follows within 2 s."""
    random, moment, bursts = np.random.default_rng(seed), datetime(2026, 5, 1, 9), {}
    for number, scene in enumerate(scenes):
        moment += timedelta(seconds=1.5 if random.random() < hurried else random.uniform(8, 90))
        kinds = ["good", *random.choice(faults, random.integers(2, 5))]
        for kind in random.permutation(kinds):
            frame = FAULTS[kind](_moved(scene.convert("RGB"), shift, random))
            noisy = np.asarray(frame) + random.normal(0, 2, (frame.height, frame.width, 3))
            frame = Image.fromarray(noisy.clip(0, 255).astype(np.uint8))
            moment += timedelta(seconds=random.uniform(0.1, 0.5))
            put(folder, name := f"IMG_{len(bursts):04}.jpg", dated(frame, moment))
            bursts[name] = number
    return bursts


def _moved(scene, shift, random):
    """A part of the scene, a little turned."""
    size = np.array(scene.size)
    corner = size * (shift / 5 + random.uniform(0, shift, 2))
    turned = scene.rotate(random.uniform(-20, 20) * shift, Image.Resampling.BILINEAR)
    return turned.crop([*corner.round(), *(corner.round() + (size * (1 - 1.4 * shift)).round())])
