"""Scenes with detail at every size, and shoots that are made from them."""

import numpy as np
from PIL import Image

from morelike.bench.culls.shoot import bursts
from tests.support import put


def scene(seed, size=(320, 240)):
    """Its power falls with frequency as a photograph's does."""
    random = np.random.default_rng(seed)
    frequency = np.hypot(np.fft.fftfreq(size[1])[:, None], np.fft.rfftfreq(size[0])) + 0.004
    spectrum = np.fft.rfft2(random.normal(size=(3, *size[::-1]))) / frequency**1.2
    levels = np.fft.irfft2(spectrum + 2 * spectrum[0], size[::-1])
    levels = 125 + 42 * (levels - levels.mean()) / levels.std()
    return Image.fromarray(np.moveaxis(levels, 0, 2).clip(0, 255).astype(np.uint8))


def frames_in(folder, scenes, seed=0, **options):
    """Gives the frames by path."""
    made = {frame.name: frame for frame in bursts(scenes, seed, **options)}
    for frame in made.values():
        put(folder, frame.name, frame.content)
    return made


def shoot(folder, scenes, seed=0, **options):
    """Gives the number of each path's burst."""
    return {path: each.burst for path, each in frames_in(folder, scenes, seed, **options).items()}
