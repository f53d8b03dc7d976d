"""The figures of culls in docs/benchmarks.md. The numbers were set on other photographs."""

import json

import pytest

from tests.slow.conftest import DATA_DIR
from tests.support import run

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("scenes", ["coco/images", "osr/images/coast", "fruit/images"])
def test_a_made_shoot_and_its_copies(data_sets, tmp_path, scenes):
    options = ("--bursts", 100, "--originals", 300, "--seed", 2701, "--out", tmp_path)
    done = run("bench", "cull", data_sets / scenes, *options, data_dir=DATA_DIR)
    assert done.returncode == 0, done.stderr
    print(f"\n{done.stdout}")
    figures = json.loads((tmp_path / "results.json").read_text())["figures"]
    shares = {each["what"].partition(".")[0]: each["count"] / each["of"] for each in figures}
    assert shares["Bursts found whole, with no stranger"] >= 0.95
    assert shares["Only the good frame kept"] >= 0.93
    assert shares["Good frames rejected"] == shares["Pictures taken for a copy of another"] == 0
    assert shares["Copies found: identical"] == 1
    assert min(share for what, share in shares.items() if what.startswith("Copies")) >= 0.95
