import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from morelike.encoders import dinov2, siglip2
from morelike.library.decoding import decode
from morelike.settings import Settings

pytestmark = pytest.mark.slow

PHRASES = [
    *("tiger", "Polar Bear", "a sunset over the sea", "horses in a field", "a jet in the sky"),
    *("people swimming in a pool", "an old stone temple", "a racing car", "red tulips", "snow"),
    *("a blurry photo", "black and white", "ein Zug im Gebirge", "une plage déserte", "夜の街"),
    *("un pájaro en su nido", "коралловый риф", "3 boats, 2 people!", "🌋", "a long walk " * 30),
]


@pytest.mark.parametrize(
    ("encoder", "checkpoint", "processor", "pictures", "phrases"),
    [
        (siglip2.Siglip2, siglip2.CHECKPOINT, "SiglipImageProcessorPil", 200, PHRASES),
        (dinov2.Dinov2, dinov2.CHECKPOINT, "BitImageProcessorPil", 50, []),
    ],
    ids=["siglip2", "dinov2"],
)
def test_vectors_agree_with_transformers(
    data_sets, tmp_path, encoder, checkpoint, processor, pictures, phrases
):
    if not (python := os.environ.get("MORELIKE_TEST_REFERENCE_PYTHON")):
        pytest.skip("MORELIKE_TEST_REFERENCE_PYTHON names no Python with transformers")
    every = sorted(map(str, (data_sets / "corel5k/images").glob("*/*.jpg")))
    files = np.random.default_rng(2026).choice(every, pictures, replace=False).tolist()
    job = {"files": files, "phrases": phrases, "processor": processor, **vars(checkpoint)}
    job["output"] = str(tmp_path / "reference.npy")
    script = Path(__file__).with_name("reference.py")
    subprocess.run([python, "-P", script], input=json.dumps(job), text=True, check=True)
    ours = encoder(Settings())

    def encode(path):
        with open(path, "rb") as file:
            return ours.encode(decode(file, 500).picture)

    vectors = [*ThreadPoolExecutor(2).map(encode, files)]
    vectors += [ours.encode_words(phrase).vector for phrase in phrases]
    cosines = (np.array(vectors) * np.load(job["output"])).sum(axis=1)
    for kind, part in (("pictures", cosines[:pictures]), ("phrases", cosines[pictures:])):
        if len(part):
            print(
                f"\n{ours.name}, {len(part)} {kind}: mean {part.mean():.4f}, least {part.min():.4f}"
            )
            assert part.mean() >= 0.99 and part.min() >= 0.98
