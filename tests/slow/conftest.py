import gzip
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.support import COMMAND, ROOT, run, serving

# Kept between runs, for encoding the photographs takes most of the time.
DATA_DIR = Path(os.environ.get("MORELIKE_TEST_DATA_DIR", ROOT / ".slow-data"))


@pytest.fixture(scope="session")
def data_sets():
    folder = Path(os.environ.get("MORELIKE_TEST_DATA_SETS", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        pytest.skip(f"the data sets are not in {folder}")
    return folder


@pytest.fixture(scope="package")
def server(data_sets):
    with serving(DATA_DIR) as api:
        yield api


@pytest.fixture
def collection(server, data_sets):
    """Gives the id of a data set's collection, made by the command that a user would run."""
    made = []

    def make(data_set):
        folder = data_sets / data_set
        if (folder / "images").is_dir():
            command = ("index", folder / "images", "--encoder", "siglip2")
        else:
            command = ("import", folder / "vectors.npy", "--table", folder / "table.csv")
        name = data_set if command[0] == "index" else f"{data_set}-{os.getpid()}"
        done = run(*command, "--name", name, "--json", data_dir=DATA_DIR)
        assert done.returncode == 0, done.stderr
        made.append(json.loads(done.stdout))
        return made[-1]["id"]

    yield make
    for each in made:
        if each["encoder"] is None:
            server("DELETE", f"/collections/{each['id']}")


@pytest.fixture(scope="session")
def fashion(tmp_path_factory):
    """Fashion-MNIST's 10,000 test pictures, as vectors of pixels and a table."""
    source, folder = Path("/usr/share/datasets/fashion-mnist"), tmp_path_factory.mktemp("data")
    if not source.is_dir():
        pytest.skip("Debian's dataset-fashion-mnist is not installed")
    pixels, labels = (
        np.frombuffer(gzip.decompress((source / name).read_bytes()), np.uint8, offset=header)
        for name, header in (("t10k-images-idx3-ubyte.gz", 16), ("t10k-labels-idx1-ubyte.gz", 8))
    )
    (folder := folder / "fashion-mnist").mkdir()
    np.save(folder / "vectors.npy", pixels.reshape(len(labels), -1))
    rows = (f"{row},{label}\n" for row, label in enumerate(labels))
    (folder / "table.csv").write_text("path,class\n" + "".join(rows))
    return folder


@pytest.fixture(scope="session")
def measured():
    """The figures of each benchmark so far. A seed fixes them, so tests can share one run."""
    return {}


@pytest.fixture
def bench(request, data_sets, measured):
    """Runs `morelike bench` on a data set, keeps its files, and gives its figures."""

    def run_bench(command, data_set, *options, name="", program=COMMAND):
        folder = data_sets / data_set
        if data_set == "fashion":
            folder = request.getfixturevalue("fashion")
        data = [folder / "images" if (folder / "images").is_dir() else folder / "vectors.npy"]
        if command != "speed" and "--degrade" not in options:
            data += ["--table", folder / "table.csv"]
            if command in ("order", "degal") and (folder / "levels.csv").exists():
                data += ["--levels", folder / "levels.csv"]
        out = ROOT / "bench-results" / f"{request.node.name.removeprefix('test_')}{name}"
        arguments = tuple(map(str, [*program, "bench", command, *data, *options]))
        if arguments not in measured:
            places = ["--out", out, "--data-dir", DATA_DIR]
            done = subprocess.run([*arguments, *places], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            print(f"\n{out.name}: {done.stdout}")
            measured[arguments] = Figures(json.loads((out / "results.json").read_text()))
        return measured[arguments]

    return run_bench


class Figures(dict):
    def __call__(self, method, measure, answers=None, kind="mean"):
        series = next(series for series in self["series"] if series["name"] == method)
        at = -1 if answers is None else series["answers"].index(answers)
        return series["measures"][measure][kind][at]


@pytest.fixture
def with_torch():
    """A Python that has morelike with its torch extra."""
    if not (python := os.environ.get("MORELIKE_TEST_REFERENCE_PYTHON")):
        pytest.skip("MORELIKE_TEST_REFERENCE_PYTHON names no Python with transformers")
    return python
