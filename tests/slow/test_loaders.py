"""Class folders, as torchvision's ImageFolder and Hugging Face's imagefolder really read them."""

import csv
import json
import os
import subprocess
import zipfile

import pytest
from PIL import Image

from tests.exchange.support import AWKWARD_CLASSES, sorted_by
from tests.exchange.test_loading_as_shown import AWKWARD_FILES
from tests.media.support import gap
from tests.support import encoded, index, noise, put, run

pytestmark = pytest.mark.slow

FILES = [
    ("test_1.png", "PNG"),
    ("deep/er/[a] 100%.JPG", "JPEG"),
    ("no suffix", "PNG"),
    ("odd.jfif", "JPEG"),
    ("moving.gif", "GIF"),
    ("new.avif", "AVIF"),
    ("metadata.webp", "WEBP"),
    ("scan.tif", "TIFF"),
]
# For each folder that it is given: each picture's part, label and class, by each loader.
READ = """
import importlib.util, json, pathlib, sys

# ImageFolder is plain Python. The packages' own start needs operators built for this very torch.
for name in ("torchvision", "torchvision.datasets"):
    sys.modules[name] = importlib.util.module_from_spec(importlib.util.find_spec(name))
from torchvision.datasets.folder import ImageFolder, pil_loader

del sys.modules["torchvision"]
import datasets

found = {}
for root in map(pathlib.Path, sys.argv[1:]):
    parts = {"train": root}
    if (root / "val").exists():
        parts = {"train": root / "train", "validation": root / "val", "test": root / "test"}
    torch = {part: ImageFolder(folder, loader=pil_loader) for part, folder in parts.items()}
    hub = datasets.load_dataset("imagefolder", data_dir=str(root))
    found[root.name] = [
        [(part, n, own.classes[n]) for part, own in torch.items() for _, n in own],
        [
            (part, line["label"], own.features["label"].names[line["label"]])
            for part, own in hub.items()
            for line in own
        ],
    ]
print(json.dumps(found))
"""
# Saves each picture in a second folder, as ImageFolder loads it.
SAVE = (
    READ.partition("del sys.modules")[0]
    + """
loaded = ImageFolder(sys.argv[1], loader=pil_loader)
for (picture, _), (path, _) in zip(loaded, loaded.samples):
    picture.save(pathlib.Path(sys.argv[2], pathlib.Path(path).name), "BMP")
"""
)


@pytest.fixture
def python():
    if not (python := os.environ.get("MORELIKE_TEST_LOADERS_PYTHON")):
        pytest.skip("MORELIKE_TEST_LOADERS_PYTHON names no Python with torchvision and datasets")
    return python


def test_both_loaders_read_every_picture_in_its_part_with_one_label(
    api, library, folder, tmp_path, python
):
    names = list(AWKWARD_CLASSES)
    for at in range(len(names)):
        for seed, (name, format) in enumerate(FILES):
            put(folder, f"{at}/{name}", encoded(noise(100 * at + seed), format))
    sorted_by(api, index(library, folder).id, lambda image: names[int(image["path"].split("/")[0])])
    split = ("--split", "50,25,25")
    for format, options in {"copies": (), "links": split, "zip": split}.items():
        command = ("export", "--classifier", 1, "--format", format, "--out", tmp_path / format)
        assert run(*command, *options, data_dir=library.settings.data_dir).returncode == 0
    zipfile.ZipFile(tmp_path / "zip").extractall(tmp_path / "unzipped")

    roots = [tmp_path / name for name in ("copies", "links", "unzipped")]
    env = os.environ | {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run([python, "-c", READ, *roots], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    folders = sorted(AWKWARD_CLASSES.values())
    for root in roots:
        with (root / "morelike.csv").open(newline="") as table:
            wanted = sorted(
                [{"": "train", "val": "validation"}.get(part, part), folders.index(name), name]
                for line in csv.DictReader(table)
                for part, name in [(line["split"], AWKWARD_CLASSES[line["class"]])]
            )
        assert len(wanted) == len(names) * len(FILES)
        assert [*map(sorted, json.loads(done.stdout)[root.name])] == [wanted, wanted]


@pytest.mark.parametrize("format", ["copies", "links"])
def test_image_folder_loads_each_picture_as_it_is_shown(
    api, library, folder, tmp_path, python, format
):
    for name, content in AWKWARD_FILES.items():
        put(folder, name, content)
    sorted_by(api, index(library, folder).id, lambda image: "all")
    out, loaded = tmp_path / "out", tmp_path / "loaded"
    command = ("export", "--classifier", 1, "--format", format, "--out", out)
    assert run(*command, data_dir=library.settings.data_dir).returncode == 0
    loaded.mkdir()
    done = subprocess.run([python, "-c", SAVE, out, loaded], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name, content in AWKWARD_FILES.items():
        assert gap(content, Image.open(loaded / name)) < 3, name
