import json
import os
from pathlib import Path

import pytest

from tests.support import ROOT, run, serving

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
