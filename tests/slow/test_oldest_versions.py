import json
import os
import subprocess

import numpy as np
import pytest

from morelike.encoders import ENCODERS
from morelike.settings import Settings
from tests.support import noise

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("encoder", ["siglip2", "dinov2"])
def test_the_oldest_versions_give_the_same_vectors(folder, tmp_path, encoder):
    if not (command := os.environ.get("MORELIKE_TEST_OLDEST_COMMAND")):
        pytest.skip(".ci/slow installs the oldest versions")
    # With an empty cache, the old onnx builds the graph too.
    env = {"MORELIKE_DATA_DIR": str(tmp_path / "data"), "MORELIKE_CACHE_DIR": str(tmp_path / "c")}

    def run(*arguments):
        done = subprocess.run([command, *arguments], env=os.environ | env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return json.loads(done.stdout)

    (picture := noise(0, (224, 224))).save(folder / "a.png")
    assert run("index", folder, "--encoder", encoder, "--json")["images"] == 1
    run("collections", "vectors", folder.name, "--out", tmp_path / "old.npz", "--json")
    old, new = np.load(tmp_path / "old.npz")["vectors"][0], ENCODERS[encoder](Settings())
    assert old @ new.encode(picture) > 0.995
    if new.reads_words:
        assert run("search", folder.name, "--text", "colours", "--json")["total"] == 1
