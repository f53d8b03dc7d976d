import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from morelike.encoders import dinov2, siglip2
from morelike.media.decoding import decode
from morelike.settings import Settings
from tests.support import class_of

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
    data_sets, with_torch, tmp_path, encoder, checkpoint, processor, pictures, phrases
):
    every = sorted(map(str, (data_sets / "corel5k/images").glob("*/*.jpg")))
    files = np.random.default_rng(2026).choice(every, pictures, replace=False).tolist()
    job = {"files": files, "phrases": phrases, "processor": processor, **vars(checkpoint)}
    job["output"] = str(tmp_path / "reference.npy")
    script = Path(__file__).with_name("reference.py")
    subprocess.run([with_torch, "-P", script], input=json.dumps(job), text=True, check=True)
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


@pytest.mark.parametrize("model", ["facebook/dinov2-small", "microsoft/resnet-50"])
def test_a_model_of_the_hub_indexes_and_searches(data_sets, with_torch, tmp_path, model):
    classes = sorted((data_sets / "corel5k/images").iterdir())[::20]
    for folder in classes:
        (copy := tmp_path / "pictures" / folder.name).mkdir(parents=True)
        for file in sorted(folder.iterdir())[:5]:
            shutil.copy(file, copy)

    def morelike(*arguments):
        options = ["--json", "--data-dir", tmp_path / "data"]
        return json.loads(
            subprocess.check_output([with_torch, "-m", "morelike", *arguments, *options])
        )

    assert morelike("index", tmp_path / "pictures", "--encoder", f"hf:{model}")["images"] == 15
    found = morelike("search", "pictures", "--image", file)["items"]
    assert found[0]["path"] == f"{folder.name}/{file.name}" and class_of(found[1]) == folder.name
